//! A thread that polls the device on behalf of futures, so that whoever awaits a run need not.

use super::thread::JoinOnDrop;
use crate::exec::gpu::Gpu;
use crate::lock;
use std::sync::{Arc, Mutex, mpsc};
use std::task::Waker;

/// Where a future leaves its latest waker. The thread takes it when the submission has finished.
pub(super) type WakerCell = Arc<Mutex<Option<Waker>>>;

type WaitRequest = (Arc<Gpu>, wgpu::SubmissionIndex, WakerCell);

/// The thread starts with the first request, and ends with the device.
#[derive(Default)]
pub(super) struct WaitingThread(Mutex<Option<(mpsc::Sender<WaitRequest>, JoinOnDrop)>>);

impl WaitingThread {
    /// False if the thread could not be started.
    pub fn watch(&self, request: WaitRequest) -> bool {
        let mut requests = lock(&self.0);
        if requests.is_none() {
            let (sender, receiver) = mpsc::channel();
            let serve_all = move || receiver.into_iter().for_each(serve);
            let thread = JoinOnDrop::spawn("kernelgraph-waiter".to_owned(), serve_all);
            *requests = thread.ok().map(|thread| (sender, thread));
        }
        requests.as_ref().is_some_and(|(requests, _)| requests.send(request).is_ok())
    }
}

fn serve((gpu, submission, cell): WaitRequest) {
    // The future finds any failure for itself.
    let _ = gpu.wait(&submission, None);
    // Let go first: a program may end as soon as it is woken, and drivers crash if closed during
    // that.
    drop(gpu);
    let waker = lock(&cell).take();
    waker.into_iter().for_each(Waker::wake);
}

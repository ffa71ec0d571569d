//! The end of a submission, for a thread or a future to wait for.
//!
//! A failure counts as the end. Whoever then takes the bytes meets it.

use super::Ticket;
use super::version::TimedWait;
use super::waiter::WakerCell;
use crate::error::Problem;
use crate::exec::gpu::Gpu;
use crate::lock;
use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::time::Duration;

pub struct Completion {
    last: Ticket,
    timed: TimedWait,
    /// Set once a future has had to wait.
    waker: Option<WakerCell>,
}

impl Completion {
    pub fn of(gpu: &Gpu, last: Ticket) -> Self {
        Self { timed: TimedWait::new(gpu, &last), last, waker: None }
    }

    pub fn is_reached(&self, gpu: &Gpu) -> bool {
        self.wait_for(gpu, Duration::ZERO)
    }

    pub fn wait_for(&self, gpu: &Gpu, limit: Duration) -> bool {
        self.timed.ends_within(gpu, limit).unwrap_or(true)
    }

    pub fn reached_or_wake(&mut self, gpu: &Arc<Gpu>, waker: &Waker) -> bool {
        if let Some(cell) = &self.waker {
            // The waiter's thread takes the waker away once the submission is over.
            let Some(waiting) = &mut *lock(cell) else { return true };
            waiting.clone_from(waker);
            return false;
        }
        if self.is_reached(gpu) {
            return true;
        }
        let cell = self.waker.insert(Arc::new(Mutex::new(Some(waker.clone()))));
        // With no thread to wait for it, the caller has to block.
        !gpu.platform.waiter.watch((gpu.clone(), self.last.clone(), cell.clone()))
    }

    pub async fn reached(mut self, gpu: &Arc<Gpu>) -> Result<(), Problem> {
        poll_fn(|context| match self.reached_or_wake(gpu, context.waker()) {
            true => Poll::Ready(gpu.check_alive()),
            false => Poll::Pending,
        })
        .await
    }
}

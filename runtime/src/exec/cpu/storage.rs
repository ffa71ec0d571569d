//! Host memory that stands for a device's, and transfers that take their turn with the runs.

use super::Cpu;
use super::queue::Promise;
use crate::error::Problem;
use crate::exec::cpu::twin::HostMemory;
use crate::exec::pool::{Lease, size_class};
use crate::lock;
use crate::recording::zeroed_vec;
use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::{ops::Range, time::Duration};

pub(crate) struct CpuStorage {
    cpu: Arc<Cpu>,
    pub(super) memory: Lease<HostMemory>,
    /// The last timed write, until a run reports it.
    pub(super) write_time: Mutex<Option<Range<Duration>>>,
}

impl CpuStorage {
    /// Memory for a `Buffer`, all zero.
    pub fn zeroed(cpu: &Arc<Cpu>, bytes: usize) -> Result<Arc<Self>, Problem> {
        let create = || HostMemory::zeroed(bytes).ok_or(Problem::OutOfMemory { bytes });
        Ok(Self::new(cpu, cpu.pool.lease_new(((), bytes), create)?))
    }

    /// Memory from the pool, with stale content.
    pub fn recycled(cpu: &Arc<Cpu>, bytes: usize) -> Result<Arc<Self>, Problem> {
        let size = size_class(bytes);
        let create = || HostMemory::zeroed(size).ok_or(Problem::OutOfMemory { bytes });
        Ok(Self::new(cpu, cpu.pool.lease(((), size), create)?))
    }

    fn new(cpu: &Arc<Cpu>, memory: Lease<HostMemory>) -> Arc<Self> {
        Arc::new(Self { cpu: cpu.clone(), memory, write_time: Mutex::default() })
    }

    pub fn write(self: &Arc<Self>, bytes: &[u8], timed: bool) -> Result<(), Problem> {
        self.enqueue_write(0, bytes, timed)
    }

    pub fn write_at(self: &Arc<Self>, offset: usize, bytes: &[u8]) -> Result<(), Problem> {
        self.enqueue_write(offset, bytes, false)
    }

    fn enqueue_write(
        self: &Arc<Self>,
        offset: usize,
        bytes: &[u8],
        timed: bool,
    ) -> Result<(), Problem> {
        if !self.cpu.queue.do_if_idle(|| self.write_now(offset, bytes, timed)) {
            let (storage, mut copy) = (self.clone(), zeroed_vec(bytes.len())?);
            copy.copy_from_slice(bytes);
            self.cpu.queue.push(move || storage.write_now(offset, &copy, timed))?;
        }
        Ok(())
    }

    fn write_now(&self, offset: usize, bytes: &[u8], timed: bool) {
        let start = self.cpu.opened.elapsed();
        self.memory.write(offset, bytes);
        *lock(&self.write_time) = timed.then(|| start..self.cpu.opened.elapsed());
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn read(self: &Arc<Self>, offset: usize, bytes: &mut [u8]) -> Result<(), Problem> {
        if let Some(copy) = self.read_or_enqueue(offset, bytes)? {
            bytes.copy_from_slice(&copy.wait()?);
        }
        Ok(())
    }

    pub async fn read_async(
        self: &Arc<Self>,
        offset: usize,
        bytes: &mut [u8],
    ) -> Result<(), Problem> {
        if let Some(copy) = self.read_or_enqueue(offset, bytes)? {
            poll_fn(
                |it| if copy.done_or_wake(it.waker()) { Poll::Ready(()) } else { Poll::Pending },
            )
            .await;
            bytes.copy_from_slice(&copy.wait()?);
        }
        Ok(())
    }

    /// Fills `bytes` now if nothing is ahead. Otherwise it promises a copy of them.
    fn read_or_enqueue(
        self: &Arc<Self>,
        offset: usize,
        bytes: &mut [u8],
    ) -> Result<Option<Promise<Vec<u8>>>, Problem> {
        if self.cpu.queue.do_if_idle(|| self.memory.read(offset, bytes)) {
            return Ok(None);
        }
        let (storage, mut copy) = (self.clone(), zeroed_vec(bytes.len())?);
        let read = move || {
            storage.memory.read(offset, &mut copy);
            copy
        };
        self.cpu.queue.push(read).map(Some)
    }
}

//! Blocks on the device, and survives the panic in wgpu's `poll`.

use super::Ticket;
use crate::error::Problem;
use crate::exec::gpu::Gpu;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;
use wgpu::{PollError, PollType};

impl Gpu {
    /// The first of the `errors` of some scopes, which are known at once.
    pub(crate) fn first_failure(
        &self,
        errors: [impl Future<Output = Option<wgpu::Error>>; 3],
        describe: impl FnOnce(wgpu::Error) -> Problem,
        _tell_later: impl FnOnce(&Problem),
    ) -> Option<Problem> {
        errors.map(pollster::block_on).into_iter().flatten().next().map(describe)
    }

    /// A poll for a submission calls its callbacks, so they need no keeping track of.
    pub(crate) fn expecting<F>(&self, callback: F) -> F {
        callback
    }

    pub(crate) fn wait_until(&self, submission: &Ticket) -> Result<(), Problem> {
        self.wait(submission, None).map(drop)
    }

    /// Waits until a callback that follows `submission` has been called.
    pub(crate) fn wait_for_callback(
        &self,
        submission: &Ticket,
        was_called: impl Fn() -> bool,
    ) -> Result<(), Problem> {
        while !was_called() {
            self.wait_until(submission)?;
            if !was_called() {
                // Another thread's poll took the callback, and is about to call it.
                std::thread::yield_now();
            }
        }
        Ok(())
    }

    /// `unawaited` is its last submission, unless its staging has waited for that.
    pub(crate) fn end_download(&self, unawaited: Option<&Ticket>) -> Result<(), Problem> {
        unawaited.map_or(Ok(()), |last| self.wait_until(last))?;
        // Every earlier upload has now arrived.
        self.platform.belt.recall(self, false)
    }

    pub(crate) fn for_each_chunk<T>(
        &self,
        chunks: impl ExactSizeIterator<Item = T> + Send,
        transfer: impl Fn(T) -> Result<(), Problem> + Sync,
    ) -> Result<(), Problem> {
        self.platform.lanes.for_each(chunks, transfer)
    }

    pub(crate) fn trim(&self) {
        self.platform.belt.clear();
        self.pool.trim();
        // wgpu frees what finished work held only when it is polled. A lost device has nothing to
        // free.
        let _ = self.poll(PollType::Poll);
    }

    /// Whether `submission` finished within `limit`.
    pub(super) fn wait(
        &self,
        submission: &Ticket,
        limit: Option<Duration>,
    ) -> Result<bool, Problem> {
        // Backends count nanoseconds in 64 bits, and milliseconds in 32.
        let timeout = limit.filter(|limit| limit.as_millis() < u32::MAX.into());
        self.poll(PollType::Wait { submission_index: Some(submission.clone()), timeout })
    }

    pub(super) fn poll(&self, how: PollType) -> Result<bool, Problem> {
        self.survive(|| self.device.poll(how))
    }

    fn survive(
        &self,
        poll: impl FnOnce() -> Result<wgpu::PollStatus, PollError>,
    ) -> Result<bool, Problem> {
        let polled = catch_unwind(AssertUnwindSafe(poll));
        self.confirm_alive()?;
        match polled {
            Ok(Ok(_)) => Ok(true),
            Ok(Err(PollError::Timeout)) => Ok(false),
            Ok(Err(error)) => Err(Problem::Backend(format!("wgpu could not wait: {error}"))),
            Err(panic) => Err(self.lose(
                panic.downcast_ref::<String>().map_or("wgpu panicked while waiting", |text| text),
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::exec::Executor;
    use crate::{Device, ErrorKind};

    #[test]
    fn a_panic_in_poll_is_a_lost_device_from_then_on() {
        let device = Device::gpu().expect("this test needs a wgpu adapter");
        let buffer = device.upload(&[1u32]).unwrap();
        let Executor::Gpu(gpu) = device.executor() else {
            panic!("`Device::gpu` gave the CPU executor")
        };
        let lost =
            gpu.survive(|| std::panic::panic_any("the driver gave up".to_owned())).unwrap_err();
        assert_eq!(lost.to_string(), "device lost: the driver gave up");
        assert_eq!(buffer.to_vec().unwrap_err().kind(), ErrorKind::DeviceLost);
        assert_eq!(buffer.write(&[2]).unwrap_err().kind(), ErrorKind::DeviceLost);
    }
}

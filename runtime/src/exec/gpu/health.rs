//! Turns wgpu's ways of failing into errors: error scopes, silent loss, and the panic in `poll`.

use super::{Gpu, version};
use crate::error::Problem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;
use wgpu::{ErrorFilter, PollError, PollType, SubmissionIndex};

/// The innermost first, which is the order in which they must close, even when a panic drops them.
type Scopes = [wgpu::ErrorScopeGuard; 3];

const SILENT_LOSS: &str = "it was destroyed, or its driver failed";

impl Gpu {
    /// Has the driver's own words kept for a loss. A device has one such callback, so this is only
    /// for a device that this crate opened.
    pub fn listen_for_loss(&self) {
        let lost = self.lost.clone();
        self.device.set_device_lost_callback(move |reason, message| {
            lost.get_or_init(|| {
                if message.is_empty() { format!("{reason:?}").to_lowercase() } else { message }
            });
        });
    }

    pub fn check_alive(&self) -> Result<(), Problem> {
        match self.lost.get() {
            Some(reason) => Err(Problem::DeviceLost { reason: reason.clone() }),
            None if version::is_known_lost(&self.device) => Err(self.lose(SILENT_LOSS)),
            None => Ok(()),
        }
    }

    /// As [`Gpu::check_alive`], for after a call that a lost device may have ignored.
    pub(super) fn confirm_alive(&self) -> Result<(), Problem> {
        self.check_alive()?;
        if version::probe_finds_loss(&self.device) { Err(self.lose(SILENT_LOSS)) } else { Ok(()) }
    }

    pub(super) fn lose(&self, reason: &str) -> Problem {
        Problem::DeviceLost { reason: self.lost.get_or_init(|| reason.to_owned()).clone() }
    }

    /// Gives the first error that wgpu raises on this thread during `work`, ahead of the work's
    /// own.
    pub(super) fn catching<R, E: From<Problem>>(
        &self,
        work: impl FnOnce() -> Result<R, E>,
    ) -> Result<R, E> {
        self.catching_with(Problem::DriverOutOfMemory, work)
    }

    pub(super) fn catching_with<R, E: From<Problem>>(
        &self,
        out_of_memory: Problem,
        work: impl FnOnce() -> Result<R, E>,
    ) -> Result<R, E> {
        let scopes = self.open_scopes()?;
        let result = work();
        self.close_scopes(scopes, out_of_memory)?;
        result
    }

    fn open_scopes(&self) -> Result<Scopes, Problem> {
        self.check_alive()?;
        let validation = self.device.push_error_scope(ErrorFilter::Validation);
        let internal = self.device.push_error_scope(ErrorFilter::Internal);
        Ok([self.device.push_error_scope(ErrorFilter::OutOfMemory), internal, validation])
    }

    fn close_scopes(&self, scopes: Scopes, out_of_memory: Problem) -> Result<(), Problem> {
        let errors = scopes.map(|scope| pollster::block_on(scope.pop()));
        self.confirm_alive()?;
        match errors.into_iter().flatten().next() {
            Some(wgpu::Error::OutOfMemory { .. }) => Err(out_of_memory),
            Some(error) => Err(Problem::Backend(format!("wgpu refused: {error}"))),
            None => Ok(()),
        }
    }

    /// Encodes a command that does nothing, which is how to ask wgpu whose resource it names.
    pub(super) fn probe_owner(
        &self,
        encode: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> Result<(), Problem> {
        self.catching(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            // wgpu 30 panics at a resource of another instance.
            catch_unwind(AssertUnwindSafe(|| encode(&mut encoder)))
                .map_err(|_| Problem::Backend("wgpu does not know it".to_owned()))?;
            drop(encoder.finish());
            Ok(())
        })
    }

    pub(super) fn submit<const N: usize>(
        &self,
        commands: [Option<wgpu::CommandBuffer>; N],
    ) -> Result<SubmissionIndex, Problem> {
        #[cfg(test)]
        let commands = match N {
            1.. if self.kills_next_submission.swap(false, std::sync::atomic::Ordering::Relaxed) => {
                commands.map(|_| None)
            }
            _ => commands,
        };
        version::submit(self, commands.into_iter().flatten())
    }

    /// Submits the writes that wgpu has staged.
    pub(super) fn flush(&self) -> Result<SubmissionIndex, Problem> {
        self.catching(|| self.submit([]))
    }

    /// Whether `submission` finished within `limit`.
    pub(super) fn wait(
        &self,
        submission: &SubmissionIndex,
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

//! Turns wgpu's ways of failing into errors: error scopes, and silent loss.

use super::Gpu;
use super::platform::{self, Ticket};
use crate::error::Problem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use wgpu::ErrorFilter;

const SILENT_LOSS: &str = "it was destroyed, or its driver failed";

impl Gpu {
    /// Has the driver's own words kept for a loss. Outside a browser a device has one such
    /// callback, so there this is only for a device that this crate opened.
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
            None if platform::is_known_lost(&self.device) => Err(self.lose(SILENT_LOSS)),
            None => Ok(()),
        }
    }

    /// As [`Gpu::check_alive`], for after a call that a lost device may have ignored.
    pub(super) fn confirm_alive(&self) -> Result<(), Problem> {
        self.check_alive()?;
        if platform::probe_finds_loss(&self.device) { Err(self.lose(SILENT_LOSS)) } else { Ok(()) }
    }

    pub(super) fn lose(&self, reason: &str) -> Problem {
        Problem::DeviceLost { reason: self.lost.get_or_init(|| reason.to_owned()).clone() }
    }

    /// Gives the first error that wgpu raises on this thread during `work`, ahead of the work's
    /// own. A browser raises it later, and then the next call that is awaited gives it.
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
        self.catching_or_telling(out_of_memory, |_| {}, work)
    }

    /// `tell` hears of an error that is raised only after this has returned.
    pub(super) fn catching_or_telling<R, E: From<Problem>>(
        &self,
        out_of_memory: Problem,
        tell: impl FnOnce(&Problem) + 'static,
        work: impl FnOnce() -> Result<R, E>,
    ) -> Result<R, E> {
        self.check_alive()?;
        let validation = self.device.push_error_scope(ErrorFilter::Validation);
        let internal = self.device.push_error_scope(ErrorFilter::Internal);
        // The innermost first, which is the order in which they must close, even in a panic.
        let scopes = [self.device.push_error_scope(ErrorFilter::OutOfMemory), internal, validation];
        let result = work();
        let errors = scopes.map(wgpu::ErrorScopeGuard::pop);
        let failure = self.first_failure(errors, |error| problem_of(error, out_of_memory), tell);
        self.confirm_alive()?;
        failure.map_or(result, |problem| Err(problem.into()))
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
    ) -> Result<Ticket, Problem> {
        #[cfg(test)]
        let commands = match N {
            1.. if self.kills_next_submission.swap(false, std::sync::atomic::Ordering::Relaxed) => {
                commands.map(|_| None)
            }
            _ => commands,
        };
        platform::submit(self, commands.into_iter().flatten())
    }
}

/// What an error that wgpu raised means to the caller.
fn problem_of(error: wgpu::Error, out_of_memory: Problem) -> Problem {
    match error {
        wgpu::Error::OutOfMemory { .. } => out_of_memory,
        error => Problem::Backend(format!("wgpu refused: {error}")),
    }
}

//! A run in flight.

use super::Profile;
use super::results::{Lender, Results};
use crate::device::Device;
use crate::error::{Problem, Result};
use crate::exec::Flight;
use crate::lock;
use crate::schedule::Script;
use std::task::{Context, Poll};
use std::{fmt, pin::Pin, sync::Mutex};

/// A run that was submitted. [`wait`](Pending::wait) for it or `.await` it, on any executor.
///
/// Dropping it cancels nothing, but its results, its printed lines and its faults are then not
/// seen.
///
/// ```
/// use kernelgraph::prelude::*;
///
/// let g = Graph::new(&Device::cpu());
/// let x = g.input(1);
/// let out = g.read(x);
/// let mut plan = g.compile()?;
///
/// // Each run keeps the input that it was submitted with.
/// plan.write(x, &[1])?;
/// let first = plan.submit()?;
/// plan.write(x, &[2])?;
/// let second = plan.submit()?;
/// assert_eq!((first.wait()?[out][0], second.wait()?[out][0]), (1, 2));
/// # Ok::<(), kernelgraph::Error>(())
/// ```
pub struct Pending {
    /// `None` once the results were given out.
    flight: Mutex<Option<Flight>>,
    script: Script,
    lender: Lender,
    /// The device, if the run is timed.
    profiled_on: Option<Device>,
}

impl Pending {
    pub(super) fn new(
        flight: Flight,
        script: Script,
        lender: Lender,
        profiled_on: Option<Device>,
    ) -> Self {
        Self { flight: Mutex::new(Some(flight)), script, lender, profiled_on }
    }

    /// Blocks until the run is over.
    ///
    /// # Errors
    ///
    /// If a kernel faulted, if a grid that was read from a slot was invalid, or if the device is
    /// lost.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait(self) -> Result<Results> {
        self.finish()
    }

    /// As [`Pending::wait`], for at most `limit`. A limit of zero only asks.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::TimedOut`](crate::ErrorKind::TimedOut) if the run is not over by then. It goes
    /// on, and can be waited for again. Once a wait has given anything else, later ones fail.
    #[cfg(not(target_family = "wasm"))]
    pub fn wait_timeout(&self, limit: std::time::Duration) -> Result<Results> {
        if lock(&self.flight).as_ref().is_some_and(|flight| !flight.wait_for(limit)) {
            return Err(Problem::TimedOut { limit }.into());
        }
        self.finish()
    }

    /// What [`Pending::wait`] would give if the run is over, and `None` if it is not. This suits a
    /// program that looks once in each frame. Once it has given anything, later calls give an error.
    pub fn try_wait(&self) -> Option<Result<Results>> {
        let is_over = lock(&self.flight).as_ref().is_none_or(Flight::is_done);
        is_over.then(|| self.finish())
    }

    fn finish(&self) -> Result<Results> {
        let flight = lock(&self.flight).take().ok_or(Problem::AlreadyTaken)?;
        let outcome = flight.finish(&self.script)?;
        outcome.printed.emit();
        if let Some(failure) = outcome.failure {
            return Err(failure);
        }
        let profile = self
            .profiled_on
            .as_ref()
            .map(|device| Profile::new(&self.script, device.capabilities(), outcome.timings));
        Ok(Results::new(
            self.script.recording.id,
            outcome.arrays,
            outcome.printed,
            profile,
            self.lender.clone(),
        ))
    }
}

impl Future for Pending {
    type Output = Result<Results>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let done =
            lock(&self.flight).as_mut().is_none_or(|flight| flight.done_or_wake(context.waker()));
        if done { Poll::Ready(self.finish()) } else { Poll::Pending }
    }
}

impl fmt::Debug for Pending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pending").finish_non_exhaustive()
    }
}

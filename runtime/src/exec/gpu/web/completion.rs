//! The moment when the browser has replied to every call so far, and what it had against them.

use super::Ticket;
use super::replies::Batch;
use crate::error::{Problem, Result};
use crate::exec::gpu::Gpu;
use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Poll, Waker};

pub struct Completion(Arc<Batch>);

impl Completion {
    /// It waits for the device's work too.
    pub(in crate::exec::gpu) fn of(gpu: &Gpu, _: Ticket) -> Self {
        let reply = gpu.platform.replies.expect();
        gpu.queue.on_submitted_work_done(move || drop(reply));
        Self::of_calls(gpu)
    }

    fn of_calls(gpu: &Gpu) -> Self {
        Self(gpu.platform.replies.close_batch())
    }

    pub fn is_reached(&self, _: &Gpu) -> bool {
        self.0.is_complete()
    }

    pub fn reached_or_wake(&mut self, _: &Gpu, waker: &Waker) -> bool {
        self.0.wake_when_complete(waker);
        self.0.is_complete()
    }

    pub async fn reached(mut self, gpu: &Gpu) -> Result<(), Problem> {
        poll_fn(|context| match self.reached_or_wake(gpu, context.waker()) {
            true => Poll::Ready(self.outcome(gpu)),
            false => Poll::Pending,
        })
        .await
    }

    /// Call this once it is reached.
    pub fn outcome(&self, gpu: &Gpu) -> Result<(), Problem> {
        let failure = self.0.take_failure().or_else(|| self.0.earlier_failure());
        gpu.check_unclaimed()?;
        failure.map_or(Ok(()), |problem| Err(gpu.after_failure(problem)))
    }
}

impl Gpu {
    /// Gives any failure of work that nobody awaited.
    pub(super) fn check_unclaimed(&self) -> Result<(), Problem> {
        self.check_alive()?;
        let unclaimed = self.platform.replies.take_unclaimed_failure();
        unclaimed.map_or(Ok(()), |problem| Err(self.after_failure(problem)))
    }

    /// What the browser failed to make looks like any other buffer, and must not be used again.
    fn after_failure(&self, problem: Problem) -> Problem {
        self.pool.distrust();
        self.tables.clear();
        problem
    }

    /// A shader that the browser has refused is an error at once the next time. So calling `compile`
    /// again blames its node, or takes another way, just as it does where errors are never late.
    pub(crate) async fn confirmed<T>(&self, mut compile: impl FnMut() -> Result<T>) -> Result<T> {
        let refusals = || self.pipelines.refusals.count.load(Ordering::Relaxed);
        loop {
            // A refused shader is tried again, but what failed before it must not be lost with it.
            let before = Completion::of_calls(self);
            let (known, made) = (refusals(), compile());
            let own = Completion::of_calls(self);
            // Both are awaited, or the failures of a plan that nobody gets would go to the next call.
            let (earlier, verdict) = (before.reached(self).await, own.reached(self).await);
            earlier?;
            if refusals() == known {
                return verdict.map_err(Into::into).and(made);
            }
        }
    }
}

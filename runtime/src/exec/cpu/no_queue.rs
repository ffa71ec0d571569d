//! Stands for `queue` where there is one thread: each job is done as it is pushed.

use crate::error::Problem;
use std::task::Waker;

#[derive(Default)]
pub(super) struct Queue(());

impl Queue {
    pub fn push<T>(&self, job: impl FnOnce() -> T) -> Result<Promise<T>, Problem> {
        Ok(Promise(job()))
    }

    pub fn do_if_idle(&self, job: impl FnOnce()) -> bool {
        job();
        true
    }
}

/// What a job gave.
pub(super) struct Promise<T>(T);

impl<T> Promise<T> {
    pub fn is_done(&self) -> bool {
        true
    }

    pub fn done_or_wake(&self, _: &Waker) -> bool {
        true
    }

    pub fn wait(self) -> Result<T, Problem> {
        Ok(self.0)
    }
}

//! Counts the replies that the browser owes, in batches, and keeps the first failure among each.
//!
//! No failure is lost: one in a batch that nobody awaits is left for the next who asks.

use crate::error::Problem;
use crate::lock;
use std::sync::{Arc, Mutex};
use std::task::Waker;

#[derive(Default)]
pub(super) struct Replies {
    open: Mutex<Option<Arc<Batch>>>,
    unclaimed: Arc<Mutex<Option<Problem>>>,
}

/// The replies to all calls between two moments.
pub(super) struct Batch {
    progress: Mutex<Progress>,
    unclaimed: Arc<Mutex<Option<Problem>>>,
}

#[derive(Default)]
struct Progress {
    missing: usize,
    failure: Option<Problem>,
    waker: Option<Waker>,
}

/// A reply, which has come once this is dropped.
pub(super) struct Reply(Arc<Batch>);

impl Replies {
    pub fn expect(&self) -> Reply {
        let batch = lock(&self.open).get_or_insert_with(|| self.new_batch()).clone();
        lock(&batch.progress).missing += 1;
        Reply(batch)
    }

    /// All that were expected since the last batch was closed.
    pub fn close_batch(&self) -> Arc<Batch> {
        lock(&self.open).take().unwrap_or_else(|| self.new_batch())
    }

    pub fn take_unclaimed_failure(&self) -> Option<Problem> {
        lock(&self.unclaimed).take()
    }

    fn new_batch(&self) -> Arc<Batch> {
        Arc::new(Batch { progress: Mutex::default(), unclaimed: self.unclaimed.clone() })
    }
}

impl Batch {
    pub fn is_complete(&self) -> bool {
        lock(&self.progress).missing == 0
    }

    pub fn wake_when_complete(&self, waker: &Waker) {
        lock(&self.progress).waker = Some(waker.clone());
    }

    pub fn take_failure(&self) -> Option<Problem> {
        lock(&self.progress).failure.take()
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        if let Some(failure) = self.take_failure() {
            lock(&self.unclaimed).get_or_insert(failure);
        }
    }
}

impl Reply {
    pub fn fail(self, problem: Problem) {
        lock(&self.0.progress).failure.get_or_insert(problem);
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        let mut progress = lock(&self.0.progress);
        progress.missing -= 1;
        let waker = if progress.missing == 0 { progress.waker.take() } else { None };
        drop(progress);
        waker.into_iter().for_each(Waker::wake);
    }
}

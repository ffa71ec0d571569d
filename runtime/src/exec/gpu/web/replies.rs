//! Counts the replies that the browser owes, in batches, and keeps the first failure among each.
//!
//! No failure is lost: one in a batch that nobody awaits is left for the next who asks, and one in a
//! batch that is yet to be awaited also fails all later ones.

use crate::error::Problem;
use crate::lock;
use std::sync::{Arc, Mutex, Weak};
use std::task::Waker;

#[derive(Default)]
pub(super) struct Replies {
    open: Mutex<Option<Arc<Batch>>>,
    ledger: Arc<Mutex<Ledger>>,
}

#[derive(Default)]
struct Ledger {
    batches: u64,
    /// The failure of a batch that was dropped.
    unclaimed: Option<Problem>,
    failed: Vec<Weak<Batch>>,
}

/// The replies to all calls between two moments.
pub(super) struct Batch {
    number: u64,
    progress: Mutex<Progress>,
    ledger: Arc<Mutex<Ledger>>,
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
        lock(&self.ledger).unclaimed.take()
    }

    fn new_batch(&self) -> Arc<Batch> {
        let mut ledger = lock(&self.ledger);
        ledger.batches += 1;
        let (number, progress) = (ledger.batches, Mutex::default());
        Arc::new(Batch { number, progress, ledger: self.ledger.clone() })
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

    /// That of an earlier batch, which keeps it for whoever awaits that one.
    pub fn earlier_failure(&self) -> Option<Problem> {
        let failed = Vec::from_iter(lock(&self.ledger).failed.iter().filter_map(Weak::upgrade));
        let mut earlier = failed.iter().filter(|batch| batch.number < self.number);
        earlier.find_map(|batch| lock(&batch.progress).failure.clone())
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        if let Some(failure) = self.take_failure() {
            lock(&self.ledger).unclaimed.get_or_insert(failure);
        }
    }
}

impl Reply {
    pub fn fail(self, problem: Problem) {
        lock(&self.0.progress).failure.get_or_insert(problem);
        let failed = &mut lock(&self.0.ledger).failed;
        failed.retain(|batch| batch.strong_count() > 0);
        failed.push(Arc::downgrade(&self.0));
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

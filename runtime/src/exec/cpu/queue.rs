//! Runs jobs one at a time, in order, away from the threads that submit them.

use crate::error::Problem;
use crate::lock;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError, mpsc};
use std::{task::Waker, time::Duration};

type QueuedJob = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub(super) struct Queue {
    /// Started by the first job. Its thread ends once the queue is dropped and the jobs are done.
    jobs: Mutex<Option<mpsc::Sender<QueuedJob>>>,
    unfinished: Arc<AtomicUsize>,
}

impl Queue {
    pub fn push<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Promise<T>, Problem> {
        let mut jobs = lock(&self.jobs);
        let jobs = match &mut *jobs {
            Some(jobs) => jobs,
            unstarted => unstarted.insert(start()?),
        };
        let (shared, unfinished) = (Arc::new(Shared::default()), self.unfinished.clone());
        let promise = Promise(shared.clone());
        unfinished.fetch_add(1, Ordering::Relaxed);
        let job = move || {
            let result = catch_unwind(AssertUnwindSafe(job)).map_err(|_| stopped());
            unfinished.fetch_sub(1, Ordering::Release);
            shared.keep(result);
        };
        jobs.send(Box::new(job)).map_err(|_| stopped())?;
        Ok(promise)
    }

    /// Does `job` on this thread if nothing is ahead of it, and says whether it did.
    pub fn do_if_idle(&self, job: impl FnOnce()) -> bool {
        let _no_pushes = lock(&self.jobs);
        (self.unfinished.load(Ordering::Acquire) == 0).then(job).is_some()
    }
}

fn start() -> Result<mpsc::Sender<QueuedJob>, Problem> {
    let (sender, jobs) = mpsc::channel::<QueuedJob>();
    let thread = std::thread::Builder::new().name("kernelgraph-queue".to_owned());
    let started = thread.spawn(move || jobs.into_iter().for_each(|job| job()));
    started
        .map_err(|error| Problem::Backend(format!("the CPU executor could not start: {error}")))?;
    Ok(sender)
}

fn stopped() -> Problem {
    Problem::Backend("the CPU executor panicked".to_owned())
}

/// What a job will give.
pub(super) struct Promise<T>(Arc<Shared<T>>);

struct Shared<T> {
    state: Mutex<PromiseState<T>>,
    kept: Condvar,
}

struct PromiseState<T> {
    result: Option<Result<T, Problem>>,
    waker: Option<Waker>,
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self { state: Mutex::new(PromiseState { result: None, waker: None }), kept: Condvar::new() }
    }
}

impl<T> Shared<T> {
    fn keep(&self, result: Result<T, Problem>) {
        let waker = std::mem::replace(
            &mut *lock(&self.state),
            PromiseState { result: Some(result), waker: None },
        )
        .waker;
        self.kept.notify_all();
        waker.into_iter().for_each(Waker::wake);
    }
}

impl<T> Promise<T> {
    pub fn is_done(&self) -> bool {
        lock(&self.0.state).result.is_some()
    }

    pub fn wait_for(&self, limit: Duration) -> bool {
        let waited = self
            .0
            .kept
            .wait_timeout_while(lock(&self.0.state), limit, |state| state.result.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.result.is_some()
    }

    pub fn done_or_wake(&self, waker: &Waker) -> bool {
        let mut state = lock(&self.0.state);
        state.waker = Some(waker.clone());
        state.result.is_some()
    }

    pub fn wait(self) -> Result<T, Problem> {
        let waited = self.0.kept.wait_while(lock(&self.0.state), |state| state.result.is_none());
        waited
            .unwrap_or_else(PoisonError::into_inner)
            .result
            .take()
            .unwrap_or_else(|| Err(stopped()))
    }
}

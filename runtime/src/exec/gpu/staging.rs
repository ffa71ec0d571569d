//! What uploads and downloads share: staging buffers on their way to the host, and threads that
//! copy several at once.

use super::Gpu;
use super::buffers::BufferLease;
use super::thread::JoinOnDrop;
use crate::error::Problem;
use crate::lock;
use std::num::NonZero;
use std::sync::{Arc, Mutex, OnceLock};

/// The most bytes in one staging buffer.
pub(super) const CHUNK: usize = 4 << 20;

/// One core copies memory more slowly than the bus moves it.
const LANES: usize = 8;

/// A staging buffer that is mapped once a submission has finished.
pub(super) struct Mapping {
    staging: BufferLease,
    submission: wgpu::SubmissionIndex,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl Mapping {
    pub fn request(
        mut staging: BufferLease,
        mode: wgpu::MapMode,
        submission: wgpu::SubmissionIndex,
    ) -> Self {
        let mapped = Arc::new(OnceLock::new());
        let answer = mapped.clone();
        staging.map_async(mode, .., move |result| drop(answer.set(result)));
        // If nobody waits for it, nobody knows what state it is in.
        staging.reusable = false;
        Self { staging, submission, mapped }
    }

    pub fn is_ready(&self) -> bool {
        self.mapped.get().is_some()
    }

    /// The buffer, mapped.
    pub fn wait(mut self, gpu: &Gpu) -> Result<BufferLease, Problem> {
        while !self.is_ready() {
            gpu.wait(&self.submission, None)?;
            if !self.is_ready() {
                // Another thread's poll took the callback, and is about to call it.
                std::thread::yield_now();
            }
        }
        self.mapped.wait().as_ref().map_err(|error| gpu.mapping_failed(error))?;
        self.staging.reusable = true;
        Ok(self.staging)
    }

    /// Shows `read` the bytes of a buffer that was requested for reading, and gives it back.
    pub fn read<R>(self, gpu: &Gpu, read: impl FnOnce(&[u8]) -> R) -> Result<R, Problem> {
        let staging = self.wait(gpu)?;
        let result =
            read(&staging.get_mapped_range(..).map_err(|error| gpu.mapping_failed(&error))?);
        gpu.catching(|| {
            staging.unmap();
            Ok(result)
        })
    }
}

impl Gpu {
    pub(super) fn mapping_failed(&self, error: &dyn std::fmt::Display) -> Problem {
        self.confirm_alive().err().unwrap_or_else(|| {
            Problem::Backend(format!("a staging buffer could not be mapped: {error}"))
        })
    }
}

/// Threads that help with large transfers. They start with the first.
#[derive(Default)]
pub(super) struct TransferLanes(OnceLock<Option<Helpers>>);

struct Helpers {
    /// Dropping it tells the threads to end, so it comes before them.
    pool: rayon_core::ThreadPool,
    _threads: Vec<JoinOnDrop>,
}

impl TransferLanes {
    /// Does `work` for each item, roughly in order, on as many threads as help.
    pub fn for_each<T>(
        &self,
        mut items: impl ExactSizeIterator<Item = T> + Send,
        work: impl Fn(T) -> Result<(), Problem> + Sync,
    ) -> Result<(), Problem> {
        // While a rayon thread waits it runs other jobs, and one might want a lock that the caller
        // holds.
        let wanted = items.len() > 1 && rayon_core::current_thread_index().is_none();
        let helpers = if wanted { self.0.get_or_init(start_helpers).as_ref() } else { None };
        let Some(Helpers { pool, .. }) = helpers else {
            return items.try_for_each(work);
        };
        let helpers = pool.current_num_threads().min(items.len() - 1);
        let (items, failure) = (Mutex::new(items), OnceLock::new());
        let next = || if failure.get().is_none() { lock(&items).next() } else { None };
        let lane = || {
            if let Err(problem) = std::iter::from_fn(next).try_for_each(&work) {
                failure.get_or_init(|| problem);
            }
        };
        pool.in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| lane()));
            lane();
        });
        failure.into_inner().map_or(Ok(()), Err)
    }
}

fn start_helpers() -> Option<Helpers> {
    let lanes = std::thread::available_parallelism().map_or(1, NonZero::get).clamp(2, LANES);
    let (builder, mut threads) = (rayon_core::ThreadPoolBuilder::new(), Vec::new());
    let builder = builder.num_threads(lanes - 1).spawn_handler(|worker| {
        let name = format!("kernelgraph-transfer-{}", worker.index());
        JoinOnDrop::spawn(name, || worker.run()).map(|thread| threads.push(thread))
    });
    let pool = builder.build().ok()?;
    Some(Helpers { pool, _threads: threads })
}

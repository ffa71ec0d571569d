//! What uploads and downloads share: staging buffers on their way to the host, and threads that
//! copy several at once.

use super::Gpu;
use crate::error::Problem;
use crate::exec::pool::Lease;
use crate::lock;
use std::num::NonZero;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

/// The most bytes in one staging buffer.
pub(super) const CHUNK: usize = 4 << 20;

/// One core copies memory more slowly than the bus moves it.
static LANES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get).min(8));

/// A staging buffer that is mapped once a submission has finished.
pub(super) struct Mapping {
    staging: Lease<wgpu::Buffer>,
    submission: wgpu::SubmissionIndex,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl Mapping {
    pub fn request(
        mut staging: Lease<wgpu::Buffer>,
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
    pub fn wait(mut self, gpu: &Gpu) -> Result<Lease<wgpu::Buffer>, Problem> {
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
}

impl Gpu {
    pub(super) fn mapping_failed(&self, error: &dyn std::fmt::Display) -> Problem {
        self.check_alive().err().unwrap_or_else(|| {
            Problem::Backend(format!("a staging buffer could not be mapped: {error}"))
        })
    }
}

/// Does `work` for each item, roughly in order, on as many threads as help.
///
/// These are not rayon's threads: while it waits, a rayon thread runs other jobs, and one of those
/// might want the lock that the caller holds.
pub(super) fn in_lanes<T>(
    items: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(T) -> Result<(), Problem> + Sync,
) -> Result<(), Problem> {
    let helpers = if items.len() > 1 { items.len().min(*LANES) - 1 } else { 0 };
    let (items, failure) = (Mutex::new(items), OnceLock::new());
    let next = || lock(&items).next().filter(|_| failure.get().is_none());
    let lane = || {
        std::iter::from_fn(next).try_for_each(&work).map_err(|problem| failure.set(problem)).is_ok()
    };
    std::thread::scope(|scope| {
        for _ in 0..helpers {
            // The others take the share of a thread that cannot start.
            let _ = std::thread::Builder::new().spawn_scoped(scope, lane);
        }
        lane();
    });
    failure.into_inner().map_or(Ok(()), Err)
}

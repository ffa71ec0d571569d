//! Staging buffers on their way to the host.

use super::Gpu;
use super::buffers::BufferLease;
use super::platform::Ticket;
use crate::error::Problem;
use std::sync::{Arc, OnceLock};

/// The most bytes in one staging buffer.
pub(super) const CHUNK: usize = 4 << 20;

/// A staging buffer that is mapped once a submission has finished.
pub(super) struct Mapping {
    staging: BufferLease,
    submission: Ticket,
    mapped: Arc<OnceLock<Result<(), wgpu::BufferAsyncError>>>,
}

impl Mapping {
    pub fn request(
        gpu: &Gpu,
        mut staging: BufferLease,
        mode: wgpu::MapMode,
        submission: Ticket,
    ) -> Self {
        let mapped = Arc::new(OnceLock::new());
        let answer = mapped.clone();
        staging.map_async(mode, .., gpu.expecting(move |result| drop(answer.set(result))));
        // If nobody waits for it, nobody knows what state it is in.
        staging.reusable = false;
        Self { staging, submission, mapped }
    }

    pub fn is_ready(&self) -> bool {
        self.mapped.get().is_some()
    }

    /// The buffer, mapped. Where nothing can block, the caller has awaited its submission.
    pub fn wait(mut self, gpu: &Gpu) -> Result<BufferLease, Problem> {
        gpu.wait_for_callback(&self.submission, || self.is_ready())?;
        let mapped = self.mapped.get().ok_or_else(|| gpu.mapping_failed(&"no answer came"))?;
        mapped.as_ref().map_err(|error| gpu.mapping_failed(error))?;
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

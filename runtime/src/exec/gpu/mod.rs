//! The wgpu executor.
//!
//! No wgpu error escapes as a panic, and no handler is installed for that: every call that can fail
//! runs inside [`Gpu::catching`]. Whoever enqueues holds [`Gpu::turn`], which keeps a run whole
//! although it is submitted in pieces.

mod bind;
mod blit;
mod commands;
mod constants;
mod disk_cache;
mod download;
mod encoding;
mod faults;
mod flight;
mod health;
mod launch;
mod pipelines;
mod program;
pub(crate) mod shader;
mod staging;
mod storage;
mod timer;
mod upload;
mod waiter;

pub use disk_cache::PipelineCacheFile;
pub(crate) use flight::Flight;
pub(crate) use program::Program;
pub(crate) use storage::Storage;

use super::pool::{Lease, Pool, Purpose, size_class};
use super::{Capabilities, DeviceKind};
use crate::error::Problem;
use crate::lock;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use wgpu::{BufferUsages as Usage, Features};

pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub capabilities: Capabilities,
    pub(super) pool: Pool<wgpu::Buffer>,
    target: shader::Target,
    pipelines: pipelines::Pipelines,
    turn: Mutex<upload::Unsubmitted>,
    belt: upload::Belt,
    lanes: staging::Lanes,
    waiter: waiter::Waiter,
    /// Why the device was lost, once it is.
    lost: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Only the adapter knows the shapes of cooperative matrices.
    pub fn new(
        device: wgpu::Device,
        queue: wgpu::Queue,
        adapter: Option<&wgpu::Adapter>,
        pool_limit: usize,
        cache_folder: Option<&Path>,
    ) -> Self {
        let (info, features, limits) = (device.adapter_info(), device.features(), device.limits());
        let with_matrices =
            adapter.filter(|_| features.contains(Features::EXPERIMENTAL_COOPERATIVE_MATRIX));
        let mut gpu = Self {
            target: shader::Target::new(&info, features, &limits),
            capabilities: Capabilities {
                kind: if info.device_type == wgpu::DeviceType::Cpu {
                    DeviceKind::SoftwareGpu
                } else {
                    DeviceKind::Gpu
                },
                subgroup_sizes: features
                    .contains(Features::SUBGROUP)
                    .then_some(info.subgroup_min_size..=info.subgroup_max_size),
                cooperative_matrices: with_matrices
                    .map(wgpu::Adapter::cooperative_matrix_properties)
                    .unwrap_or_default(),
                name: info.name,
                features,
                limits,
            },
            pool: Pool::new(pool_limit),
            pipelines: pipelines::Pipelines::default(),
            turn: Mutex::default(),
            belt: upload::Belt::default(),
            lanes: staging::Lanes::default(),
            waiter: waiter::Waiter::default(),
            lost: Arc::default(),
            device,
            queue,
        };
        gpu.pipelines.disk =
            cache_folder.and_then(|folder| disk_cache::DiskCache::open(&gpu, folder));
        gpu
    }

    pub fn pipeline_cache(&self) -> Option<&PipelineCacheFile> {
        self.pipelines.disk.as_ref().map(|disk| &disk.file)
    }

    /// The right to enqueue.
    fn turn(&self) -> MutexGuard<'_, upload::Unsubmitted> {
        lock(&self.turn)
    }

    pub(super) fn trim(&self) {
        self.belt.clear();
        self.pool.trim();
        // wgpu frees what finished work held only when it is polled. A lost device has nothing to
        // free.
        let _ = self.poll(wgpu::PollType::Poll);
    }

    /// A buffer of at least `bytes`, and of whole 16-byte units where the limit allows.
    pub(super) fn lease(
        &self,
        purpose: Purpose,
        bytes: usize,
    ) -> Result<Lease<wgpu::Buffer>, Problem> {
        self.check_alive()?;
        let size = if purpose == Purpose::Exported {
            bytes.max(1).next_multiple_of(16)
        } else {
            size_class(bytes)
        };
        let size = (size as u64).min(self.capabilities.limits.max_buffer_size & !3);
        let copies = Usage::COPY_SRC | Usage::COPY_DST;
        let (label, usage) = match purpose {
            Purpose::Storage => ("kernelgraph slot", Usage::STORAGE | copies),
            Purpose::Exported => (
                "kernelgraph buffer",
                Usage::STORAGE
                    | Usage::VERTEX
                    | Usage::INDEX
                    | Usage::UNIFORM
                    | Usage::INDIRECT
                    | copies,
            ),
            Purpose::Constants => {
                ("kernelgraph constants", Usage::UNIFORM | Usage::STORAGE | Usage::COPY_DST)
            }
            Purpose::Launch => {
                ("kernelgraph indirect grid", Usage::STORAGE | Usage::UNIFORM | Usage::INDIRECT)
            }
            Purpose::Timestamps => {
                ("kernelgraph timestamps", Usage::QUERY_RESOLVE | Usage::COPY_SRC)
            }
            Purpose::Upload => ("kernelgraph upload", Usage::MAP_WRITE | Usage::COPY_SRC),
            Purpose::Download => ("kernelgraph download", Usage::MAP_READ | Usage::COPY_DST),
        };
        let descriptor = wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: purpose == Purpose::Upload,
        };
        self.pool.lease((purpose, size as usize), || {
            self.catching_with(Problem::OutOfMemory { bytes }, || {
                Ok(self.device.create_buffer(&descriptor))
            })
        })
    }

    /// Runs `work` inside a capture of the graphics debugger, if one is attached.
    pub fn capture<R>(&self, work: impl FnOnce() -> R) -> R {
        static CAPTURING: Mutex<()> = Mutex::new(());
        struct Stop<'a>(&'a Gpu);
        impl Drop for Stop<'_> {
            fn drop(&mut self) {
                // A lost device shows in the results of the work itself.
                let _ = self.0.flush().and_then(|last| self.0.wait(&last, None));
                // SAFETY: this ends the capture that `capture` began, and its work has finished.
                unsafe { self.0.device.stop_graphics_debugger_capture() };
            }
        }
        let _only_capture = match CAPTURING.try_lock() {
            Ok(guard) => guard,
            Err(std::sync::TryLockError::Poisoned(guard)) => guard.into_inner(),
            Err(std::sync::TryLockError::WouldBlock) => return work(),
        };
        // SAFETY: the lock keeps this crate's captures from overlapping, and `Stop` ends this one.
        unsafe { self.device.start_graphics_debugger_capture() };
        let _stop = Stop(self);
        work()
    }
}

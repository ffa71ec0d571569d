//! The wgpu executor.
//!
//! No wgpu error escapes as a panic, and no handler is installed for that: every call that can fail
//! runs inside [`Gpu::catching`]. Whoever enqueues holds [`Gpu::turn`], which keeps a run whole
//! although it is submitted in pieces.

mod ahead;
pub(crate) mod barriers;
mod bind;
mod blit;
mod buffers;
mod call;
mod clocks;
mod commands;
mod constants;
mod control;
mod cursor;
mod disk_cache;
mod download;
mod encoding;
mod faults;
mod flight;
mod health;
mod helpers;
mod launch;
mod lower;
mod pacing;
mod pipelines;
mod planning;
mod precise;
mod receipts;
mod replay;
pub(crate) mod shader;
mod stages;
mod staging;
mod storage;
mod submission;
mod tables;
#[cfg(test)]
mod tests;
mod texture;
mod texture_arguments;
mod texture_transfers;
mod thread;
mod timer;
mod upload;
mod version;
mod waiter;

pub use disk_cache::PipelineCacheFile;
pub(crate) use flight::GpuFlight;
pub(crate) use replay::GpuReplay;
pub(crate) use storage::GpuStorage;

use super::capabilities::{Capabilities, DeviceKind};
use super::pool::Pool;
use crate::error::Problem;
use crate::lock;
use crate::recording::DeviceLimits;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use wgpu::Features;

pub(crate) struct Gpu {
    // These two are dropped first, and wait for their threads. NVIDIA's driver can deadlock if a
    // thread that has used it ends while a device is being closed.
    lanes: staging::TransferLanes,
    waiter: waiter::WaitingThread,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub capabilities: Capabilities,
    pub(super) pool: Pool<buffers::Purpose>,
    backend: wgpu::Backend,
    /// wgpu puts a dispatch of its own before each indirect one, so those are best avoided.
    pub checks_indirect_calls: bool,
    /// The compute passes in all runs that are encoded ahead.
    passes_ahead: Arc<AtomicUsize>,
    target: shader::ShaderTarget,
    /// Shaders that have fences are compiled by [`precise`].
    has_precise_floats: bool,
    pipelines: pipelines::Pipelines,
    tables: tables::TableBuffers,
    /// By their rule for the edges.
    samplers: [OnceLock<wgpu::Sampler>; 3],
    turn: Mutex<upload::Unsubmitted>,
    belt: upload::Belt,
    receipts: receipts::Receipts,
    query_sets: timer::QuerySets,
    #[cfg(test)]
    kills_next_submission: std::sync::atomic::AtomicBool,
    /// Why the device was lost, once it is.
    lost: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Only the adapter knows the shapes of cooperative matrices.
    pub fn new(
        device: wgpu::Device,
        queue: wgpu::Queue,
        adapter: Option<&wgpu::Adapter>,
        checks_indirect_calls: bool,
        pool_limit: usize,
        cache_folder: Option<&Path>,
    ) -> Self {
        let (info, features, limits) = (device.adapter_info(), device.features(), device.limits());
        let cooperative_matrices = match adapter {
            Some(adapter) if features.contains(Features::EXPERIMENTAL_COOPERATIVE_MATRIX) => {
                adapter.cooperative_matrix_properties()
            }
            _ => Vec::new(),
        };
        let mut gpu = Self {
            tables: tables::TableBuffers::default(),
            samplers: Default::default(),
            target: shader::ShaderTarget::new(&info, features, &limits),
            has_precise_floats: precise::is_obeyed(&info, features),
            capabilities: Capabilities {
                kind: if info.device_type == wgpu::DeviceType::Cpu {
                    DeviceKind::SoftwareGpu
                } else {
                    DeviceKind::Gpu
                },
                subgroup_sizes: features
                    .contains(Features::SUBGROUP)
                    .then_some(info.subgroup_min_size..=info.subgroup_max_size),
                cooperative_matrices,
                cores: match info.device_type {
                    wgpu::DeviceType::DiscreteGpu => 132,
                    wgpu::DeviceType::Cpu => 4,
                    _ => 16,
                },
                name: info.name,
                features,
                graph_limits: graph_limits(&limits),
                limits,
            },
            pool: Pool::new(pool_limit),
            pipelines: pipelines::Pipelines::default(),
            turn: Mutex::default(),
            belt: upload::Belt::default(),
            lanes: staging::TransferLanes::default(),
            waiter: waiter::WaitingThread::default(),
            backend: info.backend,
            checks_indirect_calls,
            passes_ahead: Arc::default(),
            receipts: receipts::Receipts::new(info.backend),
            query_sets: timer::QuerySets::new(info.backend),
            #[cfg(test)]
            kills_next_submission: false.into(),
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

    /// A binding of any kind can start at a multiple of this many words.
    fn binding_step_words(&self) -> usize {
        let limits = &self.capabilities.limits;
        let bytes = limits.min_uniform_buffer_offset_alignment;
        bytes.max(limits.min_storage_buffer_offset_alignment) as usize / 4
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

/// Shaders run with wgpu's checks off, which is known to be sound only where they are translated
/// and tested. Another crate of the program can switch wgpu's other back ends on.
pub(crate) fn check_backend(backend: wgpu::Backend) -> Result<(), Problem> {
    use wgpu::Backend::{BrowserWebGpu, Dx12, Gl, Metal, Noop, Vulkan};
    match backend {
        Vulkan | Metal | Dx12 | BrowserWebGpu => Ok(()),
        Gl => Err(Problem::UnsupportedBackend { name: "OpenGL" }),
        Noop => Err(Problem::UnsupportedBackend { name: "wgpu's `noop` back end" }),
    }
}

fn graph_limits(limits: &wgpu::Limits) -> DeviceLimits {
    DeviceLimits {
        buffer_bytes: limits.max_buffer_size,
        binding_bytes: limits.max_storage_buffer_binding_size,
        bindings: limits.max_storage_buffers_per_shader_stage,
        shared_bytes: limits.max_compute_workgroup_storage_size,
        workgroup_threads: limits.max_compute_invocations_per_workgroup,
        workgroup_sides: [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ],
    }
}

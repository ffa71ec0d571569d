//! The wgpu executor.
//!
//! No wgpu error escapes as a panic, and no handler is installed for that: every call that can fail
//! runs inside [`Gpu::catching`]. Whoever enqueues holds [`Gpu::turn`], which keeps a run whole
//! although it is submitted in pieces.
//!
//! `native` and `web` hold all that waits for the device, by blocking and by promises.

mod ahead;
mod aliasing;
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
#[cfg(not(target_family = "wasm"))]
mod native;
mod pacing;
mod pipelines;
mod planning;
#[cfg(not(target_family = "wasm"))]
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
mod timer;
mod upload;
#[cfg(target_family = "wasm")]
mod web;

pub use disk_cache::PipelineCacheFile;
pub(crate) use flight::GpuFlight;
pub(crate) use replay::GpuReplay;
pub(crate) use storage::GpuStorage;
pub use texture::wgpu_descriptor;

use super::capabilities::{Capabilities, DeviceKind};
use super::pool::Pool;
use crate::error::Problem;
use crate::lock;
use crate::recording::DeviceLimits;
#[cfg(not(target_family = "wasm"))]
use native as platform;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
#[cfg(target_family = "wasm")]
use web as platform;
use wgpu::Features;

pub(crate) struct Gpu {
    // This is dropped first, and waits for its threads. NVIDIA's driver can deadlock if a thread
    // that has used it ends while a device is being closed.
    platform: platform::Platform,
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
    #[cfg(not(target_family = "wasm"))]
    has_precise_floats: bool,
    pipelines: pipelines::Pipelines,
    tables: tables::TableBuffers,
    /// By their rule for the edges.
    samplers: [OnceLock<wgpu::Sampler>; 3],
    turn: Mutex<upload::Unsubmitted>,
    receipts: receipts::Receipts,
    query_sets: timer::QuerySets,
    #[cfg(test)]
    kills_next_submission: std::sync::atomic::AtomicBool,
    /// Why the device was lost, once it is.
    lost: Arc<OnceLock<String>>,
}

/// Its number as a vendor of PCI devices.
const NVIDIA: u32 = 0x10de;

impl Gpu {
    /// `limits` are within the device's. Only the adapter knows the shapes of cooperative matrices.
    pub fn new(
        device: wgpu::Device,
        queue: wgpu::Queue,
        limits: wgpu::Limits,
        adapter: Option<&wgpu::Adapter>,
        checks_indirect_calls: bool,
        pool_limit: usize,
        cache_folder: Option<&Path>,
    ) -> Self {
        let (info, features) = (device.adapter_info(), device.features());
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
            #[cfg(not(target_family = "wasm"))]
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
                starts_in_order: info.vendor == NVIDIA,
                // A browser may keep the name to itself.
                name: if info.name.is_empty() { "WebGPU adapter".to_owned() } else { info.name },
                features,
                graph_limits: graph_limits(&limits),
                limits,
            },
            pool: Pool::new(pool_limit),
            pipelines: pipelines::Pipelines::default(),
            turn: Mutex::default(),
            platform: platform::Platform::default(),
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
        // There it is the only word of a loss, and it leaves the application's own callback be.
        if info.backend == wgpu::Backend::BrowserWebGpu {
            gpu.listen_for_loss();
        }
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

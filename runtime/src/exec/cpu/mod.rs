//! The CPU executor: a queue of runs and transfers, and the threads that work through it.

#[cfg(target_family = "wasm")]
mod no_queue;
#[cfg(not(target_family = "wasm"))]
mod queue;
mod replay;
mod run;
mod storage;
pub(crate) mod twin;

pub(crate) use replay::{CpuFlight, CpuReplay};
pub(crate) use storage::CpuStorage;

use super::capabilities::{Capabilities, DeviceKind, USEFUL_FEATURES};
use super::pool::Pool;
use crate::error::Problem;
use crate::recording::DeviceLimits;
#[cfg(target_family = "wasm")]
use no_queue as queue;
use queue::Queue;
use twin::Sanitizer;
use web_time::Instant;

const LIMITS: DeviceLimits = DeviceLimits {
    // A system that overcommits would grant more, and end the process when it is touched.
    buffer_bytes: 1 << 40,
    binding_bytes: u64::MAX,
    bindings: u32::MAX,
    shared_bytes: u32::MAX,
    // As on the largest GPUs, so that a size chosen from these limits is a sensible one.
    workgroup_threads: 1024,
    workgroup_sides: [1024; 3],
};

pub(crate) struct Cpu {
    pub capabilities: Capabilities,
    pub(super) pool: Pool,
    /// Bad settings surface when a graph is compiled, as opening this executor cannot fail.
    sanitizer: Option<Result<Sanitizer, Problem>>,
    queue: Queue,
    opened: Instant,
}

impl Cpu {
    pub fn new(sanitizer: Option<Result<Sanitizer, Problem>>, pool_limit: usize) -> Self {
        let (name, kind, lanes) = match &sanitizer {
            None => ("CPU executor", DeviceKind::Cpu, twin::SUBGROUP_SIZE),
            Some(it) => (
                "CPU sanitizer",
                DeviceKind::Sanitizer,
                it.as_ref().map_or(twin::SUBGROUP_SIZE, |it| it.lanes()),
            ),
        };
        let capabilities = Capabilities {
            name: name.to_owned(),
            kind,
            features: USEFUL_FEATURES,
            limits: in_wgpu_terms(&LIMITS),
            graph_limits: LIMITS,
            cores: 4,
            starts_in_order: false,
            subgroup_sizes: Some(lanes..=lanes),
            cooperative_matrices: cooperative_matrices(),
        };
        Self {
            capabilities,
            pool: Pool::new(pool_limit),
            sanitizer,
            queue: Queue::default(),
            opened: Instant::now(),
        }
    }

    pub(super) fn trim(&self) {
        self.pool.trim();
    }
}

/// For users, who ask the same [`Capabilities::limits`] of every device.
fn in_wgpu_terms(limits: &DeviceLimits) -> wgpu::Limits {
    wgpu::Limits {
        max_buffer_size: limits.buffer_bytes,
        max_storage_buffer_binding_size: limits.binding_bytes,
        max_storage_buffers_per_shader_stage: limits.bindings,
        max_compute_workgroup_storage_size: limits.shared_bytes,
        max_compute_invocations_per_workgroup: limits.workgroup_threads,
        max_compute_workgroup_size_x: limits.workgroup_sides[0],
        max_compute_workgroup_size_y: limits.workgroup_sides[1],
        max_compute_workgroup_size_z: limits.workgroup_sides[2],
        // As on the largest GPUs.
        max_texture_dimension_2d: 1 << 15,
        max_texture_dimension_3d: 1 << 14,
        max_texture_array_layers: 1 << 11,
        ..wgpu::Limits::default()
    }
}

fn cooperative_matrices() -> Vec<wgpu::CooperativeMatrixProperties> {
    use wgpu::CooperativeScalarType::{F16, F32};
    let square = |side, (ab_type, cr_type)| wgpu::CooperativeMatrixProperties {
        m_size: side,
        n_size: side,
        k_size: side,
        ab_type,
        cr_type,
        saturating_accumulation: false,
    };
    let types = [(F16, F16), (F16, F32), (F32, F16), (F32, F32)];
    [8, 16].into_iter().flat_map(|side| types.map(|types| square(side, types))).collect()
}

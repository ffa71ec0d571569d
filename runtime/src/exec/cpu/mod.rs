//! The CPU executor: a queue of runs and transfers, and the threads that work through it.

mod program;
mod queue;
mod storage;
pub(crate) mod twin;

pub(crate) use program::{Flight, Program};
pub(crate) use storage::Storage;

use super::pool::Pool;
use super::{Capabilities, DeviceKind, USEFUL_FEATURES};
use crate::error::Problem;
use queue::Queue;
use std::time::Instant;
use twin::{Memory, Sanitizer};

pub(crate) struct Cpu {
    pub capabilities: Capabilities,
    pub(super) pool: Pool<Memory>,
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
            limits: limits(),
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

/// Workgroups as on the largest GPUs, so that a size chosen from these limits is a sensible one.
fn limits() -> wgpu::Limits {
    wgpu::Limits {
        // A system that overcommits would grant more, and end the process when it is touched.
        max_buffer_size: 1 << 40,
        max_storage_buffer_binding_size: u64::MAX,
        max_storage_buffers_per_shader_stage: u32::MAX,
        max_compute_workgroup_storage_size: u32::MAX,
        max_compute_invocations_per_workgroup: 1024,
        max_compute_workgroup_size_x: 1024,
        max_compute_workgroup_size_y: 1024,
        max_compute_workgroup_size_z: 1024,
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

//! GPU kernels written in plain Rust, run by a graph that plans barriers, memory and transfers.

extern crate self as kernelgraph;

mod abi;
#[cfg(feature = "algo")]
pub mod algo;
mod builtins;
mod device;
mod error;
mod exec;
mod fault;
mod graph;
mod plan;
mod recording;
mod schedule;
mod support;

pub use builtins::{
    Atomic, AtomicInteger, AtomicScalar, barrier, global_id, global_index, grid_size, group_id,
    group_index, local_id, local_index, ops,
};
pub use device::{Buffer, Device, DeviceOptions};
pub use error::{Error, ErrorKind, Result};
pub use exec::cpu::twin::Sanitizer;
pub use exec::gpu::PipelineCacheFile;
pub use exec::{Capabilities, DeviceKind, MemoryUse};
pub use fault::{Fault, FaultKind, Printed};
pub use graph::{Graph, Handle};
pub use half::f16;
pub use kernelgraph_macros::{gpu, instantiate, kernel};
pub use plan::{Pending, Plan, PlanSummary, Profile, Results, Span, SpanKind};
pub use recording::{Grid, Kernel, Node, Readback, Slot};
pub use {bytemuck, glam, wgpu};

/// What most programs and kernels need: `use kernelgraph::prelude::*;`.
pub mod prelude {
    pub use crate::{
        Atomic, Buffer, Device, Graph, Grid, Slot, barrier, f16, global_id, global_index, gpu,
        grid_size, group_id, group_index, kernel, local_id, local_index,
    };
    pub use glam::{
        BVec2, BVec3, BVec4, IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, UVec2, UVec3, UVec4, Vec2,
        Vec2Swizzles, Vec3, Vec3A, Vec3Swizzles, Vec4, Vec4Swizzles, ivec2, ivec3, ivec4, mat2,
        mat3, mat4, uvec2, uvec3, uvec4, vec2, vec3, vec4,
    };
}

/// What generated code names. It is no part of the interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::abi::*;
    #[cfg(feature = "algo")]
    pub use crate::algo::generated as algo;
    pub use crate::exec::cpu::twin::generated as twin;
    pub use crate::recording::Arguments;
    pub use crate::support::pins::*;
    pub use crate::support::value::{Value, push_field};

    pub mod shader {
        pub use crate::exec::gpu::shader::{
            Features, GpuCode, MatrixScalar, MatrixShape, ParamCode, Section, Site,
        };
    }
}

// The macro saves shaders where this variable says, but cannot have Cargo watch it. This does: when
// it changes, this crate is built again, and so is every crate with kernels.
const _: Option<&str> = option_env!("KERNELGRAPH_DUMP_WGSL");

/// Locks `mutex`, even if a thread panicked while it held it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

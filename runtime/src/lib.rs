//! GPU kernels written in plain Rust, run by a graph that plans barriers, memory and transfers.
//!
//! ```
//! use kernelgraph::prelude::*;
//!
//! #[kernel]
//! fn saxpy(a: f32, #[each] x: f32, #[each] y: &mut f32) {
//!     *y += a * x;
//! }
//!
//! fn main() -> kernelgraph::Result<()> {
//!     let g = Graph::new(&Device::new()?);
//!     let y = g.upload(&[10.0, 20.0, 30.0]);
//!     g.map(Saxpy { a: 2.0, x: g.upload(&[1.0, 2.0, 3.0]), y });
//!     let out = g.read(y);
//!     assert_eq!(g.run()?[out], [12.0, 24.0, 36.0]);
//!     Ok(())
//! }
//! ```
//!
//! `#[kernel]` compiles the function for the GPU during `cargo build`, and defines the struct `Saxpy`
//! that holds its arguments. With no GPU, the same program runs on the CPU. The [`prelude`] has what
//! most programs need.
//!
//! This is the reference. The manual is the repository's `docs` folder: start with `tutorial.md` if
//! GPUs are new to you, and see `language.md` for the Rust that a kernel may use.
//!
//! # Writing kernels
//!
//! | To | Use |
//! |---|---|
//! | declare a kernel and its parameters | [`#[kernel]`](macro@kernel) |
//! | call your own functions, types and constants | [`#[gpu]`](macro@gpu) |
//! | compile a generic kernel for more types | [`instantiate!`] |
//! | find this thread | [`global_index`], [`local_index`], [`group_index`]; by axis, [`global_id`], [`local_id`], [`group_id`]; [`grid_size`] |
//! | index by several axes; keep an enum in a buffer | [`View`]; [`Packed`] |
//! | load, sample and store texels | [`texture`] |
//! | work with other threads | [`barrier`], [`Atomic`], [`ops::group_sum`] and [its kin](ops#workgroups) |
//! | exchange values within a subgroup | [`ops`]: [`subgroup_sum`](ops::subgroup_sum), [`subgroup_shuffle`](ops::subgroup_shuffle), [`subgroup_ballot`](ops::subgroup_ballot) and [the rest](ops#subgroups) |
//! | use the matrix units | [`ops::Accumulator`], [`ops::LeftMatrix`], [`ops::RightMatrix`] |
//! | compute with vectors and halves | [`glam`], [`struct@f16`], [`struct@bf16`] |
//! | draw random numbers | [`ops::Philox`] |
//! | read the shader | the constant `WGSL` of the kernel's struct |
//!
//! # Running them
//!
//! A [`Graph`] records work for a [`Device`]. It compiles into a [`Plan`], each run of which gives
//! [`Results`].
//!
//! | To | Use |
//! |---|---|
//! | open a device | [`Device::new`], [`DeviceOptions`], [`Capabilities`] |
//! | make an array within a graph | a [`Slot`] from [`Graph::upload`], [`zeros`](Graph::zeros), [`scratch`](Graph::scratch) or [`input`](Graph::input) |
//! | keep an array on the device | a [`Buffer`] from [`Device::upload`] or [`Device::zeros`]; [`Graph::import`] |
//! | fill or read that array | [`Buffer::write`], [`to_vec`](Buffer::to_vec), [`read_into`](Buffer::read_into); a part of it, [`write_at`](Buffer::write_at) and [`read_at`](Buffer::read_at) |
//! | make a texture | [`Graph::upload_texture`], [`scratch_texture`](Graph::scratch_texture); [`Device::zeros_texture`], [`Graph::import_texture`] |
//! | launch a kernel | [`Graph::map`], or [`Graph::dispatch`] on a [`Grid`] |
//! | reduce, scan, sort, compact or multiply matrices | [`algo`] |
//! | let a length change from run to run | a [`Length`] from [`Graph::length`], or a count on the device; [`Slot::first`] |
//! | loop on the device | [`Graph::repeat`], [`Graph::repeat_while`] |
//! | differentiate | [`Graph::gradient`], [`check_gradient`](Graph::check_gradient); `#[kernel(grad)]`, [`ops::detach`] |
//! | get data back | [`Graph::read`], whose [`Readback`] indexes the [`Results`] |
//! | run again with other data | [`Plan::write`], [`set`](Plan::set), [`set_length`](Plan::set_length), [`set_grid`](Plan::set_grid), [`rebind`](Plan::rebind), [`swap`](Plan::swap) |
//! | run without waiting | [`Plan::submit`], which gives a [`Pending`] |
//! | never block, as in a browser | [`Device::new_async`], [`Graph::compile_async`], [`Graph::run_async`], [`Plan::run_async`], [`Buffer::to_vec_async`] |
//! | share a device or a buffer with a renderer | [`Device::from_wgpu`], [`Buffer::as_wgpu`], [`Buffer::from_wgpu`] |
//!
//! # Seeing what happens
//!
//! | To | Use |
//! |---|---|
//! | tell errors apart | [`Error`], [`ErrorKind`] |
//! | see where a kernel panicked | [`Fault`], [`FaultKind`] |
//! | find data races | [`Device::sanitizer`], [`Sanitizer`] |
//! | get what kernels printed | [`Results::printed`] |
//! | count dispatches, barriers and bytes | [`Plan::summary`], which gives a [`PlanSummary`]; or print the [`Plan`] |
//! | time each step | [`Graph::set_profiling`], then the [`Span`]s of a [`Profile`] |
//! | watch memory | [`Device::memory`], which gives a [`MemoryUse`] |
//!
//! # Features
//!
//! `algo`, on by default, builds the module of that name, and gradients. `num-complex` lets kernels use that
//! crate's `Complex`, and re-exports the crate. `wgpu-30` builds the same interface on wgpu 30, to
//! share a device with egui, Bevy or Vello.

extern crate self as kernelgraph;
#[cfg(feature = "wgpu-30")]
pub extern crate wgpu_30 as wgpu;
#[cfg(not(feature = "wgpu-30"))]
pub extern crate wgpu_31 as wgpu;

#[cfg(feature = "algo")]
pub mod algo;
mod builtins;
mod console;
mod device;
mod error;
mod exec;
mod fault;
mod graph;
mod info;
mod ordering;
mod plan;
mod recording;
mod schedule;
mod support;

#[cfg(all(feature = "algo", not(target_family = "wasm")))]
pub use algo::gradient::GradientCheck;
#[cfg(feature = "algo")]
pub use algo::gradient::Real;
pub use builtins::packed::{Packable, Packed};
pub use builtins::view::View;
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
pub use half::{bf16, f16};
pub use kernelgraph_macros::{gpu, instantiate, kernel};
#[cfg(feature = "num-complex")]
pub use num_complex;
pub use plan::{Pending, Plan, PlanSummary, Profile, Results, Span, SpanKind};
pub use recording::{Grid, Kernel, Length, Node, Readback, Shaped, Slot};
pub use {bytemuck, glam};

/// What most programs and kernels need: `use kernelgraph::prelude::*;`.
pub mod prelude {
    pub use crate::{
        Atomic, Buffer, Device, Graph, Grid, Length, Packed, Slot, View, barrier, f16, global_id,
        global_index, gpu, grid_size, group_id, group_index, kernel, local_id, local_index,
    };
    pub use glam::{
        BVec2, BVec3, BVec4, IVec2, IVec3, IVec4, Mat2, Mat3, Mat4, UVec2, UVec3, UVec4, Vec2,
        Vec2Swizzles, Vec3, Vec3A, Vec3Swizzles, Vec4, Vec4Swizzles, ivec2, ivec3, ivec4, mat2,
        mat3, mat4, uvec2, uvec3, uvec4, vec2, vec3, vec4,
    };
}

/// Textures: `use kernelgraph::texture::*;`.
///
/// | Memory | In a kernel | In a graph | On a device |
/// |---|---|---|---|
/// | elements | `&[T]`, `#[each] T` | [`Slot`] | [`Buffer`] |
/// | texels | [`Texture`](texture::Texture), [`Texel`](texture::Texel) | [`TextureSlot`](texture::TextureSlot) | [`TextureBuffer`](texture::TextureBuffer) |
pub mod texture {
    pub use crate::builtins::texture::formats::*;
    pub use crate::builtins::texture::{
        D2, D2Array, D3, Sampler, Texel, Texture, TextureDimension, TextureShape,
    };
    pub use crate::device::TextureBuffer;
    pub use crate::exec::gpu::wgpu_descriptor;
    pub use crate::recording::TextureSlot;
}

/// What generated code names. It is no part of the interface.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "algo")]
    pub use crate::algo::generated as algo;
    pub use crate::builtins::optional::*;
    pub use crate::exec::cpu::twin::generated as twin;
    pub use crate::info::*;
    pub use crate::recording::{Arguments, HasSlots};
    pub use crate::support::claims::*;
    pub use crate::support::derivative::with_derivative;
    pub use crate::support::mirror::*;
    pub use crate::support::pins::*;
    pub use crate::support::value::{Value, push_field};

    pub mod packed {
        pub use crate::builtins::packed::{Both, Either, put, take};
    }

    pub mod shader {
        pub use crate::exec::gpu::shader::{
            Features, GpuCode, MatrixScalar, MatrixShape, ParamCode, Section, Site, SizedShared,
        };
        pub use kernelgraph_abi::NarrowStore;
        pub use kernelgraph_abi::premise::{Premise, Term};
        pub use kernelgraph_abi::texture::TextureBindings;
    }
}

// The macro saves shaders where this variable says, but cannot have Cargo watch it. This does: when
// it changes, this crate is built again, and so is every crate with kernels.
const _: Option<&str> = option_env!("KERNELGRAPH_DUMP_WGSL");

/// Locks `mutex`, even if a thread panicked while it held it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

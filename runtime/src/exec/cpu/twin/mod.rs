//! Runs one dispatch on the CPU, from the code that the macro wrote for the kernel.
//!
//! A kernel runs in one of two ways. If it touches only its own elements and cannot fault, its own
//! function is called directly. Otherwise its *twin* runs: Rust written from the IR, which reaches
//! memory through relaxed atomics, so that a race gives an unspecified value and nothing worse.

mod access;
mod aliasing;
mod bitmap;
mod code;
mod collective;
mod direct;
mod group;
mod invocation;
mod layout;
mod matrix;
mod memory;
#[cfg(target_family = "wasm")]
mod no_pool;
#[cfg(not(target_family = "wasm"))]
mod pool;
mod run;
mod sanitizer;
mod schedule;
mod subgroup;
mod texture;
mod thread;
mod view;
mod worker;
mod workgroups;

pub use code::CpuCode;
pub(crate) use collective::SUBGROUP_SIZE;
pub(crate) use invocation::{Invocation, KernelOutline, TwinArgument};
pub(crate) use memory::HostMemory;
pub use sanitizer::Sanitizer;

use crate::fault::{Fault, Printed};
#[cfg(target_family = "wasm")]
use no_pool as pool;

/// On a narrower host, such as wasm, the function's own `usize` would wrap where a kernel's does not.
const CAN_CALL_DIRECTLY: bool = usize::BITS == 64;

/// Everything that generated code names. It imports all of it, and needs no prelude.
pub mod generated {
    pub use super::access::Update;
    pub use super::code::{CpuCode, LaneTask, Twin};
    pub use super::collective::{Number, SubgroupOp};
    pub use super::direct::{Direct, Pass, ThreadChunk};
    pub use super::layout::{Layout, LayoutField, Region};
    pub use super::matrix::{Tile, multiply_add};
    pub use super::texture::{float_lanes, signed_lanes};
    pub use super::thread::Thread;
    pub use super::view::View;
    pub use crate::builtins::ops::{dot4_i8, dot4_u8};
    pub use crate::fault::{Location, Scalar, Site, SiteKind};
    pub use half::f16;
    pub use kernelgraph_abi::Extent;
    pub use kernelgraph_abi::texture::{Dimension, Sampler, TextureFormat};
    pub use std::boxed::Box;
    pub use std::cmp::Ord;
    pub use std::option::Option::{self, None, Some};

    /// What has elements of type `T`: a slot.
    pub trait HasElements<T> {}

    /// Names a slot's element type.
    pub fn element_of<T>(_: &impl HasElements<T>) -> std::marker::PhantomData<T> {
        std::marker::PhantomData
    }

    /// Takes the next word of a value parameter.
    #[inline]
    pub fn word(words: &mut &[u32]) -> u32 {
        words.split_off_first().copied().unwrap_or(0)
    }
}

/// Runs every thread of `dispatch`, or gives the fault of the lowest one that fails.
pub(crate) fn run(
    code: &CpuCode,
    invocation: &Invocation,
    sanitizer: Option<&Sanitizer>,
    printed: &mut Printed,
) -> Result<(), Fault> {
    if invocation.threads.contains(&0) {
        return Ok(());
    }
    let outcome = pool::with_stack(code.frame_bytes, || {
        if let Some(direct) = code.direct
            && CAN_CALL_DIRECTLY
            && let Some(outcome) = direct::try_run(invocation, direct, sanitizer.is_some())
        {
            return outcome;
        }
        let copies = aliasing::private_copies(invocation)?;
        let arguments = &aliasing::substitute(invocation.arguments, &copies);
        workgroups::run(code.twin, &Invocation { arguments, ..*invocation }, sanitizer, printed)
    });
    outcome.unwrap_or_else(|| Err(invocation.out_of_memory("the kernel's local variables")))
}

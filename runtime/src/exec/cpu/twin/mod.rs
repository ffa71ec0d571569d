//! Runs one dispatch on the CPU, from the code that the macro wrote for the kernel.
//!
//! A kernel runs in one of two ways. If it touches only its own elements and cannot fault, its own
//! function is called directly. Otherwise its *twin* runs: Rust written from the IR, which reaches
//! memory through relaxed atomics, so that a race gives an unspecified value and nothing worse.

mod access;
mod aliasing;
mod bitmap;
mod code;
mod direct;
mod group;
mod matrix;
mod memory;
mod pool;
mod run;
mod sanitizer;
mod schedule;
mod subgroup;
mod thread;
mod view;

pub use code::CpuCode;
pub(crate) use memory::Memory;
pub use sanitizer::Sanitizer;

use crate::abi::{KernelInfo, ParamKind};
use crate::fault::{Fault, FaultKind, Location, Printed, ThreadId};
use std::{any::Any, ops::Range};

/// Everything that generated code names. It imports all of it, and needs no prelude.
pub mod generated {
    pub use super::access::Update;
    pub use super::code::{CpuCode, Direct, Field, Layout, Region, Task, Twin};
    pub use super::direct::{Chunk, Pass};
    pub use super::matrix::{Tile, multiply_add};
    pub use super::subgroup::{Number, SubgroupOp};
    pub use super::thread::Thread;
    pub use super::view::View;
    pub use crate::builtins::ops::{dot4_i8, dot4_u8};
    pub use crate::fault::{Location, Scalar, Site, SiteKind};
    pub use half::f16;
    pub use std::boxed::Box;
    pub use std::cmp::Ord;
    pub use std::option::Option::{self, None, Some};

    /// Names a slot's element type.
    pub fn element_of<T>(_: &crate::Slot<T>) -> std::marker::PhantomData<T> {
        std::marker::PhantomData
    }

    /// Takes the next word of a value parameter.
    #[inline]
    pub fn word(words: &mut &[u32]) -> u32 {
        words.split_off_first().copied().unwrap_or(0)
    }
}

/// How many threads a subgroup has, unless a [`Sanitizer`] says otherwise.
pub(crate) const SUBGROUP_SIZE: u32 = 32;

/// One kernel with its arguments. The graph has already checked them against each other.
pub(crate) struct Dispatch<'a> {
    pub kernel: &'static KernelInfo,
    /// The kernel's binding struct.
    pub binding: &'a (dyn Any + Sync),
    /// One for each of [`KernelInfo::params`].
    pub arguments: &'a [Argument<'a>],
    pub threads: [u32; 3],
    pub workgroup: [u32; 3],
}

#[derive(Clone, Copy)]
pub(crate) enum Argument<'a> {
    /// A value or a `#[spec]` value.
    Words(&'a [u32]),
    /// `len` elements from the byte `offset` on.
    Buffer { memory: &'a Memory, offset: usize, len: usize },
}

impl<'a> Dispatch<'a> {
    fn thread_count(&self) -> usize {
        self.threads.iter().map(|&side| side as usize).product()
    }

    /// The memory and the bytes of it that a parameter is bound to, if it is a buffer.
    fn buffer(&self, param: usize) -> Option<(&'a Memory, Range<usize>)> {
        match (self.arguments[param], self.kernel.params[param].kind) {
            (Argument::Buffer { memory, offset, len }, ParamKind::Buffer { element_size, .. }) => {
                Some((memory, offset..offset + len * element_size))
            }
            _ => None,
        }
    }

    fn thread_id(&self, index: usize) -> ThreadId {
        ThreadId::new(index as u32, self.threads)
    }

    fn fault(&self, kind: FaultKind, location: Location, thread: usize, message: String) -> Fault {
        Fault { kernel: self.kernel.name, kind, location, thread: self.thread_id(thread), message }
    }

    fn out_of_memory(&self, purpose: &str) -> Fault {
        let message = format!("the host has too little memory for {purpose}");
        self.fault(FaultKind::OutOfMemory, self.kernel.cpu.location, 0, message)
    }
}

/// Runs every thread of `dispatch`, or gives the fault of the lowest one that fails.
pub(crate) fn run(
    dispatch: &Dispatch,
    sanitizer: Option<&Sanitizer>,
    printed: &mut Printed,
) -> Result<(), Fault> {
    if dispatch.threads.contains(&0) {
        return Ok(());
    }
    let outcome = pool::with_stack(dispatch.kernel.cpu.frame_bytes, || {
        if let Some(outcome) = direct::try_run(dispatch, sanitizer.is_some()) {
            return outcome;
        }
        let copies = aliasing::private_copies(dispatch)?;
        let arguments = &aliasing::substitute(dispatch.arguments, &copies);
        run::twin(&Dispatch { arguments, ..*dispatch }, sanitizer, printed)
    });
    outcome.unwrap_or_else(|| Err(dispatch.out_of_memory("the kernel's local variables")))
}

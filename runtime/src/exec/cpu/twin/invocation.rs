//! One dispatch, as the CPU executor hands it over.

use super::layout::{Layout, Region};
use super::memory::{HostMemory, Locked};
use crate::builtins::texture::layout::TextureLayout;
use crate::fault::{Fault, FaultKind, Location, Site, ThreadId};
use kernelgraph_abi::texture::{Dimension, TextureFormat};
use kernelgraph_abi::{Extent, Param, ParamKind};
use std::{any::Any, ops::Range};

/// What a kernel's code needs to know of the kernel as it runs.
#[derive(Clone, Copy)]
pub(crate) struct KernelOutline {
    pub name: &'static str,
    pub params: &'static [Param],
    pub sites: &'static [Site],
    /// These three are those of its [`CpuCode`](super::CpuCode).
    pub regions: &'static [Region],
    pub places: &'static [Location],
    pub location: Location,
}

/// One kernel with its arguments. The graph has already checked them against each other.
pub(crate) struct Invocation<'a> {
    pub kernel: KernelOutline,
    /// The kernel's binding struct.
    pub binding: &'a (dyn Any + Sync),
    /// One for each of [`KernelOutline::params`].
    pub arguments: &'a [TwinArgument<'a>],
    pub threads: [u32; 3],
    pub workgroup: [u32; 3],
}

#[derive(Clone, Copy)]
pub(crate) enum TwinArgument<'a> {
    /// A value or a `#[spec]` value.
    Words(&'a [u32]),
    /// `len` elements from the byte `offset` on.
    Buffer { memory: &'a HostMemory, offset: usize, len: usize },
}

impl<'a> Invocation<'a> {
    pub(super) fn thread_count(&self) -> usize {
        self.threads.iter().map(|&side| side as usize).product()
    }

    /// The memory and the bytes of it that a parameter is bound to, if it is a buffer.
    pub(super) fn buffer(&self, param: usize) -> Option<(&'a HostMemory, Range<usize>)> {
        match (self.arguments[param], self.kernel.params[param].kind) {
            (
                TwinArgument::Buffer { memory, offset, len },
                ParamKind::Buffer { element_size, .. },
            ) => Some((memory, offset..offset + len * element_size)),
            _ => None,
        }
    }

    /// The shape of a texture is in the parameters that follow it.
    #[inline]
    pub(super) fn texture_layout(
        &self,
        param: usize,
        format: TextureFormat,
        dimension: Dimension,
    ) -> TextureLayout {
        let [width, height, depth, levels] =
            [1, 2, 3, 4].map(|at| match self.arguments[param + at] {
                TwinArgument::Words(words) => words[0],
                TwinArgument::Buffer { .. } => unreachable!("values follow a texture"),
            });
        TextureLayout { format, dimension, sides: [width, height, depth], levels }
    }

    /// The bytes of a region that is shared memory.
    pub(super) fn shared_bytes(&self, region: &Region) -> usize {
        let factor = |factor: &Extent| match *factor {
            Extent::Fixed(factor) => factor as usize,
            Extent::Spec(param) => match self.arguments[param] {
                TwinArgument::Words(words) => words[0] as usize,
                TwinArgument::Buffer { .. } => unreachable!("a spec sizes shared memory"),
            },
        };
        match region.layout {
            Layout::Array { element, .. } if !region.len.is_empty() => {
                element.size() * region.len.iter().map(factor).product::<usize>()
            }
            layout => layout.size(),
        }
    }

    pub(super) fn lock_buffers(&self) -> Locked<'a> {
        let buffers = (0..self.arguments.len()).filter_map(|param| self.buffer(param));
        Locked::new(buffers.map(|(memory, _)| memory).collect())
    }

    pub(super) fn thread_id(&self, index: usize) -> ThreadId {
        ThreadId::new(index as u32, self.threads)
    }

    pub(super) fn fault(
        &self,
        kind: FaultKind,
        location: Location,
        thread: usize,
        message: String,
    ) -> Fault {
        Fault { kernel: self.kernel.name, kind, location, thread: self.thread_id(thread), message }
    }

    pub(super) fn out_of_memory(&self, purpose: &str) -> Fault {
        let message = format!("the host has too little memory for {purpose}");
        self.fault(FaultKind::OutOfMemory, self.kernel.location, 0, message)
    }
}

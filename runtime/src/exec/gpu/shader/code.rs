//! What the macro's WGSL writer tells the runtime about a kernel.

use crate::fault::Site;
use std::fmt;

use kernelgraph_abi::Extent;
pub use kernelgraph_abi::{ParamCode, Section};

/// The GPU half of a kernel.
#[derive(Debug)]
pub struct GpuCode {
    /// Templates that make a module when joined. Every kernel has the same sequence of kinds.
    pub sections: &'static [Section],
    /// One for each of the kernel's parameters.
    pub params: &'static [ParamCode],
    /// What the buffer of its large constant tables holds. If this is empty, there is none.
    pub tables: &'static [u8],
    /// The optional features that it uses.
    pub features: wgpu::Features,
    /// The cooperative matrices that it uses.
    pub matrices: &'static [MatrixShape],
    /// Its workgroup memory, as wgpu counts it.
    pub workgroup_bytes: u64,
    /// Further workgroup memory, whose length each pipeline decides.
    pub sized_shared: &'static [SizedShared],
    /// What the large locals of one thread take. They can lie in a buffer.
    pub spill_bytes: u64,
    /// It knows a thread only by `global_index()`, so any grid may run as a line.
    pub linear: bool,
    /// How many `#[each]` elements one GPU thread can take.
    pub lanes: u32,
    /// It is faster with all of those, even by itself.
    pub prefers_lanes: bool,
    /// It is a map that can share a dispatch with others.
    pub fusible: bool,
    /// Its threads are done so soon that several workgroups can take turns as one.
    pub is_brief: bool,
    /// How long it is, with its helpers.
    pub statements: usize,
    /// It can report a fault.
    pub checks: bool,
    /// It can print.
    pub prints: bool,
    /// The loops that a driver might cut short. They are numbered on from the kernel's sites.
    pub loops: &'static [Site],
    /// It has loops besides those that stand in for float atomics.
    pub always_loops: bool,
    /// What it tests in each thread, unless the launch shows it to hold in all.
    pub premises: &'static [kernelgraph_abi::premise::Premise],
}

impl GpuCode {
    pub(crate) fn has_loops(&self, has_float_atomics: bool) -> bool {
        if has_float_atomics { self.always_loops } else { !self.loops.is_empty() }
    }
}

/// An array in workgroup memory whose length depends on `#[spec]` values.
#[derive(Debug)]
pub struct SizedShared {
    pub element_bytes: u64,
    /// Its length is their product.
    pub len: &'static [Extent],
    /// The greatest length that the kernel was compiled for.
    pub most: u32,
}

/// A square cooperative-matrix product. A matrix that is only moved fixes one of its scalars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixShape {
    /// Rows, columns and depth.
    pub side: u32,
    /// The scalar of the left and right matrices, or `None` if any will do.
    pub input: Option<MatrixScalar>,
    /// The scalar of the accumulator, or `None` if any will do.
    pub output: Option<MatrixScalar>,
}

/// What a cooperative matrix holds.
pub type MatrixScalar = wgpu::CooperativeScalarType;

impl MatrixShape {
    /// Whether an adapter that lists `offered` can run this product.
    pub fn is_among(self, offered: &[wgpu::CooperativeMatrixProperties]) -> bool {
        offered.iter().any(|shape| {
            [shape.m_size, shape.n_size, shape.k_size] == [self.side; 3]
                && self.input.is_none_or(|input| input == shape.ab_type)
                && self.output.is_none_or(|output| output == shape.cr_type)
        })
    }
}

impl fmt::Display for MatrixShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{0} x {0}", self.side)?;
        match (self.input, self.output) {
            (Some(input), Some(output)) => write!(f, " {input:?} into {output:?}"),
            (Some(input), None) => write!(f, " factors of {input:?}"),
            (None, Some(output)) => write!(f, " sums of {output:?}"),
            (None, None) => Ok(()),
        }
    }
}

//! What the macro's WGSL writer tells the runtime about a kernel.

use crate::fault::Site;

/// The GPU half of a kernel.
#[derive(Debug)]
pub struct GpuCode {
    /// Templates that make a module when joined. Every kernel has the same sequence of kinds.
    pub sections: &'static [Section],
    /// One for each of the kernel's parameters.
    pub params: &'static [ParamCode],
    /// The optional features that it uses.
    pub features: wgpu::Features,
    /// The cooperative-matrix products that it uses.
    pub matrices: &'static [MatrixShape],
    /// Its workgroup memory, as wgpu counts it.
    pub workgroup_bytes: u64,
    /// It knows a thread only by `global_index()`, so any grid may run as a line.
    pub linear: bool,
    /// How many `#[each]` elements one GPU thread can take.
    pub lanes: u32,
    /// It is a map that can share a dispatch with others.
    pub fusible: bool,
    /// It can report a fault.
    pub checks: bool,
    /// It can print.
    pub prints: bool,
    /// The loops that a driver might cut short. They are numbered on from the kernel's sites.
    pub loops: &'static [Site],
}

/// A stretch of a module.
#[derive(Clone, Copy, Debug)]
pub enum Section {
    /// In a fused chain, the first stage's text stands for all.
    Once(&'static str),
    /// In a fused chain, every stage's text follows the last one's.
    EachStage(&'static str),
}

/// How the shader reaches one parameter.
#[derive(Clone, Copy, Debug)]
pub enum ParamCode {
    /// Launch words.
    Value {
        /// They are declared as an array of vectors: aligned, padded and never immediates.
        table: bool,
        /// Unless it is zero, the kernel has a faster body for values that are multiples of this.
        round: u32,
    },
    /// An override.
    Spec {
        /// Its name in WGSL.
        name: &'static str,
    },
    /// A storage binding.
    Buffer {
        /// The bytes of one element of the WGSL array, when the slot is aligned.
        unit: u64,
        /// Some store changes only a part of such an element.
        lane_stores: bool,
        /// Cooperative matrices are read from it or written to it.
        tiled: bool,
        /// For an `#[each]` parameter whose elements pass through a variable, that variable.
        stream: Option<&'static str>,
    },
}

/// A square cooperative-matrix product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixShape {
    /// Rows, columns and depth.
    pub side: u32,
    /// The scalar of the left and right matrices.
    pub input: MatrixScalar,
    /// The scalar of the accumulator.
    pub output: MatrixScalar,
}

/// What a cooperative matrix holds.
pub type MatrixScalar = wgpu::CooperativeScalarType;

impl MatrixShape {
    /// Whether an adapter that lists `offered` can run this product.
    pub fn is_among(self, offered: &[wgpu::CooperativeMatrixProperties]) -> bool {
        offered.iter().any(|shape| {
            [shape.m_size, shape.n_size, shape.k_size] == [self.side; 3]
                && (shape.ab_type, shape.cr_type) == (self.input, self.output)
        })
    }
}

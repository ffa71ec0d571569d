//! What generated code tells the runtime about a kernel.
//!
//! Only the macro builds these values, and its version is pinned, so none of it is public interface.

pub use kernelgraph_abi::reverse::{Content, Precision, ReverseArgument};
pub use kernelgraph_abi::texture::{Dimension, TextureFormat, TextureType};
pub use kernelgraph_abi::{
    Access, Coordinate, Extent, FirstUse, HostNumber, HostProduct, Param, ParamKind, Shape,
    SpecType, Sweep, WritePattern,
};

/// Everything that is fixed when a kernel is built.
#[derive(Debug)]
pub struct KernelInfo {
    /// The binding struct's name, such as `Saxpy`.
    pub name: &'static str,
    /// One for each field of the binding struct, in order.
    pub params: &'static [Param],
    pub workgroup: [Extent; 3],
    /// It has barriers, shared memory or subgroup operations, so no thread may be left out.
    pub whole_workgroups: bool,
    /// Built with debug assertions.
    pub checked: bool,
    pub sites: &'static [crate::fault::Site],
    pub gpu: crate::exec::gpu::shader::GpuCode,
    pub cpu: crate::exec::cpu::twin::CpuCode,
    /// The `#[each]` parameters that it overwrites, unless the `#[spec]` just after says to add.
    pub sums: &'static [usize],
    /// Only a kernel with `grad` has one.
    pub reverse: Option<&'static Reverse>,
}

/// The kernel that takes the slopes of another's results to those of its inputs.
///
/// It has all of that kernel's values, in their order, and the same workgroup and grid.
#[derive(Debug)]
pub struct Reverse {
    pub kernel: KernelInfo,
    /// One for each of its parameters.
    pub arguments: &'static [ReverseArgument],
    /// One for each parameter of the forward kernel.
    pub contents: &'static [Content],
}

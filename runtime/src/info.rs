//! What generated code tells the runtime about a kernel.
//!
//! Only the macro builds these values, and its version is pinned, so none of it is public interface.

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
}

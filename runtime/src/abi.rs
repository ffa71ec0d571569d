//! What generated code tells the runtime about a kernel.
//!
//! Only the macro builds these values, and its version is pinned, so none of it is public interface.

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

#[derive(Clone, Copy, Debug)]
pub enum Extent {
    Fixed(u32),
    /// The value of the `#[spec]` parameter at this index of [`KernelInfo::params`].
    Spec(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub name: &'static str,
    pub kind: ParamKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    Value {
        words: usize,
    },
    /// One word.
    Spec(SpecType),
    Buffer {
        shape: Shape,
        access: Access,
        element_size: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpecType {
    U32,
    I32,
    F32,
    Bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Slice,
    /// Exactly one element.
    Single,
    /// One element for each thread.
    Each,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// May read and may write.
    Write,
    /// An `#[each]` parameter that every thread writes whole and never reads first.
    Overwrite,
    Atomic,
}

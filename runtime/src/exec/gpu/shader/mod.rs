//! Turns a kernel's WGSL pieces and a node's arguments into a shader, its bindings and its launch
//! words.
//!
//! There is no compiler here: the macro wrote and validated every piece, and this module only
//! chooses among them. It never touches a device. Shaders run without wgpu's bounds checks, which
//! is sound because each access is guarded by a length that [`Launch`] both binds and sends.

mod bundle;
mod code;
pub mod counts;
mod grid;
mod hooks;
mod launch;
mod premises;
pub mod report;
mod slots;
mod spill;
mod stage;
mod target;
mod template;
mod textures;
mod variant;
mod windows;

pub use crate::fault::Site;
pub use code::{GpuCode, MatrixScalar, MatrixShape, ParamCode, Section, SizedShared};
pub use grid::GroupTiling;
pub use kernelgraph_abi::launch::MAX_STAGES;
pub use launch::Launch;
pub use stage::{
    BindingSource, BufferName, Place, SlotExtent, SlotRole, Stage, StageArgument, ThreadCount,
    Unfit,
};
pub use target::{Needs, ShaderTarget, needs};
pub(crate) use template::{Effect, GridRule, Rule, Template};
pub(crate) use textures::{
    TextureBinding, TextureParam, check_textures, texture_params, view_dimension,
};
pub use variant::{Variant, layout};
pub use wgpu::Features;

//! The IR's operations on textures.
//!
//! They have no places, so no pass guards them. The front end keeps every index, layer and level in
//! range, with clamps and branches that do not rest on a `Check`.

use super::{Operand, ParamId};
use proc_macro2::Span;

pub use kernelgraph_abi::texture::{Dimension, Edge, Sampler, TextureFormat, TextureType};

/// A texel, or a point among texels, of a [`Texture`](super::ParamKind::Texture) parameter.
#[derive(Clone, Debug)]
pub struct TexelAccess {
    pub texture: ParamId,
    /// `u32` indices or, with a sampler, `f32` coordinates of any value. A layer is always a `u32`,
    /// and a plain 2D texture has the one layer 0.
    pub at: [Operand; 3],
    /// A `u32`. Only level 0 is stored into.
    pub level: Operand,
    /// Only a read has one.
    pub sampler: Option<Sampler>,
    pub span: Span,
}

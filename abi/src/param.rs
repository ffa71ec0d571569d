//! A kernel's parameters, as the host passes them. Shared memory is not among them.

use crate::first_use::FirstUse;
use crate::texture::TextureType;

/// One side of a workgroup, or a factor of the length of shared memory.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    Fixed(u32),
    /// The value of the `#[spec]` parameter that is this field of the binding struct.
    Spec(usize),
}

/// A field of the binding struct, or a part of one: a view is a slice and a value for each side, an
/// optional buffer is a slice and a `#[spec]` flag, and a struct of slots is its own fields.
/// Wherever fields are numbered, each such part counts as one.
#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub name: &'static str,
    pub kind: ParamKind,
    pub first_use: FirstUse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// Each scalar in declaration order, in as many words as it [takes](crate::Scalar::launch_word_count).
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
    /// The texels of a texture, row after row, layer after layer and level after level.
    Texture(TextureType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// May read and may write.
    Write,
    /// An `#[each]` element or texel that every thread writes whole and never reads first.
    Overwrite,
    Atomic,
}

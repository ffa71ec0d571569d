//! Where the scalars of a kernel's parameters lie, so that a message can name one.

use kernelgraph_abi::Extent;

/// The memory behind a parameter.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub name: &'static str,
    /// Of one element of a buffer, or of all of a `#[shared]` parameter.
    pub layout: &'static Layout,
    /// Unless this is empty, shared memory has only their product of its array's elements.
    pub len: &'static [Extent],
}

/// Enough of a type to name the scalar at a byte offset.
#[derive(Debug)]
pub enum Layout {
    Scalar { size: usize },
    Atomic { size: usize },
    Array { element: &'static Layout, len: usize },
    Struct { fields: &'static [LayoutField], size: usize },
}

#[derive(Debug)]
pub struct LayoutField {
    pub name: &'static str,
    pub offset: usize,
    pub layout: &'static Layout,
}

impl Layout {
    pub(super) fn size(&self) -> usize {
        match *self {
            Self::Scalar { size } | Self::Atomic { size } | Self::Struct { size, .. } => size,
            Self::Array { element, len } => element.size() * len,
        }
    }

    /// The size of its smallest scalar, counting either the atomic ones or the plain ones.
    pub(super) fn smallest_scalar(&self, atomic: bool) -> Option<usize> {
        match *self {
            Self::Scalar { size } => (!atomic).then_some(size),
            Self::Atomic { size } => atomic.then_some(size),
            Self::Array { element, .. } => element.smallest_scalar(atomic),
            Self::Struct { fields, .. } => {
                fields.iter().filter_map(|field| field.layout.smallest_scalar(atomic)).min()
            }
        }
    }

    /// The way to the scalar at `offset`, such as `[3].mass`.
    pub(super) fn path_to(&self, offset: usize) -> String {
        match *self {
            Self::Scalar { .. } | Self::Atomic { .. } => String::new(),
            Self::Array { element, .. } => {
                let size = element.size().max(1);
                format!("[{}]{}", offset / size, element.path_to(offset % size))
            }
            Self::Struct { fields, .. } => fields
                .iter()
                .find(|field| (field.offset..field.offset + field.layout.size()).contains(&offset))
                .map(|field| {
                    format!(".{}{}", field.name, field.layout.path_to(offset - field.offset))
                })
                .unwrap_or_default(),
        }
    }
}

//! What the macro writes so that a kernel can run on the CPU.

use super::{direct::Chunk, thread::Thread};
use crate::fault::Location;
use std::{any::Any, pin::Pin};

#[derive(Debug)]
pub struct CpuCode {
    pub twin: Twin,
    pub direct: Option<Direct>,
    /// One for each field of the binding struct, then one for each `#[shared]` parameter.
    pub regions: &'static [Region],
    /// The lines of the twin's memory accesses and collective operations.
    pub places: &'static [Location],
    /// The kernel's own.
    pub location: Location,
    /// The size of all the twin's variables together.
    pub frame_bytes: usize,
}

/// The kernel as Rust written from its IR. It reaches each scalar in memory only as that scalar.
#[derive(Clone, Copy, Debug)]
pub enum Twin {
    /// Runs so many threads of a row one after another, from the given one on.
    Plain(fn(&Thread<'_>, usize)),
    /// Makes a task that plays one lane in workgroup after workgroup. It pauses at each collective
    /// operation and at [`Thread::finish`], and completes only if it faults.
    Cooperative(for<'a> fn(&'a Thread<'a>) -> Task<'a>),
}

pub type Task<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

/// A loop around the kernel's own function.
#[derive(Clone, Copy, Debug)]
pub struct Direct {
    /// Takes the binding struct.
    pub call: fn(&dyn Any, &mut Chunk<'_>),
    /// The function wraps on an overflow that the sanitizer would report.
    pub wraps: bool,
}

/// The memory behind a parameter.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub name: &'static str,
    /// Of one element of a buffer, or of all of a `#[shared]` parameter.
    pub layout: &'static Layout,
}

/// Enough of a type to name the scalar at a byte offset.
#[derive(Debug)]
pub enum Layout {
    Scalar { size: usize },
    Atomic { size: usize },
    Array { element: &'static Layout, len: usize },
    Struct { fields: &'static [Field], size: usize },
}

#[derive(Debug)]
pub struct Field {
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

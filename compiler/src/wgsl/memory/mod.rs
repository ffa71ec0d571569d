//! Buffers, workgroup memory and large values: flat arrays that are reached by byte address.
//!
//! Each is declared with the widest element that some access can use. Where a store may change part
//! of a word, the words are atomic, so that neighbours are not disturbed.

mod atomics;
mod cells;
mod layout;
mod plan;
mod values;

pub use cells::LANES;
pub use layout::{Address, Layout, any_leaf, array, gcd, is_large};
pub use plan::{Use, UseKind};
pub use values::assemble;

use crate::ir::Scalar;
use kernelgraph_abi::markup::Choice;

#[derive(Clone, Debug)]
pub struct Memory {
    pub name: String,
    pub space: Space,
    pub layout: Layout,
    pub cells: Cells,
    /// The bytes of one element of the WGSL array, unless the runtime splits it.
    pub unit: u64,
    /// Some store changes only a part of a unit.
    pub lane_stores: bool,
    /// It holds cooperative matrices.
    pub tiled: bool,
    /// The choice by which the runtime makes it an array of scalars.
    pub split: Option<Choice>,
    pub shift: Option<Shift>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Storage {
        written: bool,
    },
    Workgroup,
    /// A value parameter, or a variable of the entry point.
    Own,
}

/// What the WGSL array is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cells {
    /// Words of this type, alone or in vectors.
    Words(Scalar),
    /// Words as vectors of WGSL's own `f16`, since naga types a cooperative matrix by its pointer.
    /// No access is narrower than they are.
    HalfVectors,
    /// WGSL's own `f16`, for cooperative matrices that start at any of them.
    Halves,
    /// Atomics of this type. Where other data is stored in them too, it is `u32`.
    Atomics(Scalar),
}

/// How a slot that does not start where its binding does is reached.
#[derive(Clone, Debug)]
pub struct Shift {
    /// The choice by which the runtime says so.
    pub choice: Choice,
    /// The slot's first byte.
    pub start: String,
    /// That may be in the middle of a word.
    pub straddles: bool,
    /// The memory is declared only when it is shifted.
    pub is_certain: bool,
}

impl Memory {
    /// An array of `u32`s, or of vectors of them, that no other thread writes.
    pub fn own(name: String, layout: Layout, unit: u64) -> Self {
        let (space, cells) = (Space::Own, Cells::Words(Scalar::U32));
        Self {
            name,
            space,
            layout,
            cells,
            unit,
            lane_stores: false,
            tiled: false,
            split: None,
            shift: None,
        }
    }
}

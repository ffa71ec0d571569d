//! Buffers, workgroup memory and large values: flat arrays that are reached by byte address.
//!
//! Each is declared in the [`Form`] that was planned for it. Where a store may change part of a
//! word, the words are atomic, so that neighbours are not disturbed. `narrow` avoids that if it can.

mod address;
mod atomics;
mod cells;
mod hooks;
mod narrow;
mod values;
mod zero;

pub use address::Address;
pub use cells::LANES;
pub use narrow::Narrow;
pub use values::assemble;
pub use zero::GroupSize;

use super::text::Code;
use crate::memory::{Cells, Form, Layout};
use kernelgraph_abi::markup::Choice;

#[derive(Clone, Debug)]
pub struct Memory {
    pub name: String,
    pub space: Space,
    // These are as in its `Form`.
    pub layout: Layout,
    pub cells: Cells,
    pub unit: u64,
    /// The choice by which the runtime makes it an array of words in place of vectors.
    pub split: Option<Choice>,
    pub shift: Option<Shift>,
    /// For workgroup memory whose length the pipeline decides, the override that counts its units.
    pub units: Option<String>,
    /// The choice by which the runtime puts it in the bundle, and the bundle's name.
    pub bundle: Option<(Choice, String)>,
    /// The choice by which the runtime makes it a variable of one element.
    pub absent: Option<Choice>,
    /// Its field of the binding struct, if the runtime can give it a hook.
    pub hooked_field: Option<usize>,
    /// Set for a buffer whose words are atomic only because stores change parts of them.
    pub narrow: Option<Narrow>,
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

/// How a slot that does not start where its binding does is reached.
#[derive(Clone, Debug)]
pub struct Shift {
    /// The choice by which the runtime says so.
    pub choice: Choice,
    /// The slot's first byte.
    pub start: Code,
    /// That may be in the middle of a word.
    pub straddles: bool,
    /// The memory is declared only when it is shifted.
    pub is_certain: bool,
}

impl Memory {
    /// It starts where its binding does, and is never split.
    pub fn new(name: String, space: Space, Form { layout, cells, unit, .. }: Form) -> Self {
        Self {
            name,
            space,
            layout,
            cells,
            unit,
            split: None,
            shift: None,
            units: None,
            bundle: None,
            absent: None,
            hooked_field: None,
            narrow: None,
        }
    }

    /// An array of `u32`s, or of vectors of them, that no other thread writes.
    pub fn own(name: String, layout: Layout, unit: u64) -> Self {
        Self::new(name, Space::Own, Form::words(layout, unit))
    }
}

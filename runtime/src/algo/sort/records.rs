//! The slots that a pass of a sort reads or writes.

use super::order::Coding;
use crate::{Graph, Slot};
use std::ops::Range;

/// Keys, as words, and what goes with them.
#[derive(Clone, Copy)]
pub(super) struct Records {
    pub keys: Slot<u32>,
    /// Empty unless it holds a word for each key.
    pub values: Slot<u32>,
}

impl Records {
    pub fn part(self, coding: Coding, piece: &Range<usize>) -> Self {
        let width = coding.width() as usize;
        Self {
            keys: self.keys.slice(piece.start * width..piece.end * width),
            values: if self.values.is_empty() {
                self.values
            } else {
                self.values.slice(piece.clone())
            },
        }
    }

    /// Room for as many between two passes.
    pub fn scratch(self, g: &Graph) -> Self {
        Self { keys: g.workspace(self.keys.size()), values: g.workspace(self.values.size()) }
    }
}

//! Points a node at other roots: at copies of those that it was recorded with.

use super::{Composite, Dispatch, Op, Size, SlotRef};
use std::collections::HashMap;

/// For a root: the one that stands for it, and how many of its first bytes that one lacks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Renaming(HashMap<usize, (usize, usize)>);

impl Renaming {
    pub fn insert(&mut self, root: usize, copy: usize, skipped: usize) {
        self.0.insert(root, (copy, skipped));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn root(&self, root: usize) -> usize {
        self.place(root, 0).0
    }

    /// Only an empty slot can lie before the start of a copy.
    fn place(&self, root: usize, offset: usize) -> (usize, usize) {
        let (copy, skipped) = self.0.get(&root).copied().unwrap_or((root, 0));
        (copy, offset.saturating_sub(skipped))
    }

    fn resize(&self, size: &mut Size) {
        if let Some(place) = size.follows.count.as_mut().map(|count| &mut count.place) {
            (place.root, place.offset) = self.place(place.root, place.offset);
        }
    }

    pub fn slot(&self, slot: SlotRef) -> SlotRef {
        let ((root, offset), mut size) = (self.place(slot.root, slot.offset), slot.size());
        self.resize(&mut size);
        slot.moved(root, offset).sized(size)
    }

    pub fn apply(&self, op: &mut Op) {
        let rename = |slot: &mut SlotRef| *slot = self.slot(*slot);
        match op {
            Op::Dispatch(Dispatch { arguments, grid, .. }) => {
                arguments.slots.iter_mut().for_each(rename);
                arguments.followers.iter_mut().for_each(|(_, size)| self.resize(size));
                let sides = grid.iter_mut().flat_map(|grid| &mut grid.sides);
                sides.for_each(|side| self.resize(&mut side.size));
            }
            Op::Copy(ends) => ends.iter_mut().for_each(rename),
            Op::Fill { to: slot, .. } | Op::Read { from: slot, .. } => rename(slot),
            Op::Composite(Composite { inputs, outputs, updates, pairs, .. }) => {
                inputs
                    .iter_mut()
                    .chain(updates)
                    .map(|it| &mut it.1)
                    .chain(outputs)
                    .for_each(rename);
                pairs.iter_mut().flatten().for_each(|(_, size)| self.resize(size));
            }
            Op::BeginLoop { flag, .. } => flag.iter_mut().for_each(rename),
            Op::EndLoop => {}
        }
    }
}

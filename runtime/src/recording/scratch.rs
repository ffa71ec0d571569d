//! Refuses a read of `scratch` that nothing can have written. The planner clears whatever else of it
//! may be read, so no node ever sees what the memory held before.

use super::dispatch::{Binding, Dispatch};
use super::ranges::RangeSet;
use super::{Op, Recording, RootSource};
use crate::error::Problem;
use crate::info::{Access, FirstUse, Shape};
use std::ops::Range;

impl Recording {
    /// `written` holds what earlier nodes bound for writing, and gains this node's share.
    pub(super) fn check_scratch(&self, op: &Op, written: &mut [RangeSet]) -> Result<(), Problem> {
        let scratch = || op.slots().filter(|it| self.roots[it.slot.root].source.is_scratch());
        for binding in scratch() {
            let (root, written) = (&self.roots[binding.slot.root], &written[binding.slot.root]);
            let unwritten = match (binding.access, binding.first_use, op) {
                (Access::Read, ..) => written.first_gap(binding.slot.bytes()),
                (_, FirstUse::Read, Op::Dispatch(dispatch)) => {
                    surely_read_unwritten(dispatch, &binding, written)
                }
                _ => None,
            };
            if let Some(bytes) = unwritten {
                let (param, range) = (binding.name, root.element.indices(bytes));
                return Err(Problem::UnwrittenScratch { param, range, slot: root.describe() });
            }
        }
        for Binding { slot, .. } in scratch().filter(|binding| binding.access != Access::Read) {
            written[slot.root].insert(slot.bytes());
        }
        Ok(())
    }

    /// Whether the planner counts on `dispatch` to write all of `binding`, and so clears none of it.
    pub fn counts_on_filling(&self, dispatch: &Dispatch, binding: &Binding) -> bool {
        self.roots[binding.slot.root].source == RootSource::Scratch
            && binding.access != Access::Read
            && !self.has_lost_coverage
            && dispatch.fills(binding)
    }

    /// Whether a plan needs clears that it does not have, if the dispatch `old` becomes `new`.
    pub fn would_lose_coverage(&self, old: &Dispatch, new: &Dispatch) -> bool {
        old.bindings().any(|it| self.counts_on_filling(old, &it) && !new.fills(&it))
    }
}

/// For a parameter that every thread reads first: bytes that nothing wrote, of which some are read.
fn surely_read_unwritten(
    dispatch: &Dispatch,
    binding: &Binding,
    written: &RangeSet,
) -> Option<Range<usize>> {
    // An indirect grid may turn out to have no threads.
    let threads = dispatch.threads().ok()??.iter().product::<u32>() as usize;
    let (bytes, size) = (binding.slot.bytes(), binding.slot.element.size);
    if threads == 0 || bytes.is_empty() {
        return None;
    }
    if binding.shape != Shape::Each {
        // Atomics may share a slot, and be written through one parameter before another reads them.
        let shares_slot = |other: Binding| {
            let theirs = other.slot.bytes();
            other.name != binding.name
                && other.slot.root == binding.slot.root
                && theirs.start.max(bytes.start) < theirs.end.min(bytes.end)
        };
        // Which of it is read depends on the run, so all of it has to be unwritten.
        let may_be_written = written.overlaps(&bytes) || dispatch.bindings().any(shares_slot);
        return if may_be_written { None } else { Some(bytes) };
    }
    // A thread may read only a part of its element, so a gap counts only for its whole elements.
    let mut rest = bytes.start..bytes.start + threads * size;
    while let Some(gap) = written.first_gap(rest.clone()) {
        let elements = (gap.start - bytes.start).div_ceil(size)..(gap.end - bytes.start) / size;
        if !elements.is_empty() {
            return Some(bytes.start + elements.start * size..bytes.start + elements.end * size);
        }
        rest.start = gap.end;
    }
    None
}

//! Refuses a read of `scratch` that nothing can have written. The planner clears whatever else of it
//! may be read, so no node ever sees what the memory held before.

use super::dispatch::{Binding, Dispatch};
use super::ranges::RangeSet;
use super::{CountPlace, Op, Recording, RootSource};
use crate::error::Problem;
use crate::info::{Access, FirstUse, Shape};
use std::ops::Range;

impl Recording {
    /// `written` holds what earlier nodes bound for writing, and gains this node's share.
    pub(super) fn check_scratch(&self, op: &Op, written: &mut [RangeSet]) -> Result<(), Problem> {
        let scratch = || op.slots().filter(|it| self.roots[it.slot.root].source.is_scratch());
        for (param, count) in op.varying_sizes() {
            let Some(CountPlace { root, offset }) = count.follows.count.map(|it| it.place) else {
                continue;
            };
            let (written, root) = (&written[root], &self.roots[root]);
            if let Some(bytes) = written.first_gap(offset..offset + 4)
                && root.source.is_scratch()
            {
                let range = root.element.indices(bytes);
                return Err(Problem::UnwrittenScratch { param, range, slot: root.describe() });
            }
        }
        for binding in scratch() {
            let (root, written) = (&self.roots[binding.slot.root], &written[binding.slot.root]);
            let unwritten = match (binding.access, binding.first_use, op) {
                (Access::Read, ..) => written.first_gap(binding.slot.bytes()),
                (_, FirstUse::Read, Op::Dispatch(dispatch)) => {
                    surely_read_unwritten(dispatch, &binding, written)
                }
                _ => None,
            };
            // A length may stop short of any gap but one at the very start.
            let is_certain = |gap: &Range<usize>| {
                let varies = matches!(op, Op::Dispatch(it) if it.has_varying_threads())
                    && binding.access != Access::Read;
                gap.start == binding.slot.offset || !(varies || binding.slot.size().varies())
            };
            if let Some(bytes) = unwritten.filter(is_certain) {
                let (param, range) = (binding.name, root.element.indices(bytes));
                return Err(Problem::UnwrittenScratch { param, range, slot: root.describe() });
            }
        }
        for Binding { slot, .. } in scratch().filter(|binding| binding.access != Access::Read) {
            written[slot.root].insert(slot.bytes());
        }
        Ok(())
    }

    /// The parameters of `dispatch` that the planner counts on it to write whole, so that it clears
    /// none of them, by their places among its bindings.
    ///
    /// If that depends on lengths, a few of those are tried. Each run then has its own checked.
    pub fn filled_scratch(&self, dispatch: &Dispatch) -> Vec<usize> {
        let is_candidate = |it: &Binding| {
            self.roots[it.slot.root].source == RootSource::Scratch
                && it.access != Access::Read
                && !self.has_lost_coverage
                && dispatch.fills(it)
        };
        let bindings = dispatch.bindings().enumerate();
        let mut filled: Vec<_> =
            bindings.filter(|(_, it)| is_candidate(it)).map(|it| it.0).collect();
        if filled.is_empty() || !dispatch.varies() {
            return filled;
        }
        let op = Op::Dispatch(dispatch.clone());
        if !op.counts().is_empty() {
            return Vec::new();
        }
        let trials: [fn(usize) -> usize; 3] = [|_| 1, |most| (most / 2) | 1, |most| most / 3];
        let together =
            trials.map(|trial| self.lengths.iter().map(|it| trial(it.most).min(it.most)).collect());
        // A grid or a limit can also vanish while a slot that follows another length does not.
        let alone = op.lengths().into_iter().map(|index| {
            let mut lengths = self.greatest_lengths();
            lengths[index] = 0;
            lengths
        });
        for lengths in together.into_iter().chain(alone) {
            if let Ok(Op::Dispatch(shorter)) = op.at_lengths(&lengths) {
                filled.retain(|&at| shorter.fills_binding(at));
            }
        }
        filled
    }

    /// Whether a plan needs clears that it does not have, if the dispatch `old` becomes `new`.
    pub fn would_lose_coverage(&self, old: &Dispatch, new: &Dispatch) -> bool {
        let still_filled = self.filled_scratch(new);
        self.filled_scratch(old).iter().any(|at| !still_filled.contains(at))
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

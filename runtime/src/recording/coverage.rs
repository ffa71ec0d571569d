//! Whether a dispatch is sure to write all of a slot and to read none of it. `scratch` that such a
//! dispatch fills need not be cleared first.

use super::dispatch::{Argument, Binding, Dispatch};
use crate::info::{Access, Coordinate, FirstUse, HostNumber, HostProduct, Sweep, WritePattern};

impl Dispatch {
    /// As [`Self::fills`], for the binding at this index, which may have shrunk to nothing.
    pub fn fills_binding(&self, index: usize) -> bool {
        self.bindings().nth(index).is_some_and(|it| it.slot.len == 0 || self.fills(&it))
    }

    /// It depends on the grid, the lengths and the values, which a plan can change.
    pub fn fills(&self, binding: &Binding) -> bool {
        let Ok(Some(threads)) = self.threads() else { return false };
        let (Ok(len), false) = (u32::try_from(binding.slot.len), threads.contains(&0)) else {
            return false;
        };
        let grid = KnownGrid { dispatch: self, threads };
        match binding.first_use {
            _ if binding.access == Access::Overwrite => threads.iter().product::<u32>() == len,
            FirstUse::Write(pattern) => grid.covers(pattern, len),
            FirstUse::Read | FirstUse::Unknown => false,
        }
    }
}

/// A dispatch with at least one thread, and at most `u32::MAX`.
struct KnownGrid<'a> {
    dispatch: &'a Dispatch,
    threads: [u32; 3],
}

impl KnownGrid<'_> {
    fn covers(&self, pattern: &WritePattern, len: u32) -> bool {
        let lens = std::iter::once(&len).chain(pattern.array_lens);
        pattern.sweeps.iter().all(|sweep| self.count(sweep) > 0)
            && pattern.limits.iter().all(|limit| self.evaluate(limit) >= len)
            && lens.enumerate().all(|(level, &len)| self.reach(pattern, level) >= len.into())
    }

    /// The index of `level` takes every value below this.
    fn reach(&self, pattern: &WritePattern, level: usize) -> u64 {
        let sweeps = pattern.sweeps.iter().filter(|sweep| sweep.level == level);
        let mut sweeps: Vec<_> =
            sweeps.map(|it| (self.evaluate(it.stride), self.count(it))).collect();
        sweeps.sort_unstable();
        let mut reach = 1_u64;
        for (stride, count) in sweeps {
            // A longer stride would step over values that the shorter ones do not reach.
            if u64::from(stride) <= reach {
                reach = reach.saturating_add(u64::from(stride) * u64::from(count - 1));
            }
        }
        reach
    }

    /// How many values of its coordinate make the store, whatever the other coordinates are.
    fn count(&self, sweep: &Sweep) -> u32 {
        let (threads, workgroup) = (self.threads, self.dispatch.workgroup());
        let groups = [0, 1, 2].map(|axis| threads[axis].div_ceil(workgroup[axis]));
        // Of a workgroup that the grid's edge cuts short, only the first thread is sure to run.
        let are_whole = (0..3).all(|axis| threads[axis].is_multiple_of(workgroup[axis]));
        let locals = if are_whole { workgroup } else { [1; 3] };
        let values = match sweep.coordinate {
            Coordinate::GlobalIndex => threads.iter().product(),
            Coordinate::GlobalId(axis) => threads[usize::from(axis)],
            Coordinate::GroupIndex => groups.iter().product(),
            Coordinate::GroupId(axis) => groups[usize::from(axis)],
            Coordinate::LocalIndex => locals.iter().product(),
            Coordinate::LocalId(axis) => locals[usize::from(axis)],
            Coordinate::Counter(_) => u32::MAX,
        };
        sweep.bounds.iter().map(|bound| self.evaluate(bound)).fold(values, u32::min)
    }

    /// A product that the kernel's arithmetic might wrap counts as zero, which covers nothing.
    fn evaluate(&self, product: HostProduct) -> u32 {
        let multiply = |so_far: u32, &factor| so_far.checked_mul(self.factor(factor)?);
        product.iter().try_fold(1, multiply).unwrap_or(0)
    }

    fn factor(&self, factor: HostNumber) -> Option<u32> {
        let argument = |field| self.dispatch.arguments().nth(field);
        match factor {
            HostNumber::Constant(value) => Some(value),
            HostNumber::GridSize(axis) => Some(self.threads[usize::from(axis)]),
            HostNumber::Word { field, word } => match argument(field)? {
                Argument::Value(words) => words.get(word).copied(),
                Argument::Spec(&word) => Some(word),
                Argument::Slot { .. } => None,
            },
            HostNumber::Len { field } => match argument(field)? {
                Argument::Slot { slot, .. } => slot.len.try_into().ok(),
                Argument::Value(_) | Argument::Spec(_) => None,
            },
        }
    }
}

//! The slopes of one loss. That of a slot lies at the same place in a root of its own.
//!
//! Outside the ranges that are `owed`, those roots hold zeros. So the first share of a slope can be
//! stored, and need not be added. Each range is cleared as it is settled, and the planner drops the
//! clears that nothing sees.

use super::kernels::{AddSlope, Keep};
use crate::algo::narrow::Widening;
use crate::info::Precision;
use crate::recording::{ElementType, RangeSet, Size, SlotRef};
use crate::{Graph, Kernel, Slot};
use bytemuck::Pod;
use glam::{Vec2, Vec3, Vec4};
use std::collections::HashMap;

/// Bytes of several roots.
#[derive(Clone, Default)]
pub struct Ranges(HashMap<usize, RangeSet>);

impl Ranges {
    pub fn overlaps(&self, slot: &SlotRef) -> bool {
        self.0.get(&slot.root).is_some_and(|set| set.overlaps(&slot.bytes()))
    }

    pub fn insert(&mut self, slot: &SlotRef) {
        self.0.entry(slot.root).or_default().insert(slot.bytes());
    }

    /// Removes the bytes that the slot has in every run.
    pub fn remove(&mut self, slot: &SlotRef) {
        if let Some(set) = self.0.get_mut(&slot.root).filter(|_| !slot.size().varies()) {
            set.remove(slot.bytes());
        }
    }

    /// Says whether it grew.
    pub fn merge(&mut self, other: &Self) -> bool {
        let mut has_grown = false;
        for (&root, theirs) in &other.0 {
            let ours = self.0.entry(root).or_default();
            for range in theirs.ranges() {
                has_grown |= ours.first_gap(range.clone()).is_some();
                ours.insert(range);
            }
        }
        has_grown
    }
}

#[derive(Default)]
pub struct Slopes {
    /// For each of the user's roots that has one, the root of its slope.
    pub roots: HashMap<usize, usize>,
    pub owed: Ranges,
    /// The type of the floats in each root that a slope goes through.
    pub precisions: HashMap<usize, Precision>,
}

/// What one node's way back is recorded with.
pub struct Back<'a> {
    pub g: &'a Graph,
    pub slopes: &'a mut Slopes,
    /// The node's inputs that lie between an `x` and the loss.
    pub wanted: &'a [SlotRef],
}

impl Back<'_> {
    pub fn wants(&self, slot: SlotRef) -> bool {
        self.wanted.contains(&slot)
    }

    pub fn slope(&mut self, slot: SlotRef) -> SlotRef {
        let g = self.g;
        let root = *self.slopes.roots.entry(slot.root).or_insert_with(|| {
            let root = zeros(g, g.edit(|it| it.roots[slot.root].bytes())).erased().root;
            // It lasts from pass to pass, in whatever loop it is first needed.
            g.edit(|it| it.roots[root].made_before = 0);
            root
        });
        slot.moved(root, slot.offset)
    }

    /// Gives the slope of `slot`, which is about to get a share, and whether it is zero until then.
    pub fn claim(&mut self, slot: SlotRef) -> (SlotRef, bool) {
        let is_zero = !self.slopes.owed.overlaps(&slot);
        self.slopes.owed.insert(&slot);
        (self.slope(slot), is_zero)
    }

    /// Adds to the slope of `slot` what `write` puts in a slot of zeros like it.
    pub fn give(&mut self, slot: SlotRef, write: impl FnOnce(&Graph, SlotRef)) {
        let (g, (slope, is_zero)) = (self.g, self.claim(slot));
        if is_zero {
            return write(g, slope);
        }
        let share = zeros_like(g, slot);
        write(g, share);
        self.sum(slot, share);
    }

    /// Adds a `share` that is laid out as `slot` is.
    pub fn add(&mut self, slot: SlotRef, share: SlotRef) {
        match self.claim(slot) {
            (slope, true) => keep(self.g, share, slope),
            _ => self.sum(slot, share),
        }
    }

    fn sum(&mut self, slot: SlotRef, share: SlotRef) {
        let (g, sum) = (self.g, self.slope(slot));
        match self.slopes.precisions[&slot.root] {
            Precision::F32 => _ = g.map(AddSlope::<f32> { term: share.cast(), sum: sum.cast() }),
            Precision::F64 => _ = g.map(AddSlope::<f64> { term: share.cast(), sum: sum.cast() }),
            narrow => self.add_wide(slot, widened(g, share, narrow)),
        }
    }

    /// Adds a share to the slope of 16-bit floats. It changes `share`.
    pub fn add_wide(&mut self, slot: SlotRef, share: Slot<f32>) {
        let (precision, (slope, _)) = (self.slopes.precisions[&slot.root], self.claim(slot));
        self.g.map(AddSlope::<f32> { term: widened(self.g, slope, precision), sum: share });
        widening(precision).narrow(self.g, share.cast(), slope.cast::<u16>());
    }

    /// A copy of the slope of `slot`.
    pub fn copy_of_slope(&mut self, slot: SlotRef) -> SlotRef {
        let copy = zeros_like(self.g, slot);
        keep(self.g, self.slope(slot), copy);
        copy
    }

    /// Clears the slope of a slot that was overwritten, since its old content had no part in the loss.
    pub fn clear(&mut self, slot: SlotRef) {
        if self.slopes.owed.overlaps(&slot) {
            let slope = self.slope(slot);
            if is_in_words(slope) {
                self.g.fill(slope.cast(), 0_u32);
            } else {
                self.g.fill(slope.cast(), 0_u8);
            }
            self.slopes.owed.remove(&slot);
        }
    }
}

fn widening(precision: Precision) -> Widening {
    if precision == Precision::Bf16 { Widening::BrainFloat } else { Widening::Half }
}

/// A copy of 16-bit floats.
pub fn widened(g: &Graph, narrow: SlotRef, precision: Precision) -> Slot<f32> {
    widening(precision).widen(g, narrow.cast::<u16>()).cast()
}

pub fn zeros(g: &Graph, bytes: usize) -> Slot<u8> {
    g.zeros(bytes)
}

/// New zeros of the same type and size.
pub fn zeros_like(g: &Graph, slot: SlotRef) -> SlotRef {
    slot.moved(zeros(g, slot.bytes().len()).erased().root, 0)
}

pub fn sized_zeros<T: Pod>(g: &Graph, size: Size) -> Slot<T> {
    g.zeros(size.most).sized(size)
}

pub fn is_in_words(slot: SlotRef) -> bool {
    slot.offset.is_multiple_of(4)
        && slot.size().times(slot.element.size).exact_div(4).is_some()
        && slot.bytes().len().is_multiple_of(4)
}

/// Copies between two roots.
pub fn keep(g: &Graph, from: SlotRef, to: SlotRef) {
    // Only maps that agree on a slot's type can fuse, so the common types have a kernel each.
    if keep_as::<f32>(g, from, to)
        || keep_as::<Vec2>(g, from, to)
        || keep_as::<Vec3>(g, from, to)
        || keep_as::<Vec4>(g, from, to)
    {
        return;
    }
    if is_in_words(from) && is_in_words(to) {
        g.map(Keep::<u32> { from: from.cast(), to: to.cast() });
    } else {
        g.copy(from.cast::<u8>(), to.cast());
    }
}

/// Copies only if the elements are `T`s, and says whether they are.
fn keep_as<T: Pod>(g: &Graph, from: SlotRef, to: SlotRef) -> bool
where
    Keep<T>: Kernel,
{
    let fits = from.element == ElementType::of::<T>();
    fits.then(|| g.map(Keep::<T> { from: from.cast(), to: to.cast() })).is_some()
}

//! Decides how each slot of a dispatch is bound.
//!
//! A binding starts at the aligned offset at or before its slot, and ends at a whole unit at or
//! after it. It may so cover its neighbours' bytes, which the shader never changes.

use super::variant::ParamVariant;
use super::{Argument, Binding, ParamCode, Stage, Target, Unfit, View};
use crate::abi::{Access, ParamKind, Shape};
use kernelgraph_abi::launch::MATRIX_ALIGNMENT;
use std::ops::Range;

/// One buffer argument.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    stage: usize,
    param: usize,
    view: View,
    access: Access,
    element_size: u64,
    unit: u64,
    lane_stores: bool,
    tiled: bool,
    streamed: bool,
    /// The lanes of its kernel.
    lanes: u32,
    pub shape: Shape,
    pub form: ParamVariant,
}

/// The buffer arguments in order, with all that does not depend on a device decided.
pub(super) fn gather(stages: &[Stage]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for (stage, Stage { kernel, arguments, .. }) in stages.iter().enumerate() {
        for (param, argument) in arguments.iter().enumerate() {
            if let (
                &Argument::Buffer(view),
                ParamKind::Buffer { shape, access, element_size },
                ParamCode::Buffer { unit, lane_stores, tiled, stream },
            ) = (argument, kernel.params[param].kind, kernel.gpu.params[param])
            {
                slots.push(Slot {
                    stage,
                    param,
                    view,
                    access,
                    element_size: element_size as u64,
                    unit,
                    lane_stores,
                    tiled,
                    streamed: stream.is_some(),
                    lanes: kernel.gpu.lanes,
                    shape,
                    form: ParamVariant { bound: stream.is_none(), ..ParamVariant::default() },
                });
            }
        }
    }
    for first in 0..slots.len() {
        if slots[first].streamed && slots[first].form.owner.is_none() {
            join_stream(&mut slots[first..]);
        }
    }
    // wgpu refuses one buffer as both read-only and read-write, even at disjoint ranges.
    for at in 0..slots.len() {
        let slot = slots[at];
        let written = slots.iter().any(|other| other.writes_to(slot.view.buffer));
        slots[at].form.writable = slot.form.bound && (written || slot.access != Access::Read);
    }
    slots
}

/// Gives the first slot, and all others over the same elements, one variable and one binding.
fn join_stream(slots: &mut [Slot]) {
    let first = slots[0];
    let elements = |slot: &Slot| (slot.view.buffer, slot.view.offset, slot.element_size);
    let joins = |slot: &Slot| slot.streamed && elements(slot) == elements(&first);
    let members = || slots.iter().enumerate().filter(|(_, slot)| joins(slot));
    let loaded = members().any(|(_, s)| s.stage == first.stage && s.access != Access::Overwrite);
    let writer = members().rfind(|(_, slot)| slot.access != Access::Read);
    let stored = writer.is_some_and(|(_, slot)| !slot.view.discard);
    // Only a writer has the text that stores.
    let owner = writer.filter(|_| stored).map_or(0, |(at, _)| at);
    let name = (slots[owner].stage, slots[owner].param);
    for slot in slots.iter_mut().filter(|slot| joins(slot)) {
        slot.form.owner = Some(name);
    }
    slots[owner].form =
        ParamVariant { bound: loaded || stored, loaded, stored, ..slots[owner].form };
}

/// Chooses the fastest form that each slot allows, and says whether threads take several elements.
pub(super) fn choose_forms(
    target: &Target,
    stages: &[Stage],
    slots: &mut [Slot],
) -> Result<bool, Unfit> {
    let lanes = stages[0].kernel.gpu.lanes;
    let batched = lanes > 1
        && stages.iter().all(|stage| stage.kernel.gpu.lanes == lanes)
        && slots.iter().filter(|slot| slot.streamed && slot.form.bound).all(|slot| {
            slot.shift(target) == 0 && slot.has_whole_units(target) && !slot.shares_tail(slots)
        });
    for slot in slots.iter_mut().filter(|slot| slot.form.bound) {
        let &mut Slot { stage, param, view: View { offset, .. }, .. } = slot;
        if slot.tiled && !offset.is_multiple_of(MATRIX_ALIGNMENT) {
            return Err(Unfit::Misaligned { stage, param, offset, alignment: MATRIX_ALIGNMENT });
        }
        // A kernel with lanes has one other form, which takes any offset.
        let unbatched = slot.streamed && slot.lanes > 1 && !batched;
        slot.form.shifted = unbatched || slot.shift(target) != 0;
        slot.form.split = slot.form.shifted
            || !slot.has_whole_units(target)
            || (target.scalar_cells && (slot.lane_stores || slot.tiled));
    }
    Ok(batched)
}

/// Whether some stage has two atomic parameters that share memory.
pub(super) fn atomics_overlap(slots: &[Slot]) -> bool {
    let atomics = || slots.iter().filter(|slot| slot.access == Access::Atomic);
    atomics().enumerate().any(|(at, slot)| atomics().take(at).any(|other| slot.overlaps(other)))
}

/// How many workgroups a chunk can have so that every `#[each]` slot fits a binding and keeps its
/// shift from chunk to chunk. `None` if splitting is needless or of no use.
pub(super) fn groups_per_chunk(target: &Target, slots: &[Slot], per_group: u64) -> Option<u32> {
    let each = || slots.iter().filter(|s| s.shape == Shape::Each && s.form.bound && s.bytes() > 0);
    if each().all(|slot| slot.shift(target) + slot.bytes() <= target.binding_bytes) {
        return None;
    }
    let group_bytes = |slot: &Slot| slot.element_size.saturating_mul(per_group);
    let room = target.binding_bytes - target.binding_alignment;
    let most = each().map(|slot| room / group_bytes(slot)).min()?;
    let step = each().map(|s| target.binding_alignment >> group_bytes(s).trailing_zeros()).max()?;
    u32::try_from(most - most % step.max(1)).ok().filter(|&groups| groups > 0)
}

impl Slot {
    fn bytes(&self) -> u64 {
        self.view.len * self.element_size
    }

    /// The bytes from the start of the binding to the start of the slot.
    pub fn shift(&self, target: &Target) -> u64 {
        if self.bytes() == 0 { 0 } else { self.view.offset % target.binding_alignment }
    }

    fn overlaps(&self, other: &Self) -> bool {
        let end = |slot: &Self| slot.view.offset + slot.bytes();
        self.view.buffer == other.view.buffer
            && self.view.offset.max(other.view.offset) < end(self).min(end(other))
    }

    fn writes_to(&self, buffer: usize) -> bool {
        self.form.bound && self.access != Access::Read && self.view.buffer == buffer
    }

    /// Whether there is room to bind the last unit whole.
    fn has_whole_units(&self, target: &Target) -> bool {
        let padded = self.bytes().next_multiple_of(self.unit);
        let is_chunked = self.shape == Shape::Each && self.bytes() > target.binding_bytes;
        self.view.offset + padded <= self.view.buffer_size
            && (padded <= target.binding_bytes || is_chunked)
    }

    /// A batch writes back the rest of its last unit, which another slot may be changing.
    fn shares_tail(&self, slots: &[Slot]) -> bool {
        let writers = slots.iter().filter(|other| other.writes_to(self.view.buffer));
        self.form.stored && writers.count() > 1
    }

    /// `elements` limits an `#[each]` slot.
    pub fn binding(&self, target: &Target, elements: Range<u64>) -> Result<Binding, Unfit> {
        if self.bytes() == 0 {
            // A stray read goes to the first element.
            let size = self.element_size.max(1).next_multiple_of(16);
            return Ok(Binding::Empty { writable: self.form.writable, size });
        }
        let (start, end) = match self.shape {
            Shape::Each => (elements.start, elements.end.min(self.view.len)),
            Shape::Slice | Shape::Single => (0, self.view.len),
        };
        let shift = self.shift(target);
        let bytes = shift + (end - start) * self.element_size;
        let size = bytes.next_multiple_of(if self.form.split { 4 } else { self.unit });
        if size > target.binding_bytes {
            let Self { stage, param, .. } = *self;
            return Err(Unfit::Binding { stage, param, bytes, limit: target.binding_bytes });
        }
        let offset = self.view.offset + start * self.element_size - shift;
        Ok(Binding::Slot { buffer: self.view.buffer, offset, size })
    }
}

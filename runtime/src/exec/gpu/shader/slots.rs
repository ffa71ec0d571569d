//! Decides how each slot of a dispatch is bound.
//!
//! A binding starts at the aligned offset at or before its slot, and ends at a whole unit at or
//! after it. It may so cover its neighbours' bytes, which the shader never changes.

use super::stage::{
    BindingSource, BufferName, Place, SlotExtent, SlotRole, Stage, StageArgument, Unfit,
};
use super::target::Dialect;
use super::variant::{NarrowStores, ParamVariant};
use super::{ParamCode, ShaderTarget};
use crate::info::{Access, ParamKind, Shape};
use kernelgraph_abi::launch::MATRIX_ALIGNMENT;
use std::ops::Range;

/// One buffer argument.
#[derive(Clone, Copy, Debug)]
pub(super) struct BoundSlot {
    pub stage: usize,
    param: usize,
    extent: SlotExtent,
    access: Access,
    pub element_size: u64,
    unit: u64,
    lane_stores: bool,
    tiled: bool,
    streamed: bool,
    pub can_bundle: bool,
    /// The byte at which it starts in the bundle, if it lies there.
    pub in_bundle: Option<u64>,
    /// Its kernel has a batch form, and gives up on aligned accesses without that.
    prefers_lanes: bool,
    place: Place,
    pub shape: Shape,
    pub form: ParamVariant,
}

/// The buffer arguments in order, with all that does not depend on a device decided.
pub(super) fn gather(stages: &[Stage]) -> Vec<BoundSlot> {
    let mut slots = Vec::new();
    for (stage, &Stage { kernel, arguments, place, .. }) in stages.iter().enumerate() {
        for (param, argument) in arguments.iter().enumerate() {
            if let (
                &StageArgument::Buffer(extent),
                ParamKind::Buffer { shape, access, element_size },
                ParamCode::Buffer {
                    unit,
                    lane_stores,
                    tiled,
                    can_bundle,
                    can_be_absent,
                    stream,
                    ..
                },
            ) = (argument, kernel.params[param].kind, kernel.gpu.params[param])
            {
                let overwrites = kernel.sums.contains(&param)
                    && matches!(arguments[param + 1], StageArgument::Spec(0));
                let access = if overwrites { Access::Overwrite } else { access };
                let absent = can_be_absent && extent.len == 0;
                let is_only_hooked =
                    extent.hook.is_some() && matches!(extent.buffer, BufferName::Unbacked(_));
                slots.push(BoundSlot {
                    stage,
                    param,
                    extent,
                    access,
                    element_size: element_size as u64,
                    unit,
                    lane_stores,
                    tiled,
                    streamed: stream.is_some(),
                    can_bundle: can_bundle && !absent,
                    in_bundle: None,
                    prefers_lanes: kernel.gpu.prefers_lanes,
                    place,
                    shape,
                    form: ParamVariant {
                        bound: stream.is_none() && !absent && !is_only_hooked,
                        hook: extent.hook,
                        absent,
                        ..ParamVariant::default()
                    },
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
        let written = slots.iter().any(|other| other.writes_to(slot.extent.buffer));
        // A browser doubts the variable for an absent slot as it does a writable binding.
        slots[at].form.writable =
            slot.form.absent || slot.form.bound && (written || slot.access != Access::Read);
    }
    slots
}

/// Gives the first slot, and all others over the same elements, one variable and one binding.
fn join_stream(slots: &mut [BoundSlot]) {
    let first = slots[0];
    let elements = |slot: &BoundSlot| (slot.extent.buffer, slot.extent.offset, slot.element_size);
    let joins = |slot: &BoundSlot| {
        slot.streamed && slot.place == first.place && elements(slot) == elements(&first)
    };
    let members = || slots.iter().enumerate().filter(|(_, slot)| joins(slot));
    let is_read = members().any(|(_, s)| s.stage == first.stage && s.access != Access::Overwrite);
    let loaded = is_read && first.extent.hook != Some(Place::StoreHook);
    let writer = members().rfind(|(_, slot)| slot.access != Access::Read);
    let stored = writer.is_some_and(|(_, slot)| !slot.extent.discard);
    // Only a writer has the text that stores.
    let owner = writer.filter(|_| stored).map_or(0, |(at, _)| at);
    let name = (slots[owner].stage, slots[owner].param);
    for slot in slots.iter_mut().filter(|slot| joins(slot)) {
        slot.form.owner = Some(name);
    }
    slots[owner].form =
        ParamVariant { bound: loaded || stored, loaded, stored, ..slots[owner].form };
}

/// Chooses the fastest form that each slot of one place allows, and says whether threads take
/// several elements there.
pub(super) fn choose_forms(
    target: &ShaderTarget,
    stages: &[Stage],
    (slots, place): (&mut [BoundSlot], Place),
    windows_are_aligned: bool,
) -> Result<bool, Unfit> {
    let is_shifted = |slot: &BoundSlot| {
        slot.shift(target, 0) != 0 || (slot.shape == Shape::Each && !windows_are_aligned)
    };
    let is_here = |slot: &BoundSlot| slot.form.bound && slot.place == place;
    let batched = wants_batches(stages, slots, place)
        && slots.iter().filter(|slot| slot.streamed && is_here(slot)).all(|slot| {
            !is_shifted(slot) && slot.has_whole_units(target) && !slot.shares_tail(slots)
        });
    for slot in slots.iter_mut().filter(|slot| is_here(slot)) {
        let &mut BoundSlot { stage, param, extent: SlotExtent { offset, .. }, .. } = slot;
        if slot.tiled && !offset.is_multiple_of(MATRIX_ALIGNMENT) {
            return Err(Unfit::Misaligned { stage, param, offset, alignment: MATRIX_ALIGNMENT });
        }
        // Such a kernel has one other form, which takes any offset.
        let unbatched = slot.streamed && slot.prefers_lanes && !batched;
        slot.form.shifted = unbatched || is_shifted(slot);
        slot.form.split = slot.form.shifted
            || !slot.has_whole_units(target)
            || (target.dialect.scalar_cells && (slot.lane_stores || slot.tiled));
        if !slot.streamed || slot.form.stored && !batched {
            slot.form.narrow_stores = narrow_stores(target, stages, slot);
        }
    }
    Ok(batched)
}

/// The quickest way for the slot to store parts of words, if its kernel does that.
fn narrow_stores(
    target: &ShaderTarget,
    stages: &[Stage],
    slot: &BoundSlot,
) -> Option<NarrowStores> {
    let store = stages[slot.stage].kernel.gpu.params[slot.param].narrow_store()?;
    let Dialect { int16, subgroups, .. } = target.dialect;
    Some(match store.is_of_halves {
        true if int16 && slot.extent.offset.is_multiple_of(2) => NarrowStores::Shorts,
        // Only the kernel that has the entry point can ask for a thread's lane.
        false if store.can_join && subgroups && stages.len() == 1 => NarrowStores::Joined,
        _ => NarrowStores::Atomic,
    })
}

/// Whether the stages of one place can all take batches, and would gain by that.
fn wants_batches(stages: &[Stage], slots: &[BoundSlot], place: Place) -> bool {
    let codes = || stages.iter().filter(|it| it.place == place).map(|stage| &stage.kernel.gpu);
    let lanes = codes().map(|code| code.lanes).min().unwrap_or(1);
    let hooked = || slots.iter().filter(|slot| slot.extent.hook == Some(place));
    let pays = match hooked().find(|it| !it.streamed).zip(hooked().find(|it| it.streamed)) {
        Some((host, map)) => host.unit.is_multiple_of(map.element_size * u64::from(lanes)),
        None => {
            // Without batches, such a store takes two atomic operations.
            let splits_words =
                |it: &BoundSlot| it.form.stored && !it.element_size.is_multiple_of(4);
            codes().all(|code| code.prefers_lanes) || slots.iter().any(splits_words)
        }
    };
    lanes > 1 && pays
}

/// Whether some stage has two atomic parameters that share memory.
pub(super) fn atomics_overlap(slots: &[BoundSlot]) -> bool {
    let atomics = || slots.iter().filter(|slot| slot.access == Access::Atomic);
    atomics().enumerate().any(|(at, slot)| atomics().take(at).any(|other| slot.overlaps(other)))
}

impl BoundSlot {
    pub fn len(&self) -> u64 {
        self.extent.len
    }

    pub fn bytes(&self) -> u64 {
        self.extent.len * self.element_size
    }

    /// Whether each call binds only its own threads' elements of it.
    pub fn is_windowed(&self) -> bool {
        self.shape == Shape::Each && self.place == Place::Entry
    }

    pub fn bundle_at(&mut self, start: u64) {
        self.in_bundle = Some(start);
        self.form =
            ParamVariant { bundled: true, shifted: true, split: true, ..ParamVariant::default() };
    }

    /// The bytes from the start of the binding to the first element that it is for. That is
    /// `first` for an `#[each]` slot, and otherwise 0.
    pub fn shift(&self, target: &ShaderTarget, first: u64) -> u64 {
        let first = if self.shape == Shape::Each { first } else { 0 };
        let offset = self.extent.offset + first * self.element_size;
        self.in_bundle.unwrap_or(if self.bytes() == 0 {
            0
        } else {
            offset % target.binding_alignment
        })
    }

    /// Whether one binding can hold its first `len` elements, in whole units.
    pub fn fits_whole(&self, target: &ShaderTarget, len: u64) -> bool {
        let bytes = self.shift(target, 0) + len * self.element_size;
        bytes.next_multiple_of(self.unit) <= target.binding_bytes
    }

    pub fn too_large(&self, bytes: u64, limit: u64) -> Unfit {
        Unfit::Binding { stage: self.stage, param: self.param, bytes, limit }
    }

    fn overlaps(&self, other: &Self) -> bool {
        let end = |slot: &Self| slot.extent.offset + slot.bytes();
        self.extent.buffer == other.extent.buffer
            && self.extent.offset.max(other.extent.offset) < end(self).min(end(other))
    }

    fn writes_to(&self, buffer: BufferName) -> bool {
        self.form.bound && self.access != Access::Read && self.extent.buffer == buffer
    }

    /// Whether there is room to bind the last unit whole.
    fn has_whole_units(&self, target: &ShaderTarget) -> bool {
        let padded = self.bytes().next_multiple_of(self.unit);
        // The windows of an `#[each]` slot leave that room.
        self.extent.offset + padded <= self.extent.buffer_size
            && (padded <= target.binding_bytes || self.shape == Shape::Each)
    }

    /// A batch writes back the rest of its last unit, which another slot may be changing.
    fn shares_tail(&self, slots: &[BoundSlot]) -> bool {
        let writers = slots.iter().filter(|other| other.writes_to(self.extent.buffer));
        self.form.stored && writers.count() > 1
    }

    /// `elements` limits an `#[each]` slot.
    pub fn binding(
        &self,
        target: &ShaderTarget,
        elements: Range<u64>,
    ) -> Result<BindingSource, Unfit> {
        if self.bytes() == 0 {
            // A stray read goes to the first element.
            let size = self.element_size.max(1).next_multiple_of(16);
            return Ok(BindingSource::Empty { writable: self.form.writable, size });
        }
        let (start, end) = match self.is_windowed() {
            // Another slot may be empty, so that no thread runs, but no binding can be.
            true => (elements.start, elements.end.max(1).min(self.extent.len)),
            false => (0, self.extent.len),
        };
        let shift = self.shift(target, start);
        let bytes = shift + (end - start) * self.element_size;
        let size = bytes.next_multiple_of(if self.form.split { 4 } else { self.unit });
        if size > target.binding_bytes {
            return Err(self.too_large(bytes, target.binding_bytes));
        }
        let offset = self.extent.offset + start * self.element_size - shift;
        let role = match self.access != Access::Read && (self.form.stored || !self.streamed) {
            true => SlotRole::Written,
            false if self.form.writable => SlotRole::BesideWritten,
            false => SlotRole::ReadOnly,
        };
        let own = [offset + shift, offset + bytes];
        Ok(BindingSource::Slot { buffer: self.extent.buffer, offset, size, own, role })
    }
}

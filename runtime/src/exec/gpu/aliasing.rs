//! Keeps a call's writable bindings from overlapping, which a browser forbids and wgpu does not.
//!
//! A binding starts at an aligned offset before its slot, so those of neighbouring slots overlap.
//! One of them then gets a stand-in, with its bytes copied there before the call and back after it.

use super::bind::{Binder, Entry, StandIn};
use super::blit::Target;
use super::buffers::Bound;
use super::call::Draft;
use super::shader::{BindingSource, SlotRole};
use crate::error::Problem;
use crate::ordering::sort_by_number;
use std::ops::Range;

/// The copies round one call.
#[derive(Default)]
pub(super) struct Detours {
    pub before: Vec<Draft>,
    pub after: Vec<Draft>,
}

/// A slot that is bound as writable.
struct Writable {
    /// Among the call's entries.
    index: usize,
    bound: Bound,
    /// The slot's own bytes of the buffer.
    own: Range<u64>,
    is_written: bool,
}

impl Binder<'_> {
    /// Changes `entries`, which are those of `sources`, so that no writable two overlap.
    pub fn keep_apart(
        &mut self,
        sources: &[BindingSource],
        entries: &mut [Entry],
    ) -> Result<Detours, Problem> {
        let (mut slots, mut detours) = (Vec::new(), Detours::default());
        for (index, (source, entry)) in sources.iter().zip(&mut *entries).enumerate() {
            match (*source, &*entry) {
                (BindingSource::Slot { own: [start, end], role, .. }, Entry::Bound(bound))
                    if role != SlotRole::ReadOnly =>
                {
                    let (bound, is_written) = (bound.clone(), role == SlotRole::Written);
                    slots.push(Writable { index, bound, own: start..end, is_written });
                }
                (BindingSource::Empty { writable: true, size }, _) => {
                    *entry = Entry::start_of(&self.stand_in(StandIn::Apart(index), size)?, size);
                }
                _ => {}
            }
        }
        // The dearest to copy come first, and stay where they are.
        sort_by_number(&mut slots, |it| !(it.bound.size << u32::from(it.is_written)));
        let mut kept = Vec::<&Writable>::new();
        for (position, slot) in slots.iter().enumerate() {
            if slots[..position].iter().any(|other| slot.shares_writes_with(other)) {
                return Err(Problem::SharedWritesInBrowser);
            }
            if kept.iter().any(|other| slot.is_bound_across(other)) {
                entries[slot.index] = self.detour(slot, &mut detours)?;
            } else {
                kept.push(slot);
            }
        }
        Ok(detours)
    }

    /// The slot starts as far into the stand-in as it did into its binding.
    fn detour(&mut self, slot: &Writable, detours: &mut Detours) -> Result<Entry, Problem> {
        let Writable { index, bound: Bound { buffer, offset, size }, own, is_written } = slot;
        let stand_in = self.stand_in(StandIn::Apart(*index), *size)?;
        let (start, shift) = (own.start as usize, (own.start - offset) as usize);
        let target = |buffer: &wgpu::Buffer, start| {
            let size = ((own.end - own.start) as usize).into();
            Target { buffer: buffer.clone(), start, size, node: 0 }
        };
        detours.before.extend(self.copy_bytes(buffer, start, &target(&stand_in, shift))?);
        if *is_written {
            detours.after.extend(self.copy_bytes(&stand_in, shift, &target(buffer, start))?);
        }
        Ok(Entry::start_of(&stand_in, *size))
    }
}

impl Writable {
    fn is_bound_across(&self, other: &Self) -> bool {
        let range = |it: &Self| it.bound.offset..it.bound.offset + it.bound.size;
        self.bound.buffer == other.bound.buffer && overlap(&range(self), &range(other))
    }

    /// No copy can stand for either, as each has to see what the other writes.
    fn shares_writes_with(&self, other: &Self) -> bool {
        self.is_written
            && other.is_written
            && self.bound.buffer == other.bound.buffer
            && overlap(&self.own, &other.own)
    }
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}

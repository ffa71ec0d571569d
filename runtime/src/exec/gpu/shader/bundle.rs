//! Lets a kernel run on a device that has too few bindings for it.
//!
//! Its smallest read-only slots are copied into one buffer, the bundle, just before it runs. No
//! more are bundled than must be.

use super::slots::BoundSlot;
use super::stage::{Stage, Unfit};
use super::target::{ShaderTarget, needs};
use crate::ordering::sort_by_number;

/// Each slot starts at a multiple of this many bytes, so that no two share a word.
const ALIGNMENT: u64 = 16;

/// Gives slots their places in the bundle, and gives its size: zero if there is no need for one.
pub(super) fn gather(
    target: &ShaderTarget,
    stages: &[Stage],
    slots: &mut [BoundSlot],
) -> Result<u64, Unfit> {
    // Maps are fused only as far as the bindings allow.
    let [stage] = stages else { return Ok(0) };
    let absent = slots.iter().filter(|slot| slot.form.absent).count() as u32;
    let excess =
        (needs(stage.kernel).storage_buffers - absent).saturating_sub(target.storage_buffers);
    if excess == 0 {
        return Ok(0);
    }
    let mut candidates: Vec<_> = slots.iter_mut().filter(|slot| slot.can_bundle).collect();
    sort_by_number(&mut candidates, |slot| slot.bytes());
    let mut size = 0;
    // The bundle takes a binding itself.
    for slot in candidates.into_iter().take(excess as usize + 1) {
        slot.bundle_at(size);
        // A stray read of an empty slot goes to its first element.
        size += slot.bytes().max(slot.element_size).next_multiple_of(ALIGNMENT);
    }
    if size > target.binding_bytes {
        return Err(Unfit::Bundle { bytes: size, limit: target.binding_bytes });
    }
    Ok(size)
}

//! One round of looking back, in which [`WINDOW`] threads each take a sight, the nearest first.

use super::board::{MISSING, TOTAL, read};
use crate::{Atomic, barrier, gpu, local_index};
use bytemuck::Pod;

/// How many sights one thread joins.
#[gpu]
const FAN: usize = 8;

#[gpu]
pub const WINDOW: usize = FAN * FAN;

/// Room for the window's sights, and for those that join them.
#[gpu]
pub const SIGHTS: usize = WINDOW + FAN;

/// How many fruitless rounds a tile goes through before it stops waiting for others.
#[gpu]
pub const PATIENCE: u32 = 64;

/// Stands for [`Sight::end`] where the next sight joins on.
#[gpu]
const OPEN: u32 = u32::MAX;

/// The combination of a stretch of earlier elements.
#[gpu]
#[derive(Clone, Copy)]
pub struct Sight<T> {
    pub value: T,
    /// How many tiles are still unaccounted for before the stretch, or [`OPEN`].
    pub end: u32,
}

/// What this thread's tile among those before `end` has posted.
#[gpu]
pub fn glance<T: Pod, const BYTES: usize>(
    board: &[Atomic<u32>],
    end: u32,
    identity: T,
) -> Sight<T> {
    let distance = local_index() as u32;
    if distance >= end {
        return Sight { value: identity, end: 0 };
    }
    let tile = end - 1 - distance;
    let (tag, value) = read::<T, BYTES>(board, tile);
    match tag {
        MISSING => Sight { value: identity, end: tile + 1 },
        TOTAL => Sight { value, end: open_unless_last(tile) },
        _ => Sight { value, end: 0 },
    }
}

/// The fallback: combines this thread's share of the tile before `end`, which stops at `x[stop]`.
///
/// The result is not posted. A float could round otherwise than the owner's, and their words mix.
#[gpu]
pub fn recompute<T: Copy>(
    x: &[T],
    stop: usize,
    tile_len: usize,
    end: u32,
    combine: &impl Fn(T, T) -> T,
) -> Sight<T> {
    let share = tile_len / WINDOW;
    let first = stop - (local_index() + 1) * share;
    let mut value = x[first];
    for k in 1..share {
        value = combine(value, x[first + k]);
    }
    Sight { value, end: open_unless_last(end - 1) }
}

#[gpu]
fn open_unless_last(end: u32) -> u32 {
    if local_index() == WINDOW - 1 { end } else { OPEN }
}

/// Puts the window's sights, as far as they join up, in front of `prefix`, and says where they end.
#[gpu]
pub fn join_sights<T: Copy>(
    sights: &mut [Sight<T>; SIGHTS],
    prefix: &mut T,
    end: &mut u32,
    combine: &impl Fn(T, T) -> T,
) {
    let thread = local_index();
    barrier();
    if thread < FAN {
        sights[WINDOW + thread] = join(sights, thread * FAN, combine);
    }
    barrier();
    if thread == 0 {
        let all = join(sights, WINDOW, combine);
        *prefix = combine(all.value, *prefix);
        *end = all.end;
    }
}

#[gpu]
fn join<T: Copy>(
    sights: &[Sight<T>; SIGHTS],
    start: usize,
    combine: &impl Fn(T, T) -> T,
) -> Sight<T> {
    let mut near = sights[start];
    for k in 1..FAN {
        let far = sights[start + k];
        if near.end == OPEN {
            near = Sight { value: combine(far.value, near.value), end: far.end };
        }
    }
    near
}

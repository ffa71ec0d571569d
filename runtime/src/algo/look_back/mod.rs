//! How a workgroup learns what all tiles before its own come to, within one dispatch.
//!
//! It posts its total, and looks back at what earlier tiles have posted. No device promises that
//! those make progress meanwhile, so it waits only so long before it combines a missing tile itself.
//! The scheme is published as Decoupled Fallback.

pub mod board;
#[cfg(test)]
mod tests;

use crate::gpu;

pub use device::{SIGHTS, Sight, Tiles, look_back};

#[gpu]
mod device {
    use super::board::{MISSING, TOTAL, Turn};
    use crate::ops::uniform_load;
    use crate::{Atomic, barrier, local_index};
    use bytemuck::Pod;

    /// How many sights one thread joins.
    const FAN: usize = 8;
    /// In each round so many threads take a sight, the nearest first.
    const WINDOW: usize = FAN * FAN;
    /// Room for the window's sights, and for those that join them.
    pub const SIGHTS: usize = WINDOW + FAN;
    /// How many fruitless rounds a tile goes through before it stops waiting for others.
    const PATIENCE: u32 = 64;
    /// Stands for [`Sight::end`] where the next sight joins on.
    const OPEN: u32 = u32::MAX;

    /// The combination of a stretch of earlier elements.
    #[derive(Clone, Copy)]
    pub struct Sight<T> {
        value: T,
        /// How many tiles are still unaccounted for before the stretch, or [`OPEN`].
        end: u32,
    }

    /// The tiles that a dispatch combines, as one of its workgroups sees them.
    pub struct Tiles<'a, T, E, C> {
        pub board: &'a [Atomic<u32>],
        pub turn: Turn,
        /// The elements of each.
        pub len: usize,
        /// Gives the element of an index.
        pub element: E,
        pub identity: T,
        pub combine: &'a C,
    }

    /// Combines all tiles before this workgroup's own. The other arguments are shared memory.
    pub fn look_back<T: Pod, const BYTES: usize>(
        tiles: &Tiles<'_, T, impl Fn(usize) -> T, impl Fn(T, T) -> T>,
        sights: &mut [Sight<T>; SIGHTS],
        prefix: &mut T,
        agreed: &mut u32,
    ) -> T {
        let thread = local_index();
        if thread == 0 {
            *prefix = tiles.identity;
        }
        barrier();
        // `prefix` covers the tiles from `end` up to this one.
        let (mut end, mut waits, mut gives_up) = (tiles.turn.tile, 0, false);
        while end > 0 {
            if thread < WINDOW {
                sights[thread] =
                    if gives_up { tiles.recompute(end) } else { tiles.glance::<BYTES>(end) };
            }
            barrier();
            if thread < FAN {
                sights[WINDOW + thread] = join(sights, thread * FAN, tiles.combine);
            }
            barrier();
            if thread == 0 {
                let all = join(sights, WINDOW, tiles.combine);
                *prefix = (tiles.combine)(all.value, *prefix);
                *agreed = all.end;
            }
            let next = uniform_load(agreed);
            waits += u32::from(next == end);
            gives_up = next == end && waits > PATIENCE;
            end = next;
        }
        *prefix
    }

    impl<T: Pod, E: Fn(usize) -> T, C: Fn(T, T) -> T> Tiles<'_, T, E, C> {
        /// What this thread's tile among those before `end` has posted.
        fn glance<const BYTES: usize>(&self, end: u32) -> Sight<T> {
            let distance = local_index() as u32;
            if distance >= end {
                return Sight { value: self.identity, end: 0 };
            }
            let tile = end - 1 - distance;
            let (tag, value) = self.turn.read::<T, BYTES>(self.board, tile);
            match tag {
                MISSING => Sight { value: self.identity, end: tile + 1 },
                TOTAL => Sight { value, end: open_unless_last(tile) },
                _ => Sight { value, end: 0 },
            }
        }

        /// The fallback: combines this thread's share of the tile before `end`.
        ///
        /// The result is not posted. A float could round otherwise than the owner's, and their words mix.
        fn recompute(&self, end: u32) -> Sight<T> {
            let share = self.len / WINDOW;
            let first = (end * self.len as u32) as usize - (local_index() + 1) * share;
            // A `for` would get a copy without guards, whose unrolled loads take registers from all.
            let (mut value, mut k) = ((self.element)(first), 1);
            while k < share {
                value = (self.combine)(value, (self.element)(first + k));
                k += 1;
            }
            Sight { value, end: open_unless_last(end - 1) }
        }
    }

    fn open_unless_last(end: u32) -> u32 {
        if local_index() == WINDOW - 1 { end } else { OPEN }
    }

    /// The sights from `start` on, as far as they join up.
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
}

//! How the tiles of a sort's pass tell later ones how many keys they have of each digit.
//!
//! Each thread posts the count of its own digit, and looks back for those of earlier tiles. No device
//! promises that those make progress meanwhile, so it waits only so long before it counts a missing
//! tile itself.
//!
//! A post is one word: a tag of two bits over a count. Tags move on by two in each round, so that
//! what one round leaves reads as missing in the next, and nothing has to be cleared in between.

use super::rank::DIGITS;
use crate::algo::look_back::board::{MISSING, PREFIX};
use crate::{Atomic, gpu, local_index};
use core::array::from_fn;

/// A piece's posts are rows of a word for each digit. The first row counts the keys of all earlier
/// pieces, and the second holds the ticket counter. Then each tile has one, and the last row is the
/// first of the next piece.
#[gpu]
pub const FIRST_TILE_ROW: u32 = 2;

/// The bits of a post that hold its count.
#[gpu]
pub const COUNT_BITS: u32 = 30;

/// The posts that a thread loads at once.
#[gpu]
const WINDOW: usize = 8;

/// How often a thread finds the nearest post missing before it stops waiting for others.
#[gpu]
const PATIENCE: u32 = 256;

/// One dispatch of a pass.
#[gpu]
#[derive(Clone, Copy, Debug)]
pub(super) struct Round {
    pub pass: u32,
    /// How many dispatches have used the same posts before.
    pub number: u32,
    /// The indices at which the piece that it reads starts, and the piece that it writes.
    pub first: u32,
    pub origin: u32,
    /// For tests: the post of a tile whose number has one of these bits is never seen.
    pub unseen: u32,
}

/// The posts for the digit that this thread looks after.
#[gpu]
#[derive(Clone, Copy)]
pub(super) struct Posts<'a> {
    pub words: &'a [Atomic<u32>],
    pub round: Round,
}

#[gpu]
impl Posts<'_> {
    fn place(tile: u32) -> usize {
        ((FIRST_TILE_ROW + tile) * DIGITS as u32 + local_index() as u32) as usize
    }

    pub fn write(self, tile: u32, tag: u32, count: u32) {
        self.words[Self::place(tile)].store((tag + 2 * self.round.number) << COUNT_BITS | count);
    }

    fn read(self, tile: u32) -> (u32, u32) {
        let word = self.words[Self::place(tile)].load();
        let tag = (word >> COUNT_BITS).wrapping_sub(2 * self.round.number) % 4;
        (if tile & self.round.unseen == 0 { tag } else { MISSING }, word % (1 << COUNT_BITS))
    }

    /// How many keys have the digit in the tiles before `end`. `recount` says so for one tile.
    pub fn look_back(self, mut end: u32, recount: impl Fn(u32) -> u32) -> u32 {
        let (mut before, mut waits) = (0, 0);
        while end > 0 {
            let seen: [_; WINDOW] = from_fn(|k| self.read(end.saturating_sub(1 + k as u32)));
            if seen[0].0 == MISSING {
                waits += 1;
                if waits > PATIENCE {
                    end -= 1;
                    before += recount(end);
                }
            }
            for (tag, count) in seen {
                if tag == MISSING || end == 0 {
                    break;
                }
                before += count;
                end = if tag == PREFIX { 0 } else { end - 1 };
            }
        }
        before
    }
}

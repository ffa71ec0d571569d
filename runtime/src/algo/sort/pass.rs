//! The kernels of a sort of many tiles: one counts every digit of every key, and one makes each pass.
//!
//! In a pass, each thread posts how many keys of the tile have its digit, and looks back for those of
//! earlier tiles. No device promises that those make progress meanwhile, so it waits only so long
//! before it counts a missing tile itself.
//!
//! A post is one word: a tag of two bits over a count. Tags move on by two in each round, so that
//! what one round leaves reads as missing in the next, and nothing has to be cleared in between.

use super::Payload;
use super::order::{Coding, Key};
use super::rank::{DIGITS, Team};
use crate::algo::look_back::board::{
    HEAD, MISSING, PREFIX, TOTAL, Turn, draw_ticket, is_last_ticket,
};
use crate::ops::{group_exclusive_sum, uniform_load};
use crate::{Atomic, barrier, gpu, group_index, kernel, local_index};
use core::array::from_fn;
use core::ops::Range;

/// A piece's posts are rows of a word for each digit. The first row counts the keys of all earlier
/// pieces, and the second holds the ticket counter. Then each tile has one, and the last row is the
/// first of the next piece.
#[gpu]
pub const FIRST_TILE_ROW: u32 = 2;

/// The bits of a post that hold its count.
#[gpu]
pub const COUNT_BITS: u32 = 30;

/// A thread goes through its keys so many at a time, and holds no more in registers. That leaves
/// room for several workgroups on each core, which is worth reading the tile again from the cache.
#[gpu]
pub const BUNCH: usize = 4;

/// The loads that a thread has under way as it counts a missing tile, and as it looks back.
#[gpu]
const AHEAD: usize = 8;
#[gpu]
const WINDOW: usize = 8;

/// How often a thread finds the nearest post missing before it stops waiting for others.
#[gpu]
const PATIENCE: u32 = 256;

/// The workgroup's threads share out the keys in `range`.
#[gpu]
fn for_each_key(keys: &[u32], coding: Coding, range: Range<u32>, work: impl Fn(Key)) {
    for first in (range.start + local_index() as u32..range.end).step_by(BUNCH * DIGITS) {
        let index = |k: usize| first + (k * DIGITS) as u32;
        // With a test for each key, the driver would wait for each load before it starts the next.
        if index(BUNCH - 1) < range.end {
            let loaded: [Key; BUNCH] = from_fn(|k| coding.load(keys, index(k)));
            loaded.into_iter().for_each(&work);
        } else {
            (first..range.end).step_by(DIGITS).for_each(|index| work(coding.load(keys, index)));
        }
    }
}

/// Adds to the totals on `board`, a row for each pass, and clears the `posts`. A workgroup takes
/// `batch` tiles. Unless `is_kept`, the board starts as zeros and serves several dispatches.
#[kernel(workgroup = DIGITS)]
#[allow(clippy::too_many_arguments)]
pub(super) fn count_digits(
    keys: &[u32],
    #[__unordered] board: &[Atomic<u32>],
    posts: &mut [u32],
    coding: Coding,
    tile_len: u32,
    batch: u32,
    #[spec] is_long: bool,
    #[spec] is_float: bool,
    #[spec] is_kept: bool,
    #[spec] bin_count: u32,
    #[shared(len = bin_count)] bins: &[Atomic<u32>],
    #[shared] ticket: &mut u32,
) {
    let (coding, thread) = (Coding { is_long, is_float, ..coding }, local_index() as u32);
    let (first_tile, passes) = (group_index() as u32 * batch, bin_count / DIGITS as u32);
    let start = first_tile * tile_len;
    let end = (keys.len() as u32 / coding.width()).min(start + batch * tile_len);
    for_each_key(keys, coding, start..end, |key| {
        for pass in 0..passes {
            bins[(pass * DIGITS as u32 + coding.digit(key, pass) % DIGITS as u32) as usize]
                .fetch_add(1);
        }
    });

    let mut turn = Turn::FIRST;
    if is_kept {
        draw_ticket(board, ticket);
        turn = Turn::take(board, ticket);
        turn.finish(board);
    } else {
        barrier();
    }
    for at in (thread..bin_count).step_by(DIGITS) {
        board[(turn.half + at) as usize].fetch_add(bins[at as usize].load());
    }
    let first_row = if first_tile == 0 { 0 } else { FIRST_TILE_ROW + first_tile };
    for row in first_row..FIRST_TILE_ROW + end.div_ceil(tile_len) {
        posts[(row * DIGITS as u32 + thread) as usize] = 0;
    }
}

/// One dispatch of [`PlaceKeys`].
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

/// Sorts a tile by digit in shared memory, so that keys leave it in runs. `tile` has `tile_len` low
/// words, then as many high ones if keys have those, and then any values.
#[kernel(workgroup = DIGITS)]
#[allow(clippy::too_many_arguments)]
pub(super) fn place_keys(
    keys: &[u32],
    values: &[u32],
    #[__unordered] new_keys: &mut [u32],
    #[__unordered] new_values: &mut [u32],
    board: &[u32],
    #[__unordered] posts: &[Atomic<u32>],
    coding: Coding,
    round: Round,
    #[spec] is_long: bool,
    #[spec] is_float: bool,
    #[spec] payload: Payload,
    #[spec] tile_len: u32,
    #[spec] tile_words: u32,
    #[spec] bin_count: u32,
    #[shared(len = tile_words)] tile: &mut [u32],
    #[shared(len = bin_count)] bins: &[Atomic<u32>],
    #[shared] moves: &mut [u32; DIGITS],
    #[shared] ticket: &mut u32,
) {
    let (coding, thread) = (Coding { is_long, is_float, ..coding }, local_index());
    let rows = tile_len / DIGITS as u32;
    let team = Team::new(bins, rows);
    if thread == 0 {
        let drawn = posts[DIGITS].fetch_add(1);
        if is_last_ticket(drawn) {
            posts[DIGITS].store(0);
        }
        *ticket = drawn;
    }
    // One half of the board has the totals, and the other is zeros.
    let at = HEAD + (round.pass * DIGITS as u32) as usize + thread;
    let total = board[at] + board[at + board.len().saturating_sub(HEAD) / 2];
    let in_earlier_pieces = posts[thread].load();
    let number = uniform_load(ticket);
    let first = number * tile_len;
    let len = (keys.len() as u32 / coding.width() - first).min(tile_len);
    // There are whole bunches, or else part of one.
    let bunches = || (0..rows.div_ceil(BUNCH as u32)).map(|bunch| bunch * BUNCH as u32);
    let in_bunch = || (0..BUNCH).filter(|&k| (k as u32) < rows);
    let indices = |row: u32| -> [u32; BUNCH] { from_fn(|k| team.index(row + k as u32)) };
    let source = |index: u32| first + index.min(len - 1);
    let load = |index: u32| coding.load(keys, source(index));
    // What lies past the last key sorts to the end of the tile.
    let digit_of = |index: u32, key: Key| {
        coding.digit(key, round.pass) | if index < len { 0 } else { DIGITS as u32 - 1 }
    };

    for own in bunches().map(indices) {
        let loaded = own.map(load);
        in_bunch().for_each(|k| team.count(digit_of(own[k], loaded[k])));
    }
    let (count, own_posts) = (team.total(), Posts { words: posts, round });
    own_posts.write(number, TOTAL, count);
    let (start, in_lower_digits) = (group_exclusive_sum(count), group_exclusive_sum(total));
    team.start_at(start);

    let (highs, carried) = (tile_len, coding.width() * tile_len);
    for own in bunches().map(indices) {
        let loaded = own.map(load);
        let own_values = own.map(source).map(|at| match payload {
            Payload::Values => values[at as usize],
            _ => round.first + at,
        });
        for k in in_bunch() {
            let place = team.place(digit_of(own[k], loaded[k]));
            tile[place as usize] = loaded[k].low;
            if is_long {
                tile[(highs + place) as usize] = loaded[k].high;
            }
            if payload != Payload::Nothing {
                tile[(carried + place) as usize] = own_values[k];
            }
        }
    }

    let before = own_posts.look_back(number, |earlier| {
        let is_mine = |index| coding.digit(coding.load(keys, index), round.pass) == thread as u32;
        let starts = (earlier * tile_len..(earlier + 1) * tile_len).step_by(AHEAD);
        starts.map(|from| (0..AHEAD as u32).filter(|k| is_mine(from + k)).count() as u32).sum()
    });
    own_posts.write(number, PREFIX, before + count);
    if is_last_ticket(number) {
        posts[posts.len() - DIGITS + thread].store(in_earlier_pieces + before + count);
    }
    let target = in_lower_digits + in_earlier_pieces + before;
    moves[thread] = target.wrapping_sub(round.origin).wrapping_sub(start);
    barrier();

    let room = new_keys.len() as u32 / coding.width();
    for own in bunches().map(indices) {
        let word = |plane: u32, index: u32| tile[(plane + index.min(tile_len - 1)) as usize];
        let sorted = own.map(|index| Key {
            low: word(0, index),
            high: word(if is_long { highs } else { 0 }, index),
        });
        let targets: [u32; BUNCH] = from_fn(|k| {
            let digit = coding.digit(sorted[k], round.pass) as usize % DIGITS;
            moves[digit].wrapping_add(own[k]) | if own[k] < len { 0 } else { u32::MAX }
        });
        for k in in_bunch().filter(|&k| targets[k] < room) {
            coding.store(new_keys, targets[k], sorted[k]);
            if payload != Payload::Nothing {
                new_values[targets[k] as usize] = word(carried, own[k]);
            }
        }
    }
}

/// The posts for the digit that this thread looks after.
#[gpu]
#[derive(Clone, Copy)]
struct Posts<'a> {
    words: &'a [Atomic<u32>],
    round: Round,
}

#[gpu]
impl Posts<'_> {
    fn place(tile: u32) -> usize {
        ((FIRST_TILE_ROW + tile) * DIGITS as u32 + local_index() as u32) as usize
    }

    fn write(self, tile: u32, tag: u32, count: u32) {
        self.words[Self::place(tile)].store((tag + 2 * self.round.number) << COUNT_BITS | count);
    }

    fn read(self, tile: u32) -> (u32, u32) {
        let word = self.words[Self::place(tile)].load();
        let tag = (word >> COUNT_BITS).wrapping_sub(2 * self.round.number) % 4;
        (if tile & self.round.unseen == 0 { tag } else { MISSING }, word % (1 << COUNT_BITS))
    }

    /// How many keys have the digit in the tiles before `end`. `recount` says so for one tile.
    fn look_back(self, mut end: u32, recount: impl Fn(u32) -> u32) -> u32 {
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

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

/// The most keys that a thread takes. The longer a tile, the longer the runs in which keys leave it,
/// which memory takes in much faster.
#[gpu]
pub const MOST_ROWS: usize = 32;

/// The loads that a thread has under way as it counts keys, and as it looks back.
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
    for first in (range.start + local_index() as u32..range.end).step_by(AHEAD * DIGITS) {
        let index = |k: usize| first + (k * DIGITS) as u32;
        let loaded: [Key; AHEAD] = from_fn(|k| coding.load(keys, index(k).min(range.end - 1)));
        (0..AHEAD).filter(|&k| index(k) < range.end).for_each(|k| work(loaded[k]));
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
            bins[(pass * DIGITS as u32 + coding.digit(key, pass)) as usize].fetch_add(1);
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

/// Sorts a tile by digit in shared memory, so that keys leave it in runs.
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
    #[spec] bin_count: u32,
    #[shared(len = tile_len)] tile: &mut [u32],
    #[shared(len = bin_count)] bins: &[Atomic<u32>],
    #[shared] moves: &mut [u32; DIGITS],
    #[shared] same_pass: &mut u32,
    #[shared] ticket: &mut u32,
) {
    let (coding, thread) = (Coding { is_long, is_float, ..coding }, local_index());
    let team = Team::<MOST_ROWS>::new(bins, tile_len / DIGITS as u32);
    if thread == 0 {
        let drawn = posts[DIGITS].fetch_add(1);
        if is_last_ticket(drawn) {
            posts[DIGITS].store(0);
        }
        (*ticket, *same_pass) = (drawn, round.pass);
    }
    // One half of the board has the totals, and the other is zeros.
    let at = HEAD + (round.pass * DIGITS as u32) as usize + thread;
    let total = board[at] + board[at + board.len().saturating_sub(HEAD) / 2];
    let in_earlier_pieces = posts[thread].load();
    let number = uniform_load(ticket);
    let first = number * tile_len;
    let len = (keys.len() as u32 / coding.width() - first).min(tile_len);
    let loaded = team.load(len, coding.padding(), |index| coding.load(keys, first + index));
    let count = team.count(|row| coding.digit(loaded[row], round.pass));
    let own_posts = Posts { words: posts, round };
    own_posts.write(number, TOTAL, count);

    let (start, in_lower_digits) = (group_exclusive_sum(count), group_exclusive_sum(total));
    team.start_at(start);
    // If the driver saw that the digits are the same, it would keep them all in registers.
    let pass = *same_pass;
    let (mut lows, mut highs) = (loaded.map(|key| key.low), loaded.map(|key| key.high));
    let places = team.place(&lows, |row| coding.digit(loaded[row], pass), tile);

    let before = own_posts.look_back(number, |earlier| {
        let is_mine = |index| coding.digit(coding.load(keys, index), pass) == thread as u32;
        let starts = (earlier * tile_len..(earlier + 1) * tile_len).step_by(AHEAD);
        starts.map(|from| (0..AHEAD as u32).filter(|k| is_mine(from + k)).count() as u32).sum()
    });
    own_posts.write(number, PREFIX, before + count);
    if is_last_ticket(number) {
        posts[posts.len() - DIGITS + thread].store(in_earlier_pieces + before + count);
    }
    let target = in_lower_digits + in_earlier_pieces + before;
    moves[thread] = target.wrapping_sub(round.origin).wrapping_sub(start);

    team.gather(&mut lows, tile);
    if is_long {
        team.reorder(&mut highs, &places, tile);
    } else {
        highs = lows;
    }
    let key = |row: usize| Key { low: lows[row], high: highs[row] };
    // The padding has sorted to the end of the tile.
    let mut targets = [u32::MAX; MOST_ROWS];
    team.for_rows(|row| {
        let (digit, index) = (coding.digit(key(row), pass), team.index(row));
        let padding = ((len - 1).wrapping_sub(index).cast_signed() >> 31).cast_unsigned();
        targets[row] = moves[digit as usize % DIGITS].wrapping_add(index) | padding;
    });
    let room = new_keys.len() as u32 / coding.width();
    team.for_rows(|row| {
        if targets[row] < room {
            coding.store(new_keys, targets[row], key(row));
        }
    });
    if payload != Payload::Nothing {
        let mut carried = team.load(len, 0, |index| match payload {
            Payload::Values => values[(first + index) as usize],
            _ => round.first + first + index,
        });
        team.reorder(&mut carried, &places, tile);
        team.for_rows(|row| {
            if targets[row] < room {
                new_values[targets[row] as usize] = carried[row];
            }
        });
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

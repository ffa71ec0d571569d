//! The first kernel of a sort of many tiles: it counts every digit of every key, in one read.

use super::order::{Coding, Key};
use super::posts::FIRST_TILE_ROW;
use super::rank::DIGITS;
use crate::algo::look_back::board::{Claim, Start, Turn};
use crate::{Atomic, barrier, gpu, group_index, kernel, local_index};
use core::array::from_fn;
use core::ops::Range;

/// The loads that a thread has under way.
#[gpu]
const AHEAD: usize = 4;

/// The workgroup's threads share out the keys in `range`.
#[gpu]
fn for_each_key(keys: &[u32], coding: Coding, range: Range<u32>, work: impl Fn(Key)) {
    for first in (range.start + local_index() as u32..range.end).step_by(AHEAD * DIGITS) {
        let index = |k: usize| first + (k * DIGITS) as u32;
        // With a test for each key, the driver would wait for each load before it starts the next.
        if index(AHEAD - 1) < range.end {
            let loaded: [Key; AHEAD] = from_fn(|k| coding.load(keys, index(k)));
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
        turn = Claim::new(Start::ByIndex, board, ticket).turn(board, ticket);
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

//! The kernel that makes a pass of a sort of many tiles.
//!
//! It sorts a tile by digit in shared memory, so that keys leave it in runs. The longer a tile, the
//! faster that is, so each key has only one word there: the digit in its top byte, over either the
//! rest of the key or its index. In the second case, a *mark*, the key is fetched again as it leaves.

use super::Payload;
use super::order::{Coding, Key};
use super::posts::{Posts, Round};
use super::rank::{DIGITS, Team, is_ascending};
use crate::algo::look_back::board::{Claim, HEAD, PREFIX, Start, TOTAL, is_last_ticket};
use crate::ops::group_exclusive_sum;
use crate::{Atomic, barrier, gpu, group_index, kernel, local_index};
use core::array::from_fn;

/// The most keys that a thread has in a tile.
#[gpu]
pub const MOST_ROWS: usize = 32;

/// The loads that a thread has under way in a loop. A tile has whole bunches of rows, or part of one.
#[gpu]
pub const BUNCH: usize = 4;

/// The same, as keys leave the tile.
#[gpu]
const LEAVING: usize = 8;

/// `is_bare` says that keys are one word, all of which counts, and that nothing goes with them.
/// With `is_hasty` it first tries a quicker ranking, which is right on most devices.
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
    #[spec] is_bare: bool,
    #[spec] is_hasty: bool,
    #[spec] start: Start,
    #[spec] tile_len: u32,
    #[spec] bin_count: u32,
    #[__scratch(len = tile_len)] sorted: &mut [u32],
    #[shared(len = bin_count)] bins: &[Atomic<u32>],
    #[shared] moves: &mut [u32; DIGITS],
    #[shared] ticket: &mut u32,
) {
    // Neither ever is. Once that is known, a `min` proves an index, and no branch slows its access.
    if bins.is_empty() || sorted.is_empty() {
        return;
    }
    let (coding, thread) = (Coding { is_long, is_float, ..coding }, local_index());
    let number = match start {
        Start::ByTicket => Claim::new(start, &posts[DIGITS..], ticket).tile,
        _ => group_index() as u32,
    };
    let (first, rows) = (number * tile_len, tile_len / DIGITS as u32);
    let len = (keys.len() as u32 / coding.width() - first).min(tile_len);
    // No key can be told from padding, but its mark can.
    let is_marked = !is_bare || len < tile_len;
    let tile = Tile { keys, coding, pass: round.pass, first, len, is_marked };
    let (team, own_posts) = (Team::new(bins, rows), Posts { words: posts, round });

    let own_rows = || (0..MOST_ROWS).filter(move |&row| (row as u32) < rows);
    let mut words = [0; MOST_ROWS];
    // With a test for each key, the driver would wait for each load before it starts the next.
    if is_marked {
        own_rows().for_each(|row| words[row] = tile.mark(team.index(row as u32)));
    } else {
        own_rows().for_each(|row| words[row] = tile.turned_key(team.index(row as u32)));
    }
    // One half of the board has the totals, and the other is zeros.
    let at = HEAD + (round.pass * DIGITS as u32) as usize + thread;
    let totals = [board[at], board[at + board.len().saturating_sub(HEAD) / 2]];
    let in_earlier_pieces = posts[thread].load();
    own_rows().for_each(|row| team.count(digit(words[row])));
    let count = team.total();
    own_posts.write(number, TOTAL, count);
    let digit_start = group_exclusive_sum(count);
    let in_lower_digits = group_exclusive_sum(totals[0] + totals[1]);
    team.start_at(digit_start);

    let mut is_sorted = false;
    if is_hasty {
        for row in own_rows() {
            let place = team.place_hastily(digit(words[row])) as usize;
            sorted[place.min(sorted.len() - 1)] = words[row];
        }
        barrier();
        is_sorted = is_ascending::<MOST_ROWS>(sorted, rows, tile.unsorted_bits());
        if !is_sorted {
            team.rewind(digit_start);
        }
    }
    if !is_sorted {
        // Unrolled, this would be most of the kernel. A loop cannot index registers, so it loads again.
        for row in (0..rows).step_by(BUNCH) {
            let words: [u32; BUNCH] = from_fn(|k| tile.word(team.index(row + k as u32)));
            for k in (0..BUNCH).filter(|&k| (k as u32) < rows) {
                sorted[team.place(digit(words[k])) as usize] = words[k];
            }
        }
    }

    let before = own_posts.look_back(number, |earlier| {
        Tile { first: earlier * tile_len, len: tile_len, ..tile }.count(thread as u32)
    });
    own_posts.write(number, PREFIX, before + count);
    if is_last_ticket(number) {
        posts[posts.len() - DIGITS + thread].store(in_earlier_pieces + before + count);
    }
    let target = in_lower_digits + in_earlier_pieces + before;
    moves[thread] = target.wrapping_sub(round.origin).wrapping_sub(digit_start);
    barrier();

    // Padding has sorted to the end of the result, and falls off.
    let room = new_keys.len() as u32 / coding.width();
    for row in (0..rows).step_by(LEAVING) {
        let place = |k: usize| (row + k as u32) * DIGITS as u32 + thread as u32;
        let words: [u32; LEAVING] = from_fn(|k| sorted[place(k).min(tile_len - 1) as usize]);
        let leaving = match is_marked {
            true => words.map(|mark| coding.load(keys, tile.source(mark))),
            false => words.map(|word| coding.unturned(word, round.pass)),
        };
        let carried = words.map(|mark| match payload {
            Payload::Values => values[tile.source(mark) as usize],
            _ => round.first + tile.source(mark),
        });
        let targets: [u32; LEAVING] =
            from_fn(|k| moves[digit(words[k]) as usize].wrapping_add(place(k)));
        let exists = |k: usize| rows.is_multiple_of(LEAVING as u32) || row + (k as u32) < rows;
        let fits = |k: usize| exists(k) & (targets[k] < room);
        let mut put = |k: usize| {
            coding.store(new_keys, targets[k], leaving[k]);
            if payload != Payload::Nothing {
                new_values[targets[k] as usize] = carried[k];
            }
        };
        // With only a test for each key, the driver would move its loads there, and wait for each.
        if !is_bare && (0..LEAVING).fold(true, |all, k| all & fits(k)) {
            (0..LEAVING).for_each(&mut put);
        } else {
            (0..LEAVING).filter(|&k| fits(k)).for_each(&mut put);
        }
    }
}

#[gpu]
fn digit(word: u32) -> u32 {
    word >> 24
}

/// The keys of one workgroup, as a pass sees them.
#[gpu]
#[derive(Clone, Copy)]
struct Tile<'a> {
    keys: &'a [u32],
    coding: Coding,
    pass: u32,
    first: u32,
    /// Without its padding.
    len: u32,
    is_marked: bool,
}

#[gpu]
impl Tile<'_> {
    fn key(self, index: u32) -> Key {
        self.coding.load(self.keys, self.first + index.min(self.len - 1))
    }

    fn mark(self, index: u32) -> u32 {
        let padding = if index < self.len { 0 } else { DIGITS as u32 - 1 };
        (self.coding.digit(self.key(index), self.pass) | padding) << 24 | index
    }

    /// The tile has no padding.
    fn turned_key(self, index: u32) -> u32 {
        self.coding.turned(self.coding.load(self.keys, self.first + index), self.pass)
    }

    fn word(self, index: u32) -> u32 {
        let (mark, turned_key) = (self.mark(index), self.coding.turned(self.key(index), self.pass));
        if self.is_marked { mark } else { turned_key }
    }

    /// The index in `keys` that a mark names.
    fn source(self, mark: u32) -> u32 {
        self.first + (mark & 0xffff).min(self.len - 1)
    }

    /// The low bits of a word that say nothing about whether the tile is sorted stably. Of keys, those
    /// are the digits of later passes. Keys that agree in all others can go in any order.
    fn unsorted_bits(self) -> u32 {
        if self.is_marked { 0 } else { 24 - 8 * self.pass }
    }

    /// How many of its keys have `digit`. This thread counts them alone.
    fn count(self, digit: u32) -> u32 {
        let has_it = |index: u32| self.coding.digit(self.key(index), self.pass) == digit;
        // A `for` would get a copy without guards, whose tests take registers from all.
        let (mut found, mut from) = (0, 0);
        while from < self.len {
            found += (0..BUNCH as u32).filter(|k| has_it(from + k)).count() as u32;
            from += BUNCH as u32;
        }
        found
    }
}

//! The kernel that makes a pass of a sort of many tiles.
//!
//! It sorts a tile by digit in shared memory, so that keys leave it in runs. The longer a tile, the
//! faster that is, so each key has only one word there: the digit in its top byte, over either the
//! rest of the key or its index. In the second case, a *mark*, the key is fetched again as it leaves.

use super::Payload;
use super::order::{Coding, Key};
use super::posts::{Posts, Round};
use super::rank::{DIGITS, Team};
use crate::algo::look_back::board::{Claim, HEAD, PREFIX, Start, TOTAL, is_last_ticket};
use crate::ops::{group_exclusive_sum, group_max};
use crate::{Atomic, barrier, gpu, group_index, kernel, local_index};
use core::array::from_fn;

/// The most keys that a thread has in a tile.
#[gpu]
pub const MOST_ROWS: usize = 32;

/// The loads that a thread has under way as it ranks with care, as it makes marks, and as keys leave.
#[gpu]
pub const BUNCH: usize = 4;
#[gpu]
const AHEAD: usize = 16;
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
    let (coding, thread) = (Coding { is_long, is_float, ..coding }, local_index());
    let number = match start {
        Start::ByTicket => Claim::new(start, &posts[DIGITS..], ticket).tile,
        _ => group_index() as u32,
    };
    let (first, rows) = (number * tile_len, tile_len / DIGITS as u32);
    let len = (keys.len() as u32 / coding.width() - first).min(tile_len);
    let tile = Tile { keys, coding, pass: round.pass, first, len, is_bare };
    let (team, own_posts) = (Team::new(bins, rows), Posts { words: posts, round });

    // Bare keys wait in registers. Marks are quicker made twice, which leaves room for more workgroups.
    let own_rows = || (0..MOST_ROWS).filter(move |&row| (row as u32) < rows);
    let mut held = [0; MOST_ROWS];
    if is_bare {
        own_rows().for_each(|row| held[row] = tile.word(team.index(row as u32)));
    }
    // One half of the board has the totals, and the other is zeros.
    let at = HEAD + (round.pass * DIGITS as u32) as usize + thread;
    let totals = [board[at], board[at + board.len().saturating_sub(HEAD) / 2]];
    let in_earlier_pieces = posts[thread].load();
    match is_bare {
        true => own_rows().for_each(|row| team.count(digit(held[row]))),
        false => tile.for_each_word::<AHEAD>(team, rows, |word| team.count(digit(word))),
    }
    let count = team.total();
    own_posts.write(number, TOTAL, count);
    let digit_start = group_exclusive_sum(count);
    let in_lower_digits = group_exclusive_sum(totals[0] + totals[1]);
    team.start_at(digit_start);

    let mut is_sorted = false;
    if is_hasty {
        let mut place = |word: u32| sorted[team.place_hastily(digit(word)) as usize] = word;
        match is_bare {
            true => own_rows().for_each(|row| place(held[row])),
            false => tile.for_each_word::<AHEAD>(team, rows, place),
        }
        barrier();
        is_sorted = tile.is_sorted_in(sorted, rows);
        if !is_sorted {
            team.rewind(digit_start);
        }
    }
    if !is_sorted {
        // Unrolled over all rows, this would be most of the kernel.
        tile.for_each_word::<BUNCH>(team, rows, |word| {
            sorted[team.place(digit(word)) as usize] = word
        });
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
        let leaving = match is_bare {
            true => words.map(|word| coding.unturned(word, round.pass)),
            false => words.map(|mark| coding.load(keys, tile.source(mark))),
        };
        let carried = words.map(|mark| match payload {
            Payload::Values => values[tile.source(mark) as usize],
            _ => round.first + tile.source(mark),
        });
        let targets: [u32; LEAVING] =
            from_fn(|k| moves[digit(words[k]) as usize].wrapping_add(place(k)));
        for k in in_bunch::<LEAVING>(row, rows).filter(|&k| targets[k] < room) {
            coding.store(new_keys, targets[k], leaving[k]);
            if payload != Payload::Nothing {
                new_values[targets[k] as usize] = carried[k];
            }
        }
    }
}

#[gpu]
fn digit(word: u32) -> u32 {
    word >> 24
}

/// Which of the `N` rows from `first` on there are. Mostly the pipeline knows that they all are.
#[gpu]
fn in_bunch<const N: usize>(first: u32, rows: u32) -> impl Iterator<Item = usize> {
    let first = if rows <= N as u32 { 0 } else { first };
    (0..N).filter(move |&k| rows.is_multiple_of(N as u32) || first + (k as u32) < rows)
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
    is_bare: bool,
}

#[gpu]
impl Tile<'_> {
    fn key(self, index: u32) -> Key {
        self.coding.load(self.keys, self.first + index.min(self.len - 1))
    }

    /// With a test round its load, the driver would wait for each key before it loads the next.
    fn word(self, index: u32) -> u32 {
        let (key, padding) = (self.key(index), if index < self.len { 0 } else { u32::MAX });
        match self.is_bare {
            true => self.coding.turned(key, self.pass) | padding,
            false => (self.coding.digit(key, self.pass) | padding) << 24 | index,
        }
    }

    /// Goes through this thread's words in order, and loads `N` at a time.
    fn for_each_word<const N: usize>(self, team: Team, rows: u32, mut work: impl FnMut(u32)) {
        for row in (0..rows).step_by(N) {
            let words: [u32; N] = from_fn(|k| self.word(team.index(row + k as u32)));
            in_bunch::<N>(row, rows).for_each(|k| work(words[k]));
        }
    }

    /// The index in `keys` that a mark names.
    fn source(self, mark: u32) -> u32 {
        self.first + (mark & 0xffff).min(self.len - 1)
    }

    /// Whether the `rows` of `words` are its own in a stable order. It is a barrier.
    fn is_sorted_in(self, words: &[u32], rows: u32) -> bool {
        // Bare keys that agree in the digits so far can go in any order.
        let ignored = if self.is_bare { 24 - 8 * self.pass } else { 0 };
        // An odd stride spreads the threads over the banks of memory.
        let (thread, end) = (local_index() as u32, rows * DIGITS as u32);
        let word = |k: u32| words[(thread * (rows + 1) + k).min(end - 1) as usize] >> ignored;
        let (mut earlier, mut is_wrong) = (word(0), false);
        for k in (1..MOST_ROWS as u32 + 2).filter(|&k| k < rows + 2) {
            is_wrong |= word(k) < earlier;
            earlier = word(k);
        }
        // So they could have changed places with padding.
        let mut at = self.len + thread;
        while self.is_bare && at < end {
            is_wrong |= words[at as usize] != u32::MAX;
            at += DIGITS as u32;
        }
        group_max(u32::from(is_wrong)) == 0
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

//! The two kernels of a pass of a large sort.
//!
//! Both see a key as a word that sorts as an unsigned number, turned so that the pass's digit is its
//! lowest byte. Tiles are padded with the greatest word, whose places fall past the end of the result.

use crate::algo::sort::Payload;
use crate::algo::sort::rank::DIGITS;
use crate::algo::tile::{sweep_down, sweep_up};
use crate::{Atomic, barrier, gpu, group_index, kernel, local_index};
use core::array::from_fn;

/// Keys for each thread. A count of them fits four bits, a tile fits any device's shared memory,
/// and an odd stride spreads over its banks.
#[gpu]
const KEYS: usize = 15;

#[gpu]
pub const TILE: usize = DIGITS * KEYS;

/// The tiles that one workgroup counts, so that it writes whole sectors of memory.
#[gpu]
pub const BATCH: usize = 8;

/// How keys turn into words, as in [`Coding`](crate::algo::sort::order::Coding).
#[gpu]
#[derive(Clone, Copy)]
struct Turning {
    shift: u32,
    sign: u32,
    flips: u32,
    is_float: bool,
}

#[gpu]
impl Turning {
    fn word(self, key: u32) -> u32 {
        let is_reversed = self.is_float && key & self.sign != 0;
        (key ^ self.flips ^ if is_reversed { u32::MAX } else { self.sign }).rotate_right(self.shift)
    }

    fn key(self, word: u32) -> u32 {
        let bits = word.rotate_left(self.shift) ^ self.flips;
        let is_reversed = self.is_float && bits & self.sign == 0;
        bits ^ if is_reversed { u32::MAX } else { self.sign }
    }
}

/// Counts each digit in each tile. `counts` has all tiles for digit 0, then all for digit 1, and so on.
#[kernel(workgroup = DIGITS)]
#[allow(clippy::too_many_arguments)]
pub fn count_tiles(
    keys: &[u32],
    counts: &mut [[u32; BATCH]],
    first_batch: usize,
    shift: u32,
    #[spec] mask: u32,
    #[spec] sign: u32,
    #[spec] flips: u32,
    #[spec] is_float: bool,
    #[shared] bins: &[Atomic<u32>; BATCH * DIGITS],
) {
    let turning = Turning { shift, sign, flips, is_float };
    for tile in 0..BATCH {
        let words = load_words(keys, (group_index() * BATCH + tile) * TILE, turning);
        for k in 0..KEYS {
            bins[tile * DIGITS + digit(words[k] & mask)].fetch_add(1);
        }
    }
    barrier();
    let (mine, batches) = (local_index(), counts.len() / DIGITS);
    counts[mine * batches + first_batch + group_index()] =
        from_fn(|tile| bins[tile * DIGITS + mine].load());
}

/// Sorts a tile by digit in shared memory, so that keys leave it in runs.
///
/// `starts` is the scan of the counts. The new slots are pieces that begin at the place `origin`.
#[kernel(workgroup = DIGITS)]
#[allow(clippy::too_many_arguments)]
pub(super) fn move_tiles(
    keys: &[u32],
    values: &[u32],
    starts: &[u32],
    new_keys: &mut [u32],
    new_values: &mut [u32],
    first_tile: usize,
    origin: u32,
    shift: u32,
    #[spec] mask: u32,
    #[spec] sign: u32,
    #[spec] flips: u32,
    #[spec] is_float: bool,
    #[spec] payload: Payload,
    #[shared] words: &mut [u32; TILE],
    #[shared] moves: &mut [u32; DIGITS],
) {
    let (thread, first) = (local_index(), group_index() * TILE);
    let start = starts[thread * (starts.len() / DIGITS) + first_tile + group_index()];
    let turning = Turning { shift, sign, flips, is_float };
    let loaded = load_words(keys, first, turning);
    // Then only the digit and the index are sorted, and the rest is fetched afterwards.
    let is_indirect = payload != Payload::Nothing || mask != 255;
    for k in 0..KEYS {
        let i = k * DIGITS + thread;
        words[i] = if is_indirect { loaded[k] & mask | (i as u32) << 8 } else { loaded[k] };
    }
    barrier();
    sort_by_nibble(words, 0);
    sort_by_nibble(words, 4);
    moves[thread] = start.wrapping_sub(origin).wrapping_sub(count_below(words, thread) as u32);
    barrier();
    for k in 0..KEYS {
        let i = k * DIGITS + thread;
        let word = words[i];
        let place = moves[digit(word)].wrapping_add(i as u32) as usize;
        if place < new_keys.len() {
            if is_indirect {
                let source = first + (word >> 8) as usize;
                new_keys[place] = keys[source];
                match payload {
                    Payload::Nothing => {}
                    Payload::Values => new_values[place] = values[source],
                    Payload::Indices => new_values[place] = (first_tile * TILE + source) as u32,
                }
            } else {
                new_keys[place] = turning.key(word);
            }
        }
    }
}

#[gpu]
fn digit(word: u32) -> usize {
    (word & 255) as usize
}

/// Every `DIGITS`th word of the tile that begins at `first`.
#[gpu]
fn load_words(keys: &[u32], first: usize, turning: Turning) -> [u32; KEYS] {
    let (mine, padding) = (first + local_index(), Turning { shift: 0, ..turning }.key(u32::MAX));
    from_fn(|k| {
        let i = mine + k * DIGITS;
        turning.word(if i < keys.len() { keys[i] } else { padding })
    })
}

/// Sorts `words` stably by the four bits at `shift`.
///
/// Each thread tallies its own neighbouring words. A scan of all tallies, nibble by nibble, gives
/// their places. It takes two nibbles at a time in the halves of a word, and borrows `words` as its
/// cells while their content waits in registers.
#[gpu]
fn sort_by_nibble(words: &mut [u32; TILE], shift: u32) {
    let thread = local_index();
    let mine: [u32; KEYS] = from_fn(|k| words[thread * KEYS + k]);
    // Four bits for each of the nibbles 0 to 7, and 8 to 15.
    let (mut low, mut high) = (0_u32, 0_u32);
    let mut places = [0; KEYS];
    for k in 0..KEYS {
        let (field, is_high) = ((mine[k] >> shift & 7) * 4, mine[k] >> shift & 8 != 0);
        let tally = if is_high { high } else { low };
        places[k] = tally >> field & 15;
        let raised = tally.wrapping_add(1 << field);
        low = if is_high { low } else { raised };
        high = if is_high { raised } else { high };
    }
    barrier();
    let add = |a: u32, b: u32| a.wrapping_add(b);
    let tallies = from_fn(|row| low >> (4 * row) & 15 | (high >> (4 * row) & 15) << 16);
    let total = sweep_up::<u32, DIGITS, 8>(words, tallies, 0, &add);
    // The high nibbles come after all the low ones.
    sweep_down::<u32, DIGITS, 8>(words, total << 16, &add);
    barrier();
    for k in 0..KEYS {
        let nibble = mine[k] >> shift;
        let halves = words[(nibble & 7) as usize * DIGITS + thread];
        places[k] += halves >> ((nibble & 8) * 2) & 0xffff;
    }
    barrier();
    for k in 0..KEYS {
        words[places[k] as usize] = mine[k];
    }
    barrier();
}

/// How many of the sorted `words` have a digit below `limit`.
#[gpu]
fn count_below(words: &[u32; TILE], limit: usize) -> usize {
    let (mut count, mut step) = (0, TILE.next_power_of_two() / 2);
    while step > 0 {
        let probe = (count + step).min(TILE);
        if digit(words[probe - 1]) < limit {
            count = probe;
        }
        step /= 2;
    }
    count
}

//! The two kernels of a radix pass.
//!
//! Both see a key as a word that sorts as an unsigned number, turned so that the pass's digit is its
//! lowest byte. Tiles are padded with the greatest word, whose places fall past the end of the result.

use crate::algo::tile::{sweep_down, sweep_up};
use crate::{Atomic, barrier, gpu, group_index, kernel, local_index};
use core::array::from_fn;

/// The values of a byte, and the threads of a workgroup: each looks after one digit.
#[gpu]
pub const DIGITS: usize = 256;

/// Keys for each thread. A count of them fits four bits, a tile fits any device's shared memory,
/// and an odd stride spreads over its banks.
#[gpu]
const KEYS: usize = 15;

#[gpu]
pub const TILE: usize = DIGITS * KEYS;

/// The tiles that one workgroup counts, so that it writes whole sectors of memory.
#[gpu]
pub const BATCH: usize = 8;

#[gpu]
pub const UNSIGNED: u32 = 0;
#[gpu]
pub const SIGNED: u32 = 1;
#[gpu]
pub const FLOAT: u32 = 2;

/// Counts each digit in each tile. `counts` has all tiles for digit 0, then all for digit 1, and so on.
#[kernel(workgroup = DIGITS)]
pub fn count_digits(
    keys: &[u32],
    counts: &mut [[u32; BATCH]],
    first_batch: usize,
    shift: u32,
    #[spec] order: u32,
    #[shared] bins: &[Atomic<u32>; BATCH * DIGITS],
) {
    for tile in 0..BATCH {
        let words = load_words(keys, (group_index() * BATCH + tile) * TILE, shift, order);
        for k in 0..KEYS {
            bins[tile * DIGITS + digit(words[k])].fetch_add(1);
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
pub fn place_keys(
    keys: &[u32],
    values: &[u32],
    starts: &[u32],
    new_keys: &mut [u32],
    new_values: &mut [u32],
    first_tile: usize,
    origin: u32,
    shift: u32,
    #[spec] order: u32,
    #[spec] paired: bool,
    #[shared] words: &mut [u32; TILE],
    #[shared] moves: &mut [u32; DIGITS],
) {
    let (thread, first) = (local_index(), group_index() * TILE);
    let start = starts[thread * (starts.len() / DIGITS) + first_tile + group_index()];
    let loaded = load_words(keys, first, shift, order);
    for k in 0..KEYS {
        let i = k * DIGITS + thread;
        // Of a pair, only the digit and the index are sorted, and the rest is fetched afterwards.
        words[i] = if paired { loaded[k] & 255 | (i as u32) << 8 } else { loaded[k] };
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
            if paired {
                let source = first + (word >> 8) as usize;
                new_keys[place] = keys[source];
                new_values[place] = values[source];
            } else {
                new_keys[place] = to_key(word, shift, order);
            }
        }
    }
}

#[gpu]
fn digit(word: u32) -> usize {
    (word & 255) as usize
}

/// The bits that differ between a key and its word.
#[gpu]
fn flips(order: u32, negative: bool) -> u32 {
    let sign = if order == UNSIGNED { 0 } else { 1 << 31 };
    if order == FLOAT && negative { u32::MAX } else { sign }
}

#[gpu]
fn to_word(key: u32, shift: u32, order: u32) -> u32 {
    (key ^ flips(order, key >> 31 == 1)).rotate_right(shift)
}

#[gpu]
fn to_key(word: u32, shift: u32, order: u32) -> u32 {
    let bits = word.rotate_left(shift);
    bits ^ flips(order, bits >> 31 == 0)
}

/// Every `DIGITS`th word of the tile that begins at `first`.
#[gpu]
fn load_words(keys: &[u32], first: usize, shift: u32, order: u32) -> [u32; KEYS] {
    let (mine, padding) = (first + local_index(), to_key(u32::MAX, 0, order));
    from_fn(|k| {
        let i = mine + k * DIGITS;
        to_word(if i < keys.len() { keys[i] } else { padding }, shift, order)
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

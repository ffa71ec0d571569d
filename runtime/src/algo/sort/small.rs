//! The whole of a sort whose keys fit one workgroup's tile.

use super::Payload;
use super::order::{Coding, Key};
use super::rank::{DIGITS, Team, is_ascending};
use crate::ops::group_exclusive_sum;
use crate::{Atomic, barrier, gpu, kernel};
use core::array::from_fn;

/// The most keys that a thread takes. With more, several workgroups are quicker.
#[gpu]
pub const ROWS_OF_ONE_TILE: usize = 16;

/// A word for each of a thread's keys.
#[gpu]
type Rows = [u32; ROWS_OF_ONE_TILE];

/// `tile_len` is a whole number of rows, and no less than there are keys. With `is_hasty`, each pass
/// first tries a quicker ranking, checks it, and ranks again if it was not stable.
#[kernel(workgroup = DIGITS)]
#[allow(clippy::too_many_arguments)]
pub(super) fn sort_tile(
    #[__hook] keys: &[u32],
    values: &[u32],
    #[__hook] new_keys: &mut [u32],
    new_values: &mut [u32],
    coding: Coding,
    #[spec] is_long: bool,
    #[spec] is_float: bool,
    #[spec] payload: Payload,
    #[spec] is_hasty: bool,
    #[spec] tile_len: u32,
    #[spec] bin_count: u32,
    #[__scratch(len = tile_len)] tile: &mut [u32],
    #[shared(len = bin_count)] bins: &[Atomic<u32>],
) {
    // As in `place_keys`.
    if bins.is_empty() || tile.is_empty() {
        return;
    }
    let coding = Coding { is_long, is_float, ..coding };
    let (rows, len) = (tile_len / DIGITS as u32, keys.len() as u32 / coding.width());
    let team = Team::new(bins, rows);
    let own_rows = || (0..ROWS_OF_ONE_TILE).filter(move |&row| (row as u32) < rows);
    let own_keys = || own_rows().map(|row| (row, team.index(row as u32))).filter(|it| it.1 < len);
    let Key { low, high } = coding.padding();
    let [mut lows, mut highs, mut carried] = [low, high, 0].map(|it| [it; ROWS_OF_ONE_TILE]);
    for (row, index) in own_keys() {
        let key = coding.load(keys, index);
        (lows[row], highs[row]) = (key.low, key.high);
        carried[row] = if payload == Payload::Values { values[index as usize] } else { index };
    }

    for pass in 0..coding.bits.div_ceil(8) {
        let digit_of = |row: usize| coding.digit(Key { low: lows[row], high: highs[row] }, pass);
        own_rows().for_each(|row| team.count(digit_of(row)));
        let digit_start = group_exclusive_sum(team.total());
        team.start_at(digit_start);
        let (mut places, mut is_sorted) = ([0; ROWS_OF_ONE_TILE], false);
        if is_hasty {
            own_rows().for_each(|row| places[row] = team.place_hastily(digit_of(row)));
            // The ranking is stable if digits rise, and among equal ones the places that they come from.
            let marks = from_fn(|row| digit_of(row) << 24 | team.index(row as u32));
            scatter(tile, rows, places, marks);
            is_sorted = is_ascending::<ROWS_OF_ONE_TILE>(tile, rows, 0);
            if !is_sorted {
                team.rewind(digit_start);
            }
        }
        if !is_sorted {
            own_rows().for_each(|row| places[row] = team.place(digit_of(row)));
        }
        let mut reorder = |words: &mut Rows| {
            scatter(tile, rows, places, *words);
            own_rows().for_each(|row| words[row] = tile[team.index(row as u32) as usize]);
            barrier();
        };
        reorder(&mut lows);
        if is_long {
            reorder(&mut highs);
        } else {
            highs = lows;
        }
        if payload != Payload::Nothing {
            reorder(&mut carried);
        }
        team.empty_bins();
    }

    for (row, index) in own_keys() {
        coding.store(new_keys, index, Key { low: lows[row], high: highs[row] });
        if payload != Payload::Nothing {
            new_values[index as usize] = carried[row];
        }
    }
}

/// Puts the first `rows` of `words` in their places. It is a barrier.
#[gpu]
fn scatter(tile: &mut [u32], rows: u32, places: Rows, words: Rows) {
    for row in (0..ROWS_OF_ONE_TILE).filter(|&row| (row as u32) < rows) {
        tile[(places[row] as usize).min(tile.len() - 1)] = words[row];
    }
    barrier();
}

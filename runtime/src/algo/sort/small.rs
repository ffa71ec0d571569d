//! The whole of a sort whose keys fit one workgroup's tile.

use super::Payload;
use super::order::{Coding, Key};
use super::rank::{DIGITS, Team};
use crate::ops::group_exclusive_sum;
use crate::{Atomic, barrier, gpu, kernel};

/// The most keys that a thread takes. With more, several workgroups are quicker.
#[gpu]
pub const ROWS_OF_ONE_TILE: usize = 16;

/// `tile_len` is a whole number of rows, and no less than there are keys.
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
    #[spec] tile_len: u32,
    #[spec] bin_count: u32,
    #[__scratch(len = tile_len)] tile: &mut [u32],
    #[shared(len = bin_count)] bins: &[Atomic<u32>],
) {
    // As in `place_keys`.
    if bins.is_empty() {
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
        team.start_at(group_exclusive_sum(team.total()));
        let mut places = [0; ROWS_OF_ONE_TILE];
        own_rows().for_each(|row| places[row] = team.place(digit_of(row)));
        let mut reorder = |words: &mut [u32; ROWS_OF_ONE_TILE]| {
            own_rows().for_each(|row| tile[places[row] as usize] = words[row]);
            barrier();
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

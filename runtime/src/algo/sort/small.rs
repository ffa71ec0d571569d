//! The whole of a sort whose keys fit one workgroup's tile.

use super::Payload;
use super::order::{Coding, Key};
use super::rank::{DIGITS, Team};
use crate::ops::group_exclusive_sum;
use crate::{Atomic, gpu, kernel};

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
    #[shared(len = tile_len)] tile: &mut [u32],
    #[shared(len = bin_count)] bins: &[Atomic<u32>],
) {
    let coding = Coding { is_long, is_float, ..coding };
    let (team, len) = (
        Team::<ROWS_OF_ONE_TILE>::new(bins, tile_len / DIGITS as u32),
        keys.len() as u32 / coding.width(),
    );
    let loaded = team.load(len, coding.padding(), |index| coding.load(keys, index));
    let (mut lows, mut highs) = (loaded.map(|key| key.low), loaded.map(|key| key.high));
    let mut carried = team.load(len, 0, |index| match payload {
        Payload::Values => values[index as usize],
        _ => index,
    });

    for pass in 0..coding.bits.div_ceil(8) {
        let digit_of = |row: usize| coding.digit(Key { low: lows[row], high: highs[row] }, pass);
        team.start_at(group_exclusive_sum(team.count(digit_of)));
        let places = team.place(&lows, digit_of, tile);
        team.gather(&mut lows, tile);
        if is_long {
            team.reorder(&mut highs, &places, tile);
        } else {
            highs = lows;
        }
        if payload != Payload::Nothing {
            team.reorder(&mut carried, &places, tile);
        }
        team.empty_bins();
    }

    team.for_rows(|row| {
        let index = team.index(row);
        if index < len {
            coding.store(new_keys, index, Key { low: lows[row], high: highs[row] });
            if payload != Payload::Nothing {
                new_values[index as usize] = carried[row];
            }
        }
    });
}

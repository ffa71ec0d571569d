//! The sort of many keys of one word. Each pass counts the digits of every tile, scans the counts,
//! and moves the keys to their places.
//!
//! That reads the keys twice and takes three dispatches a pass, but no tile waits for another. Once
//! there are more tiles than run at a time, that is quicker than looking back.

mod kernels;

use super::Payload;
use super::order::Coding;
use super::rank::DIGITS;
use super::records::Records;
use crate::algo::pieces::pieces;
use crate::algo::{Sum, exclusive_scan};
use crate::{Graph, Grid};
use kernels::{BATCH, CountTiles, MoveTiles, TILE};

/// A sort is large past so many keys for each core.
const KEYS_PER_CORE: usize = 8192;

pub(super) fn suits(g: &Graph, coding: Coding, len: usize) -> bool {
    !coding.is_long && len > KEYS_PER_CORE * g.device().capabilities().cores
}

pub(super) fn record(
    g: &Graph,
    coding: Coding,
    mut payload: Payload,
    [mut from, sorted]: [Records; 2],
) {
    let Coding { sign, flips, is_float, .. } = coding;
    let (size, span) = (from.keys.size(), BATCH * TILE);
    let pieces = pieces(g, size.most, size_of::<u32>(), span);
    for pass in 0..coding.passes() {
        let (shift, mask) = (8 * pass, coding.mask(pass));
        let counts = g.workspace(size.div_ceil(span).times(DIGITS));
        for piece in &pieces {
            let (keys, first_batch) = (from.keys.slice(piece.clone()), piece.start / span);
            let kernel =
                CountTiles { keys, counts, first_batch, shift, mask, sign, flips, is_float };
            g.dispatch(kernel, Grid::groups(g.side(keys.size().div_ceil(span))));
        }
        let starts = exclusive_scan(g, counts.cast(), Sum);
        let to = if pass + 1 == coding.passes() { sorted } else { sorted.scratch(g) };
        for source in &pieces {
            for target in &pieces {
                let (old, new) = (from.part(coding, source), to.part(coding, target));
                let kernel = MoveTiles {
                    keys: old.keys,
                    values: old.values,
                    starts,
                    new_keys: new.keys,
                    new_values: new.values,
                    first_tile: source.start / TILE,
                    origin: target.start as u32,
                    shift,
                    mask,
                    sign,
                    flips,
                    is_float,
                    payload,
                };
                g.dispatch(kernel, Grid::groups(g.side(old.keys.size().div_ceil(TILE))));
            }
        }
        (from, payload) = (to, payload.after_a_pass());
    }
}

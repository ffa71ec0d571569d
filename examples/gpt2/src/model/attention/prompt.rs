//! Attention for all tokens of a prompt. A workgroup takes a band of one head's queries through
//! all of their keys, and each thread uses what it reads of shared memory for several sums.

use super::{ACROSS, Halves, KEY, QUERY, THREADS, VALUE, higher, narrow, weight};
use core::array::from_fn;
use kernelgraph::prelude::*;

/// The queries of a band, and of one thread.
#[gpu]
pub const QUERIES: usize = 32;
#[gpu]
const OWN: usize = QUERIES / DOWN;
#[gpu]
const DOWN: usize = THREADS / ACROSS;

/// A head has so many `FOURS`. `PITCH` is one more, which spreads a tile's rows over the banks of
/// memory. It takes `STEP` keys at a time.
#[kernel(workgroup = [THREADS / QUERIES, QUERIES], instances = [<16, 17, 48>, <32, 33, 16>])]
#[allow(clippy::too_many_arguments, clippy::needless_range_loop)]
pub fn attend_prompt<const FOURS: usize, const PITCH: usize, const STEP: usize>(
    qkv: &View<Vec4, 4>,
    keys: &mut View<Halves, 3>,
    values: &mut View<Halves, 3>,
    scale: f32,
    y: &mut View<Halves, 3>,
    #[shared] queries: &mut [[Vec4; FOURS]; QUERIES],
    #[shared] tile: &mut [[Vec4; PITCH]; STEP],
    #[shared] weights: &mut [[f32; STEP]; QUERIES],
    #[shared] shares: &mut [[f32; ACROSS]; QUERIES],
) {
    let (lane, row) = (local_index() % ACROSS, local_index() / ACROSS);
    let ([head, nth, _], last) = (group_id(), qkv.shape()[3] - 1);
    // The last band has the most keys, so it starts first.
    let top = (last / QUERIES - nth) * QUERIES;
    let own_queries: [usize; OWN] = from_fn(|n| n * DOWN + row);
    let own_fours = || (0..FOURS / ACROSS).map(|n| (n, n * ACROSS + lane));
    let load = |four, part, token: usize| qkv[[four, head, part, token.min(last)]];

    // A tile is fetched well before it is put in place. A thread has at most three fours of it.
    let spot = |n: usize| (n / (FOURS / ACROSS) * DOWN + row, n % (FOURS / ACROSS) * ACROSS + lane);
    let fetch =
        |part, first: usize| -> [Vec4; 3] { from_fn(|n| load(spot(n).1, part, first + spot(n).0)) };
    let fill = |tile: &mut [[Vec4; PITCH]; STEP], fetched: [Vec4; 3]| {
        (0..STEP * FOURS / THREADS).for_each(|n| tile[spot(n).0][spot(n).1] = fetched[n]);
    };

    let mut next_keys = fetch(KEY, 0);
    for query in own_queries {
        own_fours()
            .for_each(|(_, four)| queries[query][four] = load(four, QUERY, top + query) * scale);
    }
    let (mut highest, mut totals, mut sums) = ([f32::MIN; OWN], [0.0; OWN], [[Vec4::ZERO; 2]; OWN]);
    for first in (0..top + QUERIES).step_by(STEP) {
        let own_keys = || (0..STEP / ACROSS).map(|n| (n, n * ACROSS + lane));
        fill(tile, next_keys);
        barrier();
        let next_values = fetch(VALUE, first);
        let mut terms = [[Vec4::ZERO; 3]; OWN];
        for at in 0..FOURS {
            for (n, key) in own_keys() {
                (0..OWN).for_each(|i| terms[i][n] += queries[own_queries[i]][at] * tile[key][at]);
            }
        }
        let mut scores = [[f32::MIN; 3]; OWN];
        for i in 0..OWN {
            for (n, key) in own_keys() {
                let score = terms[i][n].element_sum();
                scores[i][n] = if first + key <= top + own_queries[i] { score } else { f32::MIN };
            }
        }
        (0..OWN).for_each(|i| {
            shares[own_queries[i]][lane] = scores[i].into_iter().fold(highest[i], higher)
        });
        barrier();

        for i in 0..OWN {
            let (query, earlier) = (own_queries[i], highest[i]);
            highest[i] = shares[query].into_iter().fold(earlier, higher);
            let fade = weight(earlier, highest[i]);
            (totals[i], sums[i]) = (totals[i] * fade, sums[i].map(|sum| sum * fade));
            for (n, key) in own_keys() {
                let own = weight(scores[i][n], highest[i]);
                (weights[query][key], totals[i]) = (own, totals[i] + own);
            }
        }
        fill(tile, next_values);
        barrier();
        next_keys = fetch(KEY, first + STEP);
        for key in 0..STEP {
            for (n, four) in own_fours() {
                (0..OWN).for_each(|i| sums[i][n] += weights[own_queries[i]][key] * tile[key][four]);
            }
        }
        barrier();
    }

    (0..OWN).for_each(|i| shares[own_queries[i]][lane] = totals[i]);
    barrier();
    for i in 0..OWN {
        let (token, total) = (top + own_queries[i], shares[own_queries[i]].iter().sum::<f32>());
        for (n, four) in own_fours().filter(|_| token <= last) {
            y[[four, head, token]] = narrow(sums[i][n] * total.recip());
            keys[[four, head, token]] = narrow(load(four, KEY, token));
            values[[four, head, token]] = narrow(load(four, VALUE, token));
        }
    }
}

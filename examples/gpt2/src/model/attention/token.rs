//! Attention for one token. That is too little work for a workgroup to take all keys of a head, so
//! each takes a stretch of them, and a second kernel joins what they found.

use super::{ACROSS, Halves, KEY, QUERY, THREADS, VALUE, higher, narrow, weight, widen};
use core::array::from_fn;
use kernelgraph::prelude::*;

/// The keys of a workgroup, and of one thread.
#[gpu]
pub const STRETCH: usize = 64;
#[gpu]
const OWN: usize = STRETCH / DOWN;
#[gpu]
const DOWN: usize = THREADS / ACROSS;

/// `sums` gets the values, weighted by their scores less the highest. `scales` gets that highest
/// score, and the total of those weights.
#[kernel(workgroup = [ACROSS, DOWN])]
#[allow(clippy::too_many_arguments, clippy::needless_range_loop)]
pub fn attend_stretch(
    position: &u32,
    qkv: &View<Vec4, 3>,
    keys: &View<Halves, 3>,
    values: &View<Halves, 3>,
    scale: f32,
    sums: &mut View<Vec4, 3>,
    scales: &mut View<[f32; 2], 2>,
    #[spec] fours: usize,
    #[shared] terms: &mut [[f32; ACROSS]; STRETCH],
    #[shared] scores: &mut [f32; STRETCH],
    #[shared] shares: &mut [[[Vec4; ACROSS]; 2]; DOWN],
    #[shared] totals: &mut [f32; DOWN],
) {
    let ([lane, row, _], [head, stretch, _]) = (local_id(), group_id());
    let (first, last) = (stretch * STRETCH, *position as usize);
    if first > last {
        return;
    }

    // All loads come first, so that their waits overlap. The last token is not in the cache yet.
    let own_keys: [usize; OWN] = from_fn(|k| k * DOWN + row);
    let own_fours = || (0..2).map(|n| (n, n * ACROSS + lane)).filter(|&(n, _)| n * ACROSS < fours);
    let (mut dots, mut own_values) = ([0.0; OWN], [[Vec4::ZERO; OWN]; 2]);
    for (n, four) in own_fours() {
        let [query, new_key, new_value] = [QUERY, KEY, VALUE].map(|part| qkv[[four, head, part]]);
        for k in 0..OWN {
            let token = (first + own_keys[k]).min(last);
            let cached = [keys[[four, head, token]], values[[four, head, token]]].map(widen);
            let [key, value] = if token < last { cached } else { [new_key, new_value] };
            (dots[k], own_values[n][k]) = (dots[k] + query.dot(key), value);
        }
    }
    (0..OWN).for_each(|k| terms[own_keys[k]][lane] = dots[k]);
    barrier();
    if let key @ ..STRETCH = local_index() {
        let score = terms[key].iter().sum::<f32>() * scale;
        scores[key] = if first + key <= last { score } else { f32::MIN };
    }
    barrier();

    terms[row][lane] = (0..OWN).map(|k| scores[OWN * lane + k]).fold(f32::MIN, higher);
    barrier();
    let highest = terms[row].into_iter().fold(f32::MIN, higher);
    let weights = own_keys.map(|key| weight(scores[key], highest));
    for (n, _) in own_fours() {
        shares[row][n][lane] = (0..OWN).map(|k| weights[k] * own_values[n][k]).sum();
    }
    if lane == 0 {
        totals[row] = weights.iter().sum();
    }
    barrier();
    if row * ACROSS < fours {
        sums[[local_index(), head, stretch]] = shares.iter().map(|it| it[row % 2][lane]).sum();
    } else if local_index() == THREADS - 1 {
        scales[[head, stretch]] = [highest, totals.iter().sum()];
    }
}

#[kernel(workgroup = 64)]
pub fn join_stretches(
    position: &u32,
    qkv: &View<Vec4, 3>,
    sums: &View<Vec4, 3>,
    scales: &View<[f32; 2], 2>,
    keys: &mut View<Halves, 3>,
    values: &mut View<Halves, 3>,
    #[each] y: &mut Vec4,
) {
    let (four, head) = (global_index() % sums.shape()[0], global_index() / sums.shape()[0]);
    let (token, [key, value]) = (*position as usize, [KEY, VALUE].map(|it| qkv[[four, head, it]]));
    let ([mut highest, mut total], mut sum) = (scales[[head, 0]], sums[[four, head, 0]]);
    for stretch in 1..=token / STRETCH {
        let ([own_highest, own_total], earlier) = (scales[[head, stretch]], highest);
        highest = higher(earlier, own_highest);
        let [fade, share] = [earlier, own_highest].map(|it| weight(it, highest));
        sum = fade * sum + share * sums[[four, head, stretch]];
        total = fade * total + share * own_total;
    }
    *y = sum * total.recip();
    (keys[[four, head, token]], values[[four, head, token]]) = (narrow(key), narrow(value));
}

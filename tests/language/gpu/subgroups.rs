//! Subgroup operations, uniform loads and packed dot products, at whatever subgroup size.

use super::{expect, expect_with, noise};
use kernelgraph::ops::*;
use kernelgraph::prelude::*;

/// Each result is compared with a loop over the subgroup's values, so only `true`s come back.
#[kernel(workgroup = [16, 8])]
fn agree(x: &[u32], #[each] right: &mut [u8; 8]) {
    let (lane, size) = (subgroup_lane(), subgroup_size());
    let first = group_index() * 128 + subgroup_index() * size;
    let mine = x[first + lane];
    let (mut sum, mut before, mut least, mut xor, mut odd) = (0u32, 0u32, i32::MAX, 0, [0u32; 4]);
    for other in 0..size {
        let theirs = x[first + other];
        before = if other == lane { sum } else { before };
        sum = sum.wrapping_add(theirs);
        least = least.min(theirs as i32);
        xor ^= theirs;
        odd[other / 32] |= (theirs & 1) << (other % 32);
    }
    let (across, up) = (subgroup_shuffle_xor((mine, lane as u8), 1), subgroup_shuffle_up(mine, 1));
    let results = [
        subgroup_sum(mine) == sum,
        subgroup_exclusive_sum(mine) == before,
        subgroup_min(mine as i32) == least,
        subgroup_xor(mine) == xor,
        subgroup_ballot(mine % 2 == 1) == odd,
        (subgroup_first(mine), subgroup_shuffle(mine, size - 1 - lane))
            == (x[first], x[first + size - 1 - lane]),
        across == (x[first + (lane ^ 1)], lane as u8 ^ 1)
            && (lane == 0 || up == x[first + lane - 1]),
        subgroup_any(lane == 1) & !subgroup_all(lane == 1) & (subgroup_count() * size == 128),
    ];
    for i in 0..8 {
        right[i] = u8::from(results[i]);
    }
}

#[test]
fn subgroup_operations_agree_with_loops() {
    expect_with(&["SUBGROUP"], &[[1; 8]; 256], |g| {
        let right = g.zeros(256);
        g.dispatch(Agree { x: g.upload(&noise(256, 1)), right }, [32, 8]);
        right
    });
}

#[kernel(workgroup = 16)]
fn counted_rounds(#[each] y: &mut u32, #[shared] plan: &mut (u32, u8), #[shared] total: &mut u32) {
    if local_index() == 3 {
        *plan = (group_index() as u32 + 1, 7);
    }
    let (rounds, step) = uniform_load(plan);
    for round in 0..rounds {
        if local_index() == round as usize {
            *total += u32::from(step);
        }
        barrier();
    }
    *y = *total;
}

#[test]
fn a_uniform_load_may_steer_barriers() {
    expect(&(0..64).map(|i| (i / 16 + 1) * 7).collect::<Vec<_>>(), |g| {
        let y = g.zeros(64);
        g.map(CountedRounds { y });
        y
    });
}

#[kernel]
fn dots(#[each] x: [u32; 2], #[each] y: &mut [i32; 2]) {
    *y = [dot4_u8(x[0], x[1]) as i32, dot4_i8(x[0], x[1])];
}

#[test]
fn packed_dot_products_match_their_bytes() {
    let inputs = noise::<[u32; 2]>(200, 2);
    let dot = |[a, b]: [u32; 2], widen: fn(u8) -> i32| {
        std::iter::zip(a.to_le_bytes(), b.to_le_bytes()).map(|(a, b)| widen(a) * widen(b)).sum()
    };
    let expected: Vec<_> =
        inputs.iter().map(|&x| [dot(x, i32::from), dot(x, |b| (b as i8).into())]).collect();
    expect(&expected, |g| {
        let y = g.scratch(inputs.len());
        g.map(Dots { x: g.upload(&inputs), y });
        y
    });
}

#[gpu]
fn sizes_of(x: u32) -> (usize, isize, usize, usize) {
    (
        x as usize * 3_000_000_000,
        -(x as isize),
        if x > 1 << 31 { usize::MAX } else { 0 },
        x as usize,
    )
}

#[kernel(workgroup = 64)]
fn move_sizes(x: &[u32], #[each] y: &mut [u64; 8], #[shared] total: &mut (usize, isize)) {
    let (i, lane) = (global_index(), subgroup_lane());
    let (product, negated, all, word) = subgroup_shuffle_xor(sizes_of(x[i]), 1);
    let small = subgroup_shuffle(x[i] as i32 as isize, lane ^ 1);
    if i == 0 {
        *total = (x[0] as usize * 64, -(x[0] as isize) * 64);
    }
    let (up, down) = uniform_load(total);
    let (first, both) = (subgroup_first(up), subgroup_shuffle([up, down as usize], 0));
    *y = [product, negated as usize, all, word, small as usize, first, both[0], both[1]]
        .map(|it| it as u64);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn sizes_move_between_lanes_with_all_their_bits() {
    let mut x = noise::<u32>(64, 3);
    x[0] = u32::MAX;
    let of_neighbour = |i: usize| {
        let ((product, negated, all, word), total) = (sizes_of(x[i ^ 1]), x[0] as usize * 64);
        let small = x[i ^ 1] as i32 as usize;
        [product, negated as usize, all, word, small, total, total, total.wrapping_neg()]
            .map(|it| it as u64)
    };
    expect_with(&["SUBGROUP"], &(0..64).map(of_neighbour).collect::<Vec<_>>(), |g| {
        let y = g.zeros(64);
        g.map(MoveSizes { x: g.upload(&x), y });
        y
    });
}

#[kernel]
fn move_indices(x: &[u32], #[each] shift: i32, #[each] y: &mut u32) {
    let (at, by) = subgroup_first((global_index(), shift as isize));
    *y = x[subgroup_first(at * x.len())] + (at / 3) as u32 + (by / 3) as u32;
}

#[test]
fn a_size_moves_as_one_word_where_that_is_enough() {
    let wgsl = MoveIndices::WGSL;
    assert_eq!(wgsl.matches("subgroupBroadcastFirst").count(), 3, "{wgsl}");
    assert!(!wgsl.contains("U64") && !wgsl.contains("I64"), "{wgsl}");
}

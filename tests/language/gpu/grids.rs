//! Exactly the threads asked for run, and each knows its place.

use super::expect;
use kernelgraph::prelude::*;

#[kernel]
fn census(totals: &[Atomic<u32>]) {
    if global_index() & 63 == 0 {
        totals[0].fetch_add(1);
        totals[1].fetch_max(global_index() as u32);
    }
}

#[kernel(workgroup = [2, 1, 1])]
fn census_in_a_box(totals: &[Atomic<u32>]) {
    let ([x, y, z], [width, height, _]) = (global_id(), grid_size());
    totals[0].fetch_add(1);
    totals[1].fetch_max((x + width * (y + height * z)) as u32);
    totals[2].fetch_max(group_index() as u32);
}

#[test]
fn grids_fold_past_the_workgroup_limit() {
    expect(&[262_141, 16_776_960], |g| {
        let totals = g.zeros(2);
        g.dispatch(Census { totals }, 65_535 * 256 + 1);
        totals
    });
    for [x, y, z] in [[1u32, 1, 70_000], [140_001, 1, 1], [3, 65_537, 2]] {
        expect(&[x * y * z, x * y * z - 1, x.div_ceil(2) * y * z - 1], |g| {
            let totals = g.zeros(3);
            g.dispatch(CensusInABox { totals }, [x, y, z]);
            totals
        });
    }
}

#[kernel(workgroup = [side, 3, 2])]
fn locate(#[spec] side: u32, #[each] out: &mut [u32; 11]) {
    let (global, local, group) = (global_id(), local_id(), group_id());
    for axis in 0..3 {
        out[axis] = global[axis] as u32;
        out[3 + axis] = local[axis] as u32;
        out[6 + axis] = group[axis] as u32;
    }
    out[9] = local_index() as u32;
    out[10] = group_index() as u32 + side * 1000;
}

#[test]
fn a_spec_sizes_the_workgroup_and_partial_groups_stop_at_the_edge() {
    for side in [1, 4] {
        let place = |i: u32| {
            let [x, y, z] = [i % 7, i / 7 % 5, i / 35];
            let ([a, b, c], [d, e, f]) = ([x % side, y % 3, z % 2], [x / side, y / 3, z / 2]);
            let group = d + 7u32.div_ceil(side) * (e + 2 * f);
            [x, y, z, a, b, c, d, e, f, a + side * (b + 3 * c), group + side * 1000]
        };
        expect(&(0..105).map(place).collect::<Vec<_>>(), |g| {
            let out = g.zeros(105);
            g.dispatch(Locate { side, out }, [7, 5, 3]);
            out
        });
    }
}

#[kernel(workgroup = 32)]
fn pass_along(y: &mut [u32]) {
    let (base, lane) = (group_index() * 32, local_index());
    for _ in 0..5 {
        let next = y[base + (lane + 1) % 32];
        barrier();
        y[base + lane] = next;
        barrier();
    }
}

#[test]
fn a_barrier_orders_buffer_memory() {
    let expected: Vec<u32> = (0..320).map(|i| i / 32 * 32 + (i + 5) % 32).collect();
    expect(&expected, |g| {
        let y = g.upload(&(0..320).collect::<Vec<_>>());
        g.dispatch(PassAlong { y }, 320);
        y
    });
    assert!(PassAlong::WGSL.contains("storageBarrier"));
}

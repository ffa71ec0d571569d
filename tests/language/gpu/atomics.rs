//! Atomics in buffers, at any offset, and in shared memory.

use super::{expect, expect_with};
use kernelgraph::prelude::*;

const THREADS: i32 = 1000;

#[kernel]
fn combine(cells: &[Atomic<i32>]) {
    let x = global_index() as i32 - 300;
    cells[0].fetch_add(x);
    cells[1].fetch_sub(x);
    cells[2].fetch_min(x);
    cells[3].fetch_max(x);
    cells[4].fetch_and(x | 0x40);
    cells[5].fetch_or(x & 0x31);
    cells[6].fetch_xor(x);
    // Exactly one thread finds the first value.
    if cells[7].compare_exchange(-1, 5).is_ok() {
        cells[8].store(cells[8].load() + 1);
    }
    if cells[9].swap(3) == -1 {
        cells[10].fetch_add(1);
    }
}

#[test]
fn every_integer_operation_is_atomic() {
    let all = || (0..THREADS).map(|i| i - 300);
    let (sum, xor) = (all().sum::<i32>(), all().fold(-1, |a, b| a ^ b));
    let results = [sum - 1, -1 - sum, -300, 699, 0x40, -1, xor, 5, 0, 3, 0];
    for start in [0, 3] {
        expect(&[&vec![-1; start][..], &results].concat(), |g| {
            let all = g.upload(&vec![-1; start + results.len()]);
            g.dispatch(Combine { cells: all.slice(start..) }, THREADS);
            all
        });
    }
}

#[kernel(workgroup = 50)]
fn add_floats(totals: &[Atomic<f32>], #[shared] partial: &[Atomic<f32>; 2]) {
    partial[local_index() % 2].fetch_add(global_index() as f32);
    totals[2].fetch_sub(0.5);
    barrier();
    if local_index() < 2 {
        totals[local_index()].fetch_add(partial[local_index()].load());
    }
}

#[test]
fn floats_add_atomically_on_any_device() {
    expect(&[0.0, 249_500.0, 250_000.0, -500.0], |g| {
        let all = g.zeros(4);
        g.dispatch(AddFloats { totals: all.slice(1..) }, THREADS);
        all
    });
}

#[kernel]
fn combine_wide(cells: &[Atomic<i64>]) {
    let x = (global_index() as i64 - 300) << 33;
    cells[0].fetch_add(x);
    cells[1].fetch_min(x);
}

#[test]
fn wide_atomics_work_or_name_their_feature() {
    expect_with(&["SHADER_INT64"], &[0, 199_500 << 33, -300 << 33], |g| {
        let all = g.zeros(3);
        g.dispatch(CombineWide { cells: all.slice(1..) }, THREADS);
        all
    });
}

#[kernel(workgroup = 64)]
fn hand_over(to: &[Atomic<u32>], from: &[Atomic<u32>], #[each] y: &mut u32) {
    to[local_index()].store(local_index() as u32 + 1);
    barrier();
    *y = from[63 - local_index()].load();
}

#[test]
fn a_barrier_orders_two_parameters_only_if_they_overlap() {
    expect_with(&["which a browser does not allow"], &Vec::from_iter((1..=64).rev()), |g| {
        let (cells, y) = (g.zeros(64), g.zeros(64));
        g.map(HandOver { to: cells, from: cells, y });
        y
    });
    assert!(!HandOver::WGSL.contains("storageBarrier"));
}

#[kernel(workgroup = 50)]
fn extremes(#[each] x: f32, cells: &[Atomic<f32>], #[shared] most: &Atomic<f32>) {
    cells[0].fetch_min(x);
    cells[1].fetch_max(x);
    cells[2].fetch_max(-x.abs());
    cells[3].fetch_add(1.0);
    most.fetch_max(x);
    barrier();
    cells[4].fetch_min(most.load());
}

#[test]
fn float_atomics_keep_extremes_and_pass_over_nan() {
    let number = |i: i32| if i % 7 == 0 { f32::NAN } else { i as f32 - 30.5 };
    let x = Vec::from_iter((0..200).map(number));
    expect(&[-29.5, 168.5, -0.5, 200.0, 17.5], |g| {
        let cells = g.upload(&[f32::NAN, -f32::NAN, f32::NEG_INFINITY, 0.0, f32::INFINITY]);
        g.map(Extremes { x: g.upload(&x), cells });
        cells
    });
}

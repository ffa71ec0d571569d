//! `compact` against a filter.

use crate::support::{assert_same, devices, everywhere, random, sized, small_bindings};
use kernelgraph::bytemuck::Pod;
use kernelgraph::{algo, prelude::*};
use std::fmt::Debug;

/// Keeps the elements whose random flag has a bit of `mask`.
fn check<T: Pod + PartialEq + Debug>(device: &Device, len: usize, mask: u32) {
    let x = random::<T>(len + 1);
    let flags: Vec<_> = random::<u32>(len).iter().map(|flag| flag & mask).collect();
    let pairs = x[1..].iter().zip(&flags);
    let mut expected: Vec<_> = pairs.filter(|pair| *pair.1 != 0).map(|pair| *pair.0).collect();

    let g = Graph::new(device);
    let (kept, count) = algo::compact(&g, g.upload(&x).slice(1..), g.upload(&flags));
    let (kept, count) = (g.read(kept), g.read(count));
    let results = g.run().unwrap();
    assert_eq!(results[count], [expected.len() as u32], "on {device}");
    expected.resize(len, T::zeroed());
    assert_same(device, &results[kept], &expected);
}

#[test]
fn none_some_or_all_of_any_type() {
    for device in everywhere() {
        check::<u32>(&device, 0, 1);
        for mask in [0, 1 << 31, u32::MAX] {
            check::<u32>(&device, sized(&device, 3_000_000, 100_000, 9000), mask);
        }
        for len in [1, 8191, 8192, 8193] {
            check::<u32>(&device, len, 1);
        }
        check::<u8>(&device, 1001, 2);
        check::<[u32; 0]>(&device, 100, 2);
        check::<[u64; 2]>(&device, 1001, 2);
        check::<[u32; 5]>(&device, 1001, 2);
        check::<[u8; 17]>(&device, 301, 2);
    }
}

#[test]
fn beyond_the_binding_limit() {
    check::<[u32; 3]>(&small_bindings(), 100_001, 6);
    check::<[u32; 1024]>(&small_bindings(), 150, 6);
}

#[test]
fn a_replay_forgets_the_run_before() {
    for device in devices() {
        let g = Graph::new(device);
        let len = g.length(30_000);
        let x = g.input::<u32>(30_000).first(len);
        let (kept, count) = algo::compact(&g, x, x);
        let (kept, count) = (g.read(kept), g.read(count));
        let mut plan = g.compile().unwrap();
        for now in [30_000, 5, 29_999, 0, 17_000, 30_000] {
            let data = Vec::from_iter(random::<u32>(now).iter().map(|word| word % 3));
            plan.set_length(len, now).unwrap();
            plan.write(x, &data).unwrap();
            let (results, mut expected) = (plan.run().unwrap(), data);
            expected.retain(|&word| word != 0);
            assert_eq!(results[count], [expected.len() as u32], "on {device}");
            expected.resize(now, 0);
            assert_same(device, &results[kept], &expected);
        }
    }
}

#[kernel]
fn negate(x: &mut [i32]) {
    x[global_index()] *= -1;
}

#[test]
fn the_count_is_the_grid_of_a_later_dispatch() {
    for device in devices() {
        let g = Graph::new(device);
        let (_, count) = algo::compact(&g, g.upload(&[5, 6, 7, 8]), g.upload(&[0, 1, 0, 9]));
        let x = g.upload(&[1, 2, 3, 4]);
        g.dispatch(Negate { x }, count);
        let x = g.read(x);
        assert_eq!(g.run().unwrap()[x], [-1, -2, 3, 4]);
    }
}

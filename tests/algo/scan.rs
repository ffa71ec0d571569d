//! The scans at awkward lengths and offsets, and with tiles that never answer.

use crate::operators::{Compose, affines, compose};
use crate::support::{
    assert_same, devices, everywhere, random, run, running, sized, small_bindings,
};
use kernelgraph::__private::algo::ScanKind;
use kernelgraph::algo::{self, Operator, Sum};
use kernelgraph::prelude::*;

fn check_sums(device: &Device, len: usize, skip: usize) {
    let (x, part) = (random::<u32>(len + 2 * skip), skip..skip + len);
    let mut sums = running(&x[part.clone()], u32::wrapping_add);
    let found = run(device, &x, |g, x| algo::inclusive_scan(g, x.slice(part.clone()), Sum));
    assert_same(device, &found, &sums);
    sums.insert(0, 0);
    let found = run(device, &x, |g, x| algo::exclusive_scan(g, x.slice(part), Sum));
    assert_same(device, &found, &sums[..len]);
}

#[test]
fn any_length_and_offset() {
    for device in everywhere() {
        for len in [0, 1, 6, 8191, 8192, 8193, sized(&device, 1 << 25, 1 << 21, 30_000) + 3] {
            check_sums(&device, len, 0);
        }
        check_sums(&device, 10_001, 3);
    }
}

#[test]
fn beyond_the_binding_limit() {
    check_sums(&small_bindings(), 300_001, 1);
}

#[test]
fn a_tile_that_never_posts_is_recomputed() {
    for device in everywhere() {
        let x = affines(sized(&device, 600_000, 40_000, 13_000));
        // Every odd tile is silent, and then all but the first.
        for silent in [1, u32::MAX] {
            let kind = ScanKind { exclusive: false, silent };
            let found = run(&device, &x, |g, x| Compose::record_scan(g, x, kind));
            assert_same(&device, &found, &running(&x, compose));
        }
    }
}

#[test]
fn a_replay_forgets_the_run_before() {
    for device in devices() {
        let (g, len) = (Graph::new(device), sized(device, 1 << 22, 100_000, 20_000));
        let length = g.length(len);
        let x = g.input::<u32>(len).first(length);
        let sums = g.read(algo::inclusive_scan(&g, x, Sum));
        let mut plan = g.compile().unwrap();
        for (step, now) in (1..).zip([len, len, 5, len, 0, len / 2, len]) {
            let data = vec![step; now];
            plan.set_length(length, now).unwrap();
            plan.write(x, &data).unwrap();
            assert_same(device, &plan.run().unwrap()[sums], &running(&data, u32::wrapping_add));
        }
    }
}

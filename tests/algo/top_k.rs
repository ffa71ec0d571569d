//! `top_k` against a stable sort on the host.

use crate::support::{assert_same, devices, random, sanitizers, small_bindings};
use kernelgraph::algo::{self, Order, SortKey};
use kernelgraph::{bytemuck, prelude::*};
use std::cmp::Ordering;

fn first_indices<K>(keys: &[K], k: usize, cmp: impl Fn(&K, &K) -> Ordering) -> Vec<u32> {
    let mut indices = Vec::from_iter(0..keys.len() as u32);
    indices.sort_by(|&a, &b| cmp(&keys[a as usize], &keys[b as usize]));
    indices.truncate(k);
    indices
}

#[track_caller]
fn check<K: SortKey>(
    device: &Device,
    keys: &[K],
    k: usize,
    order: Order,
    cmp: impl Fn(&K, &K) -> Ordering,
) {
    let (g, expected) = (Graph::new(device), first_indices(keys, k, cmp));
    let (best, indices) = algo::top_k_with(&g, g.upload(keys), k, order);
    let (best, indices) = (g.read(best), g.read(indices));
    let results = g.run().unwrap();
    assert_same(device, &results[indices], &expected);
    let expected = Vec::from_iter(expected.iter().map(|&index| keys[index as usize]));
    let bytes = bytemuck::cast_slice::<K, u8>;
    assert_same(device, bytes(&results[best]), bytes(&expected));
}

#[test]
fn with_no_round_one_or_two() {
    let cases =
        [(0, 3), (9, 0), (5, 9), (4096, 50), (4097, 50), (9000, 0), (40_000, 512), (40_000, 4097)];
    for device in &devices()[..2] {
        for (len, k) in cases {
            check(device, &random::<f32>(len), k, Order::DESCENDING, |a, b| b.total_cmp(a));
        }
    }
    check(&small_bindings(), &random::<u32>(140_000), 7, Order::ASCENDING, u32::cmp);
}

#[test]
fn among_equals_the_first_win_even_if_they_equal_the_padding() {
    for device in [Device::cpu(), sanitizers().next().unwrap(), devices()[1].clone()] {
        let keys = Vec::from_iter(random::<u32>(8200).iter().map(|it| u32::from(it % 999 == 0)));
        check(&device, &keys, 30, Order::DESCENDING, |a, b| b.cmp(a));
    }
}

#[test]
fn keys_of_other_widths_and_orders() {
    for device in &devices()[..2] {
        check(device, &random::<i64>(9000), 20, Order::ASCENDING, i64::cmp);
        check(device, &random::<f16>(9000), 20, Order::DESCENDING, |a, b| b.total_cmp(a));
    }
    for bits in [0, 13] {
        let low = |key: &u32| key % (1 << bits);
        let order = Order::DESCENDING.low_bits(bits);
        check(&devices()[0], &random(9000), 20, order, |a, b| low(b).cmp(&low(a)));
    }
}

#[test]
fn it_follows_a_length_or_a_count() {
    let keys = random::<i32>(40_000);
    for device in &devices()[..2] {
        let g = Graph::new(device);
        let (x, length, count) = (g.upload(&keys), g.length(keys.len()), g.input::<u32>(1));
        let reads = [x.first(length), x.first(count)].map(|x| g.read(algo::top_k(&g, x, 500).1));
        let mut plan = g.compile().unwrap();
        for len in [40_000, 0, 17, 4100, 33_000] {
            plan.set_length(length, len).unwrap();
            plan.write(count, &[len as u32]).unwrap();
            let (results, expected) =
                (plan.run().unwrap(), first_indices(&keys[..len], 500, |a, b| b.cmp(a)));
            reads.into_iter().for_each(|read| assert_same(device, &results[read], &expected));
        }
    }
}

#[test]
fn a_vocabulary_takes_two_dispatches() {
    let g = Graph::new(&devices()[1]);
    g.read(algo::top_k(&g, g.zeros::<f32>(50_257), 40).1);
    let plan = g.compile().unwrap();
    assert_eq!(plan.summary().dispatches, 2, "{plan}");
}

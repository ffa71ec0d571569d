//! `sort` and `sort_by_key` against the standard library's stable sort.

use crate::support::{assert_same, devices, everywhere, random, run, sized, small_bindings};
use kernelgraph::bytemuck::Pod;
use kernelgraph::{DeviceKind, algo, prelude::*};
use std::fmt::Debug;

fn check_keys(device: &Device, keys: &[u32], skip: usize) {
    let part = skip..keys.len() - skip;
    let mut expected = keys[part.clone()].to_vec();
    expected.sort_unstable();
    assert_same(device, &run(device, keys, |g, x| algo::sort(g, x.slice(part))), &expected);
}

/// The keys are few and differ in every byte, so stability shows in each pass.
fn check_pairs<V: Pod + PartialEq + Debug>(device: &Device, len: usize) {
    let keys: Vec<_> =
        random::<i32>(len + 1).iter().map(|it| it & 0x8110_0201_u32 as i32).collect();
    let values = random::<V>(len + 3);
    let mut pairs: Vec<_> = keys[1..].iter().copied().zip(values[3..].iter().copied()).collect();
    pairs.sort_by_key(|pair| pair.0);

    let g = Graph::new(device);
    let sorted = algo::sort_by_key(&g, g.upload(&keys).slice(1..), g.upload(&values).slice(3..));
    let (keys, values) = (g.read(sorted.0), g.read(sorted.1));
    let mut results = g.run().unwrap();
    let found: Vec<_> = results.take(keys).into_iter().zip(results.take(values)).collect();
    assert_same(device, &found, &pairs);
}

#[test]
fn any_length_and_offset() {
    for device in everywhere() {
        for len in [0, 1, 4097] {
            check_keys(&device, &random(len), 0);
        }
        check_keys(&device, &random(500), 3);
    }
    for device in devices() {
        for len in [2, 30_720, sized(device, 5_000_001, 300_001, 30_721)] {
            check_keys(device, &random(len), 0);
        }
    }
}

#[test]
fn every_length_at_which_the_tile_changes() {
    for device in everywhere() {
        let edges: &[usize] = match device.kind() {
            DeviceKind::SoftwareGpu => &[4096, 16_384, 32_768],
            DeviceKind::Gpu => {
                &[256, 512, 1024, 2048, 4096, 132 << 10, 132 << 11, 132 << 12, 132 << 13]
            }
            _ => &[256, 512, 1024, 2048, 4096, 8192, 16_384, 32_768],
        };
        for len in edges.iter().flat_map(|&edge| [edge, edge + 1]) {
            check_keys(&device, &random(len), 0);
        }
    }
}

#[test]
fn a_replay_forgets_the_run_before() {
    let rooms = |device| [20_000, sized(device, 1_100_000, 40_000, 40_000)].map(|it| (device, it));
    for (device, most) in devices().iter().flat_map(rooms) {
        let g = Graph::new(device);
        let len = g.length(most);
        let keys = g.input::<u32>(most).first(len);
        let sorted = g.read(algo::sort(&g, keys));
        let mut plan = g.compile().unwrap();
        for now in [20_000, 5, 19_999, 0, 12_000, most] {
            let mut data = random::<u32>(now);
            plan.set_length(len, now).unwrap();
            plan.write(keys, &data).unwrap();
            data.sort_unstable();
            assert_same(device, &plan.run().unwrap()[sorted], &data);
        }
    }
}

#[test]
fn keys_that_are_equal_or_look_like_padding() {
    for device in devices() {
        check_keys(device, &[u32::MAX; 4000], 0);
        check_keys(device, &[0; 8000], 0);
        check_keys(device, &(0..5000).map(|i| u32::MAX - i % 3).collect::<Vec<_>>(), 0);
    }
}

#[test]
fn floats_sort_in_total_order() {
    let odd = [1.0, f32::NAN, -0.0, 0.0, f32::NEG_INFINITY, -f32::NAN, f32::INFINITY];
    let bits = [0xffc0_0000, 0xff80_0000, 0x8000_0000, 0, 0x3f80_0000, 0x7f80_0000, 0x7fc0_0000];
    let any = random::<f32>(5000);
    let mut expected = any.clone();
    expected.sort_by(f32::total_cmp);
    let expected: Vec<_> = expected.into_iter().map(f32::to_bits).collect();
    for device in devices() {
        assert_same::<u32>(device, &run(device, &odd, |g, x| algo::sort(g, x).cast()), &bits);
        assert_same(device, &run(device, &any, |g, x| algo::sort(g, x).cast()), &expected);
    }
}

#[test]
fn pairs_keep_their_order() {
    for device in everywhere() {
        check_pairs::<u32>(&device, 0);
        check_pairs::<u32>(&device, sized(&device, 2_000_000, 70_000, 4000));
    }
}

#[test]
fn values_of_any_size() {
    for device in everywhere() {
        let len = sized(&device, 100_001, 10_001, 301);
        check_pairs::<[u64; 3]>(&device, len);
        check_pairs::<[u8; 3]>(&device, len);
    }
}

#[test]
fn beyond_the_binding_limit() {
    let device = small_bindings();
    check_keys(&device, &random(150_001), 1);
    check_pairs::<u32>(&device, 70_001);
    check_pairs::<[u32; 2]>(&device, 70_001);
}

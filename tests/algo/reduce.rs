//! `reduce` at awkward lengths and offsets.

use crate::support::{devices, everywhere, random, run, sized, small_bindings};
use kernelgraph::Device;
use kernelgraph::algo::{self, Max, Min, Sum};

fn check_sum(device: &Device, len: usize, skip: usize) {
    let x = random::<u32>(len + 2 * skip);
    let expected = x[skip..skip + len].iter().fold(0, |sum: u32, &x| sum.wrapping_add(x));
    let found = run(device, &x, |g, x| algo::reduce(g, x.slice(skip..skip + len), Sum));
    assert_eq!(found, [expected], "{len} elements on {device}");
}

#[test]
fn any_length_and_offset() {
    for device in everywhere() {
        for len in [0, 1, 5, 1025, 8191, 8192, 8193, sized(&device, 1 << 24, 1 << 20, 30_000) + 1] {
            check_sum(&device, len, 0);
        }
        check_sum(&device, 10_001, 3);
    }
}

#[test]
fn a_workgroup_takes_several_tiles_of_a_long_slot() {
    check_sum(&devices()[1], (1 << 25) + 12_345, 0);
}

#[test]
fn beyond_the_binding_limit() {
    check_sum(&small_bindings(), 300_001, 1);
}

#[test]
fn nothing_gives_the_identity() {
    for device in &everywhere().collect::<Vec<_>>() {
        assert_eq!(run(device, &[0_u32; 0], |g, x| algo::reduce(g, x, Sum)), [0]);
        assert_eq!(run(device, &[0_u32; 0], |g, x| algo::reduce(g, x, Min)), [u32::MAX]);
        assert_eq!(run(device, &[0_u32; 0], |g, x| algo::reduce(g, x, Max)), [0]);
        assert_eq!(run(device, &[0_i32; 0], |g, x| algo::reduce(g, x, Max)), [i32::MIN]);
        assert_eq!(run(device, &[0_f32; 0], |g, x| algo::reduce(g, x, Min)), [f32::INFINITY]);
    }
}

#[test]
fn min_and_max_ignore_nan() {
    for device in devices() {
        let x = [1.0, f32::NAN, 3.0];
        assert_eq!(run(device, &x, |g, x| algo::reduce(g, x, Max)), [3.0]);
        assert_eq!(run(device, &x, |g, x| algo::reduce(g, x, Min)), [1.0]);
    }
}

#[test]
fn a_float_sum_does_not_drift() {
    for device in devices() {
        let x = vec![0.1_f32; sized(device, 1 << 24, 1 << 22, 1 << 17)];
        let sum = run(device, &x, |g, x| algo::reduce(g, x, Sum))[0];
        let exact = f64::from(0.1_f32) * x.len() as f64;
        assert!((f64::from(sum) / exact - 1.0).abs() < 1e-5, "{sum} on {device}");
    }
}

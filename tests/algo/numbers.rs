//! `Sum`, `Min` and `Max` on every number type, and keys of every type and order.

use crate::support::{
    assert_same, devices, least_gpu, random, run, running, sanitizers, sized, small_bindings,
};
use kernelgraph::algo::{self, Matrix, Max, Min, Operator, Order, SortKey, Sum};
use kernelgraph::bytemuck::{self, Pod};
use kernelgraph::{DeviceKind, bf16, prelude::*, wgpu};
use std::cmp::Ordering;
use std::fmt::Debug;

/// More than a tile of any type.
const LEN: usize = 9001;

fn check_reduce<T: Pod + PartialEq + Debug, O: Operator<T>>(
    device: &Device,
    x: &[T],
    (operator, combine): (O, fn(T, T) -> T),
) {
    let total = x.iter().copied().reduce(combine).unwrap();
    assert_same(device, &run(device, x, |g, x| algo::reduce(g, x, operator)), &[total]);
    let of_nothing = run(device, &x[..0], |g, x| algo::reduce(g, x, operator));
    assert_same(device, &of_nothing, &[O::identity()]);
}

fn check_scan_and_rows<T: Pod + PartialEq + Debug, O: Operator<T>>(
    device: &Device,
    x: &[T],
    (operator, combine): (O, fn(T, T) -> T),
) {
    let found = run(device, x, |g, x| algo::inclusive_scan(g, x.slice(1..), operator));
    assert_same(device, &found, &running(&x[1..], combine));
    let totals = x.chunks_exact(100).map(|row| row[..77].iter().copied().reduce(combine).unwrap());
    let rows = |x| Matrix::with_stride(x, LEN / 100, 77, 100);
    let found = run(device, x, |g, x| algo::reduce_rows(g, rows(x), operator));
    assert_same(device, &found, &totals.collect::<Vec<_>>());
}

/// Each shader takes seconds on a software driver, so a GPU gets one operator of each type.
macro_rules! check_type {
    ($x:expr, $sum:expr, $min:expr, $max:expr, on $gpu:expr) => {{
        let x = $x;
        for device in [Device::cpu(), sanitizers().next().unwrap()] {
            check_reduce(&device, &x, (Sum, $sum));
            check_reduce(&device, &x, (Min, $min));
            check_reduce(&device, &x, (Max, $max));
            check_scan_and_rows(&device, &x, (Max, $max));
        }
        check_reduce($gpu, &x, (Min, $min));
    }};
}

macro_rules! check_integers {
    ($($ty:ident on $gpu:expr),*) => {$(
        check_type!(random::<$ty>(LEN), $ty::wrapping_add, $ty::min, $ty::max, on $gpu);
    )*};
}

#[test]
fn operators_on_integers_of_every_width() {
    let (full, bare) = (&devices()[1], least_gpu());
    check_integers!(u8 on bare, i8 on full, u16 on full, i16 on bare);
    check_integers!(u64 on bare, i64 on full, u128 on full, i128 on bare);
    check_scan_and_rows(full, &random::<u8>(LEN), (Sum, u8::wrapping_add));
    check_scan_and_rows(full, &random::<i64>(LEN), (Sum, i64::wrapping_add));
}

#[test]
fn operators_on_floats_of_every_width() {
    // Every partial sum is a small whole number, which each type holds exactly.
    let steps = random::<u8>(LEN + 1).into_iter().map(|byte| i8::try_from(byte % 100).unwrap());
    let steps: Vec<i8> = steps.collect();
    let x = Vec::from_iter(steps.windows(2).map(|pair| f32::from(pair[1] - pair[0])));
    let full = &devices()[1];
    let halves = Vec::from_iter(x.iter().copied().map(f16::from_f32));
    check_type!(halves, |a, b| a + b, f16::min, f16::max, on full);
    let brain_floats = Vec::from_iter(x.iter().copied().map(bf16::from_f32));
    check_type!(brain_floats, |a, b| a + b, bf16::min, bf16::max, on full);
    let has_doubles = full.capabilities().features.contains(wgpu::Features::SHADER_F64);
    let device = if has_doubles { full } else { &devices()[0] };
    let doubles = Vec::from_iter(x.iter().map(|&x| f64::from(x) * 1_000_000_007.0));
    check_type!(doubles.clone(), |a, b| a + b, f64::min, f64::max, on device);
    check_scan_and_rows(device, &doubles, (Sum, |a, b| a + b));
}

#[test]
fn a_sum_of_halves_is_rounded_once() {
    let sum = run(&devices()[1], &[f16::ONE; 5000], |g, x| algo::reduce(g, x, Sum));
    assert_eq!(sum, [f16::from_f32(5000.0)]);
}

#[test]
fn a_small_sort_scan_or_reduction_of_narrow_numbers_is_one_dispatch() {
    let g = Graph::new(&devices()[1]);
    g.read(algo::sort(&g, g.upload(&[3_i16, -1, 2])));
    g.read(algo::reduce(&g, g.upload(&[3_u8, 1, 2]), Sum));
    g.read(algo::inclusive_scan(&g, g.upload(&[1_u8; 8192]), Sum));
    g.read(algo::exclusive_scan(&g, g.upload(&[f16::ONE; 5]), Max));
    let plan = g.compile().unwrap();
    assert_eq!(plan.summary().dispatches, 4, "{plan}");
}

#[test]
fn scans_of_narrow_numbers_on_both_sides_of_one_tile() {
    for device in devices().iter().cloned().chain(sanitizers().next()) {
        for len in [0, 1, 8191, 8192, 8193] {
            let x = random::<u8>(len);
            let found = run(&device, &x, |g, x| algo::inclusive_scan(g, x, Sum));
            assert_same(&device, &found, &running(&x, u8::wrapping_add));
        }
        let found = run(&device, &[-7_i16, 300, 2], |g, x| algo::exclusive_scan(g, x, Max));
        assert_same(&device, &found, &[i16::MIN, -7, 300]);
    }
}

/// Sorts with the indices as values, so that the order of equal keys shows.
fn check_order<K: SortKey>(
    device: &Device,
    len: usize,
    order: Order,
    cmp: impl Fn(&K, &K) -> Ordering,
) {
    let mut keys = random::<K>(len);
    keys.copy_within(..len / 3, len / 2);
    let indices = Vec::from_iter(0..len as u32);
    let mut expected = indices.clone();
    expected.sort_by(|&a, &b| cmp(&keys[a as usize], &keys[b as usize]));

    let g = Graph::new(device);
    let sorted = algo::sort_by_key_with(&g, g.upload(&keys), g.upload(&indices), order);
    let (new_keys, sources) = (g.read(sorted.0), g.read(sorted.1));
    let bare_keys = g.read(algo::sort_with(&g, g.upload(&keys), order));
    let results = g.run().unwrap();
    assert_same(device, &results[sources], &expected);
    let expected = Vec::from_iter(expected.iter().map(|&index| keys[index as usize]));
    let bytes = bytemuck::cast_slice::<K, u8>;
    assert_same(device, bytes(&results[new_keys]), bytes(&expected));
    assert_same(device, bytes(&results[bare_keys]), bytes(&expected));
}

fn check_both_ways<K: SortKey>(device: &Device, cmp: fn(&K, &K) -> Ordering) {
    // On a software driver each case is several shaders. Many narrow keys have a test below.
    let is_slow = device.kind() == DeviceKind::SoftwareGpu;
    let takes_many = !is_slow || size_of::<K>() >= 4;
    for len in [200, 4500].into_iter().filter(|&len| len == 200 || takes_many) {
        check_order(device, len, Order::ASCENDING, cmp);
        check_order(device, len, Order::DESCENDING, |a, b| cmp(b, a));
    }
}

#[test]
fn keys_of_every_type_in_both_directions() {
    for device in &devices()[..2] {
        check_both_ways(device, u8::cmp);
        check_both_ways(device, i8::cmp);
        check_both_ways(device, u16::cmp);
        check_both_ways(device, i16::cmp);
        check_both_ways(device, f16::total_cmp);
        check_both_ways(device, bf16::total_cmp);
        check_both_ways(device, i32::cmp);
        check_both_ways(device, f32::total_cmp);
        check_both_ways(device, u64::cmp);
        check_both_ways(device, i64::cmp);
        check_both_ways(device, f64::total_cmp);
    }
}

#[test]
fn long_keys_need_no_feature_and_may_pass_a_binding() {
    check_order(&small_bindings(), 70_001, Order::DESCENDING, |a: &f64, b| b.total_cmp(a));
    let sanitizer = sanitizers().nth(1).unwrap();
    check_order(&sanitizer, 4100, Order::ASCENDING, i64::cmp);
}

#[test]
fn only_the_low_bits_count() {
    for (device, all_bits) in
        [(&devices()[0], &[0, 1, 8, 13, 32, 33, 64][..]), (&devices()[1], &[37])]
    {
        for (&bits, len) in all_bits.iter().flat_map(|bits| [(bits, 300), (bits, 5000)]) {
            let low = |key: &u64| u128::from(*key) % (1 << bits);
            let order = Order::DESCENDING.low_bits(bits);
            check_order(device, len, order, |a: &u64, b| low(b).cmp(&low(a)));
        }
    }
}

#[test]
fn a_large_sort_takes_every_order() {
    for device in [&Device::cpu(), &devices()[1]] {
        let len = sized(device, 1_100_003, 33_003, 33_003);
        check_order(device, len, Order::DESCENDING, |a: &f32, b| b.total_cmp(a));
        check_order(device, len, Order::ASCENDING, f16::total_cmp);
        check_order(device, len, Order::DESCENDING, |a: &i8, b| b.cmp(a));
        check_order(device, len, Order::ASCENDING.low_bits(11), |a: &u32, b| {
            (a % 2048).cmp(&(b % 2048))
        });
    }
}

//! Every built-in operator on every type, and users' own.

use crate::support::{
    assert_same, devices, everywhere, least_gpu, random, run, running, sanitizers, sized,
};
use kernelgraph::DeviceKind;
use kernelgraph::algo::{self, Max, Min, Operator, Sum};
use kernelgraph::bytemuck::{Pod, Zeroable};
use kernelgraph::prelude::*;
use std::fmt::Debug;

/// The function `x * scale + offset`.
#[gpu]
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Affine {
    scale: u32,
    offset: u32,
}

/// With odd scales, every element leaves its mark on the result.
pub fn affines(len: usize) -> Vec<Affine> {
    random::<Affine>(len).into_iter().map(|it| Affine { scale: it.scale | 1, ..it }).collect()
}

#[algo::operator(identity = Affine { scale: 1, offset: 0 })]
pub fn compose(first: Affine, then: Affine) -> Affine {
    let offset = first.offset.wrapping_mul(then.scale).wrapping_add(then.offset);
    Affine { scale: first.scale.wrapping_mul(then.scale), offset }
}

/// Three bytes with no alignment.
#[algo::operator(identity = [0; 3], name = Latest)]
fn latest_set(old: [u8; 3], new: [u8; 3]) -> [u8; 3] {
    if new[0] == 0 { old } else { new }
}

/// 64 bytes, the most that every device has room for.
#[algo::operator(identity = Mat4::IDENTITY)]
fn product(left: Mat4, right: Mat4) -> Mat4 {
    left * right
}

fn check<T: Pod + PartialEq + Debug, O: Operator<T>>(
    device: &Device,
    x: &[T],
    operator: O,
    combine: fn(T, T) -> T,
) {
    let sums = running(&[&[O::identity()], x].concat(), combine);
    let total = run(device, x, |g, x| algo::reduce(g, x, operator));
    assert_same(device, &total, &sums[x.len()..]);
    assert_same(device, &run(device, x, |g, x| algo::inclusive_scan(g, x, operator)), &sums[1..]);
    // It is one more pipeline, and a software driver takes seconds for each.
    if device.kind() != DeviceKind::SoftwareGpu || size_of::<T>() == size_of::<Affine>() {
        let before = run(device, x, |g, x| algo::exclusive_scan(g, x, operator));
        assert_same(device, &before, &sums[..x.len()]);
    }
}

/// The CPU executor, the GPU with the least room, and the sanitizers.
fn tightest() -> impl Iterator<Item = Device> {
    [Device::cpu(), least_gpu().clone()].into_iter().chain(sanitizers())
}

#[test]
fn built_in_operators() {
    let (unsigned, signed) = (random::<u32>(9000), random::<i32>(9001));
    // Small whole numbers add up exactly in any order.
    let floats: Vec<_> = random::<i8>(9002).into_iter().map(f32::from).collect();
    for device in &devices()[..2] {
        check(device, &unsigned, Sum, u32::wrapping_add);
        check(device, &unsigned, Min, u32::min);
        check(device, &unsigned, Max, u32::max);
        check(device, &signed, Sum, i32::wrapping_add);
        check(device, &signed, Min, i32::min);
        check(device, &signed, Max, i32::max);
        check(device, &floats, Sum, |a, b| a + b);
        check(device, &floats, Min, f32::min);
        check(device, &floats, Max, f32::max);
    }
}

#[test]
fn an_operator_that_does_not_commute() {
    for device in everywhere() {
        for len in [0, 1, 4097, sized(&device, 20_000_000, 500_000, 15_000)] {
            check(&device, &affines(len), Compose, compose);
        }
    }
}

#[test]
fn a_narrow_type() {
    let mut x = random::<[u8; 3]>(5001);
    x.iter_mut().filter(|it| it[0] == 0 || it[1] != 0).for_each(|it| *it = [0; 3]);
    for device in tightest() {
        check(&device, &x, Latest, latest_set);
    }
}

#[test]
fn a_wide_type() {
    // Products of permutations are exact.
    let swap = |(i, j): (usize, usize)| {
        let mut columns = Mat4::IDENTITY.to_cols_array_2d();
        columns.swap(i, j);
        Mat4::from_cols_array_2d(&columns)
    };
    for device in tightest() {
        let picks = random::<u8>(sized(&device, 200_000, 30_000, 1500)).into_iter();
        let x: Vec<_> = picks.map(usize::from).map(|it| swap((it % 4, it / 64))).collect();
        check(&device, &x, Product, product);
    }
}

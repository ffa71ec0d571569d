//! Cooperative matrices, from buffers and from shared memory.

use super::{devices, expect_with};
use kernelgraph::Result;
use kernelgraph::ops::{Accumulator, LeftMatrix, RightMatrix, subgroup_index};
use kernelgraph::prelude::*;

/// `a` is read where it lies, and `b`, which is transposed, through a padded tile. The words round
/// that tile must not push it off its alignment.
#[kernel(workgroup = 64, instances = [8, 16])]
fn product<const N: usize>(
    a: &[f16],
    b: &[[f16; 8]],
    c: &mut [f32],
    #[shared] before: &mut u32,
    #[shared] tile: &mut [[f16; 8]; 48],
    #[shared] after: &mut u32,
) {
    let (lane, per_row) = (local_index(), N / 8);
    if lane < b.len() {
        tile[lane / per_row * 3 + lane % per_row] = b[lane];
    }
    if lane == 0 {
        (*before, *after) = (3, 4);
    }
    barrier();
    if kernelgraph::ops::uniform_load(before) + kernelgraph::ops::uniform_load(after) == 7
        && subgroup_index() == 0
    {
        let left = LeftMatrix::<f16, N>::load_rows(a, 0, N);
        let right = RightMatrix::<f16, N>::load_columns(tile, 0, 3);
        let once = Accumulator::<f32, N>::zero().add_product(left, right);
        once.add_product(left, right).store_rows(c, 0, N);
    }
}

fn multiplies<const N: usize>()
where
    Product<N>: kernelgraph::Kernel,
{
    let entry = |i: usize| (i * 7 % 13) as f32 - 6.0;
    let (a, b) = (|row, k| entry(row * N + k), |column, k| entry(column * N + k + 5));
    let halves =
        |shift| (0..N * N + 8).map(|i| f16::from_f32(entry(i + shift))).collect::<Vec<_>>();
    let dot = |i: usize| 2.0 * (0..N).map(|k| a(i / N, k) * b(i % N, k)).sum::<f32>() + 0.0;
    for start in [0, 8] {
        expect_with(
            &["cooperative", "COOPERATIVE"],
            &(0..N * N).map(dot).collect::<Vec<_>>(),
            |g| {
                let a = g.upload(&halves(13 - start)).slice(start..);
                let (b, c) =
                    (g.upload(bytemuck::cast_slice(&halves(5)[..N * N])), g.zeros(N * N + start));
                g.dispatch(Product::<N> { a, b, c: c.slice(start..) }, 64);
                c.slice(start..)
            },
        );
    }
}

#[test]
fn eight_by_eight() {
    multiplies::<8>();
}

#[test]
fn sixteen_by_sixteen() {
    multiplies::<16>();
}

#[kernel(workgroup = threads)]
fn transpose(#[spec] threads: u32, from: usize, stride: usize, x: &[f32], y: &mut [f32]) {
    let _ = threads;
    if subgroup_index() == 0 {
        Accumulator::<f32, 8>::load_rows(&x[from..], 4, stride).store_columns(y, 0, 8);
    }
}

/// What each device that has such matrices makes of [`transpose`].
fn transposed(threads: u32, from: usize, stride: usize) -> Vec<(&'static str, Result<Vec<f32>>)> {
    let able = devices().into_iter().filter(|(_, it)| it.capabilities().supports::<Transpose>());
    let run = |(name, device)| {
        let g = Graph::new(device);
        let (x, y) = (g.upload(&Vec::from_iter((0..200u8).map(f32::from))), g.zeros(64));
        g.dispatch(Transpose { threads, from, stride, x, y }, threads);
        let out = g.read(y);
        (name, g.run().map(|results| results[out].to_vec()))
    };
    able.map(run).collect()
}

#[test]
fn a_start_or_a_stride_that_is_not_aligned_is_a_fault() {
    let expected = Vec::from_iter((0..64u8).map(|i| f32::from(12 + i % 8 * 20 + i / 8)));
    for (name, outcome) in transposed(128, 8, 20) {
        assert_eq!(outcome.unwrap(), expected, "on {name}");
    }
    for (from, stride, words) in [(1, 20, "starts at byte 20"), (0, 17, "stride of 68 bytes")] {
        for (name, outcome) in transposed(128, from, stride) {
            let error = outcome.unwrap_err().to_string();
            assert!(error.contains(words) && error.contains("of 16"), "on {name}: {error}");
        }
    }
    // A release build checks it too, unless it is proved.
    assert!(Transpose::WGSL.contains("report") && !Product::<8>::WGSL.contains("report"));
}

#[test]
fn a_gpu_refuses_a_workgroup_with_part_of_a_subgroup() {
    for (name, outcome) in transposed(66, 0, 8) {
        match outcome {
            Ok(_) => assert_eq!(name, "cpu"),
            Err(error) => assert!(error.to_string().contains("whole subgroups"), "{error}"),
        }
    }
}

#[kernel(workgroup = 128)]
fn only_store(y: &mut [f16]) {
    Accumulator::<f16, 16>::zero().store_rows(y, 0, 16);
}

#[test]
fn a_matrix_that_is_never_multiplied_still_needs_its_shape() {
    for (name, device) in devices() {
        let capabilities = device.capabilities();
        let is_offered = capabilities.cooperative_matrices.iter().any(|shape| {
            shape.m_size == 16 && shape.cr_type == kernelgraph::wgpu::CooperativeScalarType::F16
        });
        assert_eq!(capabilities.supports::<OnlyStore>(), is_offered, "on {name}");
    }
}

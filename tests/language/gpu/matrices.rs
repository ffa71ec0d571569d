//! Cooperative matrices, from buffers and from shared memory.

use super::expect_with;
use kernelgraph::ops::{Accumulator, LeftMatrix, RightMatrix, subgroup_index};
use kernelgraph::prelude::*;

/// `a` is read where it lies, and `b`, which is transposed, through a padded tile.
#[kernel(workgroup = 64, instances = [8, 16])]
fn product<const N: usize>(
    a: &[f16],
    b: &[[f16; 8]],
    c: &mut [f32],
    #[shared] tile: &mut [[f16; 8]; 48],
) {
    let (lane, per_row) = (local_index(), N / 8);
    if lane < b.len() {
        tile[lane / per_row * 3 + lane % per_row] = b[lane];
    }
    barrier();
    if subgroup_index() == 0 {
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

//! Every tile, whether or not a device would choose it, and the way from cooperative matrices to the
//! portable kernel.

use super::blocks::{Block, Choice};
use super::choice::Tile;
use super::{Factor, Matrix, matmul, tiles};
use crate::{Device, Graph, Sanitizer, f16};

/// Rows, depth and columns. The first cuts everything; the second has whole fours, and two parts; the
/// third is whole steps deep, and so is not trimmed.
const ODD: [usize; 3] = [37, 41, 70];
const DEEP: [usize; 3] = [20, 136, 132];
const WHOLE: [usize; 3] = [18, 256, 20];

fn entry(row: usize, column: usize) -> f32 {
    ((row * 7 + column * column) % 11) as f32 - 5.0
}

fn matrix<T: Factor>(
    g: &Graph,
    ([rows, columns], is_transposed): ([usize; 2], bool),
    number: fn(f32) -> T,
) -> Matrix<T> {
    let value = |at| match is_transposed {
        true => entry(at % rows, at / rows),
        false => entry(at / columns, at % columns),
    };
    let data = g.upload(&Vec::from_iter((0..rows * columns).map(value).map(number)));
    match is_transposed {
        true => Matrix::new(data, columns, rows).transposed(),
        false => Matrix::new(data, rows, columns),
    }
}

fn expected([rows, depth, columns]: [usize; 3]) -> Vec<f32> {
    let sum = |at| (0..depth).map(|k| entry(at / columns, k) * entry(k, at % columns)).sum();
    (0..rows * columns).map(sum).collect()
}

fn check<A: Factor, B: Factor>(tiles: &[Tile<A, B>], left: fn(f32) -> A, right: fn(f32) -> B) {
    let sanitizer =
        |size| Device::sanitizer_with(Sanitizer::default().subgroup_size(size)).unwrap();
    let cases = [
        (sanitizer(4), ODD, [true, false], 1),
        (sanitizer(32), DEEP, [false, true], 2),
        (sanitizer(64), DEEP, [true, true], 1),
        (sanitizer(32), WHOLE, [false, false], 1),
        (Device::gpu().unwrap(), ODD, [false, false], 1),
    ];
    for (device, sides @ [rows, depth, columns], transposed, parts) in cases {
        for tile in tiles.iter().filter(|tile| (tile.is_supported)(device.capabilities())) {
            let g = Graph::new(&device);
            let a = matrix(&g, ([rows, depth], transposed[0]), left);
            let b = matrix(&g, ([depth, columns], transposed[1]), right);
            let (c, choice) = (g.scratch(rows * columns), Choice { method: tile.method, parts });
            Block::new(a.into(), b.into(), Matrix::new(c, rows, columns).into(), [false; 2])
                .record(&g, &|_| choice);
            let c = g.read(c);
            assert!(g.run().unwrap()[c] == expected(sides), "{:?} on {device}", tile.shape);
        }
    }
}

#[test]
fn every_portable_tile_is_right_and_clean_under_the_sanitizer() {
    check(tiles::OF_F32, f32::from, f32::from);
    check(tiles::MIXED, f32::from, f16::from_f32);
    check(tiles::OF_HALVES, f16::from_f32, f16::from_f32);
}

#[test]
fn every_cooperative_tile_is_right_and_clean_under_the_sanitizer() {
    check(tiles::COOPERATIVE, f16::from_f32, f16::from_f32);
}

#[test]
fn a_device_that_refuses_the_cooperative_shader_gets_the_portable_one() {
    // It lists what it was not opened with, so wgpu refuses the shader as a driver might.
    let plain = Device::options().features(wgpu::Features::empty()).open_gpu().unwrap();
    let device = plain.with_changed_gpu(|gpu| {
        let claimed = Device::cpu().capabilities().clone();
        gpu.capabilities.features |= wgpu::Features::EXPERIMENTAL_COOPERATIVE_MATRIX
            | wgpu::Features::SUBGROUP
            | wgpu::Features::SHADER_F16;
        gpu.capabilities.cooperative_matrices = claimed.cooperative_matrices;
        gpu.capabilities.subgroup_sizes = claimed.subgroup_sizes;
        gpu.capabilities.graph_limits.shared_bytes = claimed.graph_limits.shared_bytes;
    });
    assert!((tiles::COOPERATIVE[0].is_supported)(device.capabilities()));
    for (device, kernel, other) in
        [(device, "Tiled", "Cooperative"), (Device::cpu(), "Cooperative", "Tiled")]
    {
        let (g, [rows, depth, columns]) = (Graph::new(&device), ODD);
        let a = matrix(&g, ([rows, depth], false), f16::from_f32);
        let b = matrix(&g, ([depth, columns], true), f16::from_f32);
        let (c, mut plan) = (g.read(matmul(&g, a, b)), g.compile().unwrap());
        let text = plan.to_string();
        assert!(text.contains(kernel) && !text.contains(other), "{text}");
        assert_eq!(plan.summary().dropped_nodes, 0, "{text}");
        assert!(plan.run().unwrap()[c] == expected(ODD));
    }
}

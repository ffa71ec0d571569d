//! The kernels that the sanitizer would never be given, since it offers 16 by 16 cooperative matrices,
//! and the way from those to the portable kernel.

use super::{Cooperative8, Cooperative16, Matrix, Method, Product, Tiled, matmul};
use crate::{Device, Graph, Sanitizer, f16};

const ROWS: usize = 37;
const DEPTH: usize = 41;
const COLUMNS: usize = 70;

fn entry(row: usize, column: usize) -> f32 {
    ((row * 7 + column * column) % 11) as f32 - 5.0
}

fn matrix(g: &Graph, rows: usize, columns: usize, is_transposed: bool) -> Matrix<f16> {
    let value = |at| match is_transposed {
        true => entry(at % rows, at / rows),
        false => entry(at / columns, at % columns),
    };
    let data = g.upload(&Vec::from_iter((0..rows * columns).map(value).map(f16::from_f32)));
    match is_transposed {
        true => Matrix::new(data, columns, rows).transposed(),
        false => Matrix::new(data, rows, columns),
    }
}

fn expected() -> Vec<f32> {
    let sum = |at| (0..DEPTH).map(|k| entry(at / COLUMNS, k) * entry(k, at % COLUMNS)).sum();
    (0..ROWS * COLUMNS).map(sum).collect()
}

fn check<M: Method<f16>>() {
    let expected = expected();
    for (size, transposed) in [(4, [true, false]), (32, [false, true]), (64, [true, true])] {
        let device = Device::sanitizer_with(Sanitizer::default().subgroup_size(size)).unwrap();
        let g = Graph::new(&device);
        let a = matrix(&g, ROWS, DEPTH, transposed[0]);
        let (b, c) = (matrix(&g, DEPTH, COLUMNS, transposed[1]), g.scratch(ROWS * COLUMNS));
        Product::new(a, b, Matrix::new(c, ROWS, COLUMNS)).record::<M>(&g);
        let c = g.read(c);
        assert!(g.run().unwrap()[c] == expected, "wrong with subgroups of {size}");
    }
}

#[test]
fn tiles_of_f16_are_clean_under_the_sanitizer() {
    check::<Tiled<f16>>();
}

#[test]
fn small_cooperative_matrices_are_clean_under_the_sanitizer() {
    check::<Cooperative8>();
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
    assert!(device.capabilities().supports::<Cooperative16>());
    for (device, kernel, other) in
        [(device, "Tiled", "Cooperative"), (Device::cpu(), "Cooperative", "Tiled")]
    {
        let g = Graph::new(&device);
        let (a, b) = (matrix(&g, ROWS, DEPTH, false), matrix(&g, DEPTH, COLUMNS, true));
        let (c, mut plan) = (g.read(matmul(&g, a, b)), g.compile().unwrap());
        let text = plan.to_string();
        assert!(text.contains(kernel) && !text.contains(other), "{text}");
        assert_eq!(plan.summary().dropped_nodes, 0, "{text}");
        assert!(plan.run().unwrap()[c] == expected());
    }
}

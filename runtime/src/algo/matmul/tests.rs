//! The kernels that the sanitizer would never be given, since it offers 16 by 16 cooperative matrices.

use super::{Cooperative8, Matrix, Method, Product, Tiled};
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

fn check<M: Method<f16>>() {
    let sum = |at| (0..DEPTH).map(|k| entry(at / COLUMNS, k) * entry(k, at % COLUMNS)).sum();
    let expected: Vec<f32> = (0..ROWS * COLUMNS).map(sum).collect();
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

//! Every form of a matrix product.

use crate::common::*;
use kernelgraph::algo::{self, Bits, Matrix, Normalised, Product, QuantisedMatrix};
use kernelgraph::{bf16, prelude::*};

/// The slopes of `a` and `b` under the weighted sum of `a·b`.
fn slopes_of_product(a: &[f32], b: &[f32], [rows, depth, columns]: [usize; 3]) -> [Vec<f32>; 2] {
    let mut slopes = [vec![0.0; a.len()], vec![0.0; b.len()]];
    for (row, column) in (0..rows * columns).map(|at| (at / columns, at % columns)) {
        for term in 0..depth {
            slopes[0][row * depth + term] +=
                weight(row * columns + column) * b[term * columns + column];
            slopes[1][term * columns + column] +=
                weight(row * columns + column) * a[row * depth + term];
        }
    }
    slopes
}

fn whole_numbers(len: usize) -> Vec<f32> {
    Vec::from_iter((0..len).map(|at| (at * 3 % 5) as f32 - 2.0))
}

#[test]
fn a_product_stores_the_slopes_of_its_factors() {
    for shape @ [rows, depth, columns] in [[5, 7, 3], [1, 4, 6], [6, 4, 1]] {
        let (left, right) = (whole_numbers(rows * depth), whole_numbers(depth * columns));
        let expected = slopes_of_product(&left, &right, shape);
        on_all(|g| {
            let (a, b) = (g.upload(&left), g.upload(&right));
            let c = algo::matmul(g, Matrix::new(a, rows, depth), Matrix::new(b, depth, columns));
            let loss = weighted_sum(g, c);
            let slopes = [a, b].map(|x| g.read(g.gradient(loss, x)));
            let mut plan = g.compile()?;
            let results = plan.run()?;
            assert_eq!(slopes.map(|it| results[it].to_vec()), expected);
            assert!(!["Keep", "Add"].iter().any(|it| plan.to_string().contains(it)), "{plan}");
            Ok(())
        });
    }
}

#[test]
fn sixteen_bit_factors_have_slopes() {
    let (left, right) = (whole_numbers(6), whole_numbers(12));
    let expected = slopes_of_product(&left, &right, [2, 3, 4]);
    on_all(|g| {
        let a = g.upload(&Vec::from_iter(left.iter().map(|&it| f16::from_f32(it))));
        let b = g.upload(&Vec::from_iter(right.iter().map(|&it| bf16::from_f32(it))));
        let loss =
            weighted_sum(g, Product::new(Matrix::new(a, 2, 3), Matrix::new(b, 3, 4)).record(g));
        let (a, b) = (g.read(g.gradient(loss, a)), g.read(g.gradient(loss, b)));
        let results = g.run()?;
        assert!(results[a].iter().map(|it| it.to_f32()).eq(expected[0].iter().copied()));
        assert!(results[b].iter().map(|it| it.to_f32()).eq(expected[1].iter().copied()));
        Ok(())
    });
}

#[test]
fn transposed_strided_and_overlapping_factors_have_slopes() {
    check(&numbers(12, 12), |g, x| {
        let (block, windows) = (Matrix::with_stride(x, 3, 2, 4), Matrix::with_stride(x, 3, 3, 1));
        let gram = Matrix::new(algo::matmul(g, block, block.transposed()), 3, 3);
        let mixed = Matrix::new(algo::matmul(g, gram.transposed(), windows), 3, 3);
        weighted_sum(g, algo::matvec(g, mixed, x.slice(9..)))
    });
}

#[test]
fn batches_and_destinations_have_slopes() {
    check(&numbers(20, 13), |g, x| {
        let (shared, heads) = (Matrix::new(x.slice(..4), 2, 2), x.slice(4..12));
        let heads = Matrix::with_stride(heads, 2, 2, 4).batch(2, 2);
        let mixed = Product::new(shared, heads).record(g);
        let mixed = Matrix::new(mixed, 2, 2).batch(2, 4);
        Product::new(mixed, heads.transposed()).add_to(g, x.slice(12..));
        Product::new(shared, shared).store(g, Matrix::with_stride(x.slice(1..), 2, 2, 3));
        Product::new(shared, shared).store(g, x.slice(8..12));
        weighted_sum(g, x)
    });
}

#[test]
fn rows_columns_and_depths_that_vary_have_slopes() {
    for case in 0..3 {
        check(&numbers(18, 14), |g, x| {
            let count = g.upload(&[3_u32]);
            let (tall, small) =
                (Matrix::new(x.slice(..12), count, 3), Matrix::new(x.slice(12..), 2, 3));
            let pairs = g.scratch(8).first(Length::from(count) * 2);
            match case {
                0 => weighted_sum_in(g, algo::matmul(g, tall, small.transposed()), pairs),
                1 => weighted_sum_in(g, algo::matmul(g, small, tall.transposed()), pairs),
                _ => weighted_sum(g, algo::matmul(g, tall.transposed(), tall)),
            }
        });
    }
}

#[test]
fn a_normalised_factor_has_slopes_for_its_rows_gains_and_shifts() {
    check(&numbers(28, 15), |g, x| {
        let rows = Normalised::new(
            Matrix::new(x.slice(..12), 3, 4),
            x.slice(12..16),
            x.slice(16..20),
            0.01,
        );
        weighted_sum(g, Product::new(rows, Matrix::new(x.slice(20..), 4, 2)).record(g))
    });
}

#[test]
fn a_slope_goes_past_quantised_weights() {
    let weights = algo::quantise(&whole_numbers(24), 8, Bits::Eight).unwrap();
    check(&numbers(16, 16), |g, x| {
        let (codes, scales) = (g.upload(&weights.codes), g.upload(&weights.scales));
        let weights = QuantisedMatrix::new(codes, scales, Bits::Eight, 3, 8);
        weighted_sum(g, Product::new(Matrix::new(x, 2, 8), weights.transposed()).record(g))
    });
}

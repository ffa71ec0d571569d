//! Reductions, scans, sorts and compaction.

use crate::common::*;
use crate::support::finish;
use kernelgraph::algo::{self, Matrix, Max, Min, Order, Sum};
use kernelgraph::{bf16, prelude::*};

#[test]
fn the_first_extreme_takes_the_slope() {
    on_all(|g| {
        let x = g.upload(&[3.0, 9.0, -1.0, 9.0, -1.0]);
        let (least, greatest, y) = (algo::reduce(g, x, Min), algo::reduce(g, x, Max), g.scratch(1));
        g.fill(x, 0.0);
        g.map(Multiply { a: least, b: greatest, y });
        g.fill(least, 0.0);
        expect(g, y, x, &[0.0, -1.0, 9.0, 0.0, 0.0])
    });
}

#[test]
fn rows_and_columns_are_reduced_with_their_gaps() {
    check(&numbers(14, 11), |g, x| {
        let (matrix, all) = (Matrix::with_stride(x, 3, 3, 5), g.scratch(12));
        g.copy(algo::reduce_rows(g, matrix, Sum), all.slice(..3));
        g.copy(algo::reduce_rows(g, matrix, Max), all.slice(3..6));
        g.copy(algo::reduce_rows(g, matrix.transposed(), Sum), all.slice(6..9));
        g.copy(algo::reduce_rows(g, matrix.transposed(), Min), all.slice(9..));
        g.map(Square { x: all });
        weighted_sum(g, all)
    });
}

#[test]
fn a_scan_goes_back_as_a_scan_from_the_other_end() {
    let len = 5000;
    let after = |start: usize| (start..len).map(weight).sum::<f32>();
    on_all(|g| {
        let x = g.upload(&vec![1.0; len]);
        let inclusive = weighted_sum(g, algo::inclusive_scan(g, x, Sum));
        let exclusive = weighted_sum(g, algo::exclusive_scan(g, x, Sum));
        expect(g, inclusive, x, &Vec::from_iter((0..len).map(after)))?;
        expect(g, exclusive, x, &Vec::from_iter((1..=len).map(after)))
    });
}

#[test]
fn sorts_put_each_slope_back() {
    let [a, b, c, d, e, f] = [0, 1, 2, 3, 4, 5].map(weight);
    on_all(|g| {
        let (keys, values) = (g.upload(&[3.0, 1.0, 2.0]), g.upload(&[Vec2::ONE; 3]));
        let falling = weighted_sum(g, algo::sort_with(g, keys, Order::DESCENDING));
        let (rising, moved) = algo::sort_by_key(g, keys, values);
        let (rising, moved) = (weighted_sum(g, rising), weighted_sum(g, moved.cast()));
        let best = weighted_sum(g, algo::top_k(g, keys, 2).0);
        g.fill(keys, 0.0);
        let all = [(falling, keys), (rising, keys), (best, keys), (moved, values.cast())];
        let slopes = all.map(|(loss, x)| g.read(g.gradient(loss, x)));
        let results = g.run()?;
        let expected = [&[a, c, b][..], &[c, a, b], &[a, 0.0, b], &[e, f, a, b, c, d]];
        assert_eq!(slopes.map(|it| &results[it]), expected);
        Ok(())
    });
}

#[test]
fn compaction_puts_each_slope_back() {
    on_all(|g| {
        let (x, flags) = (g.upload(&[1.0, 2.0, 3.0, 4.0]), g.upload(&[0, 1, 0, 1]));
        let (kept, count) = algo::compact(g, x, flags);
        g.fill(flags, 0);
        g.map(Square { x: kept.first(count) });
        let sums = algo::inclusive_scan(g, algo::sort(g, kept.first(count)), Sum);
        expect(g, weighted_sum(g, kept), x, &[0.0, 4.0 * weight(0), 0.0, 8.0 * weight(1)])?;
        expect(g, sum(g, sums), x, &[0.0, 8.0, 0.0, 8.0])
    });
}

#[kernel(grad)]
fn add_narrow(#[each] a: f16, #[each] b: bf16, #[each] y: &mut f32) {
    *y = a.to_f32() + b.to_f32();
}

#[test]
fn sixteen_bit_floats_go_through_them_too() {
    on_all(|g| {
        let (a, b) = (
            g.upload(&[3.0, 1.0, 2.0].map(f16::from_f32)),
            g.upload(&[3.0, 1.0, 2.0].map(bf16::from_f32)),
        );
        let (sums, y) = (algo::inclusive_scan(g, algo::sort(g, a), Sum), g.scratch(1));
        g.map(AddNarrow { a: algo::reduce(g, sums, Sum), b: algo::reduce(g, b, Min), y });
        let other = g.read(g.gradient(y, b));
        assert_eq!(finish(g, g.gradient(y, a))?, [1.0, 3.0, 2.0].map(f16::from_f32));
        assert_eq!(g.run()?[other], [0.0, 1.0, 0.0].map(bf16::from_f32));
        Ok(())
    });
}

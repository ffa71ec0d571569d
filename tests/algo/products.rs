//! `Product`: factors of two types, batches, destinations and quantised weights. Factors are small
//! whole numbers, whose sums are exact in any order.

use crate::matmul::{assert_refused, host_product, whole_numbers};
use crate::support::{assert_same, devices, least_gpu, sanitizers, small_bindings};
use kernelgraph::algo::{self, Batch, Bits, Factor, Matrix, Product, Quantised, QuantisedMatrix};
use kernelgraph::{bf16, prelude::*};

/// A software GPU takes seconds over each shader, so most cases get only one.
fn some_devices() -> [Device; 3] {
    [Device::cpu(), sanitizers().nth(1).unwrap(), least_gpu().clone()]
}

fn upload<T: Factor + From<i8>>(g: &Graph, values: &[i8]) -> Slot<T> {
    g.upload(&Vec::from_iter(values.iter().map(|&value| T::from(value))))
}

fn result(g: Graph, slot: Slot<f32>) -> Vec<f32> {
    let read = g.read(slot);
    g.run().unwrap().take(read)
}

fn transpose<T: Copy>(values: &[T], columns: usize) -> Vec<T> {
    (0..columns).flat_map(|column| values.iter().skip(column).step_by(columns).copied()).collect()
}

fn check_types<A: Factor + From<i8>, B: Factor + From<i8>>(device: &Device) {
    for sides @ [rows, depth, columns] in [[9, 40, 21], [1, 72, 19], [19, 70, 1]] {
        let (a, b) = (whole_numbers(rows * depth, 1), whole_numbers(depth * columns, 2));
        let g = Graph::new(device);
        let left = Matrix::new(upload::<A>(&g, &a), rows, depth);
        let right = Matrix::new(upload::<B>(&g, &b), depth, columns);
        let c = Product::new(left, right).record(&g);
        assert_same(device, &result(g, c), &host_product(&a, &b, sides));
    }
}

#[test]
fn factors_of_any_two_types() {
    for device in some_devices() {
        check_types::<f32, f16>(&device);
        check_types::<f32, bf16>(&device);
        check_types::<bf16, f32>(&device);
        check_types::<f16, bf16>(&device);
    }
    check_types::<bf16, bf16>(&devices()[1]);
}

#[test]
fn activations_are_not_narrowed_for_weights_of_16_bits() {
    let x = [1e6_f32 + 0.5, -1e-9, 1.0 + f32::EPSILON, 3.0];
    for (device, rows) in some_devices().iter().flat_map(|device| [(device, 1), (device, 2)]) {
        let g = Graph::new(device);
        let identity = Matrix::new(upload::<f16>(&g, &[1, 0, 0, 1]), 2, 2);
        let left = Matrix::new(g.upload(&x[..2 * rows]), rows, 2);
        let c = Product::new(left, identity.transposed()).record(&g);
        assert!(!g.compile().unwrap().to_string().contains("Widen"));
        assert_same(device, &result(g, c), &x[..2 * rows]);
    }
}

/// `count` matrices, with `gap` elements after each, or one that all share.
fn batch<T: Factor + From<i8>>(
    g: &Graph,
    values: &[i8],
    [rows, columns]: [usize; 2],
    (count, gap): (Option<usize>, usize),
) -> Batch<T> {
    let spread = values.chunks(rows * columns).flat_map(|each| [each, &[99; 8][..gap]].concat());
    let first = Matrix::with_stride(upload(g, &Vec::from_iter(spread)), rows, columns, columns);
    count.map_or(first.into(), |count| first.batch(count, rows * columns + gap))
}

#[track_caller]
fn check_batch<T: Factor + From<i8>>(
    device: &Device,
    sides @ [rows, depth, columns]: [usize; 3],
    counts: [Option<usize>; 2],
    gap: usize,
) -> usize {
    let [in_a, in_b] = counts.map(|count| count.unwrap_or(1));
    let (a, b) = (whole_numbers(in_a * rows * depth, 3), whole_numbers(in_b * depth * columns, 4));
    let pairs = a.chunks(rows * depth).cycle().zip(b.chunks(depth * columns).cycle());
    let expected = pairs.take(in_a.max(in_b)).flat_map(|(a, b)| host_product(a, b, sides));

    let g = Graph::new(device);
    let left = batch::<T>(&g, &a, [rows, depth], (counts[0], gap));
    let c = Product::new(left, batch::<T>(&g, &b, [depth, columns], (counts[1], gap))).record(&g);
    let (c, mut plan) = (g.read(c), g.compile().unwrap());
    assert_same(device, &plan.run().unwrap()[c], &Vec::from_iter(expected));
    plan.summary().dispatches
}

#[test]
fn a_batch_is_one_dispatch_and_may_share_a_factor() {
    for device in some_devices().iter().chain([&devices()[1]]) {
        for counts in [[Some(5), Some(5)], [None, Some(3)], [Some(3), None]] {
            assert_eq!(check_batch::<f16>(device, [16, 32, 16], counts, 8), 1);
            assert_eq!(check_batch::<f32>(device, [7, 300, 1], counts, 3), 1);
            assert_eq!(check_batch::<f32>(device, [1, 20, 12], counts, 0), 1);
            check_batch::<f32>(device, [5, 9, 7], counts, 1);
        }
        check_batch::<f16>(device, [5, 9, 7], [Some(4), None], 1);
    }
}

#[test]
fn batches_that_pass_a_binding_or_the_side_of_a_grid() {
    let device = small_bindings();
    check_batch::<f32>(&device, [40, 48, 40], [Some(70), Some(70)], 0);
    check_batch::<f32>(&device, [300, 240, 1], [Some(2), None], 0);
    check_batch::<f32>(least_gpu(), [1, 2, 1], [Some(66_000), Some(66_000)], 0);
}

#[test]
fn heads_that_lie_side_by_side() {
    let (tokens, heads, each) = (6, 3, 4);
    let (weights, values) =
        (whole_numbers(heads * tokens * tokens, 5), whole_numbers(tokens * heads * each, 6));
    let by_head = transpose(values.as_chunks::<4>().0, heads).concat();
    let pairs = weights.chunks(tokens * tokens).zip(by_head.chunks(tokens * each));
    let products =
        Vec::from_iter(pairs.flat_map(|(a, b)| host_product(a, b, [tokens, tokens, each])));
    let expected = transpose(products.as_chunks::<4>().0, tokens).concat();
    for device in some_devices() {
        let g = Graph::new(&device);
        let in_heads =
            |slot| Matrix::with_stride(slot, tokens, each, heads * each).batch(heads, each);
        let weights = batch::<f32>(&g, &weights, [tokens, tokens], (Some(heads), 0));
        let c = g.scratch(values.len());
        Product::new(weights, in_heads(upload(&g, &values))).store(&g, in_heads(c));
        assert_same(&device, &result(g, c), &expected);
    }
}

/// Stores or adds into a block that starts at `start` of a slot of ones.
fn check_block(
    device: &Device,
    sides: [usize; 3],
    [start, stride]: [usize; 2],
    is_transposed: bool,
) {
    let [rows, depth, columns] = sides;
    let (a, b) = (whole_numbers(rows * depth, 7), whole_numbers(depth * columns, 8));
    let [lines, len] = if is_transposed { [columns, rows] } else { [rows, columns] };
    for adds in [false, true] {
        let mut expected = vec![1.0; start + lines * stride];
        let g = Graph::new(device);
        let all = g.upload(&expected);
        for (at, sum) in host_product(&a, &b, sides).into_iter().enumerate() {
            let (row, column) = (at / columns, at % columns);
            let place = if is_transposed { column * stride + row } else { row * stride + column };
            expected[start + place] = sum + f32::from(adds);
        }
        let c = Matrix::with_stride(all.slice(start..), lines, len, stride);
        let c = if is_transposed { c.transposed() } else { c };
        let left = Matrix::new(upload::<f32>(&g, &a), rows, depth);
        let product = Product::new(left, Matrix::new(upload::<f32>(&g, &b), depth, columns));
        if adds {
            product.add_to(&g, c)
        } else {
            product.store(&g, c)
        }
        assert_same(device, &result(g, all), &expected);
    }
}

#[test]
fn a_block_takes_the_result_and_its_gaps_are_left_alone() {
    for device in some_devices() {
        check_block(&device, [5, 9, 7], [3, 11], false);
        check_block(&device, [5, 9, 7], [3, 6], true);
        check_block(&device, [5, 9, 7], [1, 7], false);
        check_block(&device, [5, 0, 7], [2, 9], false);
        check_block(&device, [9, 20, 1], [2, 3], false);
        check_block(&device, [1, 20, 9], [2, 12], false);
        check_block(&device, [5, 1100, 7], [3, 11], false);
    }
    check_block(&small_bindings(), [90, 3, 7], [3, 1000], false);
}

#[test]
fn the_result_may_replace_or_join_a_factor() {
    let (x, sides) = (whole_numbers(36, 9), [6; 3]);
    let square = host_product(&x, &x, sides);
    for device in some_devices() {
        for adds in [false, true] {
            let g = Graph::new(&device);
            let slot = upload::<f32>(&g, &x);
            let product = Product::new(Matrix::new(slot, 6, 6), Matrix::new(slot, 6, 6));
            if adds {
                product.add_to(&g, slot)
            } else {
                product.store(&g, slot)
            }
            let expected =
                square.iter().zip(&x).map(|(sum, &x)| sum + f32::from(adds) * f32::from(x));
            assert_same(&device, &result(g, slot), &Vec::from_iter(expected));
        }
    }
}

#[test]
fn storing_into_scratch_and_then_adding_take_a_step_each() {
    let g = Graph::new(&devices()[1]);
    let (a, c) = (Matrix::new(upload::<f16>(&g, &[1; 256]), 16, 16), g.scratch(256));
    Product::new(a, a).store(&g, c);
    Product::new(a, a).add_to(&g, c);
    let (c, mut plan) = (g.read(c), g.compile().unwrap());
    assert_eq!(plan.summary().steps, 3, "{plan}");
    assert_eq!(plan.run().unwrap()[c], [32.0; 256]);
}

#[test]
fn a_destination_follows_the_rows() {
    let (a, b) = (whole_numbers(10 * 4, 1), whole_numbers(4 * 3, 2));
    let sums = host_product(&a, &b, [10, 4, 3]);
    for device in some_devices() {
        let g = Graph::new(&device);
        let (n, all) = (g.length(10), g.zeros(50));
        let left = Matrix::new(upload::<f32>(&g, &a), n, 4);
        let product = Product::new(left, Matrix::new(upload::<f32>(&g, &b), 4, 3));
        product.store(&g, Matrix::with_stride(all, n, 3, 5));
        product.add_to(&g, Matrix::with_stride(all, n, 3, 5));
        let (all, mut plan) = (g.read(all), g.compile().unwrap());
        for rows in [10, 0, 7] {
            plan.set_length(n, rows).unwrap();
            let entry = |at: usize| {
                if at / 5 < rows && at % 5 < 3 { 2.0 * sums[at / 5 * 3 + at % 5] } else { 0.0 }
            };
            assert_same(&device, &plan.run().unwrap()[all], &Vec::from_iter((0..50).map(entry)));
        }
    }
}

/// By the documented layout, without the padding.
fn weights_of(quantised: &Quantised, columns: usize, bits: usize) -> Vec<f32> {
    let weight = |at: usize| {
        let code = quantised.codes[at * bits / 32] >> (at * bits % 32) & ((1 << bits) - 1);
        quantised.scales[at / 32].to_f32() * (code as f32 - (1 << (bits - 1)) as f32)
    };
    let all = 0..32 * quantised.scales.len();
    all.filter(|at| at % columns.next_multiple_of(32) < columns).map(weight).collect()
}

#[test]
fn quantising_keeps_within_its_bounds_at_every_scale() {
    let mut rng = fastrand::Rng::with_seed(1);
    for size in [0.0, 1e-30, 0.02, 1e6, f32::MAX] {
        let weights = Vec::from_iter((0..70 * 40).map(|_| size * (2.0 * rng.f32() - 1.0)));
        for (bits, count, share) in [(Bits::Four, 4, 7.0), (Bits::Eight, 8, 63.0)] {
            let found = weights_of(&algo::quantise(&weights, 70, bits).unwrap(), 70, count);
            let blocks = |all: &[f32]| {
                Vec::from_iter(all.chunks(70).flat_map(|row| row.chunks(32)).map(<[_]>::to_vec))
            };
            for (old, new) in blocks(&weights).iter().zip(blocks(&found)) {
                let largest = old.iter().fold(0.0_f32, |most, it| most.max(it.abs()));
                assert!(old.iter().zip(new).all(|(old, new)| (old - new).abs() <= largest / share));
            }
        }
    }
}

fn check_quantised<T: Factor + From<i8>>(
    device: &Device,
    sides @ [rows, depth, columns]: [usize; 3],
) {
    let (x, mut weights) = (whole_numbers(rows * depth, 1), whole_numbers(columns * depth, 2));
    // With this in each block the scale is a power of two, and no weight moves.
    weights.chunks_mut(depth).for_each(|row| row.iter_mut().step_by(32).for_each(|it| *it = -8));
    let expected = host_product(&x, &transpose(&weights, depth), sides);
    for bits in [Bits::Four, Bits::Eight] {
        let (g, host) = (Graph::new(device), algo::quantise(&weights, depth, bits).unwrap());
        let weights = QuantisedMatrix::new(
            g.upload(&host.codes),
            g.upload(&host.scales),
            bits,
            columns,
            depth,
        );
        let x = Matrix::new(upload::<T>(&g, &x), rows, depth);
        let (c, spread) =
            (Product::new(x, weights.transposed()).record(&g), g.zeros(2 * expected.len()));
        Product::new(weights, x.transposed())
            .store(&g, Matrix::with_stride(spread, columns, rows, 2 * rows));
        let (c, spread) = (g.read(c), g.read(spread));
        let results = g.run().unwrap();
        assert_same(device, &results[c], &expected);
        let found = Vec::from_iter(results[spread].chunks(rows).step_by(2).flatten().copied());
        assert_same(device, &transpose(&found, rows), &expected);
    }
}

#[test]
fn quantised_weights_by_a_vector_or_a_matrix() {
    for device in some_devices() {
        for sides in [[1, 64, 16], [1, 2200, 37], [1, 5, 1], [6, 70, 19]] {
            check_quantised::<f32>(&device, sides);
        }
        check_quantised::<f16>(&device, [1, 64, 3]);
        check_quantised::<f16>(&device, [6, 64, 16]);
    }
    check_quantised::<f32>(&small_bindings(), [1, 2048, 300]);
}

#[test]
fn weights_that_cannot_be_quantised() {
    let message = |weights: &[f32], columns| {
        algo::quantise(weights, columns, Bits::Four).unwrap_err().to_string()
    };
    assert!(message(&[0.0; 7], 3).contains("7 weights"));
    assert!(message(&[0.0; 7], 0).contains("rows of 0"));
    assert!(message(&[0.0, 0.0, 0.0, f32::NAN], 2).contains("row 1 and column 1 is NaN"));
}

#[test]
#[rustfmt::skip] // Each call has to stand on one line.
fn mistakes_are_refused_in_the_words_of_the_call() {
    let square = |g: &Graph, len| Matrix::with_stride(g.zeros::<f32>(len), 2, 2, 2);
    let product = |g: &Graph| Product::new(square(g, 4), square(g, 4));
    let of = |g: &Graph, a: Batch<f32>, count| Product::new(a, square(g, 12).batch(count, 4));
    let varying = |g: &Graph| Matrix::new(g.zeros(8), g.length(2), 2);
    let weights = |g: &Graph| QuantisedMatrix::new(g.zeros(8), g.zeros(2), Bits::Eight, 2, 2);
    let repeating = |g: &Graph| Matrix::with_stride(g.zeros(4), 2, 2, 1);
    let wide = |g: &Graph| Product::new(square(g, 4), varying(g).transposed());

    assert_refused(&["`a`", "12", "has 11"], |g| of(g, square(g, 11).batch(3, 4), 3).record(g));
    assert_refused(&["batch of 2", "one of 3"], |g| of(g, square(g, 8).batch(2, 4), 3).record(g));
    assert_refused(&["`a`", "fixed shapes"], |g| of(g, varying(g).batch(2, 4), 2).record(g));
    assert_refused(&["`a`", "fixed shapes"], |g| of(g, varying(g).into(), 2).record(g));
    assert_refused(&["`c`", "4", "5"], |g| product(g).store(g, g.zeros(5)));
    assert_refused(&["one matrix of 2 x 2", "2 matrices"], |g| product(g).store(g, square(g, 8).batch(2, 4)));
    assert_refused(&["`c`", "overlap"], |g| product(g).store(g, repeating(g)));
    assert_refused(&["`c`", "in a slot"], |g| wide(g).store(g, square(g, 4)));
    assert_refused(&["`c`", "0..4"], |g| product(g).add_to(g, g.scratch(4)));
    assert_refused(&["`b`", "16 words", "have 8"], |g| Product::new(square(g, 4), weights(g)).record(g));
}

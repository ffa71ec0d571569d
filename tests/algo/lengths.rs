//! Every algorithm follows a length that the host sets, and a count that only the device knows.

use crate::operators::{Compose, affines, compose};
use crate::support::{assert_same, devices, random, running, sized, small_bindings};
use kernelgraph::algo::{self, Factor, Matrix, Sum};
use kernelgraph::bytemuck::Pod;
use kernelgraph::prelude::*;
use std::fmt::Debug;

/// Reads what `record` gives at each of `lens`, the first of which is the greatest.
fn check<T: Pod + PartialEq + Debug>(
    device: &Device,
    lens: &[usize],
    record: impl Fn(&Graph, Length) -> Slot<T>,
    expected: impl Fn(usize) -> Vec<T>,
) {
    for is_counted in [false, true] {
        let g = Graph::new(device);
        let (n, count) = (g.length(lens[0]), g.input::<u32>(1));
        let out = g.read(record(&g, if is_counted { count.into() } else { n }));
        let mut plan = g.compile().unwrap();
        assert!(is_counted || !plan.to_string().contains("clear s"), "{plan}");
        for &len in lens {
            println!("{len} of {} on {device}, counted: {is_counted}", lens[0]);
            plan.set_length(n, len).unwrap();
            plan.write(count, &[len as u32]).unwrap();
            assert_same(device, &plan.run().unwrap()[out], &expected(len));
        }
    }
}

/// Devices, each with lengths at which passes, tiles or pieces begin and end.
fn cases() -> Vec<(Device, Vec<usize>)> {
    let lens = |most| vec![most, 0, 1, 3841, 8192, 8193];
    let mut cases = vec![(small_bindings(), vec![140_000, 65_281, 0, 61_440, 100])];
    cases.push((Device::sanitizer(), vec![9000, 0, 70]));
    cases.extend(
        devices()[..2].iter().map(|it| (it.clone(), lens(sized(it, 1 << 22, 70_000, 9000)))),
    );
    cases
}

#[test]
fn reduce_and_scan() {
    for (device, lens) in cases() {
        let x = random::<u32>(lens[0]);
        let total = |len| vec![x[..len].iter().copied().fold(0, u32::wrapping_add)];
        check(&device, &lens, |g, n| algo::reduce(g, g.upload(&x).first(n), Sum), total);
        let scan = |g: &Graph, n| algo::inclusive_scan(g, g.upload(&x).first(n), Sum);
        check(&device, &lens, scan, |len| running(&x[..len], u32::wrapping_add));
        let best = |len| (0..len as u32).rev().max_by_key(|&at| x[at as usize]).unwrap_or(u32::MAX);
        let search = |g: &Graph, n| algo::reduce(g, g.upload(&x).first(n), algo::ArgMax);
        check(&device, &lens, search, |len| vec![best(len)]);
    }
    let (device, steps) = (&devices()[1], affines(10_000));
    let scan = |g: &Graph, n| algo::inclusive_scan(g, g.upload(&steps).first(n), Compose);
    check(device, &[10_000, 4097, 2], scan, |len| running(&steps[..len], compose));
}

#[test]
fn sort_and_compact() {
    for (device, lens) in cases() {
        let (keys, values) = (random::<u32>(lens[0]), random::<[u8; 3]>(lens[0]));
        let sorted_values = |len: usize| {
            let mut pairs = Vec::from_iter(keys[..len].iter().zip(&values));
            pairs.sort_by_key(|(key, _)| *key);
            pairs.into_iter().map(|(_, value)| *value).collect()
        };
        let by_key = |g: &Graph, n| {
            algo::sort_by_key(g, g.upload(&keys).first(n), g.upload(&values).first(n)).1
        };
        check(&device, &lens[..3], by_key, sorted_values);

        let flags = Vec::from_iter(keys.iter().map(|key| key % 3));
        let sorted_kept = |g: &Graph, n| {
            let (kept, count) =
                algo::compact(g, g.upload(&keys).first(n), g.upload(&flags).first(n));
            algo::sort(g, kept.first(count))
        };
        check(&device, &lens, sorted_kept, |len| {
            let mut kept = Vec::from_iter(keys[..len].iter().copied().filter(|key| key % 3 > 0));
            kept.sort_unstable();
            kept
        });
    }
}

fn entries<T: Factor>(len: usize, narrow: fn(f32) -> T) -> (Vec<f32>, Vec<T>) {
    let exact = Vec::from_iter(random::<u8>(len).iter().map(|byte| f32::from(byte % 7) - 3.0));
    let narrowed = exact.iter().map(|&entry| narrow(entry)).collect();
    (exact, narrowed)
}

fn product(
    [rows, depth, columns]: [usize; 3],
    term: impl Fn(usize, usize, usize) -> f32,
) -> Vec<f32> {
    let sum = |at: usize| (0..depth).map(|k| term(at / columns, k, at % columns)).sum();
    (0..rows * columns).map(sum).collect()
}

fn check_products<T: Factor>(device: &Device, narrow: fn(f32) -> T) {
    const LENS: &[usize] = &[133, 0, 1, 17];
    for (width, other) in [(24, 12), (7, 5), (24, 1)] {
        let ((x, narrow_x), (w, narrow_w)) =
            (entries(133 * width, narrow), entries(133 * other, narrow));
        let varying = |g: &Graph, n| Matrix::new(g.upload(&narrow_x), n, width);
        let weights = |g: &Graph| Matrix::new(g.upload(&narrow_w[..width * other]), width, other);
        let rows = |g: &Graph, n| algo::matmul(g, varying(g, n), weights(g));
        check(device, LENS, rows, |len| {
            product([len, width, other], |i, k, j| x[i * width + k] * w[k * other + j])
        });
        let columns =
            |g: &Graph, n| algo::matmul(g, weights(g).transposed(), varying(g, n).transposed());
        check(device, LENS, columns, |len| {
            product([other, width, len], |i, k, j| w[k * other + i] * x[j * width + k])
        });
        let depth = |g: &Graph, n: Length| {
            let b = Matrix::new(g.upload(&narrow_w).first(n * other), 133, other);
            algo::matmul(g, varying(g, n).transposed(), b)
        };
        check(device, LENS, depth, |len| {
            product([width, len, other], |i, k, j| x[k * width + i] * w[k * other + j])
        });
    }
}

#[test]
fn products_of_single_floats() {
    devices()[..2].iter().for_each(|device| check_products(device, |entry| entry));
}

#[test]
fn matmul_of_halves() {
    for device in [&Device::sanitizer(), &devices()[1]] {
        check_products(device, f16::from_f32);
    }
}

#[test]
fn the_rows_of_a_block_of_a_wider_matrix() {
    let x = random::<u32>(50 * 12);
    for device in devices() {
        let sums = |g: &Graph, n: Length| {
            let block = Matrix::with_stride(g.upload(&x).first(n * 12).slice(4..), 50, 5, 12);
            algo::reduce_rows(g, block, algo::Max)
        };
        let expected =
            |len| x.chunks(12).take(len).map(|row| *row[4..9].iter().max().unwrap()).collect();
        check(device, &[50, 0, 1, 33], sums, expected);
    }
}

#[test]
fn lengths_that_do_not_fit_are_refused_in_the_words_of_the_call() {
    type Record = dyn Fn(&Graph, Slot<f32>, Length) -> Slot<f32>;
    let refusal = |record: &Record| {
        let g = Graph::new(&devices()[1]);
        g.read(record(&g, g.zeros(12), g.length(4)));
        let error = g.run().expect_err("it should be refused").to_string();
        assert!(error.contains(file!()), "{error}");
        error
    };
    let error = refusal(&|g, x, n| algo::matvec(g, Matrix::new(x.first(n), 2, 2), x.slice(..2)));
    assert!(error.contains("`matvec`") && error.contains("`n * 2`"), "{error}");
    let error = refusal(&|g, x, n| {
        algo::matmul(g, Matrix::new(x, n, 3), Matrix::new(x, n, 3).transposed())
    });
    assert!(error.contains("both vary"), "{error}");
    let error = refusal(&|g, x, _| algo::sort(g, x.first(g.upload(&[13]))));
    assert!(error.starts_with("`sort`") && error.contains("is 13"), "{error}");
    let error = refusal(&|g, x, _| algo::compact(g, x.first(g.upload(&[1])), g.zeros(12)).0);
    assert!(error.contains("`x` and `flags`") && error.contains("same count"), "{error}");
}

#[kernel]
fn take(#[each] y: &mut u32, #[each] x: u32) {
    *y = x;
}

#[test]
fn a_count_may_not_pass_the_length_of_any_slot_of_a_fused_map() {
    for device in &devices()[..2] {
        let g = Graph::new(device);
        let (n, count) = (g.length(8), g.upload(&[6]));
        let (x, y) = (g.upload(&[1; 8]).first(n).first(count), g.scratch(8).first(count));
        g.map(Take { y, x });
        let (out, mut plan) = (g.read(algo::reduce(&g, y, Sum)), g.compile().unwrap());
        assert_eq!(plan.run().unwrap()[out], [6]);
        plan.set_length(n, 2).unwrap();
        let error = plan.run().expect_err("it should be refused").to_string();
        assert!(error.starts_with("`Take`") && error.contains("at most 2"), "{error}");
    }
}

/// Without debug assertions, the nodes that move the other slot's elements are dropped.
#[test]
fn a_count_has_to_fit_both_slots_even_if_one_result_is_unused() {
    type Call = fn(&Graph, Slot<u32>, Slot<u8>) -> Slot<u32>;
    let calls: [Call; 2] = [
        |g, long, short| algo::compact(g, short, long).1,
        |g, long, short| algo::sort_by_key(g, long, short).0,
    ];
    for (device, call) in devices()[..2].iter().flat_map(|it| calls.map(|call| (it, call))) {
        let g = Graph::new(device);
        let count = g.upload(&[6]);
        g.read(call(&g, g.upload(&[1; 8]).first(count), g.zeros(4).first(count)));
        let error = g.run().expect_err("it should be refused").to_string();
        assert!(error.contains("is 6") && error.contains("at most 4"), "{error}");
    }
}

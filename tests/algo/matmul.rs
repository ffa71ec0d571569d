//! `matmul` and `matvec`. Most factors are small whole numbers, whose sums are exact in any order.

use crate::support::{assert_same, devices, sanitizers, sized, small_bindings};
use kernelgraph::algo::{self, Factor, Matrix};
use kernelgraph::{ErrorKind, prelude::*, wgpu};

trait Number: Factor + From<i8> {
    const NAN: Self;
}

impl Number for f32 {
    const NAN: Self = f32::NAN;
}

impl Number for f16 {
    const NAN: Self = f16::NAN;
}

/// Where a factor lies in its slot. All around it is NaN, which any stray read spreads.
#[derive(Clone, Copy, Debug)]
struct Placing {
    by_columns: bool,
    before: usize,
    gap: usize,
}

const ROWS: Placing = Placing { by_columns: false, before: 0, gap: 0 };
const COLUMNS: Placing = Placing { by_columns: true, ..ROWS };
const ORDERS: [[Placing; 2]; 4] =
    [[ROWS, ROWS], [ROWS, COLUMNS], [COLUMNS, ROWS], [COLUMNS, COLUMNS]];

fn place<T: Number>(
    g: &Graph,
    values: &[i8],
    [rows, columns]: [usize; 2],
    at: Placing,
) -> Matrix<T> {
    let (count, len) = if at.by_columns { (columns, rows) } else { (rows, columns) };
    let stride = len + at.gap;
    let mut data = vec![T::NAN; at.before + count * stride + 8];
    for (i, &value) in values.iter().enumerate() {
        let (row, column) = (i / columns, i % columns);
        let index = if at.by_columns { column * stride + row } else { row * stride + column };
        data[at.before + index] = value.into();
    }
    let slot = g.upload(&data).slice(at.before..at.before + count * stride);
    let matrix = match at.gap {
        0 => Matrix::new(slot, count, len),
        _ => Matrix::with_stride(slot, count, len, stride),
    };
    if at.by_columns { matrix.transposed() } else { matrix }
}

pub fn whole_numbers(len: usize, seed: u64) -> Vec<i8> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| rng.i8(-4..=4)).collect()
}

pub fn host_product(a: &[i8], b: &[i8], [rows, depth, columns]: [usize; 3]) -> Vec<f32> {
    let mut c = vec![0.0; rows * columns];
    for (at, &left) in a.iter().enumerate() {
        let (sums, rights) = (&mut c[at / depth * columns..], &b[at % depth * columns..]);
        for column in 0..columns {
            sums[column] += f32::from(left * rights[column]);
        }
    }
    c
}

/// Multiplies in both types, with each pair of placings.
#[track_caller]
fn check(device: &Device, sides @ [rows, depth, columns]: [usize; 3], placings: &[[Placing; 2]]) {
    let (a, b) = (whole_numbers(rows * depth, 1), whole_numbers(depth * columns, 2));
    let expected = host_product(&a, &b, sides);
    for &[left, right] in placings {
        println!("{sides:?} on {device}, {left:?} by {right:?}");
        let (g, a_shape, b_shape) = (Graph::new(device), [rows, depth], [depth, columns]);
        let wide =
            algo::matmul::<f32>(&g, place(&g, &a, a_shape, left), place(&g, &b, b_shape, right));
        let half =
            algo::matmul::<f16>(&g, place(&g, &a, a_shape, left), place(&g, &b, b_shape, right));
        let (wide, half) = (g.read(wide), g.read(half));
        let results = g.run().unwrap();
        assert_same(device, &results[wide], &expected);
        assert_same(device, &results[half], &expected);
    }
}

fn gpus() -> impl Iterator<Item = &'static Device> {
    devices().iter().filter(|device| device.as_wgpu().is_some())
}

#[test]
fn either_factor_may_be_transposed() {
    for device in devices() {
        check(device, [144, 40, 16], &ORDERS);
        check(device, [19, 35, 131], &ORDERS);
    }
}

#[test]
fn sides_of_zero_and_one() {
    for device in devices() {
        for code in 0..27 {
            let sides = [code / 9, code / 3 % 3, code % 3].map(|digit| [0, 1, 3][digit]);
            check(device, sides, &ORDERS[1..3]);
        }
    }
}

#[test]
fn slices_and_strides_read_nothing_else() {
    let at = |by_columns, before, gap| Placing { by_columns, before, gap };
    let placings = [
        [at(false, 1, 0), at(true, 3, 0)],
        [at(false, 8, 8), at(true, 64, 16)],
        [at(true, 5, 3), at(false, 2, 1)],
    ];
    for device in devices() {
        for sides in [[16, 24, 32], [24, 40, 1], [1, 24, 40]] {
            check(device, sides, &placings);
        }
    }
}

#[test]
fn vectors_of_every_length() {
    for device in devices() {
        for [rows, depth] in [[300, 2], [2, 300], [64, 512], [67, 513], [1, 9000], [3, 8200]] {
            check(device, [rows, depth, 1], &ORDERS[1..3]);
        }
    }
}

#[test]
fn a_long_depth_is_shared_out() {
    for device in devices() {
        check(device, [5, 1100, 16], &ORDERS[1..3]);
    }
}

/// Mesa 22 cuts loops short after 65,535 passes, which one loop over this depth would need.
#[test]
fn a_very_long_depth() {
    for device in gpus() {
        check(device, [1, 4_300_000, 1], &ORDERS[1..3]);
    }
}

#[test]
fn random_shapes() {
    let mut rng = fastrand::Rng::with_seed(5);
    for device in gpus() {
        let (longest, count) = (sized(device, 400, 200, 0), sized(device, 30, 10, 0));
        for _ in 0..count {
            let unit = [1, 8, 16][rng.usize(..3)];
            let sides = [(); 3].map(|()| rng.usize(1..longest).next_multiple_of(unit));
            check(device, sides, &[ORDERS[rng.usize(..4)]]);
        }
    }
}

#[test]
fn matrices_larger_than_a_binding() {
    let limits = wgpu::Limits {
        max_storage_buffer_binding_size: 256 << 10,
        ..devices()[1].capabilities().limits.clone()
    };
    let options = Device::options().features(devices()[1].capabilities().features);
    let like_the_first = options.limits(limits).open_gpu().unwrap();
    for device in [like_the_first, small_bindings()].into_iter().take(gpus().count()) {
        for sides in [[304, 32, 320], [400, 401, 9], [9, 400, 401], [500, 301, 1], [2, 140_001, 1]]
        {
            check(&device, sides, &ORDERS[1..3]);
        }
        check(&device, [2, 1, 70_001], &ORDERS[..1]);
    }
}

#[test]
fn clean_under_the_sanitizer() {
    for device in sanitizers() {
        check(&device, [70, 35, 67], &ORDERS[1..3]);
        check(&device, [16, 32, 16], &ORDERS[..1]);
        for sides in [[9, 304, 1], [40, 301, 1], [2, 8200, 1]] {
            check(&device, sides, &ORDERS[1..3]);
        }
    }
}

#[test]
fn half_precision_sums_in_f32() {
    for device in devices() {
        // Each product is past `f16::MAX`, and needs more than its 11 bits.
        let g = Graph::new(device);
        let values = g.upload(&[f16::from_f32(257.0); 16 * 16]);
        let a = Matrix::new(values, 16, 16);
        let (c, y) = (algo::matmul(&g, a, a), algo::matvec(&g, a, values.slice(3..19)));
        let (c, y) = (g.read(c), g.read(y));
        let results = g.run().unwrap();
        assert_same(device, &results[c], &[16.0 * 257.0 * 257.0; 16 * 16]);
        assert_same(device, &results[y], &[16.0 * 257.0 * 257.0; 16]);
    }
}

#[test]
fn single_precision_keeps_every_bit_of_a_factor() {
    let values = Vec::from_iter((0..20 * 20).map(|i| (i as f32 + 0.1).sqrt()));
    let identity = Vec::from_iter((0..20 * 20).map(|i| f32::from(i % 21 == 0)));
    for device in devices() {
        let g = Graph::new(device);
        let [a, b] = [&values, &identity].map(|data| Matrix::new(g.upload(data), 20, 20));
        let c = g.read(algo::matmul(&g, a, b));
        assert_same(device, &g.run().unwrap()[c], &values);
    }
}

#[test]
fn products_chain_and_replay() {
    for device in devices() {
        let g = Graph::new(device);
        let (input, x) = (g.input(4), g.upload(&[1.0, 10.0]));
        let a = Matrix::new(input, 2, 2);
        let y = g.read(algo::matvec(&g, Matrix::new(algo::matmul(&g, a, a), 2, 2), x));
        let mut plan = g.compile().unwrap();
        for (a, expected) in [([1., 2., 3., 4.], [107., 235.]), ([0., 1., 1., 0.], [1., 10.])] {
            plan.write(input, &a).unwrap();
            assert_same(device, &plan.run().unwrap()[y], &expected);
        }
    }
}

#[test]
fn half_precision_uses_cooperative_matrices_where_there_are_some() {
    for device in devices() {
        let g = Graph::new(device);
        let a = Matrix::new(g.zeros::<f16>(32 * 32), 32, 32);
        g.read(algo::matmul(&g, a, a));
        let has_them = device.capabilities().cooperative_matrices.iter().any(|shape| {
            use wgpu::CooperativeScalarType::{F16, F32};
            let is_square = shape.m_size == shape.n_size && shape.n_size == shape.k_size;
            is_square && (shape.ab_type, shape.cr_type) == (F16, F32)
        });
        // Of these devices, only the GPU with all its features is meant to have them.
        if !has_them && std::ptr::eq(device, &devices()[1]) {
            skips::cannot_run(format!("{device} has no cooperative matrices"));
        }
        let plan = g.compile().unwrap().to_string();
        assert_eq!(plan.contains("Cooperative"), has_them, "on {device}: {plan}");
    }
}

/// `record` stands on the line of the call.
#[track_caller]
pub fn assert_refused<R>(words: &[&str], record: impl FnOnce(&Graph) -> R) -> ErrorKind {
    let (g, here) = (Graph::new(&Device::cpu()), std::panic::Location::caller());
    record(&g);
    let error = g.compile().expect_err("it compiled");
    let at = error.recorded_at().expect("it names no line");
    assert_eq!((at.file(), at.line()), (here.file(), here.line()), "{error}");
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}");
    error.kind()
}

fn zeros(g: &Graph, len: usize, rows: usize, columns: usize) -> Matrix<f32> {
    Matrix::new(g.zeros(len), rows, columns)
}

#[test]
fn shapes_that_disagree_are_refused() {
    let words = ["`matmul`", "2 x 3", "4 x 2"];
    let kind = assert_refused(&words, |g| algo::matmul(g, zeros(g, 6, 2, 3), zeros(g, 8, 4, 2)));
    assert_eq!(kind, ErrorKind::Invalid);
    let words = ["`matvec`", "2 x 3", "has 2"];
    assert_refused(&words, |g| algo::matvec(g, zeros(g, 6, 2, 3), g.zeros(2)));
}

#[test]
fn a_shape_that_does_not_fit_its_slot_is_refused() {
    assert_refused(&["`a`", "6", "has 5"], |g| algo::matvec(g, zeros(g, 5, 2, 3), g.zeros(3)));
    assert_refused(&["`b`", "has 7"], |g| algo::matmul(g, zeros(g, 2, 1, 2), zeros(g, 7, 2, 3)));
    let strided = |g: &Graph, stride| Matrix::with_stride(g.zeros::<f32>(12), 2, 3, stride);
    assert_refused(&["13", "has 12"], |g| algo::matvec(g, strided(g, 10), g.zeros(3)));
    assert_refused(&["has 12"], |g| algo::matvec(g, strided(g, usize::MAX), g.zeros(3)));
}

#[test]
fn bad_slots_are_refused_even_in_an_empty_product() {
    let foreign = zeros(&Graph::new(&Device::cpu()), 0, 0, 3);
    assert_refused(&["`a`", "another graph"], |g| algo::matvec(g, foreign, g.zeros(3)));
    let cut = |g: &Graph| g.zeros(8).slice(7..10);
    assert_refused(&["`x`", "7..10"], |g| algo::matvec(g, zeros(g, 0, 0, 3), cut(g)));
    assert_refused(&["0..3"], |g| algo::matvec(g, zeros(g, 6, 2, 3), g.scratch(3)));
}

#[test]
fn a_result_that_no_device_holds_is_refused() {
    let tall = |g: &Graph| zeros(g, 0, usize::MAX, 0);
    let words = ["`matmul`", "at most"];
    let kind = assert_refused(&words, |g| algo::matmul(g, tall(g), tall(g).transposed()));
    assert_eq!(kind, ErrorKind::Unsupported);
}

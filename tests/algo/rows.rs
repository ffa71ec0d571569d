//! Reductions along rows and columns, and the indices of extremes.

use crate::operators::{Compose, affines, compose};
use crate::support::{assert_same, devices, random, run, sized, small_bindings};
use kernelgraph::algo::{self, ArgMax, ArgMin, Matrix, Sum};
use kernelgraph::{Device, Graph};

fn column<T: Copy>(x: &[T], columns: usize, at: usize) -> impl Iterator<Item = T> {
    x.iter().copied().skip(at).step_by(columns)
}

fn check_sums(device: &Device, [rows, columns]: [usize; 2]) {
    println!("{rows} x {columns} on {device}");
    let x = random::<u32>(rows * columns);
    let of_row =
        |row: usize| x[row * columns..][..columns].iter().copied().fold(0, u32::wrapping_add);
    let found = run(device, &x, |g, x| algo::reduce_rows(g, Matrix::new(x, rows, columns), Sum));
    assert_same(device, &found, &Vec::from_iter((0..rows).map(of_row)));
    let found = run(device, &x, |g, x| {
        algo::reduce_rows(g, Matrix::new(x, rows, columns).transposed(), Sum)
    });
    let of_column = |at| column(&x, columns, at).fold(0, u32::wrapping_add);
    assert_same(device, &found, &Vec::from_iter((0..columns).map(of_column)));
}

#[test]
fn sums_of_any_shape() {
    for device in devices().iter().cloned().chain([Device::sanitizer()]) {
        let long = sized(&device, 3_000_001, 100_001, 9001);
        for shape in [[0, 3], [3, 0], [1, 1], [5, 7], [257, 3], [33, 130], [2, long]] {
            check_sums(&device, shape);
        }
    }
}

#[test]
fn beyond_the_binding_limit() {
    for shape in [[3, 100_001], [700, 301]] {
        check_sums(&small_bindings(), shape);
    }
}

#[test]
fn an_operator_that_does_not_commute_sees_the_elements_in_order() {
    for (device, [rows, columns]) in
        devices().iter().cycle().zip([[9, 1030], [3, 20_011], [130, 67]])
    {
        let x = affines(rows * columns);
        let found =
            run(device, &x, |g, x| algo::reduce_rows(g, Matrix::new(x, rows, columns), Compose));
        let expected = x.chunks(columns).map(|row| row.iter().copied().reduce(compose).unwrap());
        assert_same(device, &found, &Vec::from_iter(expected));
        let found = run(device, &x, |g, x| {
            algo::reduce_rows(g, Matrix::new(x, rows, columns).transposed(), Compose)
        });
        let expected = (0..columns).map(|at| column(&x, columns, at).reduce(compose).unwrap());
        assert_same(device, &found, &Vec::from_iter(expected));
    }
}

#[test]
fn the_first_of_equal_extremes_wins() {
    for device in devices().iter().cloned().chain([Device::sanitizer(), small_bindings()]) {
        let len = sized(&device, 5_000_001, 200_001, 20_001);
        let x = Vec::from_iter(random::<i16>(len).iter().map(|&it| i32::from(it) / 64));
        let first =
            |wanted: Option<&i32>| x.iter().position(|it| Some(it) == wanted).unwrap() as u32;
        assert_eq!(run(&device, &x, |g, x| algo::reduce(g, x, ArgMax)), [first(x.iter().max())]);
        assert_eq!(run(&device, &x, |g, x| algo::reduce(g, x, ArgMin)), [first(x.iter().min())]);
    }
}

#[test]
fn extremes_of_floats_ignore_nan_and_the_sign_of_zero() {
    const NAN: f32 = f32::NAN;
    const INFINITY: f32 = f32::INFINITY;
    let rows = [
        ([NAN, -1.5, 2.0, -NAN], [1, 2]),
        ([0.0, -0.0, -0.0, 0.0], [0, 0]),
        ([NAN, NAN, -INFINITY, NAN], [2, 2]),
        ([INFINITY, -2.0, -3.0, INFINITY], [2, 0]),
        ([NAN; 4], [u32::MAX; 2]),
    ];
    let x = rows.map(|(row, _)| row);
    for device in devices() {
        let least = run(device, x.as_flattened(), |g, x| {
            algo::reduce_rows(g, Matrix::new(x, 5, 4), ArgMin)
        });
        assert_eq!(least, rows.map(|(_, [least, _])| least));
        let greatest = run(device, x.as_flattened(), |g, x| {
            algo::reduce_rows(g, Matrix::new(x, 5, 4), ArgMax)
        });
        assert_eq!(greatest, rows.map(|(_, [_, greatest])| greatest));
        assert_eq!(run(device, &[0_u32; 0], |g, x| algo::reduce(g, x, ArgMax)), [u32::MAX]);
        assert_eq!(run(device, &[u32::MAX; 2], |g, x| algo::reduce(g, x, ArgMin)), [0]);
    }
}

#[test]
fn a_plan_names_workspace_once_and_only_where_it_is_used() {
    let g = Graph::new(&Device::cpu());
    let sums = algo::inclusive_scan(&g, g.label(g.upload(&[1_u32; 9000]), "x"), algo::Sum);
    let best = algo::reduce(&g, g.label(sums, "sums").slice(..2), algo::ArgMax);
    g.read(g.label(best, "best"));
    let plan = g.compile().unwrap().to_string();
    assert!(plan.contains("; reads x; writes sums, workspace\n"), "{plan}");
    assert!(plan.contains("; reads sums[0..2]; writes best\n"), "{plan}");
}

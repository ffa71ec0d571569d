//! `algo::matmul` and `algo::matvec`, on round and on odd shapes.

use crate::harness::{Bench, Figures, Result, Setup, check_product, device_time, noise};
use kernelgraph::algo::{self, Factor, Matrix};
use kernelgraph::prelude::*;

/// Rows, depth and columns.
const SQUARE: [usize; 3] = [4096; 3];
const ODD: [usize; 3] = [4000, 4001, 4003];

/// How the right factor of a product, or the matrix of `matvec`, lies in memory.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    AlongDepth,
    AcrossDepth,
}

pub fn rows(bench: &mut Bench) {
    use Order::{AcrossDepth, AlongDepth};
    bench.row("matmul-f32", |setup| product::<f32>(setup, SQUARE, AlongDepth));
    bench.row("matmul-f32/untransposed", |setup| product::<f32>(setup, SQUARE, AcrossDepth));
    bench.row("matmul-f32-odd", |setup| product::<f32>(setup, ODD, AlongDepth));
    bench.row("matmul-f16", |setup| product::<f16>(setup, SQUARE, AlongDepth));
    bench.row("matmul-f16/untransposed", |setup| product::<f16>(setup, SQUARE, AcrossDepth));
    bench.row("matmul-f16-odd", |setup| product::<f16>(setup, ODD, AlongDepth));
    bench.row("matvec-f16", |setup| matvec(setup, [16384; 2], AlongDepth));
    bench.row("matvec-f16-transposed", |setup| matvec(setup, [16384; 2], AcrossDepth));
    bench.row("matvec-f16-oblong", |setup| matvec(setup, [4096, 11008], AlongDepth));
    bench.row("matvec-f16-odd", |setup| matvec(setup, [8000, 8003], AlongDepth));
}

trait Number: Factor {
    fn nearest(value: f32) -> Self;
}

impl Number for f32 {
    fn nearest(value: f32) -> Self {
        value
    }
}

impl Number for f16 {
    fn nearest(value: f32) -> Self {
        Self::from_f32(value)
    }
}

/// Random numbers that `T` holds exactly, on the host and on the device.
fn random<T: Number>(g: &Graph, len: usize, seed: u64) -> (Vec<f32>, Slot<T>) {
    let values: Vec<T> = noise(len, seed).into_iter().map(T::nearest).collect();
    (values.iter().map(|&value| value.into()).collect(), g.upload(&values))
}

/// A random matrix, which the host holds row by row in either case.
fn matrix<T: Number>(g: &Graph, [rows, depth]: [usize; 2], order: Order) -> (Vec<f32>, Matrix<T>) {
    let (values, slot) = random(g, rows * depth, 7);
    if order == Order::AlongDepth {
        return (values, Matrix::new(slot, rows, depth));
    }
    let mut by_rows = vec![0.0; values.len()];
    for first in (0..rows).step_by(16) {
        for (k, column) in values.chunks(rows).enumerate() {
            (first..rows.min(first + 16)).for_each(|row| by_rows[row * depth + k] = column[row]);
        }
    }
    (by_rows, Matrix::new(slot, depth, rows).transposed())
}

/// Times the graph with the least read that keeps it from being dropped, then reads all of `c`.
fn time_and_read(g: &Graph, c: Slot<f32>) -> Result<(std::time::Duration, Vec<f32>)> {
    g.read(c.slice(..1));
    let (time, all) = (device_time(&mut g.compile()?)?, g.read(c));
    Ok((time, g.run()?.take(all)))
}

fn product<T: Number>(setup: &Setup, sides: [usize; 3], order: Order) -> Result<Figures> {
    let [rows, depth, columns] = sides.map(|side| setup.size(side, side - 3840));
    let g = Graph::new(&setup.device);
    let (host_a, a) = random::<T>(&g, rows * depth, 6);
    let (host_b, b) = matrix::<T>(&g, [columns, depth], order);
    let (time, c) =
        time_and_read(&g, algo::matmul(&g, Matrix::new(a, rows, depth), b.transposed()))?;
    check_product(&host_a, &host_b, &c, depth)?;
    let name = if order == Order::AlongDepth { "A·Bᵀ" } else { "A·B" };
    Ok(Figures {
        work: format!("{name}, {rows} × {depth} × {columns}"),
        time,
        baseline: None,
        note: format!("{:.1} TFLOP/s", 2e-12 * (c.len() * depth) as f64 / time.as_secs_f64()),
    })
}

fn matvec(setup: &Setup, sides: [usize; 2], order: Order) -> Result<Figures> {
    let [rows, depth] = sides.map(|side| setup.size(side, side / 16));
    let g = Graph::new(&setup.device);
    let ((host_a, a), (host_x, x)) =
        (matrix::<f16>(&g, [rows, depth], order), random(&g, depth, 8));
    let (time, y) = time_and_read(&g, algo::matvec(&g, a, x))?;
    check_product(&host_a, &host_x, &y, depth)?;
    let name = if order == Order::AlongDepth { "A·x" } else { "Aᵀ·x" };
    Ok(Figures {
        work: format!("{name}, {rows} × {depth}"),
        time,
        baseline: None,
        note: format!("{:.0} GB/s", 2e-9 * host_a.len() as f64 / time.as_secs_f64()),
    })
}

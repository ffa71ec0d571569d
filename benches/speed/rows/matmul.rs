//! `algo::matmul` and `algo::matvec`, on round and on odd shapes.

use crate::harness::{Bench, Figures, Result, Setup, chained_time, check_product, noise};
use kernelgraph::algo::{self, Bits, Factor, Matrix, Product, QuantisedMatrix};
use kernelgraph::prelude::*;
use rayon::prelude::*;
use std::time::Duration;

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
    bench.row("matvec-8-bit", |setup| quantised_matvec(setup, [4096, 11008], Bits::Eight));
    bench.row("matvec-4-bit", |setup| quantised_matvec(setup, [4096, 11008], Bits::Four));
    bench.row("matvec-f16-odd", |setup| matvec(setup, [8000, 8003], AlongDepth));
}

pub trait Number: Factor + Send + Sync {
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

/// A matrix of random numbers that `T` holds exactly.
struct Random<T> {
    /// Row by row, whatever the order on the device.
    host: Vec<f32>,
    buffer: Buffer<T>,
    shape: [usize; 2],
    order: Order,
}

impl<T: Number> Random<T> {
    fn new(
        setup: &Setup,
        shape @ [rows, depth]: [usize; 2],
        order: Order,
        seed: u64,
    ) -> Result<Self> {
        let values: Vec<T> = noise(rows * depth, seed).into_par_iter().map(T::nearest).collect();
        let entry = |at: usize| match order {
            Order::AlongDepth => values[at].into(),
            Order::AcrossDepth => values[at % depth * rows + at / depth].into(),
        };
        let host = (0..values.len()).into_par_iter().map(entry).collect();
        Ok(Self { host, buffer: setup.device.upload(&values)?, shape, order })
    }

    fn matrix(&self, g: &Graph) -> Matrix<T> {
        let ([rows, depth], slot) = (self.shape, g.import(&self.buffer));
        match self.order {
            Order::AlongDepth => Matrix::new(slot, rows, depth),
            Order::AcrossDepth => Matrix::new(slot, depth, rows).transposed(),
        }
    }
}

/// Checks that `record` gives `a·bᵀ`, and times it.
fn measure<T: Number>(
    setup: &Setup,
    [a, b]: [&Random<T>; 2],
    calls: usize,
    record: impl Fn(&Graph) -> Slot<f32>,
) -> Result<Duration> {
    let g = Graph::new(&setup.device);
    let c = g.read(record(&g));
    check_product(&a.host, &b.host, &g.run()?[c], a.shape[1])?;

    let g = Graph::new(&setup.device);
    let input = g.import(&a.buffer).slice(..2).cast();
    chained_time(&g, input, setup.size(calls, 1), || record(&g).cast())
}

fn product<T: Number>(setup: &Setup, sides: [usize; 3], order: Order) -> Result<Figures> {
    chain_of_products::<T>(setup, sides.map(|side| setup.size(side, side - 3840)), order, 20)
}

/// A small `A·Bᵀ`, by its rows, depth and columns.
pub fn layer<T: Number>(setup: &Setup, sides: [usize; 3]) -> Result<Figures> {
    chain_of_products::<T>(setup, sides, Order::AlongDepth, 300)
}

fn chain_of_products<T: Number>(
    setup: &Setup,
    [rows, depth, columns]: [usize; 3],
    order: Order,
    calls: usize,
) -> Result<Figures> {
    let a = Random::<T>::new(setup, [rows, depth], Order::AlongDepth, 6)?;
    let b = Random::<T>::new(setup, [columns, depth], order, 7)?;
    let time = measure(setup, [&a, &b], calls, |g| {
        algo::matmul(g, a.matrix(g), b.matrix(g).transposed())
    })?;
    let name = if order == Order::AlongDepth { "A·Bᵀ" } else { "A·B" };
    let work = 2.0 * (rows * depth * columns) as f64;
    Ok(Figures {
        work: format!("{name}, {rows} × {depth} × {columns}"),
        time,
        baseline: None,
        note: format!("{:.1} TFLOP/s", 1e-12 * work / time.as_secs_f64()),
    })
}

fn matvec(setup: &Setup, sides: [usize; 2], order: Order) -> Result<Figures> {
    let [rows, depth] = sides.map(|side| setup.size(side, side / 16));
    let a = Random::<f16>::new(setup, [rows, depth], order, 8)?;
    let x = Random::<f16>::new(setup, [1, depth], Order::AlongDepth, 9)?;
    let time =
        measure(setup, [&a, &x], 200, |g| algo::matvec(g, a.matrix(g), g.import(&x.buffer)))?;
    let name = if order == Order::AlongDepth { "A·x" } else { "Aᵀ·x" };
    Ok(Figures {
        work: format!("{name}, {rows} × {depth}"),
        time,
        baseline: None,
        note: format!("{:.0} GB/s", 2e-9 * a.host.len() as f64 / time.as_secs_f64()),
    })
}

fn quantised_matvec(setup: &Setup, sides: [usize; 2], bits: Bits) -> Result<Figures> {
    let [rows, depth] = sides.map(|side| setup.size(side, side / 8));
    // With -1 in each block and eighths elsewhere, quantising loses nothing.
    let level = |(at, it): (usize, f32)| if at % 32 == 0 { -1.0 } else { (it * 7.0).round() / 8.0 };
    let host = Vec::from_iter(noise(rows * depth, 8).into_iter().enumerate().map(level));
    let weights = algo::quantise(&host, depth, bits)?;
    let (codes, scales) =
        (setup.device.upload(&weights.codes)?, setup.device.upload(&weights.scales)?);
    let x = Random::<f32>::new(setup, [1, depth], Order::AlongDepth, 9)?;
    let record = |g: &Graph| {
        let a = QuantisedMatrix::new(g.import(&codes), g.import(&scales), bits, rows, depth);
        Product::new(a, x.matrix(g).transposed()).record(g)
    };
    let g = Graph::new(&setup.device);
    let y = g.read(record(&g));
    check_product(&host, &x.host, &g.run()?[y], depth)?;

    let g = Graph::new(&setup.device);
    let input = g.import(&codes);
    let time = chained_time(&g, input, setup.size(200, 1), || record(&g).cast())?;
    let note = format!("{:.0} G weights/s", 1e-9 * host.len() as f64 / time.as_secs_f64());
    Ok(Figures { work: format!("A·x, {rows} × {depth}"), time, baseline: None, note })
}

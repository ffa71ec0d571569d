//! Conjugate gradients in `f32`, as a loop on the device that ends by itself.
//!
//! The device sees the system scaled to a diagonal of ones and a right side of at most one. That is
//! Jacobi's preconditioner, and it keeps squares within `f32` whatever the units of the problem.

use crate::sparse::Sparse;
use kernelgraph::bytemuck::{Pod, Zeroable};
use kernelgraph::prelude::*;
use kernelgraph::{Plan, Readback, Result, algo};

/// A long solve returns to the host this often, to show its progress.
const STEPS_PER_RUN: usize = 1000;
const MAX_STEPS: usize = 20_000;
/// The device stops when the residual is this small beside the right side.
#[gpu]
const TOLERANCE: f32 = 1e-6;

#[gpu]
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Progress {
    steps: u32,
    /// Of the residual: at first, before this step, and after it.
    first_square: f32,
    old_square: f32,
    square: f32,
}

/// `q = A p`.
#[kernel]
fn multiply(starts: &[u32], columns: &[u32], values: &[f32], p: &[f32], #[each] q: &mut f32) {
    let row = global_index();
    let entries = starts[row] as usize..starts[row + 1] as usize;
    *q = entries.map(|at| values[at] * p[columns[at] as usize]).sum();
}

#[kernel]
fn times(#[each] a: f32, #[each] b: f32, #[each] terms: &mut f32) {
    *terms = a * b;
}

/// The map runs inside the sum, so the terms never reach memory.
fn dot(g: &Graph, a: Slot<f32>, b: Slot<f32>) -> Slot<f32> {
    let terms = g.scratch(a.len());
    g.map(Times { a, b, terms });
    algo::reduce(g, terms, algo::Sum)
}

/// Moves `x` along `p`.
#[kernel]
fn advance(
    progress: &Progress,
    curvature: &f32,
    #[each] p: f32,
    #[each] q: f32,
    #[each] x: &mut f32,
    #[each] residual: &mut f32,
) {
    // No step helps along a direction in which the matrix is not positive.
    let step = if *curvature > 0.0 { progress.square / *curvature } else { f32::NAN };
    *x += step * p;
    *residual -= step * q;
}

/// Counts a step, and decides whether there is another. NaN ends the loop too.
#[kernel]
fn judge(#[each] square: f32, #[each] progress: &mut Progress, #[each] goes_on: &mut u32) {
    *progress =
        Progress { steps: progress.steps + 1, old_square: progress.square, square, ..*progress };
    *goes_on = u32::from(square > TOLERANCE * TOLERANCE * progress.first_square);
}

/// Chooses the next direction.
#[kernel]
fn turn(progress: &Progress, #[each] residual: f32, #[each] p: &mut f32) {
    *p = residual + progress.square / progress.old_square * *p;
}

/// One matrix on a device, ready for any number of right sides.
pub struct Solver {
    /// What each row, and the column of that number, is divided by.
    scales: Vec<f64>,
    solution: Buffer<f32>,
    residual: Buffer<f32>,
    direction: Buffer<f32>,
    progress: Buffer<Progress>,
    last_progress: Readback<Progress>,
    plan: Plan,
}

impl Solver {
    pub fn new(device: &Device, a: &Sparse) -> Result<Self> {
        let scales: Vec<_> = a.diagonal.iter().map(|value| value.sqrt()).collect();
        let mut values = Vec::with_capacity(a.values.len());
        for (row, scale) in scales.iter().enumerate() {
            values
                .extend(a.row(row).map(|(column, value)| (value / scale / scales[column]) as f32));
        }
        let vector = || device.zeros(a.rows());
        let (solution, residual, direction) = (vector()?, vector()?, vector()?);
        let progress = device.zeros(1)?;

        let g = Graph::new(device);
        let (starts, columns) = (g.upload(&a.starts), g.upload(&a.columns));
        let (values, goes_on) = (g.upload(&values), g.upload(&[1]));
        let [x, r, p] = [&solution, &residual, &direction].map(|buffer| g.import(buffer));
        let so_far = g.import(&progress);
        g.repeat_while(goes_on, STEPS_PER_RUN, |g| {
            let q = g.scratch(a.rows());
            g.map(Multiply { starts, columns, values, p, q });
            g.map(Advance { progress: so_far, curvature: dot(g, p, q), p, q, x, residual: r });
            g.map(Judge { square: dot(g, r, r), progress: so_far, goes_on });
            g.map(Turn { progress: so_far, residual: r, p });
        });
        let (last_progress, plan) = (g.read(so_far), g.compile()?);
        Ok(Self { scales, solution, residual, direction, progress, last_progress, plan })
    }

    /// The largest element of a right side, once it is scaled like the rows.
    pub fn size_of(&self, b: &[f64]) -> f64 {
        b.iter().zip(&self.scales).map(|(b, scale)| (b / scale).abs()).fold(0.0, f64::max)
    }

    /// The `x` of `A x = b`, as closely as `f32` finds it, unless the residual does not vanish.
    pub fn solve(&mut self, b: &[f64]) -> Result<Option<Vec<f64>>> {
        let size = self.size_of(b);
        let b: Vec<_> =
            b.iter().zip(&self.scales).map(|(b, scale)| (b / scale / size) as f32).collect();
        let square = b.iter().map(|&b| f64::from(b * b)).sum::<f64>() as f32;
        self.solution.write(&vec![0.0; b.len()])?;
        self.residual.write(&b)?;
        self.direction.write(&b)?;
        self.progress.write(&[Progress {
            steps: 0,
            first_square: square,
            old_square: square,
            square,
        }])?;

        for _ in 0..MAX_STEPS / STEPS_PER_RUN {
            let Progress { steps, first_square, square, .. } =
                self.plan.run()?[self.last_progress][0];
            println!("step {steps:5}: residual {:.2e}", (square / first_square).sqrt());
            if square <= TOLERANCE * TOLERANCE * first_square {
                let x = self.solution.to_vec()?.into_iter().zip(&self.scales);
                return Ok(Some(x.map(|(x, scale)| f64::from(x) * size / scale).collect()));
            } else if !square.is_finite() {
                break;
            }
        }
        Ok(None)
    }
}

//! Conjugate gradients in `f32`, with every scalar kept on the device.
//!
//! The device sees the system scaled to a diagonal of ones and a right side of at most one. That is
//! Jacobi's preconditioner, and it keeps squares within `f32` whatever the units of the problem.

use crate::sparse::Sparse;
use kernelgraph::prelude::*;
use kernelgraph::{Plan, Readback, Result, algo};

/// The host looks at the residual only this often.
const STEPS_PER_RUN: usize = 25;
const MAX_STEPS: usize = 20_000;
/// The device stops when the residual is this small beside the right side.
const TOLERANCE: f32 = 1e-6;

/// `q = A p`, and the terms of `p · q`.
#[kernel]
fn multiply(
    starts: &[u32],
    columns: &[u32],
    values: &[f32],
    p: &[f32],
    #[each] q: &mut f32,
    #[each] term: &mut f32,
) {
    let row = global_index();
    let entries = starts[row] as usize..starts[row + 1] as usize;
    *q = entries.map(|at| values[at] * p[columns[at] as usize]).sum();
    *term = p[row] * *q;
}

/// Once the system is solved both are zero, and the remaining steps change nothing.
#[gpu]
fn ratio(a: f32, b: f32) -> f32 {
    if b > 0.0 { a / b } else { 0.0 }
}

/// Moves `x` along `p`, and gives the terms of the new residual's square.
#[kernel]
fn advance(
    square: &f32,
    curvature: &f32,
    #[each] p: f32,
    #[each] q: f32,
    #[each] state: &mut [f32; 2],
    #[each] term: &mut f32,
) {
    let step = ratio(*square, *curvature);
    let [x, residual] = state;
    *x += step * p;
    *residual -= step * q;
    *term = *residual * *residual;
}

/// Chooses the next direction.
#[kernel]
fn turn(new: &f32, old: &f32, #[each] state: [f32; 2], #[each] p: &mut f32) {
    *p = state[1] + ratio(*new, *old) * *p;
}

/// One matrix on a device, ready for any number of right sides.
pub struct Solver {
    /// What each row, and the column of that number, is divided by.
    scales: Vec<f64>,
    /// Each row's element of `x`, and of the residual.
    states: Buffer<[f32; 2]>,
    direction: Buffer<f32>,
    /// Of the residual.
    square: Buffer<f32>,
    last_square: Readback<f32>,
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
        let (states, direction) = (device.zeros(a.rows())?, device.zeros(a.rows())?);
        let square = device.zeros(1)?;

        let g = Graph::new(device);
        let (starts, columns) = (g.upload(&a.starts), g.upload(&a.columns));
        let values = g.upload(&values);
        let (state, p, old) = (g.import(&states), g.import(&direction), g.import(&square));
        let (q, term) = (g.scratch(a.rows()), g.scratch(a.rows()));
        for _ in 0..STEPS_PER_RUN {
            g.map(Multiply { starts, columns, values, p, q, term });
            let curvature = algo::reduce(&g, term, algo::Sum);
            g.map(Advance { square: old, curvature, p, q, state, term });
            let new = algo::reduce(&g, term, algo::Sum);
            g.map(Turn { new, old, state, p });
            g.copy(new, old);
        }
        let last_square = g.read(old);
        Ok(Self { scales, states, direction, square, last_square, plan: g.compile()? })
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
        let first_square = b.iter().map(|&b| f64::from(b * b)).sum::<f64>() as f32;
        self.states.write(&b.iter().map(|&b| [0.0, b]).collect::<Vec<_>>())?;
        self.direction.write(&b)?;
        self.square.write(&[first_square])?;

        for run in 1..=MAX_STEPS / STEPS_PER_RUN {
            let residual = (self.plan.run()?[self.last_square][0] / first_square).sqrt();
            if residual <= TOLERANCE || run.is_power_of_two() {
                println!("step {:5}: residual {residual:.2e}", run * STEPS_PER_RUN);
            }
            if residual <= TOLERANCE {
                let states = self.states.to_vec()?.into_iter().zip(&self.scales);
                return Ok(Some(
                    states.map(|([x, _], scale)| f64::from(x) * size / scale).collect(),
                ));
            } else if !residual.is_finite() {
                break;
            }
        }
        Ok(None)
    }
}

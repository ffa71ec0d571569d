//! Solves a sparse system `A x = b` by conjugate gradients, with every scalar kept on the device.
//!
//! `cargo run --release --example conjugate_gradient [-- MATRIX.mtx | SIDE]`
//!
//! `A` comes from a Matrix Market file, or is Poisson's equation on a square grid.

mod market;
mod sparse;

use kernelgraph::algo;
use kernelgraph::prelude::*;
use sparse::Sparse;
use std::error::Error;
use std::process::ExitCode;

/// The host looks at the residual only this often.
const STEPS_PER_RUN: usize = 25;
const MAX_STEPS: usize = 20_000;
/// Of the residual, relative to `b`: where the device stops, and what the host then accepts.
const TOLERANCE: f32 = 1e-6;
const ACCEPTED: f64 = 1e-3;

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

/// Moves `x` along `p`, and gives the terms of the new residual's weighted square.
#[kernel]
fn advance(
    square: &f32,
    curvature: &f32,
    #[each] p: f32,
    #[each] q: f32,
    #[each] diagonal: f32,
    #[each] state: &mut [f32; 2],
    #[each] term: &mut f32,
) {
    let step = ratio(*square, *curvature);
    let [x, residual] = state;
    *x += step * p;
    *residual -= step * q;
    *term = *residual * *residual / diagonal;
}

/// Chooses the next direction. Dividing by the diagonal is Jacobi's preconditioner.
#[kernel]
fn turn(new: &f32, old: &f32, #[each] state: [f32; 2], #[each] diagonal: f32, #[each] p: &mut f32) {
    *p = state[1] / diagonal + ratio(*new, *old) * *p;
}

fn solve(device: &Device, a: &Sparse, b: &[f32]) -> Result<Vec<f32>, Box<dyn Error>> {
    let direction: Vec<_> = b.iter().zip(&a.diagonal).map(|(b, diagonal)| b / diagonal).collect();
    let first_square: f32 = b.iter().zip(&direction).map(|(b, p)| b * p).sum();
    // Each row's element of `x`, and of the residual.
    let states = device.upload(&b.iter().map(|&b| [0.0, b]).collect::<Vec<_>>())?;

    let g = Graph::new(device);
    let (starts, columns) = (g.upload(&a.starts), g.upload(&a.columns));
    let (values, diagonal) = (g.upload(&a.values), g.upload(&a.diagonal));
    let (state, p) = (g.import(&states), g.import(&device.upload(&direction)?));
    let square = g.import(&device.upload(&[first_square])?);
    let (q, term) = (g.scratch(b.len()), g.scratch(b.len()));
    for _ in 0..STEPS_PER_RUN {
        g.map(Multiply { starts, columns, values, p, q, term });
        let curvature = algo::reduce(&g, term, algo::Sum);
        g.map(Advance { square, curvature, p, q, diagonal, state, term });
        let new = algo::reduce(&g, term, algo::Sum);
        g.map(Turn { new, old: square, state, diagonal, p });
        g.copy(new, square);
    }
    let square = g.read(square);
    let mut plan = g.compile()?;

    for (run, steps) in (STEPS_PER_RUN..=MAX_STEPS).step_by(STEPS_PER_RUN).enumerate() {
        let residual = ratio(plan.run()?[square][0], first_square).sqrt();
        if residual <= TOLERANCE || (run + 1).is_power_of_two() {
            println!("step {steps:5}: residual {residual:.2e}");
        }
        if residual <= TOLERANCE {
            return Ok(states.to_vec()?.iter().map(|&[x, _]| x).collect());
        } else if !residual.is_finite() {
            break;
        }
    }
    Err("the residual does not vanish: the matrix is not positive definite, or too ill-conditioned for f32".into())
}

fn run() -> Result<(), Box<dyn Error>> {
    let argument = std::env::args_os().nth(1).unwrap_or("256".into());
    let a = match argument.to_str().and_then(|text| text.parse().ok()) {
        Some(side) => Sparse::poisson(side)?,
        None => market::read(argument.as_ref())?,
    };
    let device = Device::new()?;
    let rows = a.diagonal.len();
    println!("{rows} unknowns and {} entries, on {device}", a.values.len());

    let wanted: Vec<_> = (0..rows).map(|row| 1.0 + (row % 7) as f32).collect();
    let b: Vec<_> = a.times(&wanted).map(|b| b as f32).collect();
    if b.iter().all(|&b| b == 0.0) {
        return Err("the matrix is singular".into());
    }
    let x = solve(&device, &a, &b)?;

    let error: f64 = a.times(&x).zip(&b).map(|(ax, &b)| (ax - f64::from(b)).powi(2)).sum();
    let size: f64 = b.iter().map(|&b| f64::from(b).powi(2)).sum();
    if error.sqrt() <= ACCEPTED * size.sqrt() {
        println!("solved: on the host, in f64, the residual is {:.2e}", (error / size).sqrt());
        return Ok(());
    }
    Err(format!("the host finds a residual of {:.2e}", (error / size).sqrt()).into())
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

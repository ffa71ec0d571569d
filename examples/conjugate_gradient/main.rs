//! Solves a sparse system `A x = b` by conjugate gradients, with every scalar kept on the device.
//!
//! `cargo run --release --example conjugate_gradient [-- MATRIX.mtx | SIDE]`
//!
//! `A` comes from a Matrix Market file, or is Poisson's equation on a square grid. The device works
//! in `f32`. The host measures in `f64` what that leaves over, and has the device solve for it too.

mod market;
mod solver;
mod sparse;

use kernelgraph::Device;
use solver::Solver;
use sparse::Sparse;
use std::error::Error;
use std::process::ExitCode;

/// Errors of one equation, beside the size of its terms: where refinement stops, what is accepted
/// of a matrix that `f32` cannot refine so far, and what is no more than the host's own rounding.
const WANTED: f64 = 1e-10;
const ACCEPTED: f64 = 1e-4;
const ROUNDING: f64 = 1e-13;

/// A guess at `x`, and how far it is from solving the system.
struct Guess {
    x: Vec<f64>,
    /// `b - A x`, but zero where it is only rounding, which in a large row would drown a small one.
    residual: Vec<f64>,
    /// Of the worst equation, so that a small row counts as much as a large one.
    error: f64,
}

impl Guess {
    fn new(a: &Sparse, b: &[f64], x: Vec<f64>) -> Self {
        let (mut residual, mut error) = (vec![0.0; b.len()], 0.0);
        for (row, b) in b.iter().enumerate() {
            let left_over = b - a.terms(row, &x).sum::<f64>();
            let size = b.abs() + a.terms(row, &x).map(f64::abs).sum::<f64>();
            if left_over.abs() > ROUNDING * size {
                residual[row] = left_over;
            }
            if !size.is_finite() {
                error = f64::INFINITY;
            } else if size > 0.0 {
                error = f64::max(error, left_over.abs() / size);
            }
        }
        Self { x, residual, error }
    }
}

fn refine(device: &Device, a: &Sparse, b: &[f64]) -> kernelgraph::Result<Guess> {
    let mut solver = Solver::new(device, a)?;
    let mut guess = Guess::new(a, b, vec![0.0; b.len()]);
    while guess.error > WANTED {
        let Some(correction) = solver.solve(&guess.residual)? else { break };
        let x = guess.x.iter().zip(correction).map(|(x, correction)| x + correction);
        let next = Guess::new(a, b, x.collect());
        if solver.size_of(&next.residual) >= solver.size_of(&guess.residual) / 2.0 {
            break;
        }
        guess = next;
        println!("on the host, in f64, the worst equation is off by {:.2e}", guess.error);
    }
    Ok(guess)
}

fn run() -> Result<(), Box<dyn Error>> {
    let argument = std::env::args_os().nth(1).unwrap_or("256".into());
    let a = match argument.to_str().and_then(|text| text.parse().ok()) {
        Some(side) => Sparse::poisson(side)?,
        None => market::read(argument.as_ref())?,
    };
    let device = Device::new()?;
    println!("{} unknowns and {} entries, on {device}", a.rows(), a.values.len());

    let known: Vec<_> = (0..a.rows()).map(|row| 1.0 + (row % 7) as f64).collect();
    let b: Vec<f64> = (0..a.rows()).map(|row| a.terms(row, &known).sum()).collect();
    if b.iter().all(|&b| b == 0.0) {
        return Err("the matrix is singular".into());
    } else if b.iter().any(|b| !b.is_finite()) {
        return Err("the entries are so large that the right side overflows f64".into());
    }

    let Guess { x, error, .. } = refine(&device, &a, &b)?;
    if error > ACCEPTED {
        let cause = "the residual does not vanish: the matrix is not positive definite, or too \
                     ill-conditioned for f32";
        return Err(cause.into());
    }
    let distance = x.iter().zip(&known).map(|(x, known)| (x - known).abs()).fold(0.0, f64::max);
    println!("solved: the residual is {error:.2e}");
    println!("distance from the x that b was made of: {distance:.2e}");
    if distance > 1e-3 {
        println!("both fit, so the matrix is singular or ill-conditioned: do not rely on this x");
    }
    Ok(())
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

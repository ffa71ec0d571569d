//! A linear layer whose `f16` weights stay on the device, applied again and again to single vectors
//! and to batches of them.
//!
//! ```text
//! cargo run --release --example linear_layer [-- INPUTS OUTPUTS BATCH]
//! ```

use kernelgraph::algo::{self, Matrix};
use kernelgraph::prelude::*;
use std::error::Error;
use std::time::Instant;

const ROUNDS: u32 = 4;

fn main() -> Result<(), Box<dyn Error>> {
    let numbers: Result<Vec<u16>, _> = std::env::args().skip(1).map(|arg| arg.parse()).collect();
    let [inputs, outputs, batch] = match numbers.as_deref() {
        Ok([]) => [768, 1024, 32],
        Ok(&[inputs, outputs, batch]) => [inputs, outputs, batch].map(usize::from),
        _ => return Err("usage: linear_layer [INPUTS OUTPUTS BATCH], each below 65536".into()),
    };
    let device = Device::new()?;
    println!("{inputs} inputs and {outputs} outputs on {device}");

    // Each output has a row of weights.
    let weights = noise(outputs * inputs);
    let resident: Buffer<f16> = device.upload(&weights)?;

    for rows in [1, batch] {
        let g = Graph::new(&device);
        let (w, x) = (Matrix::new(g.import(&resident), outputs, inputs), g.input(rows * inputs));
        let y = g.read(match rows {
            1 => algo::matvec(&g, w, x),
            _ => algo::matmul(&g, Matrix::new(x, rows, inputs), w.transposed()),
        });
        let mut plan = g.compile()?;

        for round in 1..=ROUNDS {
            let (given, start) = (noise(x.len()), Instant::now());
            plan.write(x, &given)?;
            let found = plan.run()?.take(y);
            let time = start.elapsed();
            check(&given, &weights, &found, [inputs, outputs])?;
            println!("batch of {rows}, round {round}: {time:.1?}, matches the host");
        }
    }
    Ok(())
}

fn noise(len: usize) -> Vec<f16> {
    (0..len).map(|_| f16::from_f32(fastrand::f32() * 2.0 - 1.0)).collect()
}

/// Compares `y` with `x·wᵀ`.
fn check(x: &[f16], w: &[f16], y: &[f32], [inputs, outputs]: [usize; 2]) -> Result<(), String> {
    y.iter().enumerate().try_for_each(|(at, &found)| {
        let pairs = x[at / outputs * inputs..][..inputs].iter().zip(&w[at % outputs * inputs..]);
        let exact: f64 = pairs.map(|(x, w)| x.to_f64() * w.to_f64()).sum();
        let is_close = (f64::from(found) - exact).abs() <= 1e-6 * inputs as f64;
        if is_close { Ok(()) } else { Err(format!("output {at} is {found}, not {exact}")) }
    })
}

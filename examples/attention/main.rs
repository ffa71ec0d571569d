//! One transformer block, run a token at a time. Its `f16` weights stay on the device, and its cache
//! of keys and values grows under a plan that is compiled once.
//!
//! ```text
//! cargo run --release --example attention [-- TOKENS]
//! ```

mod kernels;
mod reference;

use kernelgraph::algo::{self, Matrix};
use kernelgraph::prelude::*;
use kernelgraph::{Node, Plan, Readback};
use kernels::{Activate, AddResidual, Attend, CONTEXT, HEADS, LayerNorm, WIDTH};
use reference::Reference;
use std::error::Error;
use std::time::{Duration, Instant};

const HIDDEN: usize = 4 * WIDTH;
/// The device rounds to `f16` between layers, and the host does not.
const TOLERANCE: f32 = 0.01;

/// Each matrix has a row for each of its outputs.
struct Weights {
    first_gain: Vec<f16>,
    qkv: Vec<f16>,
    output: Vec<f16>,
    second_gain: Vec<f16>,
    up: Vec<f16>,
    down: Vec<f16>,
}

struct Block {
    plan: Plan,
    token: Slot<f32>,
    attend: Node<Attend>,
    output: Readback<f32>,
}

impl Block {
    fn compile(device: &Device, weights: &Weights) -> kernelgraph::Result<Self> {
        let g = Graph::new(device);
        // An upload reaches the device once, however often the plan runs.
        let linear = |w: &[f16], x: Slot<f16>| {
            algo::matvec(&g, Matrix::new(g.upload(w), w.len() / x.len(), x.len()), x)
        };
        let normalised = |x, gain: &[f16]| {
            let y = g.scratch(WIDTH);
            g.dispatch(LayerNorm { x, gain: g.upload(gain), y }, WIDTH);
            y
        };

        let x = g.input(WIDTH);
        let qkv = linear(&weights.qkv, normalised(x, &weights.first_gain));
        let [query, key, value] = [0, 1, 2].map(|i| qkv.slice(i * WIDTH..(i + 1) * WIDTH));
        // Imported buffers keep their content from one run to the next.
        let (keys, values) = (g.import(&device.zeros(CONTEXT)?), g.import(&device.zeros(CONTEXT)?));
        let y = g.scratch(WIDTH);
        let attend = Attend { position: 0, query, key, value, keys, values, y };
        let attend = g.dispatch(attend, Grid::groups(HEADS));
        g.map(AddResidual { change: linear(&weights.output, y), x });

        let hidden = g.scratch(HIDDEN);
        g.map(Activate { x: linear(&weights.up, normalised(x, &weights.second_gain)), y: hidden });
        g.map(AddResidual { change: linear(&weights.down, hidden), x });
        let output = g.read(x);
        Ok(Self { plan: g.compile()?, token: x, attend, output })
    }

    fn step(&mut self, position: usize, token: &[f32]) -> kernelgraph::Result<Vec<f32>> {
        self.plan.write(self.token, token)?;
        self.plan.set(self.attend, |kernel| kernel.position = position)?;
        Ok(self.plan.run()?.take(self.output))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let tokens = match std::env::args().nth(1).map_or(Ok(256), |arg| arg.parse()) {
        Ok(tokens @ 1..=CONTEXT) => tokens,
        _ => return Err(format!("usage: attention [TOKENS], from 1 to {CONTEXT}").into()),
    };
    let device = Device::new()?;
    println!("{tokens} tokens of width {WIDTH}, with {HEADS} heads, on {device}");

    fastrand::seed(1);
    let weights = random_weights();
    let (mut block, mut reference) = (Block::compile(&device, &weights)?, Reference::default());
    let (mut time, mut worst) = (Duration::ZERO, 0.0_f32);
    for position in 0..tokens {
        let (token, start) = (Vec::from_iter(noise(WIDTH)), Instant::now());
        let found = block.step(position, &token)?;
        time += start.elapsed();
        for (found, expected) in found.into_iter().zip(reference.step(&weights, &token)) {
            let difference = (found - expected).abs();
            if difference.is_nan() || difference > TOLERANCE {
                return Err(format!("token {position} gives {found}, not {expected}").into());
            }
            worst = worst.max(difference);
        }
    }
    println!("{:.1?} a token", time / tokens as u32);
    println!("all {tokens} tokens match the host, to within {worst:.4}");
    Ok(())
}

fn noise(len: usize) -> impl Iterator<Item = f32> {
    (0..len).map(|_| fastrand::f32() * 2.0 - 1.0)
}

/// Scaled so that each layer's outputs are about as large as its inputs.
fn random_weights() -> Weights {
    let gain = || noise(WIDTH).map(|x| f16::from_f32(1.0 + x / 4.0)).collect();
    let matrix = |outputs: usize, inputs: usize| {
        noise(outputs * inputs).map(|x| f16::from_f32(x * (3.0 / inputs as f32).sqrt())).collect()
    };
    Weights {
        first_gain: gain(),
        qkv: matrix(3 * WIDTH, WIDTH),
        output: matrix(WIDTH, WIDTH),
        second_gain: gain(),
        up: matrix(HIDDEN, WIDTH),
        down: matrix(WIDTH, HIDDEN),
    }
}

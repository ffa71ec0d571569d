//! A step of gradient descent for a small network, with `gradient` and with a hand-written way back.

use crate::harness::{Bench, Figures, Result, Setup, ensure, noise, queued_time};
use kernelgraph::algo::{self, Matrix};
use kernelgraph::prelude::*;

#[gpu]
const CLASSES: usize = 10;
#[gpu]
const RATE: f32 = 0.01;

#[kernel(grad)]
fn activate(bias: &[f32], #[each] y: &mut f32) {
    *y = (*y + bias[global_index() % bias.len()]).max(0.0);
}

/// The logits with their biases, less the greatest.
#[gpu]
fn shifted(logits: [f32; CLASSES], bias: &[f32]) -> [f32; CLASSES] {
    let biased: [f32; CLASSES] = core::array::from_fn(|class| logits[class] + bias[class]);
    let greatest = kernelgraph::ops::detach(biased.into_iter().fold(f32::MIN, f32::max));
    biased.map(|logit| logit - greatest)
}

#[kernel(grad)]
fn cross_entropy(
    share: f32,
    bias: &[f32],
    #[each] logits: [f32; CLASSES],
    #[each] label: u32,
    #[each] loss: &mut f32,
) {
    let logits = shifted(logits, bias);
    let total: f32 = logits.iter().map(|logit| logit.exp()).sum();
    *loss = share * (total.ln() - logits[label as usize]);
}

#[kernel]
fn cross_entropy_slope(
    share: f32,
    bias: &[f32],
    #[each] logits: [f32; CLASSES],
    #[each] label: u32,
    #[each] slope: &mut [f32; CLASSES],
) {
    let odds = shifted(logits, bias).map(f32::exp);
    let total: f32 = odds.iter().sum();
    *slope = core::array::from_fn(|it| share * (odds[it] / total - f32::from(it as u32 == label)));
}

#[kernel]
fn activate_slope(#[each] y: f32, #[each] slope: &mut f32) {
    *slope = if y > 0.0 { *slope } else { 0.0 };
}

#[kernel]
fn descend(#[each] slope: f32, #[each] x: &mut f32) {
    *x -= RATE * slope;
}

pub fn rows(bench: &mut Bench) {
    bench.row("train-mlp", train);
}

struct Network {
    batch: usize,
    widths: [usize; 4],
    inputs: Buffer<f32>,
    labels: Buffer<u32>,
    /// Each layer's weights, with a row for each output, and its biases.
    layers: Vec<[Buffer<f32>; 2]>,
}

impl Network {
    fn new(setup: &Setup) -> Result<Self> {
        let (device, batch, hidden) = (&setup.device, setup.size(256, 16), setup.size(1024, 64));
        let widths = [784, hidden, hidden, CLASSES];
        let layer = |index: usize| -> Result<_> {
            let ([from, to], seed) = ([widths[index], widths[index + 1]], index as u64);
            let scaled =
                |len| Vec::from_iter(noise(len, seed).iter().map(|it| it / (from as f32).sqrt()));
            Ok([device.upload(&scaled(from * to))?, device.upload(&scaled(to))?])
        };
        let labels = Vec::from_iter((0..batch).map(|at| (at * at % CLASSES) as u32));
        let (inputs, labels) =
            (device.upload(&noise(batch * widths[0], 9))?, device.upload(&labels)?);
        Ok(Self {
            batch,
            widths,
            inputs,
            labels,
            layers: (0..3).map(layer).collect::<Result<_>>()?,
        })
    }

    fn step(&self, is_by_hand: bool) -> kernelgraph::Result<kernelgraph::Plan> {
        let g = &Graph::new(self.inputs.device());
        let layers =
            Vec::from_iter(self.layers.iter().map(|it| it.each_ref().map(|it| g.import(it))));
        let weights = |at: usize| Matrix::new(layers[at][0], self.widths[at + 1], self.widths[at]);
        let rows = |slot: Slot<f32>| Matrix::new(slot, self.batch, slot.len() / self.batch);

        let mut values = vec![g.import(&self.inputs)];
        for at in 0..3 {
            let y = algo::matmul(g, rows(values[at]), weights(at).transposed());
            (at < 2).then(|| g.map(Activate { bias: layers[at][1], y }));
            values.push(y);
        }
        let (share, bias, logits) = (1.0 / self.batch as f32, layers[2][1], values[3].cast());
        let (label, losses) = (g.import(&self.labels), g.scratch(self.batch));
        g.map(CrossEntropy { share, bias, logits, label, loss: losses });
        let loss = algo::reduce(g, losses, algo::Sum);
        g.read(loss);

        let mut slopes = Vec::new();
        if is_by_hand {
            let mut slope = g.scratch::<f32>(self.batch * CLASSES);
            g.map(CrossEntropySlope { share, bias, logits, label, slope: slope.cast() });
            for at in (0..3).rev() {
                let (by_output, [w, b]) = (rows(slope).transposed(), layers[at]);
                slopes.push((algo::matmul(g, by_output, rows(values[at])), w));
                slopes.push((algo::reduce_rows(g, by_output, algo::Sum), b));
                if at > 0 {
                    slope = algo::matmul(g, rows(slope), weights(at));
                    g.map(ActivateSlope { y: values[at], slope });
                }
            }
        } else {
            for &x in layers.iter().flatten() {
                slopes.push((g.gradient(loss, x), x));
            }
        }
        slopes.into_iter().for_each(|(slope, x)| _ = g.map(Descend { slope, x }));
        g.compile()
    }

    fn parameters(&self) -> Result<Vec<f32>> {
        let all = self.layers.iter().flatten().map(Buffer::to_vec);
        Ok(all.collect::<kernelgraph::Result<Vec<_>>>()?.concat())
    }
}

fn train(setup: &Setup) -> Result<Figures> {
    let (ours, theirs) = (Network::new(setup)?, Network::new(setup)?);
    let (start, mut step, mut by_hand) =
        (ours.parameters()?, ours.step(false)?, theirs.step(true)?);
    step.run()?;
    by_hand.run()?;
    let distance =
        |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
    let (found, expected) = (ours.parameters()?, theirs.parameters()?);
    ensure(
        distance(&found, &expected) < 0.01 * distance(&start, &expected),
        "the two steps disagree",
    )?;

    let (time, other) = (queued_time(&mut step)?, queued_time(&mut by_hand)?);
    let [counts, other_counts] = [step.summary(), by_hand.summary()]
        .map(|it| format!("{} steps, {} barriers", it.steps, it.barriers));
    let ratio = time.div_duration_f64(other);
    let note =
        format!("{counts}; {ratio:.3}× a hand-written way back ({other:.1?}, {other_counts})");
    let [inputs, hidden, ..] = ours.widths;
    let work =
        format!("a step of {inputs}-{hidden}-{hidden}-{CLASSES} on a batch of {}", ours.batch);
    Ok(Figures { work, time, baseline: None, note })
}

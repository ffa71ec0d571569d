//! The optimiser Adam, which `fit_image` and `throw` share.

use kernelgraph::prelude::*;
use kernelgraph::{Node, Plan, Result};

/// How much of the running means of the slope, and of its square, each step keeps.
#[gpu]
const MEMORY: [f32; 2] = [0.9, 0.99];

#[kernel]
fn adam_step(
    rate: f32,
    step: i32,
    #[each] slope: f32,
    #[each] means: &mut [f32; 2],
    #[each] x: &mut f32,
) {
    means[0] += (1.0 - MEMORY[0]) * (slope - means[0]);
    means[1] += (1.0 - MEMORY[1]) * (slope * slope - means[1]);
    // Both start at zero, and this makes up for that.
    let [mean, square] = [0, 1].map(|at| means[at] / (1.0 - MEMORY[at].powi(step)));
    *x -= rate * mean / (square.sqrt() + 1e-12);
}

pub struct Adam(Node<AdamStep>);

impl Adam {
    /// Records a step that moves the imported `x` so as to lower `loss`.
    pub fn record(g: &Graph, loss: Slot<f32>, x: Slot<f32>) -> Result<Self> {
        let (slope, means) = (g.gradient(loss, x), g.import(&g.device().zeros(x.len())?));
        Ok(Self(g.map(AdamStep { rate: 0.0, step: 1, slope, means, x })))
    }

    /// Readies the plan for the step of this index among `steps`. The rate falls from `first_rate`.
    pub fn prepare(&self, plan: &mut Plan, index: u32, steps: u32, first_rate: f32) -> Result<()> {
        let rate = first_rate * (1.0 - index as f32 / steps as f32);
        plan.set(self.0, |it| (it.rate, it.step) = (rate, index.min(1 << 20) as i32 + 1))
    }
}

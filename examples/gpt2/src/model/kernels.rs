//! What the model needs beside products and attention. The planner fuses each map that follows a
//! product into it.

use kernelgraph::bytemuck::Pod;
use kernelgraph::ops::{Philox, fast};
use kernelgraph::prelude::*;

/// A factor of a product.
#[gpu]
pub trait Activation: Pod {
    fn nearest(value: f32) -> Self;
}

#[gpu]
impl Activation for f32 {
    fn nearest(value: f32) -> Self {
        value
    }
}

#[gpu]
impl Activation for f16 {
    fn nearest(value: f32) -> Self {
        f16::from_f32(value)
    }
}

/// The first token is at `position`.
#[kernel]
pub fn embed(
    tokens: &[u32],
    position: &u32,
    words: &[f16],
    places: &[f16],
    width: usize,
    #[each] x: &mut f32,
) {
    let (row, column) = (global_index() / width, global_index() % width);
    let (word, place) = (tokens[row] as usize, *position as usize + row);
    *x = words[word * width + column].to_f32() + places[place * width + column].to_f32();
}

#[kernel]
pub fn last_row(x: &View<f32, 2>, #[each] y: &mut f32) {
    *y = x[[global_index(), x.shape()[1] - 1]];
}

#[gpu]
fn of_column(bias: &[f32]) -> f32 {
    bias[global_index() % bias.len()]
}

#[kernel]
pub fn add_bias(bias: &[f32], #[each] x: &mut f32) {
    *x += of_column(bias);
}

#[kernel]
pub fn add_residual(bias: &[f32], #[each] change: f32, #[each] x: &mut f32) {
    *x += change + of_column(bias);
}

/// GPT-2's GELU is written with `tanh`. This is the same function, as a logistic curve.
#[kernel(instances = [f32, f16])]
pub fn activate<T: Activation>(bias: &[f32], #[each] x: f32, #[each] y: &mut T) {
    let x = x + of_column(bias);
    let odds_against = fast::exp((-1.595_769_2 * (x + 0.044_715 * x * x * x)).min(80.0));
    *y = T::nearest(fast::div(x, 1.0 + odds_against));
}

/// With Gumbel's noise on each logit, the greatest is a draw from their softmax.
#[kernel]
pub fn perturb(temperature: f32, seed: u64, position: &u32, #[each] logit: &mut f32) {
    let mut random = Philox::new(seed, u64::from(*position) << 32 | global_index() as u64);
    *logit -= temperature * (-random.uniform().max(f32::MIN_POSITIVE).ln()).ln();
}

/// The rows of `x` are now in the caches.
#[kernel]
pub fn advance(x: &View<f32, 2>, chosen: &u32, position: &mut u32, token: &mut u32) {
    *position += x.shape()[1] as u32;
    *token = *chosen;
}

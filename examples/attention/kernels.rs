//! What a transformer block needs besides its matrix products, which take `f16` and give `f32`.

use kernelgraph::ops::{group_max, group_sum};
use kernelgraph::prelude::*;

/// The numbers that stand for a token, and the threads of a workgroup.
#[gpu]
pub const WIDTH: usize = 64;
#[gpu]
pub const HEADS: usize = 4;
#[gpu]
pub const HEAD: usize = WIDTH / HEADS;
/// The tokens that the cache has room for.
#[gpu]
pub const CONTEXT: usize = 1024;
#[gpu]
pub const EPSILON: f32 = 1e-5;

/// Mean, variance, scaling and rounding in one workgroup.
#[kernel(workgroup = WIDTH)]
pub fn layer_norm(x: &[f32], gain: &[f16], y: &mut [f16]) {
    let i = local_index();
    let centred = x[i] - group_sum(x[i]) / WIDTH as f32;
    let variance = group_sum(centred * centred) / WIDTH as f32;
    y[i] = f16::from_f32(centred / (variance + EPSILON).sqrt() * gain[i].to_f32());
}

/// Adds the key and the value of the token at `position` to the cache, then lets its query attend
/// to all that are there. Each head is a workgroup, and its softmax never leaves shared memory.
#[kernel(workgroup = WIDTH)]
#[allow(clippy::too_many_arguments)]
pub fn attend(
    position: usize,
    query: &[f32],
    key: &[f32],
    value: &[f32],
    keys: &mut [[f16; WIDTH]],
    values: &mut [[f16; WIDTH]],
    y: &mut [f16],
    #[shared] scores: &mut [f32; CONTEXT],
) {
    let (lane, first) = (local_index(), group_index() * HEAD);
    let mine = first + lane;
    if lane < HEAD {
        keys[position][mine] = f16::from_f32(key[mine]);
        values[position][mine] = f16::from_f32(value[mine]);
    }
    barrier();

    let mut highest = f32::MIN;
    for token in (lane..position + 1).step_by(WIDTH) {
        let dot: f32 = (first..first + HEAD).map(|i| query[i] * keys[token][i].to_f32()).sum();
        scores[token] = dot / (HEAD as f32).sqrt();
        highest = highest.max(scores[token]);
    }
    let highest = group_max(highest);

    let mut total = 0.0;
    for token in (lane..position + 1).step_by(WIDTH) {
        scores[token] = (scores[token] - highest).exp();
        total += scores[token];
    }
    let total = group_sum(total);

    if lane < HEAD {
        let terms = (0..position + 1).map(|token| scores[token] * values[token][mine].to_f32());
        y[mine] = f16::from_f32(terms.sum::<f32>() / total);
    }
}

/// The usual approximation of GELU.
#[gpu]
pub fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x * x * x)).tanh())
}

#[kernel]
pub fn activate(#[each] x: f32, #[each] y: &mut f16) {
    *y = f16::from_f32(gelu(x));
}

#[kernel]
pub fn add_residual(#[each] change: f32, #[each] x: &mut f32) {
    *x += change;
}

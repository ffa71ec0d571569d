//! The same block as plain loops in `f32`.

use crate::Weights;
use crate::kernels::{EPSILON, HEAD, WIDTH, gelu};
use kernelgraph::f16;

#[derive(Default)]
pub struct Reference {
    /// The query, key and value of every token so far.
    past: Vec<Vec<f32>>,
}

impl Reference {
    pub fn step(&mut self, weights: &Weights, token: &[f32]) -> Vec<f32> {
        self.past.push(matvec(&weights.qkv, &layer_norm(token, &weights.first_gain)));
        let mixed: Vec<f32> = (0..WIDTH).step_by(HEAD).flat_map(|first| self.head(first)).collect();
        let x = add(token, &matvec(&weights.output, &mixed));
        let hidden = matvec(&weights.up, &layer_norm(&x, &weights.second_gain));
        add(&x, &matvec(&weights.down, &hidden.into_iter().map(gelu).collect::<Vec<_>>()))
    }

    fn head(&self, first: usize) -> Vec<f32> {
        let (query, mine) = (&self.past[self.past.len() - 1], first..first + HEAD);
        let dot = |qkv: &Vec<f32>| mine.clone().map(|i| query[i] * qkv[WIDTH + i]).sum::<f32>();
        let shares = self.past.iter().map(|qkv| (dot(qkv) / (HEAD as f32).sqrt()).exp());
        let shares: Vec<f32> = shares.collect();
        let total: f32 = shares.iter().sum();
        let mix = |i| self.past.iter().zip(&shares).map(move |(qkv, s)| s * qkv[2 * WIDTH + i]);
        mine.map(|i| mix(i).sum::<f32>() / total).collect()
    }
}

fn layer_norm(x: &[f32], gain: &[f16]) -> Vec<f32> {
    let mean = x.iter().sum::<f32>() / WIDTH as f32;
    let variance = x.iter().map(|x| (x - mean).powi(2)).sum::<f32>() / WIDTH as f32;
    let scale = (variance + EPSILON).sqrt();
    x.iter().zip(gain).map(|(x, gain)| (x - mean) / scale * gain.to_f32()).collect()
}

fn matvec(w: &[f16], x: &[f32]) -> Vec<f32> {
    w.chunks(x.len()).map(|row| row.iter().zip(x).map(|(w, x)| w.to_f32() * x).sum()).collect()
}

fn add(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

//! Attention, which also puts the keys and values of new tokens in the cache.
//!
//! A softmax is worked out in parts. Each has its own highest score, and is scaled when a higher one
//! turns up, so no matrix of all scores is ever stored. Heads are padded with zeros to one of two
//! widths, so that kernels take them in whole fours.

mod prompt;
mod token;

use super::{Shape, room};
use kernelgraph::Result;
use kernelgraph::ops::fast;
use kernelgraph::prelude::*;
use prompt::{AttendPrompt, QUERIES};
use token::{AttendStretch, JoinStretches, STRETCH};

/// The widest head that the kernels have room for.
pub const LONGEST_HEAD: usize = 128;

/// A workgroup's threads, and how many of them lie across a head.
#[gpu]
const THREADS: usize = 256;
#[gpu]
const ACROSS: usize = 16;

/// The third axis of `qkv`. The others count the fours of a head, the heads, and the tokens.
#[gpu]
const QUERY: usize = 0;
#[gpu]
const KEY: usize = 1;
#[gpu]
const VALUE: usize = 2;

#[gpu]
type Halves = [f16; 4];

#[gpu]
fn narrow(four: Vec4) -> Halves {
    four.to_array().map(f16::from_f32)
}

#[gpu]
fn widen(four: Halves) -> Vec4 {
    Vec4::from_array(four.map(f16::to_f32))
}

/// Unlike `max`, it spends nothing on NaN.
#[gpu]
fn higher(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The hardware's `exp` is close enough for a softmax, within the range that this keeps it to.
#[gpu]
fn weight(score: f32, highest: f32) -> f32 {
    if score - highest > -80.0 { fast::exp(score - highest) } else { 0.0 }
}

impl Shape {
    /// A head's width, without and with its padding.
    pub(super) fn head_widths(self) -> [usize; 2] {
        let width = self.width / self.heads;
        [width, width.next_multiple_of(4 * ACROSS)]
    }
}

/// One layer's keys and values for the tokens so far.
pub struct Cache {
    keys: Buffer<Halves>,
    values: Buffer<Halves>,
    /// The fours of a head, the heads and the context.
    sides: [usize; 3],
    /// What every score is multiplied by.
    scale: f32,
}

impl Cache {
    pub fn new(device: &Device, shape: Shape) -> Result<Self> {
        let [width, padded] = shape.head_widths();
        let sides = [padded / 4, shape.heads, shape.context];
        let (len, scale) = (sides.iter().product(), (width as f32).sqrt().recip());
        Ok(Self { keys: device.zeros(len)?, values: device.zeros(len)?, sides, scale })
    }

    /// For the first `rows` tokens of a text.
    pub fn attend_prompt(&self, g: &Graph, qkv: Slot<f32>, rows: Length) -> Result<Slot<f16>> {
        let Self { sides: sides @ [fours, heads, context], scale, .. } = *self;
        let [keys, values] = [&self.keys, &self.values].map(|it| g.import(it).shaped(sides));
        let result = room(g, fours * heads * context)?.first(rows * fours * heads);
        let (qkv, y) = (qkv.cast().shaped([fours, heads, 3, context]), result.shaped(sides));
        let grid = Grid::covering((THREADS / QUERIES * heads, rows));
        match fours {
            16 => _ = g.dispatch(AttendPrompt::<16, 17, 48> { qkv, keys, values, scale, y }, grid),
            _ => _ = g.dispatch(AttendPrompt::<32, 33, 16> { qkv, keys, values, scale, y }, grid),
        }
        Ok(result.cast())
    }

    /// For the one token at `position`.
    pub fn attend_token(
        &self,
        g: &Graph,
        qkv: Slot<f32>,
        position: Slot<u32>,
    ) -> Result<Slot<f32>> {
        let Self { sides: sides @ [fours, heads, context], scale, .. } = *self;
        let [keys, values] = [&self.keys, &self.values].map(|it| g.import(it).shaped(sides));
        let (qkv, stretches) = (qkv.cast().shaped([fours, heads, 3]), context.div_ceil(STRETCH));
        let sums = room(g, fours * heads * stretches)?.shaped([fours, heads, stretches]);
        let scales = room(g, heads * stretches)?.shaped([heads, stretches]);
        let kernel = AttendStretch { position, qkv, keys, values, scale, sums, scales, fours };
        g.dispatch(kernel, Grid::groups([heads, stretches]));
        let y = g.scratch(fours * heads);
        g.map(JoinStretches { position, qkv, sums, scales, keys, values, y });
        Ok(y.cast())
    }
}

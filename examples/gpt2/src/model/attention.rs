//! Attention. Both kernels first put the keys and values of their new tokens in the cache.
//!
//! A softmax is worked out in parts. Each has its own highest score, and is scaled when a higher one
//! turns up, so no matrix of all scores is ever stored.

use super::{Shape, room};
use kernelgraph::Result;
use kernelgraph::ops::{fast, group_max, group_sum};
use kernelgraph::prelude::*;

/// The widest head that the kernels have room for.
pub const LONGEST_HEAD: usize = 128;

/// The third axis of `qkv`. The others count within a head, the heads, and the tokens.
#[gpu]
const QUERY: usize = 0;
#[gpu]
const KEY: usize = 1;
#[gpu]
const VALUE: usize = 2;

/// One layer's keys and values for the tokens so far.
pub struct Cache {
    keys: Buffer<f16>,
    values: Buffer<f16>,
    /// The width of a head, the heads and the context.
    sides: [usize; 3],
}

/// What each stretch of the keys has found for each head, on the way to one token's result.
#[derive(Clone, Copy)]
pub struct Partials {
    /// The values, weighted by the scores less the highest.
    sums: Slot<f32>,
    /// That highest score, and the total of those weights.
    scales: Slot<f32>,
}

impl Partials {
    pub fn new(g: &Graph, shape: Shape) -> Result<Self> {
        let stretches = shape.context.div_ceil(STRETCH);
        Ok(Self {
            sums: room(g, stretches * shape.width)?,
            scales: room(g, 2 * stretches * shape.heads)?,
        })
    }
}

impl Cache {
    pub fn new(device: &Device, Shape { width, heads, context, .. }: Shape) -> Result<Self> {
        let (keys, values) = (device.zeros(context * width)?, device.zeros(context * width)?);
        Ok(Self { keys, values, sides: [width / heads, heads, context] })
    }

    /// For the first `rows` tokens of a text. The result is the start of `room`.
    pub fn attend_prompt(
        &self,
        g: &Graph,
        qkv: Slot<f32>,
        rows: Length,
        room: Slot<f16>,
    ) -> Slot<f16> {
        let sides @ [len, heads, context] = self.sides;
        let (keys, values) =
            (g.import(&self.keys).shaped(sides), g.import(&self.values).shaped(sides));
        let (qkv, result) = (qkv.shaped([len, heads, 3, context]), room.first(rows * len * heads));
        let (y, grid) = (result.shaped(sides), Grid::covering((ACROSS * heads, rows)));
        match len {
            ..=64 => _ = g.dispatch(AttendPrompt::<16, 17> { qkv, keys, values, y }, grid),
            _ => _ = g.dispatch(AttendPrompt::<32, 33> { qkv, keys, values, y }, grid),
        }
        result
    }

    /// For the one token at `position`.
    pub fn attend_token(
        &self,
        g: &Graph,
        qkv: Slot<f32>,
        position: Slot<u32>,
        partials: Partials,
    ) -> Slot<f32> {
        let sides @ [len, heads, context] = self.sides;
        let (keys, values) =
            (g.import(&self.keys).shaped(sides), g.import(&self.values).shaped(sides));
        let (qkv, stretches, y) =
            (qkv.shaped([len, heads, 3]), context.div_ceil(STRETCH), g.scratch(len * heads));
        let sums = partials.sums.shaped([len, heads, stretches]);
        let scales = partials.scales.shaped([2, heads, stretches]);
        let kernel = AttendStretch { position, qkv, keys, values, sums, scales, len };
        g.dispatch(kernel, Grid::groups([heads, stretches]));
        g.map(JoinStretches { position, sums, scales, y });
        y
    }
}

/// A workgroup takes so many queries of one head, with so many threads for each.
#[gpu]
const QUERIES: usize = 16;
#[gpu]
const ACROSS: usize = 16;
/// The keys that it takes at a time.
#[gpu]
const STEP: usize = 32;

/// A head is padded with zeros to so many `FOURS`. `PITCH` is one more, which spreads a tile's rows
/// over the banks of memory.
#[kernel(workgroup = [ACROSS, QUERIES], instances = [<16, 17>, <32, 33>])]
#[allow(clippy::too_many_arguments)]
fn attend_prompt<const FOURS: usize, const PITCH: usize>(
    qkv: &View<f32, 4>,
    keys: &mut View<f16, 3>,
    values: &mut View<f16, 3>,
    y: &mut View<f16, 3>,
    #[shared] queries: &mut [[Vec4; FOURS]; QUERIES],
    #[shared] tile: &mut [[Vec4; PITCH]; STEP],
    #[shared] scores: &mut [[f32; STEP]; QUERIES],
    #[shared] weights: &mut [[f32; STEP]; QUERIES],
) {
    let ([len, _, _, tokens], [lane, row, _], [head, band, _]) =
        (qkv.shape(), local_id(), group_id());
    let token = band * QUERIES + row;
    let own_fours = || (0..FOURS / ACROSS).map(|n| n * ACROSS + lane);
    let load = |four: usize, part: usize, token: usize| {
        let one =
            |i: usize| if i < len && token < tokens { qkv[[i, head, part, token]] } else { 0.0 };
        Vec4::from_array(core::array::from_fn(|k| one(4 * four + k)))
    };
    let fill = |tile: &mut [[Vec4; PITCH]; STEP], part: usize, first: usize| {
        for key in (0..STEP / QUERIES).map(|n| n * QUERIES + row) {
            own_fours().for_each(|four| tile[key][four] = load(four, part, first + key));
        }
    };
    own_fours()
        .for_each(|four| queries[row][four] = load(four, QUERY, token) / (len as f32).sqrt());

    let (mut highest, mut total, mut sums) = (f32::MIN, 0.0, [Vec4::ZERO; 2]);
    for first in (0..(band + 1) * QUERIES).step_by(STEP) {
        let own_keys = || (0..STEP / ACROSS).map(|n| n * ACROSS + lane);
        fill(tile, KEY, first);
        barrier();
        for key in own_keys() {
            let terms: Vec4 = (0..FOURS).map(|four| queries[row][four] * tile[key][four]).sum();
            scores[row][key] = if first + key <= token { terms.element_sum() } else { f32::MIN };
        }
        barrier();
        let earlier = highest;
        highest = scores[row].iter().fold(highest, |most, &score| most.max(score));
        own_keys().for_each(|key| weights[row][key] = weight(scores[row][key], highest));
        fill(tile, VALUE, first);
        barrier();
        let fade = weight(earlier, highest);
        total = total * fade + weights[row].iter().sum::<f32>();
        for (n, four) in own_fours().enumerate() {
            sums[n] = (0..STEP)
                .fold(sums[n] * fade, |sum, key| sum + weights[row][key] * tile[key][four]);
        }
        barrier();
    }

    for (n, four) in own_fours().enumerate() {
        for (k, i) in (0..4).map(|k| (k, 4 * four + k)) {
            if i < len && token < tokens {
                y[[i, head, token]] = f16::from_f32(sums[n][k] / total);
                keys[[i, head, token]] = f16::from_f32(qkv[[i, head, KEY, token]]);
                values[[i, head, token]] = f16::from_f32(qkv[[i, head, VALUE, token]]);
            }
        }
    }
}

/// The hardware's `exp` is close enough for a softmax, within the range that this keeps it to.
#[gpu]
fn weight(score: f32, highest: f32) -> f32 {
    if score > highest - 80.0 { fast::exp(score - highest) } else { 0.0 }
}

/// One token has too little work for a workgroup to take all keys of a head, so each takes so many.
#[gpu]
const STRETCH: usize = 64;
/// The threads that share a key, and then an element of the result.
#[gpu]
const TEAM: usize = 4;

#[kernel(workgroup = [STRETCH, TEAM])]
#[allow(clippy::too_many_arguments)]
fn attend_stretch(
    position: &u32,
    qkv: &View<f32, 3>,
    keys: &mut View<f16, 3>,
    values: &mut View<f16, 3>,
    sums: &mut View<f32, 3>,
    scales: &mut View<f32, 3>,
    #[spec] len: usize,
    #[shared] shares: &mut [[f32; STRETCH]; TEAM],
    #[shared] weights: &mut [f32; STRETCH],
) {
    let ([lane, member, _], [head, stretch, _]) = (local_id(), group_id());
    let (first, last) = (stretch * STRETCH, *position as usize);
    if first > last {
        return;
    }
    if last < first + STRETCH && local_index() < len {
        let i = local_index();
        keys[[i, head, last]] = f16::from_f32(qkv[[i, head, KEY]]);
        values[[i, head, last]] = f16::from_f32(qkv[[i, head, VALUE]]);
    }
    barrier();

    let (token, each) = ((first + lane).min(last), len.div_ceil(TEAM));
    let own = (0..each).map(|n| member * each + n).filter(|&i| i < len);
    shares[member][lane] =
        own.map(|i| qkv[[i, head, QUERY]] * keys[[i, head, token]].to_f32()).sum();
    barrier();
    let score = (0..TEAM).map(|member| shares[member][lane]).sum::<f32>() / (len as f32).sqrt();
    let highest = group_max(score);
    let own_weight = if member == 0 && first + lane <= last { weight(score, highest) } else { 0.0 };
    if member == 0 {
        weights[lane] = own_weight;
    }
    let total = group_sum(own_weight);
    if local_index() == 0 {
        (scales[[0, head, stretch]], scales[[1, head, stretch]]) = (highest, total);
    }

    for start in (0..len).step_by(STRETCH) {
        let i = (start + lane).min(len - 1);
        let own = (0..STRETCH / TEAM).map(|n| n * TEAM + member);
        shares[member][lane] =
            own.map(|key| weights[key] * values[[i, head, (first + key).min(last)]].to_f32()).sum();
        barrier();
        if member == 0 && start + lane < len {
            sums[[i, head, stretch]] = (0..TEAM).map(|member| shares[member][lane]).sum();
        }
        barrier();
    }
}

#[kernel]
fn join_stretches(position: &u32, sums: &View<f32, 3>, scales: &View<f32, 3>, #[each] y: &mut f32) {
    let (i, head) = (global_index() % sums.shape()[0], global_index() / sums.shape()[0]);
    let stretches = 0..*position as usize / STRETCH + 1;
    let highest = stretches.clone().map(|it| scales[[0, head, it]]).fold(f32::MIN, f32::max);
    let (mut sum, mut total) = (0.0, 0.0);
    for stretch in stretches {
        let fade = weight(scales[[0, head, stretch]], highest);
        sum += fade * sums[[i, head, stretch]];
        total += fade * scales[[1, head, stretch]];
    }
    *y = sum / total;
}

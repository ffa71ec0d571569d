//! The tour's kernels. They use only integers, so every device gives the same bytes.

use kernelgraph::ops::{group_exclusive_sum, group_sum};
use kernelgraph::prelude::*;

/// Red, green, blue and alpha.
#[gpu]
pub type Pixel = [u8; 4];

#[gpu]
pub const LEVELS: usize = 256;

/// The blur's weights along each axis.
#[gpu]
pub const WEIGHTS: [u32; 5] = [1, 4, 6, 4, 1];

#[gpu]
pub const RADIUS: usize = WEIGHTS.len() / 2;

/// Brightness, below [`LEVELS`].
#[gpu]
pub fn luma([r, g, b, _]: Pixel) -> usize {
    (54 * r as usize + 183 * g as usize + 19 * b as usize) / 256
}

/// A dim picture of a Julia set, in fixed point.
#[gpu]
pub fn julia([column, row]: [usize; 2], [width, height]: [usize; 2]) -> Pixel {
    const ONE: i32 = 1 << 12;
    let scaled =
        |at: usize, side: usize| (2 * at as i32 - side as i32) * (ONE * 8 / 5) / width as i32;
    let (mut x, mut y) = (scaled(column, width), scaled(row, height));
    let mut steps = 0;
    while steps < 160 && x * x + y * y < 4 * ONE * ONE {
        (x, y) = ((x * x - y * y) / ONE - ONE * 4 / 5, 2 * x * y / ONE + ONE * 156 / 1000);
        steps += 1;
    }
    [4 + steps / 2 + steps / 8, 10 + steps / 2, 24 + steps / 4, 255]
}

#[kernel]
pub fn fractal(size: [usize; 2], #[each] pixel: &mut Pixel) {
    *pixel = julia([global_index() % size[0], global_index() / size[0]], size);
}

/// Blurs the rows of `source` from `first_row` on. Transparent pixels lend no colour.
#[kernel(workgroup = [16, 16])]
pub fn blur(first_row: usize, source: &View<Pixel, 2>, #[each] blurred: &mut Pixel) {
    let [x, y, _] = global_id();
    let (mut colour, mut coverage) = ([0; 3], 0);
    for (dy, row_weight) in WEIGHTS.into_iter().enumerate() {
        for (dx, column_weight) in WEIGHTS.into_iter().enumerate() {
            let tap = [x + dx, first_row + y + dy].map(|at| at as i32 - RADIUS as i32);
            let pixel = source.clamped(tap);
            let weight = row_weight * column_weight * u32::from(pixel[3]);
            coverage += weight;
            for channel in 0..3 {
                colour[channel] += weight * u32::from(pixel[channel]);
            }
        }
    }
    let [r, g, b] = colour.map(|sum| ((sum + coverage / 2) / coverage.max(1)) as u8);
    *blurred = [r, g, b, ((coverage + 128) / 256) as u8];
}

/// Counts the visible pixels of each brightness, first within the workgroup.
#[kernel(workgroup = LEVELS)]
pub fn histogram(
    pixels: &[Pixel],
    counts: &[Atomic<u32>],
    #[shared] local: &[Atomic<u32>; LEVELS],
) {
    if let Some(&pixel) = pixels.get(global_index())
        && pixel[3] > 0
    {
        local[luma(pixel)].fetch_add(1);
    }
    barrier();
    let count = local[local_index()].load();
    if count > 0 {
        counts[local_index()].fetch_add(count);
    }
}

/// Moves each level to its rank among the pixels of other levels. One workgroup does it all.
#[kernel(workgroup = LEVELS)]
pub fn prefix_sum(counts: &[u32], curve: &mut [u32]) {
    let level = local_index();
    let count = counts[level];
    curve[level] = rank(level, group_exclusive_sum(count), group_sum(count) - count);
}

/// The share of the `others` that are `darker`, as a level. With no others, the level stays.
#[gpu]
pub fn rank(level: usize, darker: u32, others: u32) -> u32 {
    let excess_bits = 8_u32.saturating_sub(others.leading_zeros());
    ((darker >> excess_bits) * 255).checked_div(others >> excess_bits).unwrap_or(level as u32)
}

/// Scales the colour to the brightness that `curve` gives it.
#[kernel]
pub fn equalise(curve: &[u32], #[each] pixel: &mut Pixel) {
    let (old, new) = (luma(*pixel) as u32, curve[luma(*pixel)]);
    for channel in &mut pixel[..3] {
        *channel = (u32::from(*channel) * new).checked_div(old).unwrap_or(new).min(255) as u8;
    }
}

//! The same work as plain loops, to check the device against.

use crate::kernels::{LEVELS, Pixel, RADIUS, WEIGHTS, julia, luma, rank};

pub fn fractal([width, height]: [usize; 2]) -> Vec<Pixel> {
    (0..width * height).map(|i| julia([i % width, i / width], [width, height])).collect()
}

pub fn blur_and_equalise(source: &[Pixel], size: [usize; 2]) -> Vec<Pixel> {
    let mut pixels: Vec<Pixel> = (0..source.len()).map(|i| blurred(source, size, i)).collect();
    let mut counts = [0; LEVELS];
    for &pixel in pixels.iter().filter(|pixel| pixel[3] > 0) {
        counts[luma(pixel)] += 1;
    }
    let total: u32 = counts.iter().sum();
    let curve: [u32; LEVELS] = std::array::from_fn(|level| {
        rank(level, counts[..level].iter().sum(), total - counts[level])
    });
    for pixel in &mut pixels {
        let (old, new) = (luma(*pixel) as u32, curve[luma(*pixel)]);
        for channel in &mut pixel[..3] {
            let scaled = (u32::from(*channel) * new).checked_div(old);
            *channel = scaled.unwrap_or(new).min(255) as u8;
        }
    }
    pixels
}

fn blurred(source: &[Pixel], [width, height]: [usize; 2], index: usize) -> Pixel {
    let near =
        |at: usize, tap: usize, side: usize| (at + tap).clamp(RADIUS, side - 1 + RADIUS) - RADIUS;
    let mut sums = [0; 4];
    for (dy, row_weight) in WEIGHTS.iter().enumerate() {
        let row = &source[near(index / width, dy, height) * width..];
        for (dx, column_weight) in WEIGHTS.iter().enumerate() {
            let [r, g, b, alpha] = row[near(index % width, dx, width)].map(u32::from);
            for (sum, channel) in sums.iter_mut().zip([r, g, b, 1]) {
                *sum += row_weight * column_weight * alpha * channel;
            }
        }
    }
    let rounded =
        |sum: u32, divisor: u32| (sum + divisor / 2).checked_div(divisor).unwrap_or(0) as u8;
    let [r, g, b, coverage] = sums;
    [rounded(r, coverage), rounded(g, coverage), rounded(b, coverage), rounded(coverage, 256)]
}

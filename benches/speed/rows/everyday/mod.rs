//! Work that nobody tuned for: kernels as anyone would write them, and `algo` at modest sizes.
//!
//! `benches/peers/everyday.cuh` has the same kernels, inputs and sizes in CUDA.

mod kernels;
mod library;
mod plain;

use crate::harness::Bench;

pub fn rows(bench: &mut Bench) {
    plain::rows(bench);
    library::rows(bench);
}

/// The peer has this hash too. Inputs decide how fast a search or a histogram is.
fn hash(index: usize) -> u32 {
    let x = index as u32;
    let x = (x ^ x >> 16).wrapping_mul(0x7feb_352d);
    let x = (x ^ x >> 15).wrapping_mul(0x846c_a68b);
    x ^ x >> 16
}

/// From 0 to just below 1.
fn fraction(index: usize) -> f32 {
    (hash(index) >> 8) as f32 / (1 << 24) as f32
}

fn byte(index: usize) -> u8 {
    hash(index) as u8
}

fn table<T>(len: usize, element: impl Fn(usize) -> T) -> Vec<T> {
    (0..len).map(element).collect()
}

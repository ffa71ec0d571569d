//! Kernels that several tests use.

use kernelgraph::prelude::*;

#[kernel]
pub fn saxpy(a: f32, #[each] x: f32, #[each] y: &mut f32) {
    *y += a * x;
}

#[gpu]
pub const GROUP: usize = 256;

#[gpu]
fn square(x: f32) -> f32 {
    x * x
}

#[kernel(workgroup = GROUP)]
pub fn block_energy(x: &[f32], sums: &mut [f32], #[shared] tile: &mut [f32; GROUP]) {
    let (i, lane) = (global_index(), local_index());
    tile[lane] = if i < x.len() { square(x[i]) } else { 0.0 };
    let mut half = GROUP / 2;
    while half > 0 {
        barrier();
        if lane < half {
            tile[lane] += tile[lane + half];
        }
        half /= 2;
    }
    if lane == 0 {
        sums[group_index()] = tile[0];
    }
}

/// It cannot fault, so the planner may drop it in any build.
#[kernel]
pub fn add(amount: u32, #[each] x: u32, #[each] y: &mut u32) {
    *y = x.wrapping_add(amount);
}

#[kernel]
pub fn increment(#[each] x: &mut u32) {
    *x += 1;
}

#[kernel]
pub fn accumulate(#[each] term: u32, #[each] total: &mut u32) {
    *total = total.wrapping_add(term);
}

#[kernel]
pub fn reverse(x: &[u32], y: &mut [u32]) {
    y[global_index()] = x[x.len() - 1 - global_index()];
}

#[kernel]
pub fn store(i: usize, y: &mut [u32]) {
    y[i] = 1;
}

/// Counts the threads whose index is a multiple of `every`, and finds the highest index.
#[kernel]
pub fn census(every: usize, count: &Atomic<u32>, highest: &Atomic<u32>) {
    if global_index().is_multiple_of(every) {
        count.fetch_add(1);
    }
    highest.fetch_max(global_index() as u32);
}

#[kernel(workgroup = size)]
pub fn local_ids(#[spec] size: u32, y: &mut [u32]) {
    y[global_index()] = local_index() as u32;
}

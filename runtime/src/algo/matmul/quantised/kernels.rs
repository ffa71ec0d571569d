//! The kernels that read quantised weights. A word holds `N` codes.

use super::BLOCK;
use crate::algo::layout::{Lines, read_chunk};
use crate::algo::matmul::stored::Stored;
use crate::{barrier, bf16, f16, global_index, gpu, group_index, kernel, local_index};
use core::array::from_fn;

#[gpu]
const THREADS: usize = 256;
/// The rows that one thread takes, with each element of the vector that it has loaded.
#[gpu]
const OWN_ROWS: usize = 4;
/// So many neighbouring threads load one cache line of a row. The next take other rows at the same
/// depth, and so share their loads of the vector.
#[gpu]
const ALONG: usize = 8;
#[gpu]
const BANDS: usize = 4;
#[gpu]
pub const GROUP_ROWS: usize = BANDS * OWN_ROWS;
/// The threads that share a row.
#[gpu]
const TEAM: usize = THREADS / BANDS;

/// The `k`th weight of a word, before its scale.
///
/// A conversion from an integer is slow on a GPU. So the code becomes part of a float, whose exponent
/// makes its lowest bit count 1. `one` is 1: an instruction has room for only one constant, so it
/// saves an instruction if the driver does not know that.
#[gpu]
fn level<const N: usize>(word: u32, k: usize, one: f32) -> f32 {
    let bits = (32 / N) as u32;
    let (half, shift) = (if k < N / 2 { word } else { word >> 16 }, k as u32 * bits % 16);
    let base = (1_u32 << (23 - shift)) as f32;
    let code = half & (((1 << bits) - 1) << shift);
    f32::from_bits((one.to_bits() + ((23 - shift) << 23)) | code)
        - (base + (1_u32 << (bits - 1)) as f32)
}

#[kernel(instances = [<f32, 4>, <f32, 8>, <f16, 4>, <f16, 8>])]
pub fn expand<T: Stored, const N: usize>(
    #[each] code: u32,
    scales: &[bf16],
    #[each] weights: &mut [T; N],
) {
    let scale = scales[global_index() / (BLOCK / N)].to_f32();
    *weights = from_fn(|k| T::nearest(scale * level::<N>(code, k, 1.0)));
}

/// A workgroup multiplies [`GROUP_ROWS`] rows by `x`. If it `is_whole`, the depth is whole blocks.
#[kernel(workgroup = THREADS, instances = [4, 8])]
pub fn dot_blocks<const N: usize>(
    codes: &[[u32; 4]],
    scales: &[bf16],
    x: &[f32],
    #[__hook] y: &mut [f32],
    depth: usize,
    one: f32,
    #[spec] is_whole: bool,
    #[shared] table: &mut [[f32; GROUP_ROWS]; TEAM],
) {
    let (thread, top) = (local_index(), (group_index() as u32 * GROUP_ROWS as u32) as usize);
    let (band, member) =
        (thread / ALONG % BANDS, thread / (ALONG * BANDS) * ALONG + thread % ALONG);
    let (blocks, in_block) = (depth.div_ceil(BLOCK), BLOCK / (4 * N));
    let (vector, chunks) = (Lines { count: 1, len: depth, stride: depth }, blocks * in_block);
    let last_row = (codes.len() as u32 / chunks as u32 - 1) as usize;
    let rows: [usize; OWN_ROWS] =
        from_fn(|i| (top as u32 + (band * OWN_ROWS + i) as u32).min(last_row as u32) as usize);

    let mut sums = [0.0_f32; OWN_ROWS];
    let fetch = |chunk: usize| rows.map(|row| codes[row * chunks + chunk.min(chunks - 1)]);
    let mut next = fetch(member);
    for chunk in (member..chunks).step_by(TEAM) {
        // There are too few threads to hide the wait for memory, so each loads a pass ahead.
        let words = next;
        next = fetch(chunk + TEAM);
        let own_scales = rows.map(|row| scales[row * blocks + chunk / in_block].to_f32());
        let mut unscaled = [0.0_f32; OWN_ROWS];
        for word in 0..4 {
            let values: [f32; N] = read_chunk(x, (vector, 0), 0, 4 * chunk + word, is_whole);
            for i in 0..OWN_ROWS {
                for k in 0..N {
                    unscaled[i] += level::<N>(words[i][word], k, one) * values[k];
                }
            }
        }
        for i in 0..OWN_ROWS {
            sums[i] += own_scales[i] * unscaled[i];
        }
    }

    for i in 0..OWN_ROWS {
        table[member][band * OWN_ROWS + i] = sums[i];
    }
    barrier();
    let (row, share) = (thread % GROUP_ROWS, thread / GROUP_ROWS);
    let shares = THREADS / GROUP_ROWS;
    table[share][row] = (0..TEAM / shares).map(|k| table[k * shares + share][row]).sum();
    barrier();
    if thread < GROUP_ROWS && top + thread <= last_row {
        y[top + thread] = (0..shares).map(|share| table[share][thread]).sum();
    }
}

//! The product on any device. A workgroup computes 128 by 128 sums, and each thread keeps 8 by 8 of
//! them in registers while the next panels are on their way.
//!
//! Harmless changes to the main loop, even to the order of its sums, can cost a fifth of the speed
//! on NVIDIA's driver. Run the benchmark after each.

use super::Factor;
use super::blocks::{Method, Sums};
use super::panel::{Align, Strip, Tiling, chunked_factors, dispatch_panels};
use crate::algo::Matrix;
use crate::algo::layout::{Lines, Parts};
use crate::recording::Size;
use crate::{Graph, Kernel, barrier, f16, gpu, group_id, kernel, local_index};
use core::array::from_fn;

#[gpu]
const SIDE: usize = 128;
#[gpu]
const STEP: usize = 16;
#[gpu]
const THREADS: usize = 256;
#[gpu]
const TILING: Tiling =
    Tiling { side: SIDE, step: STEP, width: 4, threads: THREADS, interleaves: false };

/// For each depth, the rows or columns in fours. Two panels fill WebGPU's default 16 KiB.
#[gpu]
type Panel = [[[f32; 4]; SIDE / 4]; STEP];

/// Where four rows or columns lie in a panel. It varies with the depth, so that threads which store
/// across the depth meet different banks of memory; there is no room for padding.
#[gpu]
fn shuffled(four: usize, depth: usize) -> usize {
    four ^ (depth / 4 * 2)
}

#[gpu]
fn stage<T: Copy + Into<f32>>(panel: &mut Panel, chunks: [[T; 4]; 2], along_depth: bool) {
    for (n, given) in chunks.into_iter().enumerate() {
        let values: [f32; 4] = from_fn(|i| given[i].into());
        if along_depth {
            let (line, chunk) = TILING.place(true, n);
            for i in 0..4 {
                panel[chunk * 4 + i][shuffled(line / 4, chunk * 4)][line % 4] = values[i];
            }
        } else {
            let (depth, four) = TILING.place(false, n);
            panel[depth][shuffled(four, depth)] = values;
        }
    }
}

/// A thread's eight rows or columns: four in each half of the tile.
#[gpu]
fn eight(panel: &Panel, depth: usize, thread: usize) -> [[f32; 4]; 2] {
    let four = shuffled(thread, depth);
    [panel[depth][four], panel[depth][four + 16]]
}

#[kernel(name = Tiled, workgroup = THREADS, instances = [f32, f16])]
#[allow(clippy::too_many_arguments)]
pub(super) fn tiled_product<T: Copy + Default + Into<f32>>(
    #[__hook] a: &[[T; 4]],
    #[__hook] b: &[[T; 4]],
    #[__hook] c: &mut [[f32; 4]],
    a_lines: Lines,
    b_lines: Lines,
    rows: usize,
    depth: usize,
    columns: usize,
    parts: Parts,
    #[spec] a_along_depth: bool,
    #[spec] b_along_depth: bool,
    #[shared] a_panel: &mut Panel,
    #[shared] b_panel: &mut Panel,
) {
    let [across, down, part] = group_id();
    let (top, left) = (down * SIDE, across * SIDE);
    let a_strip = Strip { tiling: TILING, lines: a_lines, along_depth: a_along_depth, first: top };
    let b_strip = Strip { tiling: TILING, lines: b_lines, along_depth: b_along_depth, first: left };
    // Each 32 threads zigzag over 8 by 4 places, which lets neighbours share their panel reads.
    let lane = local_index();
    let x = lane / 2 % 8 + lane / 32 % 2 * 8;
    let y = lane % 2 + lane / 16 % 2 * 2 + lane / 64 * 4;

    let start = part * parts.depth;
    let end = depth.min(start + parts.depth);
    let mut sums = [[0.0_f32; 8]; 8];
    let mut a_next: [[T; 4]; 2] = a_strip.fetch(a, start);
    let mut b_next: [[T; 4]; 2] = b_strip.fetch(b, start);
    for k in (start..end).step_by(STEP) {
        a_strip.trim(&mut a_next, k, [T::default(); 4]);
        b_strip.trim(&mut b_next, k, [T::default(); 4]);
        stage(a_panel, a_next, a_along_depth);
        stage(b_panel, b_next, b_along_depth);
        barrier();
        if k + STEP < end {
            a_next = a_strip.fetch(a, k + STEP);
            b_next = b_strip.fetch(b, k + STEP);
        }
        for at in 0..STEP {
            let (a_values, b_values) = (eight(a_panel, at, y), eight(b_panel, at, x));
            for j in 0..8 {
                for i in 0..8 {
                    sums[i][j] += a_values[i / 4][i % 4] * b_values[j / 4][j % 4];
                }
            }
        }
        barrier();
    }

    for i in 0..8 {
        for half in 0..2 {
            let (row, column) = (top + i / 4 * 64 + y * 4 + i % 4, left + half * 64 + x * 4);
            if row < rows && column < columns {
                let at = part * parts.size + row * parts.stride + column;
                c[at / 4] = from_fn(|j| sums[i][half * 4 + j]);
            }
        }
    }
}

impl<T: Factor> Method<T> for Tiled<T>
where
    Self: Kernel,
    Align<T, 4>: Kernel,
{
    const GRAIN: [usize; 2] = [1, 4];
    const STRETCH: usize = 4;
    const ENOUGH_GROUPS: usize = 256;
    const SHORTEST_PART: usize = 256;

    fn groups(a: Matrix<T>, b: Matrix<T>) -> [Size; 2] {
        [b.sizes()[1].div_ceil(SIDE), a.sizes()[0].div_ceil(SIDE)]
    }

    fn dispatch(g: &Graph, a: Matrix<T>, b: Matrix<T>, sums: Sums) {
        let (groups, [rows, depth], [_, columns]) = (Self::groups(a, b), a.sizes(), b.sizes());
        let factors = chunked_factors(g, [a, b], groups);
        let [a, b] = &factors;
        let kernel = Self {
            a: a.data,
            b: b.data,
            c: sums.slot.cast(),
            a_lines: a.lines,
            b_lines: b.lines,
            rows: rows.most,
            depth: depth.most,
            columns: columns.most,
            parts: sums.parts,
            a_along_depth: a.along_depth,
            b_along_depth: b.along_depth,
        };
        let (launch, store) = ((kernel, sums.grid(g, groups, 1)), sums.is_dense.then_some("c"));
        dispatch_panels(g, launch, &factors, [rows, depth, columns], (store, false));
    }
}

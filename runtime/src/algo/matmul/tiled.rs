//! The product on any device. Each thread keeps up to 8 by 8 sums in registers while the next panels
//! are on their way.
//!
//! Harmless changes to the main loop, even to the order of its sums, can cost a fifth of the speed
//! on NVIDIA's driver. Run the benchmark after each.

use super::blocks::{Block, Method, Sums};
use super::choice::{Pace, Tile};
use super::panel::{Chunk, Share, Strip, Tiling, chunked_factors, dispatch_panels};
use super::stored::Stored;
use crate::algo::layout::{Lines, Parts, origins};
use crate::{Capabilities, Graph, Kernel, barrier, gpu, group_id, kernel, local_index};
use core::array::from_fn;

/// The threads across a tile. Each has four columns in each 64.
#[gpu]
const ACROSS: usize = 16;

/// Where four rows or columns lie in a panel, which has a row of such fours for each depth.
///
/// That varies with the depth, so that threads which store across the depth meet different banks of
/// memory. There is no room for padding.
#[gpu]
fn shuffled(tiling: Tiling, four: usize, depth: usize) -> usize {
    four ^ (depth / 4 * (32 / tiling.step) % (tiling.side / 4))
}

#[gpu]
#[expect(clippy::needless_range_loop, reason = "`n` also decides each chunk's place")]
fn stage<T: Stored, const FOURS: usize, const STEP: usize>(
    panel: &mut [[[f32; 4]; FOURS]; STEP],
    strip: Strip,
    chunks: &Share<T, 4>,
    is_brain: bool,
) {
    let tiling = strip.tiling;
    for n in 0..tiling.share() {
        let values: [f32; 4] = from_fn(|i| chunks[n][i].value(is_brain));
        if strip.along_depth {
            let (line, chunk) = tiling.place(true, n);
            for i in 0..4 {
                panel[chunk * 4 + i][shuffled(tiling, line / 4, chunk * 4)][line % 4] = values[i];
            }
        } else {
            let (depth, four) = tiling.place(false, n);
            panel[depth][shuffled(tiling, four, depth)] = values;
        }
    }
}

/// A thread's rows or columns at one depth: four, and in a panel of 128 four more in its other half.
#[gpu]
fn own_values<const FOURS: usize>(
    fours: &[[f32; 4]; FOURS],
    tiling: Tiling,
    (depth, thread): (usize, usize),
) -> [[f32; 4]; 2] {
    let four = shuffled(tiling, thread, depth);
    [fours[four], if FOURS > ACROSS { fours[four + ACROSS] } else { [0.0; 4] }]
}

/// A workgroup computes `TALL` by `WIDE` fours of sums, in steps of `STEP` along the depth.
///
/// It stores into `c` or, if that `is_ragged` and so cannot be cut into fours, into `singles`.
#[kernel(name = Tiled, workgroup = THREADS)]
#[allow(clippy::too_many_arguments)]
pub(super) fn tiled_product<
    A: Stored,
    B: Stored,
    const L: usize,
    const TALL: usize,
    const WIDE: usize,
    const STEP: usize,
    const THREADS: usize,
>(
    #[__hook] a: &[[A; L]],
    #[__hook] b: &[[B; L]],
    #[__hook] c: &mut [[f32; 4]],
    #[__hook] singles: &mut [f32],
    a_lines: Lines,
    b_lines: Lines,
    rows: usize,
    depth: usize,
    columns: usize,
    parts: Parts,
    aparts: [u32; 2],
    #[spec] is_batch: bool,
    #[spec] a_along_depth: bool,
    #[spec] b_along_depth: bool,
    #[spec] a_is_brain: bool,
    #[spec] b_is_brain: bool,
    #[spec] is_ragged: bool,
    #[spec] has_whole_steps: bool,
    #[__scratch] a_panel: &mut [[[f32; 4]; TALL]; STEP],
    #[__scratch] b_panel: &mut [[[f32; 4]; WIDE]; STEP],
) {
    let [across, down, part] = group_id();
    let (top, left) = (down * (4 * TALL), across * (4 * WIDE));
    let tiling = |fours| Tiling {
        side: 4 * fours,
        step: STEP,
        width: 4,
        threads: THREADS,
        interleaves: false,
    };
    let (start, origins) = (part * parts.step, origins(part, aparts, is_batch));
    let a_strip = Strip {
        tiling: tiling(TALL),
        lines: a_lines,
        origin: origins[0],
        along_depth: a_along_depth,
        first: top,
    };
    let b_strip = Strip {
        tiling: tiling(WIDE),
        lines: b_lines,
        origin: origins[1],
        along_depth: b_along_depth,
        first: left,
    };
    // Each 32 threads zigzag over 8 by 4 places, which lets neighbours share their panel reads.
    let lane = local_index();
    let x = lane / 2 % 8 + lane / 32 % 2 * 8;
    let y = lane % 2 + lane / 16 % 2 * 2 + lane / 64 * 4;
    let (own_rows, own_fours) = (4 * TALL.div_ceil(ACROSS), WIDE / ACROSS);

    let end = depth.min(start + parts.depth);
    let mut sums = [[0.0_f32; 8]; 8];
    let (mut a_next, mut b_next): (Share<A, 4>, Share<B, 4>) =
        ([[A::default(); 4]; 8], [[B::default(); 4]; 8]);
    a_strip.fetch(&mut a_next, a, start);
    b_strip.fetch(&mut b_next, b, start);
    for k in (start..end).step_by(STEP) {
        if !has_whole_steps {
            a_strip.trim::<A, L, 4>(&mut a_next, k);
            b_strip.trim::<B, L, 4>(&mut b_next, k);
        }
        stage(a_panel, a_strip, &a_next, a_is_brain);
        stage(b_panel, b_strip, &b_next, b_is_brain);
        barrier();
        a_strip.fetch(&mut a_next, a, k + STEP);
        b_strip.fetch(&mut b_next, b, k + STEP);
        for at in 0..STEP {
            let a_values = own_values(&a_panel[at], a_strip.tiling, (at, y));
            let b_values = own_values(&b_panel[at], b_strip.tiling, (at, x));
            for j in 0..4 * own_fours {
                for i in 0..own_rows {
                    sums[i][j] += a_values[i / 4][i % 4] * b_values[j / 4][j % 4];
                }
            }
        }
        barrier();
    }

    for i in 0..own_rows {
        for half in 0..own_fours {
            let (row, column) = (top + i / 4 * 64 + y * 4 + i % 4, left + half * 64 + x * 4);
            if row < rows && column < columns {
                let at = part * parts.size + row * parts.stride + column;
                let four = from_fn(|j| sums[i][half * 4 + j]);
                if is_ragged {
                    store_singles(singles, at, four, columns - column);
                } else {
                    c[at / 4] = four;
                }
            }
        }
    }
}

/// Stores as many of `four` as the row has `room` for.
#[gpu]
fn store_singles(singles: &mut [f32], at: usize, four: [f32; 4], room: usize) {
    for j in 0..room.min(4) {
        let [even, odd] = if j < 2 { [four[0], four[1]] } else { [four[2], four[3]] };
        singles[at + j] = if j % 2 == 0 { even } else { odd };
    }
}

impl<
    A: Stored,
    B: Stored,
    const L: usize,
    const TALL: usize,
    const WIDE: usize,
    const STEP: usize,
    const THREADS: usize,
> Tiled<A, B, L, TALL, WIDE, STEP, THREADS>
where
    Self: Kernel,
    [A; L]: Chunk<A>,
    [B; L]: Chunk<B>,
{
    pub(super) const fn tile(pace: Pace) -> Tile<A, B> {
        let method = Method { grain: 4, dispatch: Self::dispatch };
        let (shape, is_supported) = ([4 * TALL, STEP, 4 * WIDE], Capabilities::supports::<Self>);
        Tile { method, shape, alignment: L, pace, is_supported }
    }

    fn dispatch(g: &Graph, block: Block<A, B>, sums: Sums) {
        let [rows, depth, columns] = block.sizes();
        let groups = [columns.div_ceil(4 * WIDE), rows.div_ceil(4 * TALL)];
        let ((a, b), none) = (chunked_factors(g, block, groups), g.workspace(0));
        let kernel = Self {
            a: a.data,
            b: b.data,
            c: if sums.is_in_fours { sums.slot } else { none }.cast(),
            singles: if sums.is_in_fours { none } else { sums.slot },
            a_lines: a.lines,
            b_lines: b.lines,
            rows: rows.most,
            depth: depth.most,
            columns: columns.most,
            parts: sums.parts,
            aparts: [a.apart as u32, b.apart as u32],
            is_batch: block.members() > 1,
            a_along_depth: a.along_depth,
            b_along_depth: b.along_depth,
            a_is_brain: block.are_brains[0],
            b_is_brain: block.are_brains[1],
            is_ragged: !sums.is_in_fours,
            has_whole_steps: block.has_whole_steps(STEP),
        };
        let store = sums.is_dense.then_some(if sums.is_in_fours { "c" } else { "singles" });
        let launch = (kernel, sums.grid(g, groups, 1));
        dispatch_panels(g, launch, (block, [a.is_loaded_once, b.is_loaded_once]), (store, false));
    }
}

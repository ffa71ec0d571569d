//! The `f16` product on cooperative matrices of `N` by `N`. A tile is two subgroups wide, and each
//! subgroup has a patch of up to 4 by 4 matrices. It is right for subgroups of any size, and fastest
//! for 32.

use super::blocks::{Block, Method, Sums};
use super::choice::{Pace, Tile};
use super::panel::{self, Share, Strip, Tiling, chunked_factors, dispatch_panels};
use crate::algo::layout::{Lines, Parts, origins};
use crate::ops::{Accumulator, LeftMatrix, RightMatrix, subgroup_count, subgroup_index};
use crate::{Capabilities, Graph, Kernel, barrier, f16, gpu, group_id, kernel, local_index};
use core::array::from_fn;

#[gpu]
type Chunk = [f16; 8];

/// Lines along so short a step are folded: those of a panel's two halves lie side by side.
#[gpu]
const SHORT_STEP: usize = 32;

#[gpu]
const fn folds(step: usize) -> usize {
    if step == SHORT_STEP { 2 } else { 1 }
}

/// The chunks from one line of a panel to the next. One more than it needs spreads the lines over
/// the banks of memory.
#[gpu]
const fn pitch(side: usize, step: usize, along_depth: bool) -> usize {
    (if along_depth { folds(step) * step } else { side }) / 8 + 1
}

/// The chunks of a panel, whichever way its lines run.
#[gpu]
pub(super) const fn panel_len(side: usize, step: usize) -> usize {
    let along = side / folds(step) * pitch(side, step, true);
    let across = step * pitch(side, step, false);
    if along > across { along } else { across }
}

#[gpu]
fn stage(panel: &mut [Chunk], strip: Strip, chunks: &Share<f16, 8>) {
    let tiling @ Tiling { side, step, .. } = strip.tiling;
    for n in 0..tiling.share() {
        if strip.along_depth {
            let per_fold = tiling.share() / folds(step);
            let (line, chunk) = tiling.place(true, n % per_fold);
            panel[line * pitch(side, step, true) + n / per_fold * (step / 8) + chunk] = chunks[n];
        } else {
            let (line, chunk) = tiling.place(false, n);
            panel[line * pitch(side, step, false) + chunk] = chunks[n];
        }
    }
}

/// The sums from one row of the shelf to the next, with four to spare as a panel has a chunk.
#[gpu]
pub(super) const fn shelf_pitch(side: usize) -> usize {
    side + 4
}

/// Where a matrix lies in a panel.
#[gpu]
#[derive(Clone, Copy)]
struct Spot {
    /// Which patch down or across the tile it is in, and the rows or columns of a patch.
    patch: usize,
    patch_side: usize,
    /// Its first row or column within that.
    first: usize,
    depth: usize,
}

/// The start and the stride of that matrix.
#[gpu]
fn locate(Tiling { side, step, .. }: Tiling, along_depth: bool, spot: Spot) -> (usize, usize) {
    let in_tile = spot.patch * spot.patch_side + spot.first;
    let (line, at) = match along_depth {
        true if step == SHORT_STEP => (spot.first, spot.patch * step + spot.depth),
        true => (in_tile, spot.depth),
        false => (spot.depth, in_tile),
    };
    let stride = pitch(side, step, along_depth);
    (line * stride + at / 8, stride)
}

#[gpu]
fn load_left<const N: usize>(panel: &[Chunk], strip: Strip, spot: Spot) -> LeftMatrix<f16, N> {
    if strip.along_depth {
        let (start, stride) = locate(strip.tiling, true, spot);
        LeftMatrix::load_rows(panel, start, stride)
    } else {
        let (start, stride) = locate(strip.tiling, false, spot);
        LeftMatrix::load_columns(panel, start, stride)
    }
}

#[gpu]
fn load_right<const N: usize>(panel: &[Chunk], strip: Strip, spot: Spot) -> RightMatrix<f16, N> {
    if strip.along_depth {
        let (start, stride) = locate(strip.tiling, true, spot);
        RightMatrix::load_columns(panel, start, stride)
    } else {
        let (start, stride) = locate(strip.tiling, false, spot);
        RightMatrix::load_rows(panel, start, stride)
    }
}

/// A tile has a patch for each 32 of its `THREADS`, of `TALL` by `WIDE` matrices. With the short step
/// it has four. Where a workgroup may have fewer subgroups than that, several share a tile.
///
/// Matrices of sums pass through `shelf`, which holds one for each patch. From there threads store
/// them into `fours` or, if the result `is_ragged`, into `singles`. So an edge can cut a matrix or a
/// map take it, and stores are wider than those of a matrix itself.
#[kernel(name = Cooperative, workgroup = THREADS)]
#[allow(clippy::too_many_arguments)]
pub(super) fn cooperative_product<
    const N: usize,
    const L: usize,
    const TALL: usize,
    const WIDE: usize,
    const STEP: usize,
    const THREADS: usize,
    const A_PANEL: usize,
    const B_PANEL: usize,
    const SHELF: usize,
>(
    #[__hook] a: &[[f16; L]],
    #[__hook] b: &[[f16; L]],
    #[__hook] fours: &mut [[f32; 4]],
    #[__hook] singles: &mut [f32],
    a_lines: Lines,
    b_lines: Lines,
    rows: usize,
    depth: usize,
    columns: usize,
    parts: Parts,
    aparts: [u32; 2],
    groups_per_tile: usize,
    #[spec] is_batch: bool,
    #[spec] a_along_depth: bool,
    #[spec] b_along_depth: bool,
    #[spec] has_spare_subgroups: bool,
    #[spec] is_mapped: bool,
    #[spec] is_ragged: bool,
    #[__scratch] a_panel: &mut [Chunk; A_PANEL],
    #[__scratch] b_panel: &mut [Chunk; B_PANEL],
    #[__scratch] shelf: &mut [f32; SHELF],
) {
    let ([across, down, layer], patches) = (group_id(), THREADS / 32);
    let (part, first_patch) = (layer / groups_per_tile, layer % groups_per_tile * subgroup_count());
    if first_patch >= patches {
        return;
    }
    let tiling = |side| Tiling {
        side,
        step: STEP,
        width: 8,
        threads: THREADS,
        interleaves: STEP == SHORT_STEP,
    };
    let (height, width) = (patches / 2 * TALL * N, 2 * WIDE * N);
    let (top, left) = (down * height, across * width);
    let (start, origins) = (part * parts.step, origins(part, aparts, is_batch));
    let a_strip = Strip {
        tiling: tiling(height),
        lines: a_lines,
        origin: origins[0],
        along_depth: a_along_depth,
        first: top,
    };
    let b_strip = Strip {
        tiling: tiling(width),
        lines: b_lines,
        origin: origins[1],
        along_depth: b_along_depth,
        first: left,
    };
    let end = depth.min(start + parts.depth);

    // How many patches lie above a patch, and to its left.
    let place = |patch: usize| (patch / 2 % (patches / 2), patch % 2);
    let patch = first_patch + subgroup_index();
    let (above, beside) = place(patch);
    let mut sums = [[Accumulator::<f32, N>::zero(); WIDE]; TALL];
    let [mut a_next, mut b_next]: [Share<f16, 8>; 2] = [[[f16::ZERO; 8]; 8]; 2];
    a_strip.fetch(&mut a_next, a, start);
    b_strip.fetch(&mut b_next, b, start);
    for k in (start..end).step_by(STEP) {
        a_strip.trim::<f16, L, 8>(&mut a_next, k);
        b_strip.trim::<f16, L, 8>(&mut b_next, k);
        stage(a_panel, a_strip, &a_next);
        stage(b_panel, b_strip, &b_next);
        barrier();
        a_strip.fetch(&mut a_next, a, k + STEP);
        b_strip.fetch(&mut b_next, b, k + STEP);
        // The branch is costly, so it is left out where no subgroup would take it.
        if !has_spare_subgroups || patch < patches {
            for at in (0..STEP).step_by(N) {
                let spot = |patch, count, n| Spot {
                    patch,
                    patch_side: count * N,
                    first: n * N,
                    depth: at,
                };
                let rights: [_; WIDE] =
                    from_fn(|j| load_right::<N>(b_panel, b_strip, spot(beside, WIDE, j)));
                for i in 0..TALL {
                    let left = load_left::<N>(a_panel, a_strip, spot(above, TALL, i));
                    for j in 0..WIDE {
                        sums[i][j] = sums[i][j].add_product(left, rights[j]);
                    }
                }
            }
        }
        barrier();
    }

    let corner =
        |patch: usize| (top + place(patch).0 * (TALL * N), left + place(patch).1 * (WIDE * N));
    let (own_patches, pitch) = (subgroup_count().min(patches - first_patch), shelf_pitch(N));
    // A fixed bound unrolls the loop, which would make a copy of the maps for every pass.
    let tall = if is_mapped { rows.saturating_sub(top).div_ceil(N).min(TALL) } else { TALL };
    for matrix in 0..WIDE * tall {
        for i in 0..TALL {
            for j in 0..WIDE {
                if patch < patches && matrix == WIDE * i + j {
                    sums[i][j].store_rows(shelf, subgroup_index() % patches * N * pitch, pitch);
                }
            }
        }
        barrier();
        // Neighbouring threads store neighbouring sums, one or four each.
        let each = if is_ragged { 1 } else { 4 };
        for n in 0..(patches * N * N).div_ceil(each * THREADS) {
            let first = (n * THREADS + local_index()) * each;
            let (owner, line, lane) = (first / (N * N), first / N, first % N);
            let (y, x) = corner(first_patch + owner);
            let (row, column) = (y + matrix / WIDE * N + line % N, x + matrix % WIDE * N + lane);
            if owner < own_patches && row < rows && column < columns {
                let at = part * parts.size + row * parts.stride + column;
                if is_ragged {
                    singles[at] = shelf[line * pitch + lane];
                } else {
                    fours[at / 4] = from_fn(|k| shelf[(line * (pitch / 4) + lane / 4) * 4 + k]);
                }
            }
        }
        barrier();
    }
}

impl<
    const N: usize,
    const L: usize,
    const TALL: usize,
    const WIDE: usize,
    const STEP: usize,
    const THREADS: usize,
    const A_PANEL: usize,
    const B_PANEL: usize,
    const SHELF: usize,
> Cooperative<N, L, TALL, WIDE, STEP, THREADS, A_PANEL, B_PANEL, SHELF>
where
    Self: Kernel,
    [f16; L]: panel::Chunk<f16>,
{
    const SHAPE: [usize; 3] = [THREADS / 64 * TALL * N, STEP, 2 * WIDE * N];

    pub(super) const fn tile(pace: Pace) -> Tile<f16, f16> {
        let method = Method { grain: 4, dispatch: Self::dispatch };
        let is_supported = Capabilities::supports::<Self>;
        Tile { method, shape: Self::SHAPE, alignment: L, pace, is_supported }
    }

    fn dispatch(g: &Graph, block: Block<f16, f16>, sums: Sums) {
        let ([rows, depth, columns], [height, _, width]) = (block.sizes(), Self::SHAPE);
        let (groups, patches) = ([columns.div_ceil(width), rows.div_ceil(height)], THREADS / 32);
        let sizes = g.device().capabilities().subgroup_sizes.clone().unwrap_or(4..=128);
        let [most, fewest] =
            [sizes.start(), sizes.end()].map(|&size| THREADS.div_ceil(size as usize));
        let (groups_per_tile, has_spare_subgroups) = (patches.div_ceil(fewest), most > patches);
        let ((a, b), none) = (chunked_factors(g, block, groups), g.workspace(0));
        let only_if = |is_used| if is_used { sums.slot } else { none };
        let kernel = Self {
            a: a.data,
            b: b.data,
            fours: only_if(sums.is_in_fours).cast(),
            singles: only_if(!sums.is_in_fours),
            a_lines: a.lines,
            b_lines: b.lines,
            rows: rows.most,
            depth: depth.most,
            columns: columns.most,
            parts: sums.parts,
            aparts: [a.apart as u32, b.apart as u32],
            is_batch: block.members() > 1,
            groups_per_tile,
            a_along_depth: a.along_depth,
            b_along_depth: b.along_depth,
            has_spare_subgroups,
            is_mapped: sums.is_dense && g.expects_store_hook(),
            is_ragged: !sums.is_in_fours,
        };
        let launch = (kernel, sums.grid(g, groups, groups_per_tile));
        let store = if sums.is_in_fours { "fours" } else { "singles" };
        let store = sums.is_dense.then_some(store);
        dispatch_panels(g, launch, (block, [a.is_loaded_once, b.is_loaded_once]), (store, true));
    }
}

//! The `f16` product on cooperative matrices of `N` by `N`. A tile is two subgroups wide, and each
//! subgroup has a patch of up to 4 by 4 matrices. It is right for subgroups of any size, and fastest
//! for 32.

use super::blocks::{Block, Method, Sums};
use super::choice::{Pace, Tile};
use super::panel::{self, Share, Strip, Tiling, chunked_factors, dispatch_panels};
use super::shelf::{Outlet, patch_place, shelf_pitch};
use crate::algo::layout::{Lines, Parts, origins};
use crate::ops::{Accumulator, LeftMatrix, RightMatrix, subgroup_count, subgroup_index};
use crate::{Capabilities, Graph, Kernel, barrier, f16, gpu, group_id, kernel};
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
/// Its sums go through `shelf` into `fours` or, if the result `is_ragged`, into `singles`.
#[kernel(name = Cooperative, workgroup = THREADS)]
#[allow(clippy::too_many_arguments, clippy::needless_range_loop)]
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
    #[spec] has_whole_steps: bool,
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

    let patch = first_patch + subgroup_index();
    let (above, beside) = patch_place(patch, patches);
    let mut sums = [[Accumulator::<f32, N>::zero(); WIDE]; TALL];
    let [mut a_next, mut b_next]: [Share<f16, 8>; 2] = [[[f16::ZERO; 8]; 8]; 2];
    a_strip.fetch(&mut a_next, a, start);
    b_strip.fetch(&mut b_next, b, start);
    for k in (start..end).step_by(STEP) {
        if !has_whole_steps {
            a_strip.trim::<f16, L, 8>(&mut a_next, k);
            b_strip.trim::<f16, L, 8>(&mut b_next, k);
        }
        stage(a_panel, a_strip, &a_next);
        stage(b_panel, b_strip, &b_next);
        barrier();
        // With no branch, the driver would load into spare registers and then copy them. Our own passes
        // take `k + STEP < end` for the needless guard of a prefetch, so it is written another way.
        if end as u32 - k as u32 > STEP as u32 {
            a_strip.fetch(&mut a_next, a, k + STEP);
            b_strip.fetch(&mut b_next, b, k + STEP);
        }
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

    let outlet = Outlet::<N, THREADS> {
        corner: [top, left],
        patch_shape: [TALL * N, WIDE * N],
        first_patch,
        own_patches: subgroup_count().min(patches - first_patch),
        shape: [rows, columns],
        start: part * parts.size,
        stride: parts.stride,
    };
    let shelve = |matrix: Accumulator<f32, N>, shelf: &mut [f32; SHELF]| {
        if !has_spare_subgroups || patch < patches {
            let pitch = shelf_pitch(N);
            matrix.store_rows(shelf, subgroup_index() % patches * N * pitch, pitch);
        }
    };
    if !is_mapped && !is_ragged {
        for i in 0..TALL {
            for j in 0..WIDE {
                shelve(sums[i][j], shelf);
                barrier();
                outlet.store_fours(shelf, [i, j], fours);
                barrier();
            }
        }
        return;
    }
    // A fixed bound would unroll this loop too, and so make a copy of the maps for every pass.
    for matrix in 0..WIDE * rows.saturating_sub(top).div_ceil(N).min(TALL) {
        for i in 0..TALL {
            for j in (0..WIDE).filter(|j| matrix == WIDE * i + j) {
                shelve(sums[i][j], shelf);
            }
        }
        barrier();
        let matrix = [matrix / WIDE, matrix % WIDE];
        if is_ragged {
            outlet.store_singles(shelf, matrix, singles);
        } else {
            outlet.store_fours(shelf, matrix, fours);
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
            has_whole_steps: block.has_whole_steps(STEP),
        };
        let launch = (kernel, sums.grid(g, groups, groups_per_tile));
        let store = if sums.is_in_fours { "fours" } else { "singles" };
        let store = sums.is_dense.then_some(store);
        dispatch_panels(g, launch, (block, [a.is_loaded_once, b.is_loaded_once]), (store, true));
    }
}

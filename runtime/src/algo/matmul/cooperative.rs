//! The `f16` product on cooperative matrices of `N` by `N`. A workgroup computes `8N` by `8N` sums,
//! and a subgroup one quarter of them. It is right for subgroups of any size, and fastest for 32.
//!
//! It has 22 KiB of shared memory. With 29 KiB, an H100 takes 40% longer.

use super::blocks::{Method, Sums};
use super::panel::{Strip, Tiling, chunked_factors, dispatch_panels};
use crate::algo::Matrix;
use crate::algo::layout::{Lines, Parts};
use crate::ops::{Accumulator, LeftMatrix, RightMatrix, subgroup_count, subgroup_index};
use crate::recording::Size;
use crate::{Graph, Kernel, barrier, f16, gpu, group_id, kernel, local_index};
use core::array::from_fn;

pub(super) type Cooperative16 = Cooperative<16, 4, 576, 1024>;
pub(super) type Cooperative8 = Cooperative<8, 2, 288, 256>;

#[gpu]
const STEP: usize = 32;
#[gpu]
const THREADS: usize = 128;
#[gpu]
const QUARTERS: usize = 4;

#[gpu]
type Chunk = [f16; 8];

/// The chunks from one line of a panel to the next. One more than it needs spreads the lines over
/// the banks of memory. Lines along the depth are short, so those of the panel's two halves lie side
/// by side and share that chunk.
#[gpu]
fn pitch(tiling: Tiling, along_depth: bool) -> usize {
    (if along_depth { 2 * tiling.step } else { tiling.side }) / tiling.width + 1
}

#[gpu]
fn stage<const SHARE: usize>(panel: &mut [Chunk], strip: Strip, chunks: [Chunk; SHARE]) {
    let tiling = strip.tiling;
    for (n, values) in chunks.into_iter().enumerate() {
        if strip.along_depth {
            let (half, (line, chunk)) = (n / (SHARE / 2), tiling.place(true, n % (SHARE / 2)));
            panel[line * pitch(tiling, true) + half * (STEP / tiling.width) + chunk] = values;
        } else {
            let (line, chunk) = tiling.place(false, n);
            panel[line * pitch(tiling, false) + chunk] = values;
        }
    }
}

/// Where a matrix lies in a panel.
#[gpu]
#[derive(Clone, Copy)]
struct Spot {
    half: usize,
    /// Its first row or column within that half.
    first: usize,
    depth: usize,
}

/// The start and the stride of that matrix.
#[gpu]
fn locate(tiling: Tiling, along_depth: bool, spot: Spot) -> (usize, usize) {
    let (line, at) = match along_depth {
        true => (spot.first, spot.half * STEP + spot.depth),
        false => (spot.depth, spot.half * (tiling.side / 2) + spot.first),
    };
    let stride = pitch(tiling, along_depth);
    (line * stride + at / tiling.width, stride)
}

/// Which half of a tile's rows, and of its columns, a quarter has.
#[gpu]
fn halves(quarter: usize) -> (usize, usize) {
    (quarter / 2 % 2, quarter % 2)
}

/// The row and the column of a tile at which one of its quarters begins.
#[gpu]
fn corner<const N: usize>(quarter: usize) -> (usize, usize) {
    let (lower, right) = halves(quarter);
    (lower * 4 * N, right * 4 * N)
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

/// Each thread moves `SHARE` chunks of a panel, which with its padding has `PANEL` of them. Where
/// a workgroup may have fewer than four subgroups, several workgroups share a tile.
///
/// It stores whole matrices into `c`. If it `is_shelved`, they pass through shared memory instead,
/// from where threads store them into `fours`. Only then can an edge cut a matrix, or a map take it.
#[kernel(name = Cooperative, workgroup = THREADS, instances = [<16, 4, 576, 1024>, <8, 2, 288, 256>])]
#[allow(clippy::too_many_arguments)]
pub(super) fn cooperative_product<
    const N: usize,
    const SHARE: usize,
    const PANEL: usize,
    const SHELF: usize,
>(
    #[__hook] a: &[Chunk],
    #[__hook] b: &[Chunk],
    c: &mut [f32],
    #[__hook] fours: &mut [[f32; 4]],
    a_lines: Lines,
    b_lines: Lines,
    rows: usize,
    depth: usize,
    columns: usize,
    parts: Parts,
    groups_per_tile: usize,
    #[spec] a_along_depth: bool,
    #[spec] b_along_depth: bool,
    #[spec] has_spare_subgroups: bool,
    #[spec] is_shelved: bool,
    #[shared] a_panel: &mut [Chunk; PANEL],
    #[shared] b_panel: &mut [Chunk; PANEL],
    #[shared] shelf: &mut [f32; SHELF],
) {
    let [across, down, layer] = group_id();
    let (part, first_quarter) =
        (layer / groups_per_tile, layer % groups_per_tile * subgroup_count());
    if first_quarter >= QUARTERS {
        return;
    }
    let tiling = Tiling { side: 8 * N, step: STEP, width: 8, threads: THREADS, interleaves: true };
    let (top, left) = (down * tiling.side, across * tiling.side);
    let a_strip = Strip { tiling, lines: a_lines, along_depth: a_along_depth, first: top };
    let b_strip = Strip { tiling, lines: b_lines, along_depth: b_along_depth, first: left };
    let start = part * parts.depth;
    let end = depth.min(start + parts.depth);

    let quarter = first_quarter + subgroup_index();
    let (lower, right) = halves(quarter);
    let mut sums = [[Accumulator::<f32, N>::zero(); 4]; 4];
    let mut a_next: [Chunk; SHARE] = a_strip.fetch(a, start);
    let mut b_next: [Chunk; SHARE] = b_strip.fetch(b, start);
    for k in (start..end).step_by(STEP) {
        a_strip.trim(&mut a_next, k, [f16::ZERO; 8]);
        b_strip.trim(&mut b_next, k, [f16::ZERO; 8]);
        stage(a_panel, a_strip, a_next);
        stage(b_panel, b_strip, b_next);
        barrier();
        a_next = a_strip.fetch(a, k + STEP);
        b_next = b_strip.fetch(b, k + STEP);
        // The branch is costly, so it is left out where no subgroup would take it.
        if !has_spare_subgroups || quarter < QUARTERS {
            for at in (0..STEP).step_by(N) {
                let spot = |half, n| Spot { half, first: n * N, depth: at };
                let rights: [_; 4] = from_fn(|j| load_right::<N>(b_panel, b_strip, spot(right, j)));
                for i in 0..4 {
                    let left = load_left::<N>(a_panel, a_strip, spot(lower, i));
                    for j in 0..4 {
                        sums[i][j] = sums[i][j].add_product(left, rights[j]);
                    }
                }
            }
        }
        barrier();
    }

    if is_shelved {
        // In each pass, the shelf holds one matrix of each subgroup.
        let quarters = subgroup_count().min(QUARTERS - first_quarter);
        // A fixed bound would unroll the loop, with a copy of the maps in every pass.
        for matrix in 0..4 * rows.saturating_sub(top).div_ceil(N).min(4) {
            for i in 0..4 {
                for j in 0..4 {
                    if quarter < QUARTERS && matrix == 4 * i + j {
                        sums[i][j].store_rows(shelf, subgroup_index() % QUARTERS * N * N, N);
                    }
                }
            }
            barrier();
            for n in 0..SHELF.div_ceil(4 * THREADS) {
                let four = n * THREADS + local_index();
                let (line, owner) = (four / (N / 4), four / (N * N / 4));
                let (y, x) = corner::<N>(first_quarter + owner);
                let row = top + y + matrix / 4 * N + line % N;
                let column = left + x + matrix % 4 * N + four % (N / 4) * 4;
                if owner < quarters && row < rows && column < columns {
                    fours[(row * parts.stride + column) / 4] = from_fn(|k| shelf[4 * four + k]);
                }
            }
            barrier();
        }
        return;
    }

    // Both are multiples of `N` already. This shows the compiler that the stores are aligned.
    let (size, stride) = (parts.size / 4 * 4, parts.stride / 4 * 4);
    let (y, x) = corner::<N>(quarter);
    for i in 0..4 {
        for j in 0..4 {
            let (row, column) = (top + y + i * N, left + x + j * N);
            if quarter < QUARTERS && row < rows && column < columns {
                let at = part * size + row * stride + column;
                sums[i][j].store_rows(c, at, stride);
            }
        }
    }
}

impl<const N: usize, const SHARE: usize, const PANEL: usize, const SHELF: usize> Method<f16>
    for Cooperative<N, SHARE, PANEL, SHELF>
where
    Self: Kernel,
{
    const GRAIN: [usize; 2] = [N, N];
    const STRETCH: usize = 4;
    const ENOUGH_GROUPS: usize = 256;
    const SHORTEST_PART: usize = 512;

    fn groups(a: Matrix<f16>, b: Matrix<f16>) -> [Size; 2] {
        [b.sizes()[1].div_ceil(8 * N), a.sizes()[0].div_ceil(8 * N)]
    }

    fn dispatch(g: &Graph, a: Matrix<f16>, b: Matrix<f16>, sums: Sums) {
        let (groups, [rows, depth], [_, columns]) = (Self::groups(a, b), a.sizes(), b.sizes());
        let sizes = g.device().capabilities().subgroup_sizes.clone().unwrap_or(4..=128);
        let [most, fewest] =
            [sizes.start(), sizes.end()].map(|&size| THREADS.div_ceil(size as usize));
        let (groups_per_tile, has_spare_subgroups) = (QUARTERS.div_ceil(fewest), most > QUARTERS);
        let start = sums.slot.erased().offset / size_of::<f32>();
        let has_whole_matrices = !rows.varies()
            && [rows.most, columns.most, sums.parts.stride, start]
                .iter()
                .all(|it| it.is_multiple_of(N));
        let is_shelved =
            sums.is_result && (!has_whole_matrices || sums.is_dense && g.expects_store_hook());

        let (factors, none) = (chunked_factors(g, [a, b], groups), g.workspace(0));
        let [a, b] = &factors;
        let kernel = Self {
            a: a.data,
            b: b.data,
            c: if is_shelved { none } else { sums.slot },
            fours: if is_shelved { sums.slot.cast() } else { none.cast() },
            a_lines: a.lines,
            b_lines: b.lines,
            rows: rows.most,
            depth: depth.most,
            columns: columns.most,
            parts: sums.parts,
            groups_per_tile,
            a_along_depth: a.along_depth,
            b_along_depth: b.along_depth,
            has_spare_subgroups,
            is_shelved,
        };
        let launch = (kernel, sums.grid(g, groups, groups_per_tile));
        let store = (is_shelved && sums.is_dense).then_some("fours");
        dispatch_panels(g, launch, &factors, [rows, depth, columns], (store, true));
    }
}

//! Reduction: each pass leaves one value for each workgroup, until only one is left.
//!
//! The order of combining depends on the length alone, so floats give the same bits in every run.

use super::operator::{Combine, Operator};
use super::pieces::{accepts, pieces};
use super::tile::{RUN, fold_run, load_runs, sweep_up};
use crate::{Graph, Grid, Kernel, Slot, group_index, kernel, local_index};
use bytemuck::Pod;

/// Enough workgroups to fill any GPU, and few enough for one more pass to finish.
const MOST_GROUPS: usize = 4096;

/// Combines all elements of `x`, in order, into a new slot of one. An empty `x` gives the identity.
///
/// ```
/// use kernelgraph::{algo, prelude::*};
///
/// let g = Graph::new(&Device::new()?);
/// let greatest = g.read(algo::reduce(&g, g.upload(&[3, -1, 4]), algo::Max));
/// assert_eq!(g.run()?[greatest], [4]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[must_use]
#[track_caller]
pub fn reduce<T: Pod, O: Operator<T>>(g: &Graph, x: Slot<T>, _operator: O) -> Slot<T> {
    let _scope = g.on_behalf_of("reduce");
    if accepts(g, "reduce", x.len()) { O::record_reduce(g, x) } else { g.zeros(1) }
}

/// The workgroups take turns at the tiles, `tiles` times. More than once needs an operator that commutes.
#[kernel(name = Reduce, workgroup = THREADS)]
pub fn reduce_tiles<
    T: Copy,
    C: Combine<T>,
    const THREADS: usize,
    const ROWS: usize,
    const CELLS: usize,
>(
    x: &[T],
    totals: &mut [T],
    tiles: usize,
    identity: T,
    #[spec] variant: u32,
    #[shared] cells: &mut [T; CELLS],
) {
    let combine = |left, right| C::combine(variant, left, right);
    let mut mine = [identity; ROWS];
    for tile in 0..tiles {
        let start = (tile * totals.len() + group_index()) * (THREADS * ROWS * RUN);
        let runs = load_runs::<T, THREADS, ROWS>(x, start, identity);
        for row in 0..ROWS {
            mine[row] = combine(mine[row], fold_run(runs[row], &combine));
        }
    }
    let total = sweep_up::<T, THREADS, ROWS>(cells, mine, identity, &combine);
    if local_index() == 0 {
        totals[group_index()] = total;
    }
}

impl<T: Pod, C: Combine<T>, const THREADS: usize, const ROWS: usize, const CELLS: usize>
    Reduce<T, C, THREADS, ROWS, CELLS>
where
    Self: Kernel,
{
    /// Records all the passes.
    #[track_caller]
    pub fn record(g: &Graph, mut x: Slot<T>, identity: T, variant: u32, commutes: bool) -> Slot<T> {
        loop {
            let tile = THREADS * ROWS * RUN;
            let tiles = if commutes { x.len().div_ceil(tile * MOST_GROUPS).max(1) } else { 1 };
            let span = tile * tiles;
            let all = g.workspace(x.len().div_ceil(span).max(1));
            for piece in pieces(g, x.len(), size_of::<T>(), span) {
                let totals = all.slice(piece.start / span..piece.end.div_ceil(span).max(1));
                let kernel = Self { x: x.slice(piece), totals, tiles, identity, variant };
                g.dispatch(kernel, Grid::groups(totals.len()));
            }
            if all.len() == 1 {
                return all;
            }
            x = all;
        }
    }
}

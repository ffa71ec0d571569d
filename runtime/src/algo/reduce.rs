//! Reduction: each pass leaves one value for each workgroup, until only one is left.
//!
//! The order of combining depends on the length and on the most that it can be, so floats give the
//! same bits in every run.

use super::operator::{Combine, Reduction};
use super::pieces::{accepts, pieces};
use super::tile::{RUN, fold_run, load_runs, sweep_up};
use crate::graph::Part;
use crate::recording::{Composite, Hooks};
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
pub fn reduce<T: Pod, R: Reduction<T>>(g: &Graph, x: Slot<T>, _reduction: R) -> Slot<R::Output> {
    if accepts(g, "reduce", x.len()) { R::record_whole(g, x) } else { g.zeros(1) }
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
    #[__hook] x: &[T],
    #[__hook] totals: &mut [T],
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
    #[track_caller]
    pub fn record(g: &Graph, x: Slot<T>, identity: T, variant: u32, commutes: bool) -> Slot<T> {
        let totals = g.result("reduce", 1.into());
        let whole = Self { x, totals, tiles: 1, identity, variant };
        let composite = Composite::new([("x", x)], totals);
        g.composite("reduce", composite, move |g| whole.record_passes(g, commutes));
        totals
    }

    /// Brings all of its `x` down to its one total.
    fn record_passes(self, g: &Graph, commutes: bool) {
        let (mut x, tile) = (self.x, THREADS * ROWS * RUN);
        let dispatch = |kernel: Self| {
            let hooks = Hooks::new(Some("x"), Some("totals"));
            let grid = Grid::groups(g.side(kernel.totals.size()));
            g.dispatch_part(kernel, Some(grid), Part { hooks, ..Part::default() });
        };
        while x.len() > tile {
            let tiles = if commutes { x.len().div_ceil(tile * MOST_GROUPS) } else { 1 };
            let span = tile * tiles;
            let all = g.workspace(x.size().div_ceil(span));
            for piece in pieces(g, x.len(), size_of::<T>(), span) {
                let totals = all.slice(piece.start / span..piece.end.div_ceil(span));
                dispatch(Self { x: x.slice(piece), totals, tiles, ..self });
            }
            x = all;
        }
        dispatch(Self { x, ..self });
    }
}

//! Reductions along the rows of a matrix. A team of threads shares each row, or each part of a long
//! one, and further passes combine the parts.
//!
//! The order of combining depends on the greatest shape alone, so floats give the same bits in every
//! run.

mod extremes;
mod passes;
mod team;

pub use extremes::{ArgMax, ArgMin};

use super::Matrix;
use super::operator::{Combine, Reduction};
use crate::graph::Part;
use crate::recording::{Composite, Hooks};
use crate::{Graph, Kernel, Slot, kernel};
use bytemuck::Pod;
use passes::Rows;
use team::{Teams, fold_part};

/// Combines each row of `x`, in order, into one element of a new slot. For its columns, pass
/// `x.transposed()`.
///
/// ```
/// use kernelgraph::algo::{self, Matrix};
/// use kernelgraph::prelude::*;
///
/// let g = Graph::new(&Device::new()?);
/// let x = Matrix::new(g.upload(&[1_u32, 7, 3, 9, 5, 6]), 2, 3);
/// let sums = g.read(algo::reduce_rows(&g, x, algo::Sum));
/// let greatest = g.read(algo::reduce_rows(&g, x, algo::ArgMax));
/// let results = g.run()?;
/// assert_eq!(results[sums], [11, 20]);
/// assert_eq!(results[greatest], [1, 0]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[must_use]
#[track_caller]
pub fn reduce_rows<T: Pod, R: Reduction<T>>(
    g: &Graph,
    x: Matrix<T>,
    _reduction: R,
) -> Slot<R::Output> {
    if let Err(problem) = x.check(g, "x").and_then(|()| Rows::of(x).check()) {
        g.refuse("reduce_rows", problem);
        return g.zeros(0);
    }
    R::record_each_row(g, x)
}

#[kernel(name = ReduceRows, workgroup = THREADS)]
pub fn reduce_parts_of_rows<T: Copy, C: Combine<T>, const THREADS: usize>(
    #[__hook] x: &[T],
    #[__hook] totals: &mut [T],
    teams: Teams,
    identity: T,
    #[spec] variant: u32,
    #[shared] cells: &mut [T; THREADS],
) {
    let combine = |left, right| C::combine(variant, left, right);
    if let Some((at, total)) = fold_part(teams, cells, identity, |at, _| x[at], &combine) {
        totals[at] = total;
    }
}

impl<T: Pod, C: Combine<T>, const THREADS: usize> ReduceRows<T, C, THREADS>
where
    Self: Kernel,
{
    #[track_caller]
    pub fn record(g: &Graph, x: Matrix<T>, identity: T, variant: u32, commutes: bool) -> Slot<T> {
        let (rows, what) = (Rows::of(x), "reduce_rows");
        let totals = g.result(what, rows.count);
        let whole = Self { x: x.data, totals, teams: Teams::default(), identity, variant };
        g.composite(what, Composite::new([("x", x.data)], totals), move |g| {
            for (rows, totals) in rows.in_bands(g, whole.totals) {
                whole.record_passes(g, rows, totals, commutes);
            }
        });
        totals
    }

    fn record_passes(self, g: &Graph, mut rows: Rows<T>, result: Slot<T>, commutes: bool) {
        loop {
            let pass = rows.pass(g, THREADS, commutes);
            let totals = if pass.is_last() { result } else { g.workspace(pass.totals()) };
            for piece in &pass.pieces {
                let (x, teams) = (piece.data, piece.teams);
                let kernel = Self { x, totals: totals.slice(piece.totals.clone()), teams, ..self };
                let hooks = Hooks::new(rows.is_dense().then_some("x"), Some("totals"));
                let part = Part { followers: &piece.followers, hooks, ..Part::default() };
                g.dispatch_part(kernel, Some(piece.grid), part);
            }
            if pass.is_last() {
                return;
            }
            rows = pass.next(totals);
        }
    }
}

//! Prefix scans in one pass over the data.
//!
//! A workgroup scans a tile, posts its total, and looks back at what earlier tiles have posted. No
//! device promises that those make progress meanwhile, so it waits only so long before it combines
//! a missing tile itself. The scheme is published as Decoupled Fallback.

mod board;
mod look_back;

use super::operator::{Combine, Operator, ScanKind};
use super::pieces::{accepts, pieces};
use super::tile::{RUN, fold_run, load_runs, run_start, sweep_down, sweep_up};
use crate::graph::Part;
use crate::ops::uniform_load;
use crate::recording::{Composite, Hooks};
use crate::{Atomic, Graph, Grid, Kernel, Slot, barrier, gpu, kernel, local_index};
use board::{PREFIX, TOTAL, post, take_ticket};
use bytemuck::Pod;
use core::array::from_fn;
use look_back::{PATIENCE, SIGHTS, Sight, WINDOW, glance, join_sights, recompute};

/// A new slot whose element `i` combines `x[0]` to `x[i]`, in order.
///
/// ```
/// use kernelgraph::{algo, prelude::*};
///
/// let g = Graph::new(&Device::new()?);
/// let sums = g.read(algo::inclusive_scan(&g, g.upload(&[1, 2, 3]), algo::Sum));
/// assert_eq!(g.run()?[sums], [1, 3, 6]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[must_use]
#[track_caller]
pub fn inclusive_scan<T: Pod, O: Operator<T>>(g: &Graph, x: Slot<T>, _operator: O) -> Slot<T> {
    let kind = ScanKind { exclusive: false, silent: 0 };
    if accepts(g, "inclusive_scan", x.len()) { O::record_scan(g, x, kind) } else { x }
}

/// A new slot whose element `i` combines all of `x` before `x[i]`, in order. The first is the identity.
///
/// ```
/// use kernelgraph::{algo, prelude::*};
///
/// let g = Graph::new(&Device::new()?);
/// let starts = g.read(algo::exclusive_scan(&g, g.upload(&[1, 2, 3]), algo::Sum));
/// assert_eq!(g.run()?[starts], [0, 1, 3]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[must_use]
#[track_caller]
pub fn exclusive_scan<T: Pod, O: Operator<T>>(g: &Graph, x: Slot<T>, _operator: O) -> Slot<T> {
    let kind = ScanKind { exclusive: true, silent: 0 };
    if accepts(g, "exclusive_scan", x.len()) { O::record_scan(g, x, kind) } else { x }
}

/// Where a tile starts in its piece. The number comes from memory, so it is worked out in `u32`:
/// as a `usize` it could pass 32 bits, and every index would be tested for that.
#[gpu]
fn tile_start(tile: u32, first_tile: usize, tile_len: usize) -> usize {
    ((tile - first_tile as u32) * tile_len as u32) as usize
}

/// `x` and `y` are pieces that begin at `first_tile`. All earlier pieces have posted to the board.
///
/// The four atomic slots are all the board. A barrier between two uses of one parameter also orders
/// buffer memory, which is slow, and these uses are right in any order.
#[kernel(name = Scan, workgroup = THREADS)]
pub fn scan_tiles<
    T: Pod,
    C: Combine<T>,
    const THREADS: usize,
    const ROWS: usize,
    const CELLS: usize,
    const BYTES: usize,
>(
    #[__hook] x: &[T],
    y: &mut [T],
    tickets: &[Atomic<u32>],
    totals: &[Atomic<u32>],
    posts: &[Atomic<u32>],
    prefixes: &[Atomic<u32>],
    first_tile: usize,
    identity: T,
    #[spec] variant: u32,
    #[spec] exclusive: bool,
    #[spec] silent: u32,
    #[shared] cells: &mut [T; CELLS],
    #[shared] sights: &mut [Sight<T>; SIGHTS],
    #[shared] prefix: &mut T,
    #[shared] agreed: &mut u32,
) {
    let combine = |left, right| C::combine(variant, left, right);
    let (thread, tile_len) = (local_index(), THREADS * ROWS * RUN);
    if thread == 0 {
        *agreed = take_ticket(tickets);
        *prefix = identity;
    }
    let tile = uniform_load(agreed);
    let start = tile_start(tile, first_tile, tile_len);
    let speaks = thread == 0 && tile & silent == 0;

    let runs = load_runs::<T, THREADS, ROWS>(x, start, identity);
    let mine = from_fn(|row| fold_run(runs[row], &combine));
    let total = sweep_up::<T, THREADS, ROWS>(cells, mine, identity, &combine);
    if speaks {
        post::<T, BYTES>(totals, tile, TOTAL, total);
    }
    sweep_down::<T, THREADS, ROWS>(cells, identity, &combine);
    barrier();

    // `prefix` covers the tiles from `end` up to this one.
    let (mut end, mut waits, mut gives_up) = (tile, 0, false);
    while end > 0 {
        if thread < WINDOW {
            sights[thread] = if gives_up {
                recompute(x, tile_start(end, first_tile, tile_len), tile_len, end, &combine)
            } else {
                glance::<T, BYTES>(posts, end, identity)
            };
        }
        join_sights(sights, prefix, agreed, &combine);
        let next = uniform_load(agreed);
        waits += u32::from(next == end);
        gives_up = next == end && waits > PATIENCE;
        end = next;
    }
    let before = *prefix;
    if speaks {
        post::<T, BYTES>(prefixes, tile, PREFIX, combine(before, total));
    }

    for row in 0..ROWS {
        let first = start + run_start::<THREADS>(row);
        let mut so_far = combine(before, cells[row * THREADS + thread]);
        for k in 0..RUN {
            let next = combine(so_far, runs[row][k]);
            let value = if exclusive { so_far } else { next };
            if first + k < y.len() {
                y[first + k] = value;
            }
            so_far = next;
        }
    }
}

impl<T, C, const THREADS: usize, const ROWS: usize, const CELLS: usize, const BYTES: usize>
    Scan<T, C, THREADS, ROWS, CELLS, BYTES>
where
    T: Pod,
    C: Combine<T>,
    Self: Kernel,
{
    #[track_caller]
    pub fn record(g: &Graph, x: Slot<T>, identity: T, variant: u32, kind: ScanKind) -> Slot<T> {
        let ScanKind { exclusive, silent } = kind;
        let what = if exclusive { "exclusive_scan" } else { "inclusive_scan" };
        let (y, no_board) = (g.result(what, x.size()), x.slice(..0).cast());
        let whole = Self {
            x,
            y,
            tickets: no_board,
            totals: no_board,
            posts: no_board,
            prefixes: no_board,
            first_tile: 0,
            identity,
            variant,
            exclusive,
            silent,
        };
        g.composite(what, Composite::new([("x", x)], y), move |g| whole.record_pieces(g));
        y
    }

    /// Records one dispatch for each piece of its `x`.
    fn record_pieces(self, g: &Graph) {
        let tile_len = THREADS * ROWS * RUN;
        let board = g.zeros(board::place(self.x.len().div_ceil(tile_len), BYTES));
        let whole = Self { tickets: board, totals: board, posts: board, prefixes: board, ..self };
        for piece in pieces(g, self.x.len(), BYTES, tile_len) {
            let first_tile = piece.start / tile_len;
            let (x, y) = (self.x.slice(piece.clone()), self.y.slice(piece));
            let grid = Grid::groups(g.side(x.size().div_ceil(tile_len)));
            let hooks = Hooks::new(Some("x"), None);
            let part = Part { hooks, has_unordered_aliases: true, ..Part::default() };
            g.dispatch_part(Self { x, y, first_tile, ..whole }, Some(grid), part);
        }
    }
}

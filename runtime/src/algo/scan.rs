//! Prefix scans in one pass over the data. A workgroup scans a tile, and looks back for the rest.

use super::look_back::board::{Claim, PREFIX, Start, TOTAL, Turn, board};
use super::look_back::{SIGHTS, Sight, Tiles, look_back};
use super::operator::{Combine, Operator, ScanKind};
use super::pieces::{accepts, pieces};
use super::tile::{RUN, fold_run, load_runs, store_runs, sweep_down, sweep_up};
use crate::graph::Part;
use crate::recording::{Composite, Hooks};
use crate::{Atomic, Graph, Grid, Kernel, Slot, kernel, local_index};
use bytemuck::Pod;
use core::array::from_fn;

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

/// `x` and `y` may be pieces. The first of `carries` then combines all earlier pieces, if
/// `has_earlier`, and the second is for the next.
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
    #[__unordered] board: &[Atomic<u32>],
    carries: Option<&mut [T]>,
    has_earlier: bool,
    identity: T,
    #[spec] variant: u32,
    #[spec] exclusive: bool,
    #[spec] start: Start,
    #[spec] silent: u32,
    #[shared] cells: &mut [T; CELLS],
    #[__scratch] sights: &mut [Sight<T>; SIGHTS],
    #[shared] prefix: &mut T,
    #[shared] agreed: &mut u32,
    #[shared] shown: &mut u32,
) {
    let combine = |left, right| C::combine(variant, left, right);
    let (thread, tile_len) = (local_index(), THREADS * ROWS * RUN);
    let claim = Claim::new(start, board, shown);
    // The number may come from memory. As a `usize` it could pass 32 bits, and each index be tested.
    let first = (claim.tile * tile_len as u32) as usize;
    let speaks = start != Start::Alone && thread == 0 && claim.tile & silent == 0;

    claim.warm_post(board, BYTES);
    let runs = load_runs::<T, THREADS, ROWS>(x, first, identity);
    let turn = claim.turn(board, shown);
    let mine = from_fn(|row| fold_run(runs[row], &combine));
    let total = sweep_up::<T, THREADS, ROWS>(cells, mine, identity, &combine);
    if speaks {
        turn.post::<T, BYTES>(board, TOTAL, total);
    }
    sweep_down::<T, THREADS, ROWS>(cells, identity, &combine);
    let element = |at: usize| x[at];
    let tiles = Tiles { board, turn, len: tile_len, element, identity, combine: &combine };
    let mut before = look_back::<T, BYTES>(&tiles, sights, prefix, agreed);
    if speaks {
        turn.post::<T, BYTES>(board, PREFIX, combine(before, total));
    }
    let first = (Turn::tile_again(shown) * tile_len as u32) as usize;
    if let Some(carries) = carries {
        if has_earlier {
            before = combine(carries[0], before);
        }
        if thread == 0 && first + tile_len >= y.len() {
            carries[1] = combine(before, total);
        }
    }
    store_runs::<T, THREADS, ROWS>(y, first, runs, (before, cells), exclusive, &combine);
    if start.keeps_board() {
        turn.finish(board);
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
        let (ScanKind { exclusive, silent }, what) = (kind, kind.name());
        let y = g.result(what, x.size());
        let whole = Self {
            x,
            y,
            board: x.slice(..0).cast(),
            carries: None,
            has_earlier: false,
            identity,
            variant,
            exclusive,
            start: Start::Alone,
            silent,
        };
        g.composite(what, Composite::new([("x", x)], y), move |g| whole.record_pieces(g));
        y
    }

    /// Records one dispatch for each piece of its `x`.
    fn record_pieces(self, g: &Graph) {
        let tile_len = THREADS * ROWS * RUN;
        let pieces = pieces(g, self.x.len(), BYTES, tile_len);
        let carries = (pieces.len() > 1).then(|| g.workspace(pieces.len() + 1));
        for (index, piece) in pieces.into_iter().enumerate() {
            let (x, y) = (self.x.slice(piece.clone()), self.y.slice(piece));
            let tiles = x.size().div_ceil(tile_len);
            let (start, board) = board(g, tiles.most, BYTES);
            let carries = carries.map(|all| all.slice(index..index + 2));
            let kernel = Self { x, y, board, carries, has_earlier: index > 0, start, ..self };
            let part = Part { hooks: Hooks::new(Some("x"), None), ..Part::default() };
            g.dispatch_part(kernel, Some(Grid::groups(g.side(tiles))), part);
        }
    }
}

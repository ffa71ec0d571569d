//! A scan of words that fit one tile. Maps can join it on both sides, so it is one dispatch even
//! for narrow numbers, which are widened before it and narrowed after.

use super::arithmetic::Arithmetic;
use super::operator::Combine;
use super::tile::{
    RUN, cells, fold_run, load_runs, rows, store_runs, sweep_down, sweep_up, threads,
};
use crate::graph::Part;
use crate::recording::Hooks;
use crate::{Graph, Grid, Slot, barrier, gpu, group_index, kernel};

#[gpu]
const THREADS: usize = threads(4);
#[gpu]
const ROWS: usize = rows(4);
#[gpu]
const CELLS: usize = cells(4);

pub(super) const LONGEST: usize = THREADS * ROWS * RUN;

pub(super) fn record(
    g: &Graph,
    x: Slot<u32>,
    identity: u32,
    variant: u32,
    exclusive: bool,
) -> Slot<u32> {
    let y = g.workspace(x.size());
    let part = Part { hooks: Hooks::new(Some("x"), Some("y")), ..Part::default() };
    g.dispatch_part(ScanTile { x, y, identity, variant, exclusive }, Some(Grid::groups(1)), part);
    y
}

#[kernel(workgroup = THREADS)]
fn scan_tile(
    #[__hook] x: &[u32],
    #[__hook] y: &mut [u32],
    identity: u32,
    #[spec] variant: u32,
    #[spec] exclusive: bool,
    #[shared] cells: &mut [u32; CELLS],
) {
    let combine = |left: u32, right| Arithmetic::combine(variant, left, right);
    let runs = load_runs::<u32, THREADS, ROWS>(x, 0, identity);
    sweep_up::<u32, THREADS, ROWS>(
        cells,
        runs.map(|run| fold_run(run, &combine)),
        identity,
        &combine,
    );
    sweep_down::<u32, THREADS, ROWS>(cells, identity, &combine);
    barrier();
    // A zero that hides the alignment: a hook takes stores of one width, and the last run may be short.
    let start = group_index();
    store_runs::<u32, THREADS, ROWS>(y, start, runs, (identity, cells), exclusive, &combine);
}

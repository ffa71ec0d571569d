//! What one workgroup does with a tile: `ROWS` rows, in each of which every thread has a short run.
//!
//! Neighbouring threads so read neighbouring memory, and only the runs' totals pass through shared
//! memory. Elements are always combined in order, and nothing depends on subgroups.

use crate::{barrier, gpu, local_index};
use core::array::from_fn;

/// How many neighbouring elements a thread takes in each row: one 16-byte access, for words.
#[gpu]
pub const RUN: usize = 4;

/// How many threads scan the other threads' totals.
#[gpu]
const RAKES: usize = 16;

/// The threads of a workgroup, for elements of `size` bytes.
///
/// With `rows`, it keeps elements of up to 64 bytes within the 16 KiB that every device shares.
#[gpu]
pub const fn threads(size: usize) -> usize {
    if size <= 16 { 256 } else { 64 }
}

/// The rows of a tile, for elements of `size` bytes.
#[gpu]
pub const fn rows(size: usize) -> usize {
    match size {
        4 => 8,
        8 => 4,
        12 | 16 => 2,
        // The others are large, or take several accesses each as they share words.
        _ => 1,
    }
}

/// The shared cells that `sweep_up` needs: one for each run, thread and rake, and the total.
#[gpu]
pub const fn cells(size: usize) -> usize {
    threads(size) * (rows(size) + 1) + RAKES + 1
}

/// As [`cells`], in whole runs, which the compiler then moves in wide accesses.
///
/// That shortens a reduction. A scan holds its tile in registers meanwhile, and has none to spare.
#[gpu]
pub const fn wide_cells(size: usize) -> usize {
    cells(size).next_multiple_of(RUN)
}

/// Where this thread's run in `row` starts within the tile.
#[gpu]
fn run_start<const THREADS: usize>(row: usize) -> usize {
    (row * THREADS + local_index()) * RUN
}

/// This thread's runs of the tile that begins at `start`, with `identity` past the end of `x`.
#[gpu]
pub fn load_runs<T: Copy, const THREADS: usize, const ROWS: usize>(
    x: &[T],
    start: usize,
    identity: T,
) -> [[T; RUN]; ROWS] {
    from_fn(|row| {
        let first = start + run_start::<THREADS>(row);
        from_fn(|k| if first + k < x.len() { x[first + k] } else { identity })
    })
}

#[gpu]
pub fn fold_run<T: Copy>(run: [T; RUN], combine: &impl Fn(T, T) -> T) -> T {
    combine(combine(run[0], run[1]), combine(run[2], run[3]))
}

/// Combines every thread's `totals`, row after row, and gives the result to all threads.
#[gpu]
pub fn sweep_up<T: Copy, const THREADS: usize, const ROWS: usize>(
    cells: &mut [T],
    totals: [T; ROWS],
    identity: T,
    combine: &impl Fn(T, T) -> T,
) -> T {
    let (thread, width) = (local_index(), THREADS / RAKES);
    let (of_threads, of_rakes) = (THREADS * ROWS, THREADS * (ROWS + 1));
    for row in 0..ROWS {
        cells[row * THREADS + thread] = totals[row];
    }
    barrier();
    let mut total = cells[thread * ROWS];
    for k in 1..ROWS {
        total = combine(total, cells[thread * ROWS + k]);
    }
    cells[of_threads + thread] = total;
    barrier();
    if thread < RAKES {
        let start = of_threads + thread * width;
        cells[of_rakes + thread] = scan_cells(cells, start, width, identity, combine);
    }
    barrier();
    if thread == 0 {
        cells[of_rakes + RAKES] = scan_cells(cells, of_rakes, RAKES, identity, combine);
    }
    barrier();
    cells[of_rakes + RAKES]
}

/// After [`sweep_up`], leaves in `cells[row * THREADS + thread]` the combination of `seed` and all
/// totals before that one. The caller's next barrier makes them visible.
#[gpu]
pub fn sweep_down<T: Copy, const THREADS: usize, const ROWS: usize>(
    cells: &mut [T],
    seed: T,
    combine: &impl Fn(T, T) -> T,
) {
    let thread = local_index();
    let of_rake = cells[THREADS * (ROWS + 1) + thread / (THREADS / RAKES)];
    let before = combine(combine(seed, of_rake), cells[THREADS * ROWS + thread]);
    scan_cells(cells, thread * ROWS, ROWS, before, combine);
}

/// After [`sweep_down`] and a barrier, stores the scan of this thread's `runs` of the tile that begins
/// at `start`. `before` combines all earlier tiles.
#[gpu]
pub fn store_runs<T: Copy, const THREADS: usize, const ROWS: usize>(
    y: &mut [T],
    start: usize,
    runs: [[T; RUN]; ROWS],
    (before, cells): (T, &[T]),
    exclusive: bool,
    combine: &impl Fn(T, T) -> T,
) {
    for row in 0..ROWS {
        let first = start + run_start::<THREADS>(row);
        let mut so_far = combine(before, cells[row * THREADS + local_index()]);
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

/// An exclusive scan of `len` cells, in place, that begins with `seed`. Gives the total.
#[gpu]
fn scan_cells<T: Copy>(
    cells: &mut [T],
    start: usize,
    len: usize,
    seed: T,
    combine: &impl Fn(T, T) -> T,
) -> T {
    let mut total = seed;
    for k in 0..len {
        let cell = cells[start + k];
        cells[start + k] = total;
        total = combine(total, cell);
    }
    total
}

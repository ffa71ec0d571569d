//! Compaction in one pass. A workgroup counts the flags of a tile, and looks back for the rest.
//!
//! The elements that are kept fill the result from its start. For each of the others, a zero fills
//! it from its end.

use super::gather::gather;
use super::gradient::moves;
use super::look_back::board::{Claim, PREFIX, Start, TOTAL, board};
use super::look_back::{SIGHTS, Sight, Tiles, look_back};
use super::pieces::{accepts, pieces};
use super::tile::{RUN, load_runs};
use crate::graph::Part;
use crate::ops::group_exclusive_sum;
use crate::recording::{Composite, Hooks};
use crate::{Atomic, Graph, Grid, Kernel, Slot, barrier, global_index, gpu, kernel, local_index};
use bytemuck::Pod;
use core::array::from_fn;
use core::ops::Range;

#[gpu]
const THREADS: usize = 256;
/// The elements of a tile: a word of flags for each thread.
#[gpu]
const TILE: usize = 32 * THREADS;
#[gpu]
const ROWS: usize = 32 / RUN;
/// The units that a thread loads while it stores as many earlier ones.
#[gpu]
const AHEAD: usize = 8;

/// A workgroup would be long over a tile of elements with more bytes, so those are gathered instead.
const WIDEST: usize = 16;

/// Keeps, in order, the elements of `x` whose flag is not zero.
///
/// It gives a slot as long as `x`, with the kept elements first and zeros after them, and a slot
/// that holds their count. `kept.first(count)` is then just those, with no trip to the host.
///
/// ```
/// use kernelgraph::{algo, prelude::*};
///
/// let g = Graph::new(&Device::new()?);
/// let (kept, count) = algo::compact(&g, g.upload(&[5, 6, 7, 8]), g.upload(&[0, 1, 0, 1]));
/// let (kept, count) = (g.read(kept), g.read(count));
/// let results = g.run()?;
/// assert_eq!(results[kept], [6, 8, 0, 0]);
/// assert_eq!(results[count], [2]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[must_use]
#[track_caller]
pub fn compact<T: Pod>(g: &Graph, x: Slot<T>, flags: Slot<u32>) -> (Slot<T>, Slot<u32>) {
    if !accepts(g, "compact", x.len()) {
        return (x, g.zeros(1));
    }
    let (kept, count) = (g.result::<T>("compact", x.size()), g.result::<u32>("compact", 1.into()));
    let composite = Composite {
        inputs: vec![("x", x.erased()), ("flags", flags.erased())],
        // The planner cannot know that the count stays within `kept`.
        outputs: vec![kept.erased(), kept.first(count).erased(), count.erased()],
        pairs: vec![[("`x`", x.size()), ("`flags`", flags.size())]],
        ..Composite::default()
    };
    g.composite("compact", composite, move |g| {
        let (size, flags) =
            (x.size().within(flags.size()), flags.sized(flags.size().within(x.size())));
        let call = Compaction { x: x.sized(size), flags, kept: kept.sized(size), count };
        match (size_of::<T>(), align_of::<T>()) {
            (..=WIDEST, 4..) => call.record::<u32>(g),
            (..=WIDEST, _) => call.record::<u8>(g),
            _ => call.record_by_numbers(g),
        }
    });
    moves::derive(g, vec![[x, kept].map(Slot::erased)], move |g| sources_of_kept(g, flags));
    (kept, count)
}

/// The index that each kept element had.
fn sources_of_kept(g: &Graph, flags: Slot<u32>) -> Slot<u32> {
    let (sources, count) = compact(g, moves::indices(g, flags.size()), flags);
    sources.first(count)
}

struct Compaction<T> {
    x: Slot<T>,
    flags: Slot<u32>,
    kept: Slot<T>,
    count: Slot<u32>,
}

impl<T: Pod> Compaction<T> {
    /// Compacts the elements' numbers, which start from 1, and then fetches the elements.
    fn record_by_numbers(self, g: &Graph) {
        let (numbers, sources) = (g.workspace(self.x.size()), g.workspace(self.x.size()));
        g.map(Number { numbers });
        Compaction { x: numbers, flags: self.flags, kept: sources, count: self.count }
            .record::<u32>(g);
        gather(g, (self.x, 1), sources, self.kept);
    }

    /// Moves the elements as `U`s.
    fn record<U: Pod + Default>(self, g: &Graph)
    where
        Compact<U>: Kernel,
    {
        let pieces = pieces(g, self.x.len(), size_of::<T>().max(size_of::<u32>()), TILE);
        let (is_whole, is_alone) = (pieces.len() == 1, self.x.len() <= TILE);
        if !is_whole {
            g.fill(self.kept, T::zeroed());
        }
        // With no elements there are no tiles, and nothing would write the count.
        if !is_whole || !is_alone && self.flags.size().varies() {
            g.fill(self.count, 0);
        }
        for from in &pieces {
            let earlier = (!is_whole).then(|| g.workspace(1));
            earlier.inspect(|&earlier| _ = g.copy(self.count, earlier));
            let flags = self.flags.slice(from.clone());
            let tiles = if is_alone { 1.into() } else { flags.size().div_ceil(TILE) };
            // No element moves towards the end.
            for to in pieces.iter().filter(|to| to.start <= from.start) {
                let (start, board) = board(g, tiles.most, size_of::<u32>());
                let kernel = Compact {
                    x: as_units(g, self.x.slice(from.clone())),
                    flags,
                    kept: as_units(g, self.kept.slice(to.clone())),
                    count: self.count,
                    board,
                    earlier,
                    origin: to.start as u32,
                    width: (size_of::<T>() / size_of::<U>()) as u32,
                    start,
                };
                let hooks = Hooks::new(is_whole.then_some("flags"), None);
                let grid = Grid::groups(g.side(tiles));
                g.dispatch_part(kernel, Some(grid), Part { hooks, ..Part::default() });
            }
        }
    }
}

#[kernel]
fn number(#[each] numbers: &mut u32) {
    *numbers = global_index() as u32 + 1;
}

/// An element of no size has no units.
fn as_units<T: Pod, U: Pod>(g: &Graph, slot: Slot<T>) -> Slot<U> {
    if size_of::<T>() == 0 { g.workspace(0) } else { slot.cast() }
}

/// The flags of 32 neighbouring elements, and how many are set in their tile before those.
#[gpu]
#[derive(Clone, Copy)]
struct Flags {
    bits: u32,
    before: u32,
}

/// An element is `width` units. With `earlier`, which counts what earlier pieces have kept, `kept`
/// is a piece that starts at the element `origin`, and gets no zeros.
#[kernel(name = Compact, workgroup = THREADS, instances = [u32, u8])]
#[allow(clippy::too_many_arguments)]
fn keep_flagged<U: Copy + Default>(
    x: &[U],
    #[__hook] flags: &[u32],
    kept: &mut [U],
    count: &mut u32,
    #[__unordered] board: &[Atomic<u32>],
    earlier: Option<&u32>,
    origin: u32,
    #[spec] width: u32,
    #[spec] start: Start,
    #[shared] nibbles: &mut [u32; THREADS],
    #[shared] words: &mut [Flags; THREADS],
    #[__scratch] sights: &mut [Sight<u32>; SIGHTS],
    #[shared] prefix: &mut u32,
    #[shared] agreed: &mut u32,
    #[shared] shown: &mut u32,
) {
    let (thread, len) = (local_index(), flags.len() as u32);
    let claim = Claim::new(start, board, shown);
    let (speaks, keeps_board) = (start != Start::Alone && thread == 0, start.keeps_board());
    let start = claim.tile * TILE as u32;
    claim.warm_post(board, 4);
    let bits = read_flags(flags, start, nibbles);
    let turn = claim.turn(board, shown);
    words[thread] = Flags { bits, before: group_exclusive_sum(bits.count_ones()) };
    barrier();
    let total = words[THREADS - 1].before + words[THREADS - 1].bits.count_ones();

    if speaks {
        turn.post::<u32, 4>(board, TOTAL, total);
    }
    let units = (len - start).min(TILE as u32) * width;
    let fetch = |first: u32| -> [U; AHEAD] {
        let unit = |k: usize| (first + (k * THREADS) as u32).min(units.saturating_sub(1));
        from_fn(|k| if units > 0 { x[(start * width + unit(k)) as usize] } else { U::default() })
    };
    let mut next = fetch(thread as u32);
    let (element, add) = (|at: usize| flags[at].min(1), |a: u32, b: u32| a + b);
    let tiles = Tiles { board, turn, len: TILE, element, identity: 0, combine: &add };
    let before = look_back::<u32, 4>(&tiles, sights, prefix, agreed);
    if speaks {
        turn.post::<u32, 4>(board, PREFIX, before + total);
    }
    let before = before + earlier.copied().unwrap_or(0);
    if thread == 0 && start + TILE as u32 >= len {
        *count = before + total;
    }

    let room = kept.len() as u32 / width.max(1);
    for first in (thread as u32..units).step_by(AHEAD * THREADS) {
        let unit = |k: usize| first + (k * THREADS) as u32;
        let values = next;
        next = fetch(unit(AHEAD));
        for k in 0..AHEAD {
            let at = unit(k) / width;
            let word = words[at as usize / 32 % THREADS];
            let rank = before + word.before + (word.bits & !(u32::MAX << (at % 32))).count_ones();
            let is_kept = word.bits >> (at % 32) & 1 == 1;
            let place = rank.wrapping_sub(origin);
            if unit(k) < units && place < room && is_kept {
                kept[(place * width + unit(k) % width) as usize] = values[k];
            }
        }
    }
    if earlier.is_none() {
        // Each tile adds as many zeros as it has dropped, from the end backwards.
        let end = (len - (start - before)) * width;
        clear(kept, end - (units - total * width)..end);
    }
    if keeps_board {
        turn.finish(board);
    }
}

/// The workgroup's threads share out `range`, so that each 32 of them store whole lines of the cache.
#[gpu]
fn clear<U: Copy + Default>(units: &mut [U], range: Range<u32>) {
    for at in (range.start / 32 * 32 + local_index() as u32..range.end).step_by(THREADS) {
        if at >= range.start {
            units[at as usize] = U::default();
        }
    }
}

/// This thread's word of the flags of the tile that begins at `start`.
///
/// Neighbouring threads load neighbouring runs, so each has a nibble of several words to hand over.
#[gpu]
fn read_flags(flags: &[u32], start: u32, nibbles: &mut [u32; THREADS]) -> u32 {
    let (thread, mut mine) = (local_index(), 0);
    let runs = load_runs::<u32, THREADS, ROWS>(flags, start as usize, 0);
    for at in 0..32 {
        mine |= runs[at / RUN][at % RUN].min(1) << at;
    }
    nibbles[thread] = mine;
    barrier();
    let (row, first) = (thread * ROWS / THREADS, thread * ROWS % THREADS);
    (0..ROWS).fold(0, |bits, k| bits | (nibbles[first + k] >> (RUN * row) & 15) << (RUN * k))
}

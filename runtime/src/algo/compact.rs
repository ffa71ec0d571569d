//! Compaction: a scan of the flags gives each kept element its place.

use super::pieces::{accepts, pair_up};
use super::scatter::{Routes, scatter};
use super::{Sum, inclusive_scan};
use crate::{Graph, Slot, kernel};
use bytemuck::Pod;

/// Keeps, in order, the elements of `x` whose flag is not zero.
///
/// It gives a slot as long as `x`, with the kept elements first and zeros after them, and a slot
/// that holds their count. That one can be the grid of a later dispatch, with no trip to the host.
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
    let _scope = g.on_behalf_of("compact");
    let (len, count) = (x.len(), g.zeros(1));
    if !(accepts(g, "compact", len) && pair_up(g, "compact", [("x", len), ("flags", flags.len())]))
    {
        return (x, count);
    }
    let (marks, kept) = (g.scratch(len), g.zeros(len));
    g.map(MarkKept { flags, marks });
    let places = inclusive_scan(g, marks, Sum);
    scatter(g, x, Routes { places, origin: 1, flags: Some(flags) }, kept);
    if let Some(last) = len.checked_sub(1) {
        g.copy(places.slice(last..), count);
    }
    (kept, count)
}

#[kernel]
fn mark_kept(#[each] flags: u32, #[each] marks: &mut u32) {
    *marks = flags.min(1);
}

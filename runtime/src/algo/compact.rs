//! Compaction: a scan of the flags gives each kept element its place.

use super::pieces::{accepts, pieces};
use super::scatter::{Routes, scatter};
use super::{Sum, inclusive_scan};
use crate::recording::Composite;
use crate::{Graph, Slot, kernel};
use bytemuck::Pod;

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
    };
    g.composite("compact", composite, move |g| {
        let (size, flags) =
            (x.size().within(flags.size()), flags.sized(flags.size().within(x.size())));
        let marks = g.workspace(flags.size());
        g.map(MarkKept { flags, marks });
        let places = inclusive_scan(g, marks, Sum);
        g.fill(kept, T::zeroed());
        scatter(g, x.sized(size), Routes::Counted(places), kept.sized(size));
        for piece in pieces(g, size.most, size_of::<u32>(), 1) {
            let is_first = piece.start == 0;
            g.dispatch(TakeLast { places: places.slice(piece), count, is_first }, 1);
        }
    });
    (kept, count)
}

/// A piece may be empty in a run, and then leaves the count of the one before it.
#[kernel(workgroup = 1)]
fn take_last(places: &[u32], count: &mut u32, is_first: bool) {
    if is_first || !places.is_empty() {
        *count = places.last().copied().unwrap_or(0);
    }
}

#[kernel]
fn mark_kept(#[each] flags: u32, #[each] marks: &mut u32) {
    *marks = flags.min(1);
}

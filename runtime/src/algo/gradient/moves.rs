//! The derivatives of sorts, selections and compaction, which put each slope back where its element
//! came from, and of the scans by `Sum`, which are the same scans from the other end.

use super::kernels::{NumberOff, PutBack};
use super::reductions::precision_of;
use super::rule::{Channel, Rule};
use super::slopes::{Back, zeros_like};
use crate::algo::operator::ScanKind;
use crate::recording::{Size, SlotRef};
use crate::{Graph, Slot};

/// The numbers from zero.
pub fn indices(g: &Graph, size: Size) -> Slot<u32> {
    number_off(g, size, false)
}

fn number_off(g: &Graph, size: Size, backwards: bool) -> Slot<u32> {
    let indices = g.workspace(size);
    g.dispatch(NumberOff { indices, backwards }, g.side(size));
    indices
}

/// `to[sources[i]] = from[i]`, as far as there are sources.
fn put_back(g: &Graph, from: SlotRef, sources: Slot<u32>, to: SlotRef) {
    let (from, bytes) = (from.sized(sources.size().within(from.size())), from.element.size);
    if (bytes | from.offset | to.offset).is_multiple_of(4) {
        g.map(PutBack::<u32> { unit: from.cast(), sources, to: to.cast(), width: bytes / 4 });
    } else {
        g.map(PutBack::<u16> { unit: from.cast(), sources, to: to.cast(), width: bytes / 2 });
    }
}

fn rule(
    pairs: Vec<[SlotRef; 2]>,
    sources: impl Fn(&Graph) -> Slot<u32> + Send + Sync + 'static,
) -> Rule {
    let channels = pairs.iter().map(|&[from, to]| Channel::moving(from, to)).collect();
    Rule::new(channels, move |back: &mut Back| {
        let sources = sources(back.g);
        for &[from, to] in &pairs {
            if back.wants(from) {
                let slope = back.slope(to);
                back.give(from, |g, share| put_back(g, slope, sources, share));
            }
        }
    })
}

/// Gives the call that was just recorded its derivative. It moved elements from the first slot of
/// each pair to the second, and `sources` records the index that each of those had.
pub fn derive(
    g: &Graph,
    pairs: Vec<[SlotRef; 2]>,
    sources: impl Fn(&Graph) -> Slot<u32> + Send + Sync + 'static,
) {
    rule(pairs, sources).attach(g);
}

/// The same for a call that has those indices among its results.
pub fn derive_selection(g: &Graph, pair: [SlotRef; 2], sources: Slot<u32>) {
    Rule { reads_results: true, ..rule(vec![pair], move |_| sources) }.attach(g);
}

/// The same for the `scan` by `Sum` that made `y` of `x`.
pub fn derive_scan(
    g: &Graph,
    [x, y]: [SlotRef; 2],
    kind: ScanKind,
    scan: fn(&Graph, SlotRef, ScanKind) -> SlotRef,
) {
    let back = move |back: &mut Back| {
        let (g, slope) = (back.g, back.slope(y));
        let (backwards, turned) = (number_off(g, x.size(), true), zeros_like(g, y));
        put_back(g, slope, backwards, turned);
        let sums = scan(g, turned, kind);
        back.give(x, |g, share| put_back(g, sums, backwards, share));
    };
    Rule::new(vec![Channel::computing(x, y, precision_of(x.element))], back).attach(g);
}

//! The first `k` keys of an order. Each workgroup picks the first `k` of its stretch, in rounds, and
//! only what is left is sorted.
//!
//! Candidates keep the order that they had, so equal keys still do at the end.

use super::order::{Coding, Key, Order, SortKey};
use super::rank::DIGITS;
use super::records::Records;
use super::steps::Sorting;
use super::{Payload, checked};
use crate::algo::gradient::moves;
use crate::algo::narrow::Widening;
use crate::algo::pieces::pieces;
use crate::ops::group_exclusive_sum;
use crate::recording::{Composite, Size};
use crate::{Atomic, Graph, Grid, Slot, barrier, group_index, kernel, local_index};

/// The keys that one workgroup takes: at least what it could sort, and at most what it gets through
/// sooner than a whole sort would.
const SHORTEST_STRETCH: usize = 4096;
const LONGEST_STRETCH: usize = 1 << 15;
/// A round leaves no more than one key in so many.
const THINNING: usize = 8;

/// The `k` greatest of `keys`, greatest first, and their indices. If there are fewer, it gives all.
///
/// It is what [`sort_by_key_with`](super::sort_by_key_with) would begin with: equal keys keep their order,
/// and floats compare as by [`f32::total_cmp`].
///
/// ```
/// use kernelgraph::{algo, prelude::*};
///
/// let g = Graph::new(&Device::new()?);
/// let (best, indices) = algo::top_k(&g, g.upload(&[0.5_f32, 3.0, -1.0, 2.0]), 2);
/// let (best, indices) = (g.read(best), g.read(indices));
/// let results = g.run()?;
/// assert_eq!(results[best], [3.0, 2.0]);
/// assert_eq!(results[indices], [1, 3]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[must_use]
#[track_caller]
pub fn top_k<K: SortKey>(g: &Graph, keys: Slot<K>, k: usize) -> (Slot<K>, Slot<u32>) {
    record(g, "top_k", keys, k, Order::DESCENDING)
}

/// As [`top_k`], for the first `k` in any [`Order`].
#[must_use]
#[track_caller]
pub fn top_k_with<K: SortKey>(
    g: &Graph,
    keys: Slot<K>,
    k: usize,
    order: Order,
) -> (Slot<K>, Slot<u32>) {
    record(g, "top_k_with", keys, k, order)
}

#[track_caller]
fn record<K: SortKey>(
    g: &Graph,
    what: &'static str,
    keys: Slot<K>,
    k: usize,
    order: Order,
) -> (Slot<K>, Slot<u32>) {
    let k = k.min(keys.len());
    let Some(coding) = checked(g, what, keys, order) else { return (keys, g.zeros(k)) };
    let selection = Selection::new(coding, k);
    let left = selection.rounds(keys.size()).last().unwrap_or(keys.size());
    let (sorted, indices) = (g.result::<K>(what, left), g.result::<u32>(what, left));
    let size = keys.size().slice(0..k);
    let wanted = (sorted.sized(size), indices.sized(size));
    let outputs = vec![sorted.erased(), indices.erased(), wanted.0.erased(), wanted.1.erased()];
    let composite = Composite { outputs, ..Composite::new([("keys", keys)], sorted) };
    g.composite(what, composite, move |g| {
        if size_of::<K>() < 4 {
            let (words, to) = (Widening::Unsigned.widen(g, keys), g.workspace(left));
            selection.record(g, words, keys.size(), Records { keys: to, values: indices });
            Widening::Unsigned.narrow(g, to, sorted);
        } else {
            selection.record(
                g,
                keys.cast(),
                keys.size(),
                Records { keys: sorted.cast(), values: indices },
            );
        }
    });
    moves::derive_selection(g, [keys, wanted.0].map(Slot::erased), wanted.1);
    wanted
}

#[derive(Clone, Copy)]
struct Selection {
    coding: Coding,
    /// What each workgroup keeps, and of how many. Both are powers of two, as sizes that vary need.
    kept: usize,
    stretch: usize,
}

impl Selection {
    fn new(coding: Coding, k: usize) -> Self {
        let kept = k.next_power_of_two();
        Self { coding, kept, stretch: (kept * THINNING).max(SHORTEST_STRETCH) }
    }

    /// How many candidates each round leaves. That of the last is fixed, and padding makes it up.
    fn rounds(self, keys: Size) -> impl Iterator<Item = Size> {
        let is_worth_a_round =
            move |size: &Size| size.most > self.stretch && self.stretch <= LONGEST_STRETCH;
        let next = move |size: &Size| {
            let left =
                is_worth_a_round(size).then(|| size.div_ceil(self.stretch).times(self.kept))?;
            Some(if is_worth_a_round(&left) { left } else { left.most.into() })
        };
        std::iter::successors(Some(keys), next).skip(1)
    }

    fn record(self, g: &Graph, keys: Slot<u32>, mut size: Size, sorted: Records) {
        let Self { coding, kept, stretch } = self;
        let (width, mut payload) = (coding.width() as usize, Payload::Indices);
        let mut from = Records { keys, values: g.workspace(0) };
        for left in self.rounds(size) {
            let to = Records { keys: g.workspace(left.times(width)), values: g.workspace(left) };
            for piece in pieces(g, size.most, 4 * width, stretch) {
                let places = piece.start / stretch * kept..piece.end.div_ceil(stretch) * kept;
                let (old, new) = (from.part(coding, &piece), to.part(coding, &places));
                let kernel = SelectKeys {
                    keys: old.keys,
                    indices: old.values,
                    new_keys: new.keys,
                    new_indices: new.values,
                    coding,
                    first: piece.start as u32,
                    stretch: stretch as u32,
                    kept: kept as u32,
                    is_long: coding.is_long,
                    is_float: coding.is_float,
                    has_indices: payload == Payload::Values,
                };
                g.dispatch(kernel, Grid::groups(g.side(new.values.size().div_ceil(kept))));
            }
            (from, size, payload) = (to, left, Payload::Values);
        }
        Sorting::new(g, coding, payload, size).record(g, from, sorted);
    }
}

/// Finds the last key to keep, a digit at a time from the highest, and then copies those up to it.
/// Unless it `has_indices`, they count from `first`.
#[kernel(workgroup = DIGITS)]
#[allow(clippy::too_many_arguments)]
fn select_keys(
    keys: &[u32],
    indices: &[u32],
    new_keys: &mut [u32],
    new_indices: &mut [u32],
    coding: Coding,
    first: u32,
    stretch: u32,
    kept: u32,
    #[spec] is_long: bool,
    #[spec] is_float: bool,
    #[spec] has_indices: bool,
    #[shared] bins: &[Atomic<u32>; DIGITS],
    #[shared] verdict: &mut [u32; 2],
) {
    let (coding, thread) = (Coding { is_long, is_float, ..coding }, local_index() as u32);
    let (start, places) = (group_index() as u32 * stretch, group_index() as u32 * kept);
    let len = (keys.len() as u32 / coding.width()).saturating_sub(start).min(stretch);
    let rank_at = |at: u32| coding.rank(coding.load(keys, start + at));

    // The digits of the last key so far, and how many of the keys that start so are still wanted.
    let (mut last, mut known, mut wanted) = (0_u64, 0_u64, kept.min(len));
    for pass in (0..coding.bits.div_ceil(8)).rev() {
        for at in (thread..len).step_by(DIGITS) {
            let rank = rank_at(at);
            if rank & known == last {
                bins[(rank >> (8 * pass)) as usize % DIGITS].fetch_add(1);
            }
        }
        barrier();
        let count = bins[thread as usize].swap(0);
        let before = group_exclusive_sum(count);
        if before < wanted && wanted <= before + count {
            *verdict = [thread, before];
        }
        barrier();
        last |= u64::from(verdict[0]) << (8 * pass);
        known |= 0xff << (8 * pass);
        wanted -= verdict[1];
    }

    let share = stretch / DIGITS as u32;
    let own = thread * share..len.min((thread + 1) * share);
    let (mut earlier, mut equal) = (0, 0);
    for at in own.clone() {
        let rank = rank_at(at);
        (earlier, equal) = (earlier + u32::from(rank < last), equal + u32::from(rank == last));
    }
    let (mut earlier, mut equal) = (group_exclusive_sum(earlier), group_exclusive_sum(equal));
    let mut keep = |place: u32, key: Key, index: u32| {
        coding.store(new_keys, places + place, key);
        new_indices[(places + place) as usize] = index;
    };
    for at in own {
        let key = coding.load(keys, start + at);
        let rank = coding.rank(key);
        if rank < last || rank == last && equal < wanted {
            let index =
                if has_indices { indices[(start + at) as usize] } else { first + start + at };
            keep(earlier + equal.min(wanted), key, index);
        }
        (earlier, equal) = (earlier + u32::from(rank < last), equal + u32::from(rank == last));
    }
    for place in (len + thread..kept).step_by(DIGITS) {
        keep(place, coding.padding(), u32::MAX);
    }
}

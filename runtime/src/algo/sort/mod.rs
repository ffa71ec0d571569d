//! A stable radix sort, one byte at a time from the lowest.
//!
//! The kernels move keys of one or two words, and one word with each. This file brings every call
//! into that form.

mod count;
mod order;
mod pass;
mod posts;
mod rank;
mod records;
mod select;
mod small;
mod steps;
#[cfg(test)]
mod tests;

pub use order::{Order, SortKey};
pub use select::{top_k, top_k_with};

use super::gather::gather;
use super::gradient::moves;
use super::narrow::Widening;
use super::pieces::accepts;
use crate::recording::{Composite, SlotRef};
use crate::{Graph, Slot, gpu};
use bytemuck::Pod;
use order::Coding;
use records::Records;
use steps::Sorting;

/// The word that goes with each key.
#[gpu]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Payload {
    Nothing,
    Values,
    /// The index that it had.
    Indices,
}

impl Payload {
    /// Indices are made in the first pass, and then carried along.
    fn after_a_pass(self) -> Self {
        if self == Self::Indices { Self::Values } else { self }
    }
}

/// A new slot with `keys` in ascending order.
///
/// ```
/// use kernelgraph::{algo, prelude::*};
///
/// let g = Graph::new(&Device::new()?);
/// let sorted = g.read(algo::sort(&g, g.upload(&[2.5_f32, -1.0, 0.0])));
/// assert_eq!(g.run()?[sorted], [-1.0, 0.0, 2.5]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[must_use]
#[track_caller]
pub fn sort<K: SortKey>(g: &Graph, keys: Slot<K>) -> Slot<K> {
    record_keys(g, "sort", keys, Order::ASCENDING)
}

/// As [`sort`], in another [`Order`].
///
/// ```
/// use kernelgraph::algo::{self, Order};
/// use kernelgraph::prelude::*;
///
/// let g = Graph::new(&Device::new()?);
/// let keys = g.upload(&[0x21_u32, 0x13, 0x32]);
/// let falling = g.read(algo::sort_with(&g, keys, Order::DESCENDING));
/// let by_last_digit = g.read(algo::sort_with(&g, keys, Order::ASCENDING.low_bits(4)));
/// let results = g.run()?;
/// assert_eq!(results[falling], [0x32, 0x21, 0x13]);
/// assert_eq!(results[by_last_digit], [0x21, 0x32, 0x13]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[must_use]
#[track_caller]
pub fn sort_with<K: SortKey>(g: &Graph, keys: Slot<K>, order: Order) -> Slot<K> {
    record_keys(g, "sort_with", keys, order)
}

/// New slots with `keys` in ascending order, and with each one's value beside it.
///
/// It is stable: values with equal keys keep their order.
///
/// ```
/// use kernelgraph::{algo, prelude::*};
///
/// let g = Graph::new(&Device::new()?);
/// let (_keys, values) = algo::sort_by_key(&g, g.upload(&[2, 1, 2, 1]), g.upload(b"abcd"));
/// let values = g.read(values);
/// assert_eq!(g.run()?[values], *b"bdac");
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[must_use]
#[track_caller]
pub fn sort_by_key<K: SortKey, V: Pod>(
    g: &Graph,
    keys: Slot<K>,
    values: Slot<V>,
) -> (Slot<K>, Slot<V>) {
    record_pairs(g, "sort_by_key", (keys, values), Order::ASCENDING)
}

/// As [`sort_by_key`], in another [`Order`].
#[must_use]
#[track_caller]
pub fn sort_by_key_with<K: SortKey, V: Pod>(
    g: &Graph,
    keys: Slot<K>,
    values: Slot<V>,
    order: Order,
) -> (Slot<K>, Slot<V>) {
    record_pairs(g, "sort_by_key_with", (keys, values), order)
}

/// `None` if the call of `what` is a mistake. The graph will then not compile.
#[track_caller]
fn checked<K: SortKey>(
    g: &Graph,
    what: &'static str,
    keys: Slot<K>,
    order: Order,
) -> Option<Coding> {
    match order.coding::<K>() {
        Ok(coding) => accepts(g, what, keys.len()).then_some(coding),
        Err(problem) => {
            g.refuse(what, problem);
            None
        }
    }
}

#[track_caller]
fn record_keys<K: SortKey>(g: &Graph, what: &'static str, keys: Slot<K>, order: Order) -> Slot<K> {
    let Some(coding) = checked(g, what, keys, order) else { return keys };
    let sorted = g.result(what, keys.size());
    g.composite(what, Composite::new([("keys", keys)], sorted), move |g| {
        let none = g.workspace(0);
        sort_words(g, coding, [keys, sorted], (Payload::Nothing, [none, none]));
    });
    derive(g, keys, order, vec![[keys, sorted].map(Slot::erased)]);
    sorted
}

#[track_caller]
fn record_pairs<K: SortKey, V: Pod>(
    g: &Graph,
    what: &'static str,
    (keys, values): (Slot<K>, Slot<V>),
    order: Order,
) -> (Slot<K>, Slot<V>) {
    let Some(coding) = checked(g, what, keys, order) else { return (keys, values) };
    let size = keys.size();
    let (new_keys, new_values) = (g.result::<K>(what, size), g.result::<V>(what, values.size()));
    let composite = Composite {
        inputs: vec![("keys", keys.erased()), ("values", values.erased())],
        outputs: vec![new_keys.erased(), new_values.erased()],
        pairs: vec![[("`keys`", size), ("`values`", values.size())]],
        ..Composite::default()
    };
    g.composite(what, composite, move |g| {
        let (keys, values) = (
            [keys, new_keys].map(|it| it.sized(size.within(values.size()))),
            [values, new_values].map(|it| it.sized(values.size().within(size))),
        );
        if (size_of::<V>(), align_of::<V>()) == (4, 4) {
            return sort_words(g, coding, keys, (Payload::Values, values.map(|it| it.cast())));
        }
        // Other values move only once, after their indices have been sorted.
        let sources = g.workspace(keys[0].size());
        sort_words(g, coding, keys, (Payload::Indices, [g.workspace(0), sources]));
        gather(g, (values[0], 0), sources, values[1]);
    });
    let pairs = [[keys.erased(), new_keys.erased()], [values.erased(), new_values.erased()]];
    derive(g, keys, order, pairs.into());
    (new_keys, new_values)
}

/// Gives the sort that was just recorded its derivative, which sorts the indices.
fn derive<K: SortKey>(g: &Graph, keys: Slot<K>, order: Order, pairs: Vec<[SlotRef; 2]>) {
    moves::derive(g, pairs, move |g| {
        record_pairs(g, "sort", (keys, moves::indices(g, keys.size())), order).1
    });
}

/// Sorts the first slot of each pair into the second.
fn sort_words<K: SortKey>(
    g: &Graph,
    coding: Coding,
    [keys, sorted]: [Slot<K>; 2],
    (payload, [values, new_values]): (Payload, [Slot<u32>; 2]),
) {
    let is_narrow = size_of::<K>() < 4;
    let (words, new_words) = match is_narrow {
        true => (Widening::Unsigned.widen(g, keys), g.workspace(keys.size())),
        false => (keys.cast(), sorted.cast()),
    };
    let is_bare = payload == Payload::Nothing
        && !coding.is_long
        && coding.bits as usize == 8 * size_of::<K>();
    let sorting = Sorting { is_bare, ..Sorting::new(g, coding, payload, keys.size()) };
    let to = Records { keys: new_words, values: new_values };
    sorting.record(g, Records { keys: words, values }, to);
    if is_narrow {
        Widening::Unsigned.narrow(g, new_words, sorted);
    }
}

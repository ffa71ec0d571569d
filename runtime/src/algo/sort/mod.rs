//! A stable radix sort, one byte at a time from the lowest.
//!
//! Each pass counts the digits of every tile, scans the counts, and moves the keys to their places.

mod pass;

use super::pieces::{accepts, pair_up, pieces};
use super::scatter::{Routes, scatter};
use super::{Sum, exclusive_scan};
use crate::{Graph, Grid, Slot, global_index, kernel};
use bytemuck::Pod;
use pass::{BATCH, CountDigits, DIGITS, PlaceKeys, TILE};

/// What can be sorted: `u32`, `i32`, and `f32` in the order of [`f32::total_cmp`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a sort",
    note = "keys are `u32`, `i32` or `f32`; `sort_by_key` takes values of any other type along"
)]
pub trait SortKey: Pod + sealed::Ordered {}

impl SortKey for u32 {}
impl SortKey for i32 {}
impl SortKey for f32 {}

mod sealed {
    use super::pass::{FLOAT, SIGNED, UNSIGNED};

    pub trait Ordered {
        const ORDER: u32;
    }

    impl Ordered for u32 {
        const ORDER: u32 = UNSIGNED;
    }

    impl Ordered for i32 {
        const ORDER: u32 = SIGNED;
    }

    impl Ordered for f32 {
        const ORDER: u32 = FLOAT;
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
    let _scope = g.on_behalf_of("sort");
    if !accepts(g, "sort", keys.len()) {
        return keys;
    }
    sort_words(g, keys, None).0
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
    let (what, len) = ("sort_by_key", keys.len());
    let _scope = g.on_behalf_of(what);
    if !(accepts(g, what, len) && pair_up(g, what, [("keys", len), ("values", values.len())])) {
        return (keys, values);
    }
    if (size_of::<V>(), align_of::<V>()) == (4, 4) {
        let (keys, values) = sort_words(g, keys, Some(values.cast()));
        return (keys, values.cast());
    }
    // Other values move only once, after their indices have been sorted.
    let (indices, places, sorted) = (g.scratch(len), g.workspace(len), g.workspace(len));
    g.map(Enumerate { indices });
    let (keys, sources) = sort_words(g, keys, Some(indices));
    scatter(g, indices, Routes { places: sources, origin: 0, flags: None }, places);
    scatter(g, values, Routes { places, origin: 0, flags: None }, sorted);
    (keys, sorted)
}

#[kernel]
fn enumerate(#[each] indices: &mut u32) {
    *indices = global_index() as u32;
}

/// The sorted keys and values. With no values, the second slot is empty.
#[track_caller]
fn sort_words<K: SortKey>(
    g: &Graph,
    keys: Slot<K>,
    values: Option<Slot<u32>>,
) -> (Slot<K>, Slot<u32>) {
    let (order, paired, len) = (K::ORDER, values.is_some(), keys.len());
    let (mut keys, mut values) = (keys.cast(), values.unwrap_or(keys.slice(..0).cast()));
    let pieces = pieces(g, len, size_of::<K>(), BATCH * TILE);
    let of_values = |piece: &std::ops::Range<usize>| if paired { piece.clone() } else { 0..0 };
    for shift in [0, 8, 16, 24] {
        let counts = g.workspace(DIGITS * len.div_ceil(BATCH * TILE));
        for piece in &pieces {
            let (keys, first_batch) = (keys.slice(piece.clone()), piece.start / (BATCH * TILE));
            let grid = Grid::groups(piece.len().div_ceil(BATCH * TILE));
            g.dispatch(CountDigits { keys, counts, first_batch, shift, order }, grid);
        }
        let starts = exclusive_scan(g, counts.cast(), Sum);
        let (new_keys, new_values) = (g.workspace(len), g.workspace(values.len()));
        for from in &pieces {
            for to in &pieces {
                let kernel = PlaceKeys {
                    keys: keys.slice(from.clone()),
                    values: values.slice(of_values(from)),
                    starts,
                    new_keys: new_keys.slice(to.clone()),
                    new_values: new_values.slice(of_values(to)),
                    first_tile: from.start / TILE,
                    origin: to.start as u32,
                    shift,
                    order,
                    paired,
                };
                g.dispatch(kernel, Grid::groups(from.len().div_ceil(TILE)));
            }
        }
        (keys, values) = (new_keys, new_values);
    }
    (keys.cast(), values)
}

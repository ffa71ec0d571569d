//! A stable radix sort, one byte at a time from the lowest.
//!
//! Each pass counts the digits of every tile, scans the counts, and moves the keys to their places.

mod pass;

use super::pieces::{accepts, pieces};
use super::scatter::{Routes, scatter};
use super::{Sum, exclusive_scan};
use crate::recording::Composite;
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
    if !accepts(g, "sort", keys.len()) {
        return keys;
    }
    let sorted = g.result("sort", keys.size());
    let composite = Composite::new([("keys", keys)], sorted);
    g.composite("sort", composite, move |g| sort_words(g, [keys, sorted], None));
    sorted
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
    let (what, size) = ("sort_by_key", keys.size());
    if !accepts(g, what, keys.len()) {
        return (keys, values);
    }
    let (new_keys, new_values) = (g.result::<K>(what, size), g.result::<V>(what, values.size()));
    let composite = Composite {
        inputs: vec![("keys", keys.erased()), ("values", values.erased())],
        outputs: vec![new_keys.erased(), new_values.erased()],
        pairs: vec![[("`keys`", size), ("`values`", values.size())]],
    };
    g.composite(what, composite, move |g| {
        let (keys, values) = (
            [keys, new_keys].map(|it| it.sized(size.within(values.size()))),
            [values, new_values].map(|it| it.sized(values.size().within(size))),
        );
        if (size_of::<V>(), align_of::<V>()) == (4, 4) {
            return sort_words(g, keys, Some(values.map(|it| it.cast())));
        }
        // Other values move only once, after their indices have been sorted.
        let [indices, sources, places] = [(); 3].map(|()| g.workspace(keys[0].size()));
        g.map(Enumerate { indices });
        sort_words(g, keys, Some([indices, sources]));
        scatter(g, indices, Routes::Direct(sources), places);
        scatter(g, values[0], Routes::Direct(places), values[1]);
    });
    (new_keys, new_values)
}

#[kernel]
fn enumerate(#[each] indices: &mut u32) {
    *indices = global_index() as u32;
}

/// Sorts the first slot of each pair into the second.
fn sort_words<K: SortKey>(g: &Graph, keys: [Slot<K>; 2], values: Option<[Slot<u32>; 2]>) {
    let (order, paired, len) = (K::ORDER, values.is_some(), keys[0].len());
    let [mut keys, sorted_keys] = keys.map(|it| it.cast::<u32>());
    let [mut values, sorted_values] = values.unwrap_or_else(|| [(); 2].map(|()| g.workspace(0)));
    let pieces = pieces(g, len, size_of::<K>(), BATCH * TILE);
    let of_values = |piece: &std::ops::Range<usize>| if paired { piece.clone() } else { 0..0 };
    for shift in [0, 8, 16, 24] {
        let counts = g.workspace(keys.size().div_ceil(BATCH * TILE).times(DIGITS));
        for piece in &pieces {
            let (keys, first_batch) = (keys.slice(piece.clone()), piece.start / (BATCH * TILE));
            let grid = Grid::groups(g.side(keys.size().div_ceil(BATCH * TILE)));
            g.dispatch(CountDigits { keys, counts, first_batch, shift, order }, grid);
        }
        let starts = exclusive_scan(g, counts.cast(), Sum);
        let (new_keys, new_values) = match shift {
            24 => (sorted_keys, sorted_values),
            _ => (g.workspace(keys.size()), g.workspace(values.size())),
        };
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
                g.dispatch(kernel, Grid::groups(g.side(kernel.keys.size().div_ceil(TILE))));
            }
        }
        (keys, values) = (new_keys, new_values);
    }
}

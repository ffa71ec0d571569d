//! The small kernels that move and add slopes. Most are maps, so that they fuse with their neighbours.

use crate::{Atomic, global_index, gpu, kernel};
use core::ops::AddAssign;
use glam::{Vec2, Vec3, Vec4};

/// A copy that needs no barrier of its own.
#[kernel(instances = [u32, f32, Vec2, Vec3, Vec4])]
pub(super) fn keep<T: Copy>(#[each] from: T, #[each] to: &mut T) {
    *to = from;
}

#[kernel(instances = [f32, f64])]
pub(super) fn add_slope<T: Copy + AddAssign>(#[each] term: T, #[each] sum: &mut T) {
    *sum += term;
}

/// `store` has room for `len` words in each turn.
#[kernel]
pub(super) fn save_checkpoint(#[each] word: u32, store: &mut [u32], turn: &u32, len: usize) {
    store[*turn as usize * len + global_index()] = word;
}

#[kernel]
pub(super) fn load_checkpoint(store: &[u32], turn: &u32, len: usize, #[each] word: &mut u32) {
    *word = store[*turn as usize * len + global_index()];
}

#[kernel]
pub(super) fn count_checkpoint(#[each] turn: &mut u32, by: i32) {
    *turn = turn.wrapping_add_signed(by);
}

/// How the elements of a slot make the rows that were reduced.
#[gpu]
#[derive(Clone, Copy, Debug)]
pub(super) struct RowLayout {
    /// The elements of a line, and those from its start to the next one's.
    pub len: usize,
    pub stride: usize,
    /// The rows run across the lines.
    pub is_transposed: bool,
}

#[gpu]
impl RowLayout {
    /// `None` in the gap between two lines.
    fn row_of(self, index: usize) -> Option<usize> {
        let (line, within) = (index / self.stride, index % self.stride);
        (within < self.len).then_some(if self.is_transposed { within } else { line })
    }
}

/// Gives each element the slope of its row's total or, with `winners`, only one in each row.
#[kernel(instances = [f32, f64])]
pub(super) fn spread<T: Copy + Default>(
    totals: &[T],
    winners: Option<&[u32]>,
    rows: RowLayout,
    #[each] slope: &mut T,
) {
    *slope = T::default();
    if let Some(row) = rows.row_of(global_index())
        && winners.is_none_or(|winners| winners[row] == global_index() as u32)
    {
        *slope = totals[row];
    }
}

/// Finds the first element of each row that equals its extreme.
#[kernel(instances = [f32, f64])]
pub(super) fn find_winners<T: Copy + PartialEq>(
    #[each] x: T,
    extremes: &[T],
    rows: RowLayout,
    winners: &[Atomic<u32>],
) {
    if let Some(row) = rows.row_of(global_index())
        && x == extremes[row]
    {
        winners[row].fetch_min(global_index() as u32);
    }
}

#[kernel]
pub(super) fn number_off(indices: &mut [u32], #[spec] backwards: bool) {
    let index = global_index();
    indices[index] = if backwards { indices.len() - 1 - index } else { index } as u32;
}

/// Puts each element back where it came from. An element is `width` units, each with a thread.
#[kernel(instances = [u32, u16])]
pub(super) fn put_back<U: Copy>(
    #[each] unit: U,
    sources: &[u32],
    to: &mut [U],
    #[spec] width: usize,
) {
    to[sources[global_index() / width] as usize * width + global_index() % width] = unit;
}

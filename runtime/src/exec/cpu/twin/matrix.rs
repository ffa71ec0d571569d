//! Cooperative matrices in a twin: `f32`s, row by row, whatever their type in memory.
//!
//! A kernel can look into a matrix only by storing it, so the first lane of each subgroup does all
//! the work, and the other lanes' matrices hold nothing.

use super::{thread::Thread, view::View};
use half::f16;

/// Where a matrix lies.
pub struct Tile<'a> {
    /// The view, the byte offset of the first scalar, and the place.
    pub address: (View<'a>, usize, u16),
    /// How many scalars from the first on are in range.
    pub available: usize,
    /// In scalars.
    pub stride: u64,
    pub row_major: bool,
    pub is_f16: bool,
}

impl Tile<'_> {
    /// The byte offset of each element in order, or none at all unless all are in range.
    fn offsets(&self, thread: &Thread, elements: usize) -> impl Iterator<Item = usize> {
        let side = elements.isqrt();
        let stride = usize::try_from(self.stride).unwrap_or(usize::MAX);
        let extent = stride.saturating_mul(side - 1).saturating_add(side);
        let count =
            if thread.subgroup_lane() == 0 && extent <= self.available { elements } else { 0 };
        let (down, across) = if self.row_major { (stride, 1) } else { (1, stride) };
        let (start, size) = (self.address.1, if self.is_f16 { 2 } else { 4 });
        (0..count).map(move |at| start + (at / side * down + at % side * across) * size)
    }
}

impl Thread<'_> {
    pub fn load_matrix(&self, tile: &Tile, matrix: &mut [f32]) {
        let (view, _, place) = tile.address;
        for (offset, element) in tile.offsets(self, matrix.len()).zip(matrix) {
            *element = if tile.is_f16 {
                f16::from_bits(self.load16(view, offset, place)).to_f32()
            } else {
                f32::from_bits(self.load32(view, offset, place))
            };
        }
    }

    pub fn store_matrix(&self, tile: &Tile, matrix: &[f32]) {
        let (view, _, place) = tile.address;
        for (offset, &element) in tile.offsets(self, matrix.len()).zip(matrix) {
            if tile.is_f16 {
                self.store16(view, offset, place, f16::from_f32(element).to_bits());
            } else {
                self.store32(view, offset, place, element.to_bits());
            }
        }
    }
}

/// `sum += left * right`, rounded to `f16` if the sum is one.
pub fn multiply_add(thread: &Thread, left: &[f32], right: &[f32], sum: &mut [f32], is_f16: bool) {
    if thread.subgroup_lane() != 0 {
        return;
    }
    let side = sum.len().isqrt();
    for (sum, left) in sum.chunks_exact_mut(side).zip(left.chunks_exact(side)) {
        for (factor, right) in left.iter().zip(right.chunks_exact(side)) {
            sum.iter_mut().zip(right).for_each(|(sum, right)| *sum += factor * right);
        }
    }
    if is_f16 {
        sum.iter_mut().for_each(|sum| *sum = f16::from_f32(*sum).to_f32());
    }
}

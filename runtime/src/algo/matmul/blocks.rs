//! Fits a product to the device: cuts it into blocks that can be bound, and shares out the depth of
//! a block whose result is too small to keep the device busy.
//!
//! The order of the sums depends on the shapes and the device alone, so every run gives the same bits.

use super::Matrix;
use super::layout::Parts;
use crate::{Graph, Slot, global_index, kernel};
use bytemuck::Pod;

/// Each part's sums are read again by one thread, so there are few.
const MOST_PARTS: usize = 128;
/// It keeps every loop below the 65,535 passes after which Mesa's software driver stops.
const LONGEST_PART: usize = 1 << 17;
/// Cuts are at multiples of this where they can be, which keeps tiles whole and lines aligned.
const ROUND: usize = 128;
/// The bytes of the widest load.
const CHUNK_BYTES: usize = 16;

/// A kernel that multiplies matrices of `T`.
pub(super) trait Method<T> {
    /// It stores its sums in whole, aligned blocks of this many rows and columns.
    const GRAIN: [usize; 2];
    /// How many of its workgroups keep a large GPU busy.
    const ENOUGH_GROUPS: usize;
    /// The least depth that is worth a workgroup.
    const SHORTEST_PART: usize;

    /// The workgroups that one part takes, along x and y.
    fn groups(a: Matrix<T>, b: Matrix<T>) -> [usize; 2];

    /// Records the kernel, with the parts along the grid's z.
    #[track_caller]
    fn dispatch(g: &Graph, a: Matrix<T>, b: Matrix<T>, sums: Slot<f32>, parts: Parts);
}

/// `c = a·b`, with shapes that agree and are not empty.
#[derive(Clone, Copy)]
pub(super) struct Product<T> {
    pub a: Matrix<T>,
    pub b: Matrix<T>,
    c: Matrix<f32>,
    /// It is `c += a·b`.
    adds: bool,
}

const ROWS: usize = 0;
const DEPTH: usize = 1;
const COLUMNS: usize = 2;

impl<T: Pod> Product<T> {
    pub fn new(a: Matrix<T>, b: Matrix<T>, c: Matrix<f32>) -> Self {
        let whole = Self { a, b, c, adds: false };
        whole.block(whole.sides().map(|side| 0..side))
    }

    fn sides(self) -> [usize; 3] {
        [self.a.rows(), self.a.columns(), self.b.columns()]
    }

    fn block(self, [rows, depth, columns]: [std::ops::Range<usize>; 3]) -> Self {
        Self {
            adds: self.adds || depth.start > 0,
            a: self.a.block(rows.clone(), depth.clone()),
            b: self.b.block(depth, columns.clone()),
            c: self.c.block(rows, columns),
        }
    }

    #[track_caller]
    pub fn record<M: Method<T>>(self, g: &Graph) {
        let parts = self.parts::<M>();
        if let Some(axis) = self.axis_to_cut(parts, binding_room(g)) {
            for half in self.halves(axis) {
                half.record::<M>(g);
            }
        } else if self.can_store_directly(parts, M::GRAIN) {
            let parts = Parts { stride: self.c.lines.stride, ..parts };
            M::dispatch(g, self.a, self.b, self.c.data, parts);
        } else {
            let Self { a, b, c, adds } = self;
            let sums = g.scratch(parts.count * parts.size);
            M::dispatch(g, a, b, sums, parts);
            let (columns, stride) = (c.columns(), c.lines.stride);
            let kernel = AddParts { sums, parts, c: c.data, columns, stride, adds };
            g.dispatch(kernel, c.rows() * columns);
        }
    }

    fn parts<M: Method<T>>(self) -> Parts {
        let ([rows, depth, columns], [x, y]) = (self.sides(), M::groups(self.a, self.b));
        let wanted = (M::ENOUGH_GROUPS / (x * y)).min(depth / M::SHORTEST_PART);
        let each = depth.div_ceil(wanted.clamp(1, MOST_PARTS)).next_multiple_of(ROUND);
        let (each, stride) = (each.min(LONGEST_PART), columns.next_multiple_of(M::GRAIN[1]));
        let size = rows.next_multiple_of(M::GRAIN[0]) * stride;
        Parts { count: depth.div_ceil(each), depth: each, stride, size }
    }

    fn can_store_directly(self, parts: Parts, [rows, columns]: [usize; 2]) -> bool {
        let start = self.c.data.erased().offset / size_of::<f32>();
        let is_whole = self.c.rows().is_multiple_of(rows) && self.c.lines.is_aligned(columns);
        parts.count == 1 && !self.adds && is_whole && start.is_multiple_of(columns)
    }

    /// The side whose halving shrinks something that is larger than `room` bytes.
    fn axis_to_cut(self, parts: Parts, room: usize) -> Option<usize> {
        let sides = self.sides();
        let sums = parts.count.saturating_mul(parts.size).saturating_mul(size_of::<f32>());
        let longer = if sides[ROWS] >= sides[COLUMNS] { ROWS } else { COLUMNS };
        let wanted = [
            oversized_axis(self.a, room).map(|axis| [ROWS, DEPTH][axis]),
            oversized_axis(self.b, room).map(|axis| [DEPTH, COLUMNS][axis]),
            oversized_axis(self.c, room).map(|axis| [ROWS, COLUMNS][axis]),
            (sums > room).then_some(longer),
        ];
        wanted.into_iter().flatten().find(|&axis| sides[axis] > 1)
    }

    fn halves(self, axis: usize) -> [Self; 2] {
        let side = self.sides()[axis];
        let cut = if side > ROUND { (side / 2).next_multiple_of(ROUND) } else { side / 2 };
        [0..cut, cut..side].map(|half| {
            let mut ranges = self.sides().map(|side| 0..side);
            ranges[axis] = half;
            self.block(ranges)
        })
    }
}

/// If the matrix or an aligned copy of it is larger than `room` bytes: 0 to cut it between rows, and
/// 1 between columns.
fn oversized_axis<T: Copy>(matrix: Matrix<T>, room: usize) -> Option<usize> {
    let lines = matrix.lines;
    let copy = (lines.len * size_of::<T>()).next_multiple_of(CHUNK_BYTES) * lines.count;
    let between_rows = matrix.has_contiguous_rows() == (lines.count > 1);
    (copy.max(matrix.data.len() * size_of::<T>()) > room).then_some(usize::from(!between_rows))
}

/// Adds up the parts' sums, and leaves their padding behind.
#[kernel]
fn add_parts(sums: &[f32], parts: Parts, c: &mut [f32], columns: usize, stride: usize, adds: bool) {
    let (row, column) = (global_index() / columns, global_index() % columns);
    let mut total = if adds { c[row * stride + column] } else { 0.0 };
    for part in 0..parts.count {
        total += sums[part * parts.size + row * parts.stride + column];
    }
    c[row * stride + column] = total;
}

/// The most bytes that a slot may have for one binding to hold it, wherever it starts.
fn binding_room(g: &Graph) -> usize {
    let limits = &g.device().capabilities().limits;
    let slack = 2 * u64::from(limits.min_storage_buffer_offset_alignment);
    limits.max_storage_buffer_binding_size.min(u32::MAX.into()).saturating_sub(slack) as usize
}

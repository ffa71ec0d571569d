//! Fits a product to the device: cuts it into blocks that can be bound, and shares out the depth of
//! a block whose result is too small to keep the device busy.
//!
//! The order of the sums depends on the shapes and the device alone, so every run gives the same bits.

use super::Matrix;
use super::layout::{Lines, Parts};
use super::panel::copied_len;
use crate::algo::pieces::binding_room;
use crate::{Graph, Slot, global_index, gpu, kernel};
use bytemuck::Pod;
use core::array::from_fn;

/// Each part's sums are read again by one thread, so there are few.
const MOST_PARTS: usize = 128;
/// It keeps every loop below the 65,535 passes after which Mesa's software driver stops.
const LONGEST_PART: usize = 1 << 17;
/// Cuts are at multiples of this where they can be, which keeps tiles whole and lines aligned.
const ROUND: usize = 128;
/// The rows that one thread of [`AddParts`] takes, so that it has several loads under way.
#[gpu]
const BAND: usize = 4;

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
            let sums = g.workspace(parts.count * parts.size);
            M::dispatch(g, a, b, sums, parts);
            let kernel = AddParts { sums, parts, c: c.data, rows: c.lines, adds };
            g.dispatch(kernel, c.rows().div_ceil(BAND) * c.columns());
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
    let copy = copied_len::<T>(lines.len) * lines.count;
    let between_rows = matrix.has_contiguous_rows() == (lines.count > 1);
    (copy.max(matrix.data.len()) > room / size_of::<T>()).then_some(usize::from(!between_rows))
}

/// Adds up the parts' sums, and leaves their padding behind.
#[kernel]
fn add_parts(sums: &[f32], parts: Parts, c: &mut [f32], rows: Lines, adds: bool) {
    let (top, column) = (global_index() / rows.len * BAND, global_index() % rows.len);
    let mut totals = [0.0; BAND];
    let starts: [_; BAND] = from_fn(|i| (top + i).min(rows.count - 1) * parts.stride + column);
    let term = |part: usize, i: usize| sums[part * parts.size + starts[i]];
    // A vector has few threads and many parts, so each thread keeps several loads under way.
    for four in 0..parts.count / 4 {
        let part = 4 * four;
        for i in 0..BAND {
            totals[i] += term(part, i) + term(part + 1, i) + term(part + 2, i) + term(part + 3, i);
        }
    }
    for part in parts.count / 4 * 4..parts.count {
        for i in 0..BAND {
            totals[i] += term(part, i);
        }
    }
    for i in 0..BAND {
        if top + i < rows.count {
            let at = (top + i) * rows.stride + column;
            c[at] = if adds { c[at] + totals[i] } else { totals[i] };
        }
    }
}

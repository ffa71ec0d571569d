//! Fits a product to the device: cuts it into blocks that can be bound, and shares out the depth of
//! a block whose result is too small to keep the device busy.
//!
//! The order of the sums depends on the shapes and the device alone, so every run gives the same bits.

use super::panel::{copied_len, is_aligned};
use crate::algo::Matrix;
use crate::algo::layout::{Lines, Parts};
use crate::algo::pieces::binding_room;
use crate::error::Problem;
use crate::graph::Part;
use crate::recording::{Hooks, Size};
use crate::{Graph, Grid, Slot, global_index, gpu, kernel};
use bytemuck::Pod;
use core::array::from_fn;

/// Each part's sums are read again by one thread, so there are few.
pub(super) const MOST_PARTS: usize = 128;
/// It keeps every loop below the 65,535 passes after which Mesa's software driver stops.
const LONGEST_PART: usize = 1 << 17;
/// Cuts are at multiples of this where they can be, which keeps tiles whole and lines aligned.
pub(super) const ROUND: usize = 128;
/// The rows that one thread of [`AddParts`] takes, so that it has several loads under way.
#[gpu]
const BAND: usize = 4;

/// A kernel that multiplies matrices of `T`.
#[derive(Clone, Copy)]
pub(super) struct Method<T> {
    /// It stores the sums of parts in whole, aligned blocks of this many rows and columns.
    pub grain: [usize; 2],
    /// Records it for `a`, `b` and these sums.
    pub dispatch: fn(&Graph, Matrix<T>, Matrix<T>, Sums),
}

/// How to compute one block of a product.
#[derive(Clone, Copy)]
pub(super) struct Choice<T> {
    pub method: Method<T>,
    /// Into how many parts its depth is best shared out.
    pub parts: usize,
}

/// Where a method leaves its sums.
#[derive(Clone, Copy)]
pub(super) struct Sums {
    pub slot: Slot<f32>,
    pub parts: Parts,
    /// The parts that have any depth in a run. They lie along the grid's z.
    pub live_parts: Size,
    /// The slot is the result, with no padding, or a block of that.
    pub is_result: bool,
    /// Its rows start and end at multiples of four sums.
    pub is_in_fours: bool,
    /// It is the result and has no gaps, so a map can take the sums as they are stored.
    pub is_dense: bool,
}

impl Sums {
    /// Each part takes `groups`, `layers` times over.
    pub fn grid(&self, g: &Graph, [x, y]: [Size; 2], layers: usize) -> Grid {
        Grid::groups([x, y, self.live_parts.times(layers)].map(|side| g.side(side)))
    }
}

/// `c = a·b`, with shapes that agree and are not empty.
#[derive(Clone, Copy)]
pub(super) struct Product<T> {
    pub a: Matrix<T>,
    pub b: Matrix<T>,
    c: Matrix<f32>,
    /// It is `c = a·b + earlier`.
    earlier: Option<Matrix<f32>>,
    /// Each row of `c` is only as long as `b` is wide in the run.
    is_packed: bool,
}

const ROWS: usize = 0;
const DEPTH: usize = 1;
const COLUMNS: usize = 2;

impl<T: Pod> Product<T> {
    pub fn new(a: Matrix<T>, b: Matrix<T>, c: Matrix<f32>) -> Self {
        let whole = Self { a, b, c, earlier: None, is_packed: b.sizes()[1].varies() };
        whole.block(whole.sides().map(|side| 0..side))
    }

    /// The rows, the depth and the columns, at their greatest.
    pub fn sides(self) -> [usize; 3] {
        [self.a.rows(), self.a.columns(), self.b.columns()]
    }

    fn block(self, [rows, depth, columns]: [std::ops::Range<usize>; 3]) -> Self {
        Self {
            earlier: self.earlier.map(|it| it.block(rows.clone(), columns.clone())),
            is_packed: self.is_packed,
            a: self.a.block(rows.clone(), depth.clone()),
            b: self.b.block(depth, columns.clone()),
            c: self.c.block(rows, columns),
        }
    }

    /// `choose` is asked about each block.
    pub fn record(self, g: &Graph, choose: &dyn Fn(Self) -> Choice<T>) {
        let choice @ Choice { method, .. } = choose(self);
        let parts = self.parts(choice);
        let (Self { a, b, c, .. }, limit) = (self, binding_room(g));
        let sums = |slot, parts: Parts, is_result: bool| {
            let live_parts = a.sizes()[1].div_ceil(parts.depth);
            let is_in_fours = !is_result || self.is_in_fours();
            Sums {
                slot,
                parts,
                live_parts,
                is_result,
                is_in_fours,
                is_dense: is_result && c.is_dense(),
            }
        };
        match self.axis_to_cut(parts, limit) {
            Some(ROWS | COLUMNS) if self.is_packed => {
                g.refuse("matmul", Problem::VaryingColumnsTooLarge { limit })
            }
            Some(axis) => self.halves(g, axis).into_iter().for_each(|half| half.record(g, choose)),
            None if parts.count == 1 && self.can_store_directly() => (method.dispatch)(
                g,
                a,
                b,
                sums(c.data, Parts { stride: c.lines.stride, ..parts }, true),
            ),
            None => {
                let sums = sums(g.workspace(parts.count * parts.size), parts, false);
                (method.dispatch)(g, a, b, sums);
                self.add_parts(g, sums);
            }
        }
    }

    fn add_parts(self, g: &Graph, Sums { slot: sums, parts, live_parts, .. }: Sums) {
        let (c, [rows, _], [_, columns]) = (self.c, self.a.sizes(), self.b.sizes());
        let (earlier, earlier_stride) =
            self.earlier.map_or_else(|| (g.workspace(0), 0), |it| (it.data, it.lines.stride));
        let stride = if self.is_packed { columns } else { c.lines.stride.into() };
        let threads = match rows.div_ceil(BAND) {
            bands if bands.varies() => bands.times(columns.most),
            bands => columns.times(bands.most),
        };
        let part = Part {
            followers: &[
                ("parts", 0, live_parts),
                ("rows", 0, rows),
                ("rows", 1, columns),
                ("rows", 2, stride),
            ],
            hooks: Hooks::new(None, c.is_dense().then_some("c")),
            ..Part::default()
        };
        let kernel = AddParts { sums, parts, earlier, earlier_stride, c: c.data, rows: c.lines };
        g.dispatch_part(kernel, Some(g.side(threads).into()), part);
    }

    fn parts(self, Choice { method: Method { grain, .. }, parts }: Choice<T>) -> Parts {
        let [rows, depth, columns] = self.sides();
        let each = depth.div_ceil(parts.clamp(1, MOST_PARTS)).next_multiple_of(ROUND);
        let (each, stride) = (each.min(LONGEST_PART), columns.next_multiple_of(grain[1]));
        let size = rows.next_multiple_of(grain[0]) * stride;
        Parts { count: depth.div_ceil(each), depth: each, stride, size }
    }

    /// A depth that varies may be zero, and then no method runs.
    pub fn can_store_directly(self) -> bool {
        let is_fixed = self.b.sizes().iter().chain([&self.a.sizes()[1]]).all(|it| !it.varies());
        self.earlier.is_none() && is_fixed
    }

    fn is_in_fours(self) -> bool {
        let start = self.c.data.erased().offset / size_of::<f32>();
        is_aligned(self.c, 4) && start.is_multiple_of(4)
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

    fn halves(self, g: &Graph, axis: usize) -> [Self; 2] {
        let side = self.sides()[axis];
        let cut = if side > ROUND { (side / 2).next_multiple_of(ROUND) } else { side / 2 };
        let [first, second] = [0..cut, cut..side].map(|half| {
            let mut ranges = self.sides().map(|side| 0..side);
            ranges[axis] = half;
            self.block(ranges)
        });
        if axis != DEPTH {
            return [first, second];
        }
        let [rows, columns] = self.c.shape();
        let c = Matrix::of_result(g.workspace(rows * columns), self.c.count, columns);
        [Self { c, is_packed: false, ..first }, Self { earlier: Some(c), ..second }]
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

/// Adds up the parts' sums, and leaves their padding behind. `earlier` may be empty.
#[kernel]
fn add_parts(
    sums: &[f32],
    parts: Parts,
    earlier: &[f32],
    earlier_stride: usize,
    #[__hook] c: &mut [f32],
    rows: Lines,
) {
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
            c[(top + i) * rows.stride + column] = match earlier.is_empty() {
                true => totals[i],
                false => earlier[(top + i) * earlier_stride + column] + totals[i],
            };
        }
    }
}

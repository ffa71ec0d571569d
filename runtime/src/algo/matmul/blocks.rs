//! Fits a product to the device: cuts it into blocks that can be bound, and shares out the depth of
//! a block whose result is too small to keep the device busy.
//!
//! The order of the sums depends on the shapes and the device alone, so every run gives the same bits.

use crate::algo::layout::{Lines, Parts, copied_len};
use crate::algo::pieces::binding_room;
use crate::algo::{Batch, Matrix};
use crate::error::Problem;
use crate::graph::Part;
use crate::recording::{Hooks, Size};
use crate::{Graph, Grid, Slot, global_index, gpu, kernel};
use bytemuck::Pod;
use core::array::from_fn;

/// Each part's sums are read again by one thread, so there are few.
const MOST_PARTS: usize = 128;
/// It keeps every loop below the 65,535 passes after which Mesa's software driver stops.
const LONGEST_PART: usize = 1 << 17;
/// Cuts are at multiples of this where they can be, which keeps tiles whole and lines aligned.
pub(super) const ROUND: usize = 128;
/// The rows that one thread of [`AddParts`] takes, so that it has several loads under way.
#[gpu]
const BAND: usize = 4;

/// A kernel that multiplies matrices of `A` by matrices of `B`.
#[derive(Clone, Copy)]
pub(super) struct Method<A, B> {
    /// It stores the sums of parts in whole, aligned runs of this many.
    pub grain: usize,
    /// Records it for the block's factors and these sums.
    pub dispatch: fn(&Graph, Block<A, B>, Sums),
}

/// How to compute one block of a product.
#[derive(Clone, Copy)]
pub(super) struct Choice<A, B> {
    pub method: Method<A, B>,
    /// Into how many parts its depth is best shared out.
    pub parts: usize,
}

/// Where a method leaves its sums.
#[derive(Clone, Copy)]
pub(super) struct Sums {
    pub slot: Slot<f32>,
    pub parts: Parts,
    /// The members of a batch, or else the parts that have any depth in a run: the grid's z.
    pub layers: Size,
    /// Its rows start and end at multiples of four sums.
    pub is_in_fours: bool,
    /// It is the result and has no gaps, so a map can take the sums as they are stored.
    pub is_dense: bool,
}

impl Sums {
    /// Each layer takes `groups`, so many `times` over.
    pub fn grid(&self, g: &Graph, [x, y]: [Size; 2], times: usize) -> Grid {
        Grid::groups([x, y, self.layers.times(times)].map(|side| g.side(side)))
    }
}

/// `c = a·b`, with shapes that agree and are not empty. It is a batch if `c` is.
#[derive(Clone, Copy)]
pub(super) struct Block<A, B> {
    pub a: Batch<A>,
    pub b: Batch<B>,
    c: Batch<f32>,
    /// Which of the factors hold the bits of `bf16`s.
    pub are_brains: [bool; 2],
    /// It is `c = a·b + earlier`.
    earlier: Option<Matrix<f32>>,
    /// Each row of `c` is only as long as `b` is wide in the run.
    is_packed: bool,
}

const ROWS: usize = 0;
const DEPTH: usize = 1;
const COLUMNS: usize = 2;

impl<A: Pod, B: Pod> Block<A, B> {
    pub fn new(a: Batch<A>, b: Batch<B>, c: Batch<f32>, are_brains: [bool; 2]) -> Self {
        let (c, is_packed) = (c.trimmed(c.first.shape()), b.first.sizes()[1].varies());
        Self { a, b, c, are_brains, earlier: None, is_packed }
    }

    /// The rows, the depth and the columns, at their greatest.
    pub fn sides(self) -> [usize; 3] {
        self.sizes().map(|size| size.most)
    }

    pub fn sizes(self) -> [Size; 3] {
        let ([rows, depth], [_, columns]) = (self.a.first.sizes(), self.b.first.sizes());
        [rows, depth, columns]
    }

    pub fn members(self) -> usize {
        self.c.members()
    }

    /// Whether no panel of this depth reaches past the factors, in any run.
    pub fn has_whole_steps(self, step: usize) -> bool {
        let depths = [self.a.first.sizes()[1], self.b.first.sizes()[0]];
        depths.iter().all(|depth| !depth.varies() && depth.most.is_multiple_of(step))
    }

    /// It must be no batch.
    fn block(self, [rows, depth, columns]: [std::ops::Range<usize>; 3]) -> Self {
        Self {
            earlier: self.earlier.map(|it| it.block(rows.clone(), columns.clone())),
            a: self.a.first.block(rows.clone(), depth.clone()).into(),
            b: self.b.first.block(depth, columns.clone()).into(),
            c: self.c.first.block(rows, columns).into(),
            ..self
        }
    }

    /// `choose` is asked about each block.
    pub fn record(self, g: &Graph, choose: &dyn Fn(Self) -> Choice<A, B>) {
        let choice @ Choice { method, .. } = choose(self);
        let (parts, limit, members) = (self.parts(choice), binding_room(g), self.members());
        let layers =
            if members > 1 { members.into() } else { self.sizes()[DEPTH].div_ceil(parts.depth) };
        let direct = Sums {
            slot: self.c.first.data,
            parts: Parts { stride: self.c.first.lines.stride, size: self.c.apart, ..parts },
            layers,
            is_in_fours: self.is_in_fours(),
            is_dense: self.c.is_dense(),
        };
        if members > 1 {
            if parts.count == 1 && fits(self.a, limit) && fits(self.b, limit) && fits(self.c, limit)
            {
                return (method.dispatch)(g, self, direct);
            }
            for half in [0..members / 2, members / 2..members] {
                let (a, b) = (self.a.some(half.clone()), self.b.some(half.clone()));
                Self { a, b, c: self.c.some(half), ..self }.record(g, choose);
            }
            return;
        }
        match self.axis_to_cut(parts, limit) {
            Some(ROWS | COLUMNS) if self.is_packed => {
                g.refuse("matmul", Problem::VaryingColumnsTooLarge { limit })
            }
            Some(axis) => self.halves(g, axis).into_iter().for_each(|half| half.record(g, choose)),
            None if parts.count == 1 && self.can_store_directly() => {
                (method.dispatch)(g, self, direct)
            }
            None => {
                let slot = g.workspace(parts.count * parts.size);
                let sums = Sums { slot, parts, layers, is_in_fours: true, is_dense: false };
                (method.dispatch)(g, self, sums);
                self.add_parts(g, sums);
            }
        }
    }

    fn add_parts(self, g: &Graph, Sums { slot: sums, parts, layers, .. }: Sums) {
        let (c, [rows, _, columns]) = (self.c.first, self.sizes());
        let (earlier, earlier_stride) =
            self.earlier.map_or_else(|| (g.workspace(0), 0), |it| (it.data, it.lines.stride));
        let stride = if self.is_packed { columns } else { c.lines.stride.into() };
        let threads = match rows.div_ceil(BAND) {
            bands if bands.varies() => bands.times(columns.most),
            bands => columns.times(bands.most),
        };
        let part = Part {
            followers: &[
                ("parts", 0, layers),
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

    fn parts(self, Choice { method: Method { grain, .. }, parts }: Choice<A, B>) -> Parts {
        let [rows, depth, columns] = self.sides();
        let each = depth.div_ceil(parts.clamp(1, self.most_parts())).next_multiple_of(ROUND);
        let (each, stride) = (each.min(LONGEST_PART), columns.next_multiple_of(grain));
        let size = rows * stride;
        let step = if self.members() > 1 { 0 } else { each };
        Parts { count: depth.div_ceil(each), depth: each, step, stride, size }
    }

    /// The members of a batch take the place of parts.
    pub fn most_parts(self) -> usize {
        if self.members() > 1 { 1 } else { self.sides()[DEPTH].div_ceil(ROUND).min(MOST_PARTS) }
    }

    /// A depth that varies may be zero, and then no method runs.
    pub fn can_store_directly(self) -> bool {
        let is_fixed =
            self.b.first.sizes().iter().chain([&self.sizes()[DEPTH]]).all(|it| !it.varies());
        self.earlier.is_none() && is_fixed
    }

    fn is_in_fours(self) -> bool {
        let start = self.c.first.data.erased().offset / size_of::<f32>();
        self.c.is_aligned(4) && start.is_multiple_of(4)
    }

    /// The side whose halving shrinks something that is larger than `room` bytes.
    fn axis_to_cut(self, parts: Parts, room: usize) -> Option<usize> {
        let sides = self.sides();
        let sums = parts.count.saturating_mul(parts.size).saturating_mul(size_of::<f32>());
        let longer = if sides[ROWS] >= sides[COLUMNS] { ROWS } else { COLUMNS };
        let wanted = [
            oversized_axis(self.a.first, room).map(|axis| [ROWS, DEPTH][axis]),
            oversized_axis(self.b.first, room).map(|axis| [DEPTH, COLUMNS][axis]),
            oversized_axis(self.c.first, room).map(|axis| [ROWS, COLUMNS][axis]),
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
        let [rows, columns] = self.c.first.shape();
        let c = Matrix::of_result(g.workspace(rows * columns), self.c.first.count, columns);
        [Self { c: c.into(), is_packed: false, ..first }, Self { earlier: Some(c), ..second }]
    }
}

/// Whether the matrices, and an aligned copy of them, are each within `room` bytes.
fn fits<T: Copy>(batch: Batch<T>, room: usize) -> bool {
    let lines = batch.first.lines;
    let copy = copied_len::<T>(lines.len) * lines.count * batch.members();
    copy.max(batch.first.data.len()) <= room / size_of::<T>()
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

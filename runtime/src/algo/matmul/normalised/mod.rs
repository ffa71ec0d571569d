//! Layer normalisation of a factor. A small product by one row does it in its own dispatch, and
//! any other has it done first.

mod gradient;
mod kernels;

use super::stored::Stored;
use crate::algo::pieces::{binding_room, pieces};
use crate::algo::{Batch, Matrix};
use crate::error::Problem;
use crate::graph::Part;
use crate::recording::{Hooks, Size, SlotRef};
use crate::{Graph, Grid, Kernel, Slot, f16};
use kernels::{AHEAD, CHUNK, DotNormalised, Normalise, THREADS};

/// Each workgroup of a product would normalise the row again, which past so many weights costs more
/// than a dispatch.
const MOST_FUSED_WEIGHTS: usize = 1 << 23;

/// A matrix with each row normalised, as a factor of a [`Product`](super::Product).
///
/// An element is `(x - mean) / (variance + epsilon).sqrt() * gain + shift`, with the mean and the
/// variance of its row, and the gain and the shift of its column.
///
/// ```
/// use kernelgraph::algo::{Matrix, Normalised, Product};
/// use kernelgraph::prelude::*;
///
/// let g = Graph::new(&Device::new()?);
/// let x = Matrix::new(g.upload(&[3.0, 7.0]), 1, 2);
/// let x = Normalised::new(x, g.upload(&[1.0, 2.0]), g.upload(&[0.0, 0.5]), 0.0);
/// let y = g.read(Product::new(x, Matrix::new(g.upload(&[1.0_f32, 10.0]), 2, 1)).record(&g));
/// assert_eq!(g.run()?[y], [-1.0 + 25.0]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Normalised {
    x: Matrix<f32>,
    gain: Slot<f32>,
    shift: Slot<f32>,
    epsilon: f32,
    allows_f16: bool,
    is_transposed: bool,
}

impl Normalised {
    /// `x` is not transposed, and `gain` and `shift` have an element for each of its columns.
    #[must_use]
    pub fn new(x: Matrix<f32>, gain: Slot<f32>, shift: Slot<f32>, epsilon: f32) -> Self {
        Self { x, gain, shift, epsilon, allows_f16: false, is_transposed: false }
    }

    /// Lets its elements be rounded to `f16` where the other factor is `f16` or quantised. A product
    /// of many rows can then use the device's matrix units.
    #[must_use]
    pub fn allowing_f16(self) -> Self {
        Self { allows_f16: true, ..self }
    }

    pub(super) fn transposed(self) -> Self {
        Self { is_transposed: !self.is_transposed, ..self }
    }

    fn oriented<T: Copy>(self, rows: Matrix<T>) -> Matrix<T> {
        if self.is_transposed { rows.transposed() } else { rows }
    }

    pub(super) fn sizes(self) -> [Size; 2] {
        self.oriented(self.x).sizes()
    }

    pub(super) fn slots(self) -> [SlotRef; 3] {
        [self.x.data, self.gain, self.shift].map(|slot| slot.erased())
    }

    pub(super) fn trimmed(self, shape: [usize; 2]) -> Self {
        let x = Batch::from(self.oriented(self.x)).trimmed(shape).first;
        Self { x: self.oriented(x), ..self }
    }

    pub(super) fn check(self, g: &Graph, param: &'static str) -> Result<(), Problem> {
        self.x.check(g, param)?;
        if !self.x.has_contiguous_rows() {
            return Err(Problem::NormalisedTransposed { param });
        }
        let columns = self.x.columns();
        for (name, slot) in [("gain", self.gain), ("shift", self.shift)] {
            slot.erased().check(g.id(), name)?;
            if slot.size().varies() {
                return Err(Problem::OneForEachColumnVaries { name });
            } else if slot.len() != columns {
                return Err(Problem::NotOneForEachColumn { name, len: slot.len(), columns });
            }
        }
        Ok(())
    }

    /// Whether its values are best rounded, if the other factor is `f16`.
    pub(super) fn prefers_f16(self) -> bool {
        self.allows_f16 && self.x.count != 1.into()
    }

    /// A copy of its values as `T`s.
    pub(super) fn values<T: Stored>(self, g: &Graph) -> Matrix<T>
    where
        Normalise<T>: Kernel,
    {
        let Self { x, gain, shift, epsilon, .. } = self;
        let (width, stride) = (x.lines.len, x.lines.stride);
        let y = Matrix::of_result(g.workspace(x.count.times(width)), x.count, width);
        for band in pieces(g, x.rows(), stride.max(width) * size_of::<f32>(), 1) {
            let (x, y) = (x.block(band.clone(), 0..width), y.block(band, 0..width));
            let grid = Grid::groups(g.side(x.count));
            g.dispatch(
                Normalise { x: x.data, stride, gain, shift, epsilon, width, y: y.data },
                grid,
            );
        }
        self.oriented(y)
    }

    /// Whether it is one column, and one dispatch can make `c = a·self`.
    pub(super) fn can_join(self, g: &Graph, a: Batch<f16>, c: Batch<f32>) -> bool {
        let weights = a.first.data.len();
        self.is_transposed
            && self.x.count == 1.into()
            && (a.members() == 1 && a.first.has_contiguous_rows() && !a.first.varies())
            && (a.first.lines.is_aligned(CHUNK) && a.first.columns() <= AHEAD * CHUNK * THREADS)
            && weights <= MOST_FUSED_WEIGHTS.min(binding_room(g) / size_of::<f32>())
            && c.is_dense()
    }

    /// Records that dispatch.
    pub(super) fn multiply(self, g: &Graph, a: Matrix<f16>, is_brain: bool, y: Slot<f32>) {
        let (Self { x, gain, shift, epsilon, .. }, rows) = (self, a.lines);
        let (width, team) = (rows.len, rows.len.div_ceil(AHEAD * CHUNK).next_power_of_two());
        let (a, x) = (a.data, x.data);
        let kernel = DotNormalised { a, rows, x, gain, shift, epsilon, y, width, team, is_brain };
        let grid = Grid::groups(rows.count.div_ceil(THREADS / team));
        let part = Part { hooks: Hooks::new(None, Some("y")), ..Part::default() };
        g.dispatch_part(kernel, Some(grid), part);
    }
}

//! A slot seen as a matrix. Making or transposing one moves no data.

use super::layout::Lines;
use crate::error::Problem;
use crate::recording::{Count, Size};
use crate::{Graph, Length, Slot};
use bytemuck::Pod;
use std::ops::Range;

/// More than any device holds. The bound keeps arithmetic on sizes from overflowing.
const MOST_ELEMENTS: u128 = 1 << 36;

/// A [`Slot`] with a shape, for [`matmul`](super::matmul), [`matvec`](super::matvec),
/// [`Product`](super::Product) and [`reduce_rows`](super::reduce_rows).
///
/// Its rows can vary from run to run. Give their number as a [`Length`], or give the greatest
/// number, and a slot whose own length is always whole rows.
///
/// A shape that does not fit its slot is an error when the graph is compiled.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<T> {
    pub(super) data: Slot<T>,
    /// At their greatest.
    pub(super) lines: Lines,
    /// How many of those there are.
    pub(super) count: Size,
    /// The rows as they were given, to be checked.
    given: Length,
    /// Its lines are columns.
    is_transposed: bool,
    /// The slot has to end where the matrix does.
    is_exact: bool,
}

impl<T: Copy> Matrix<T> {
    /// `data` holds the rows one after another, and nothing else.
    #[must_use]
    pub fn new(data: Slot<T>, rows: impl Into<Length>, columns: usize) -> Self {
        let matrix = Self::with_stride(data, rows, columns, columns);
        Self { is_exact: !matrix.given.size.varies(), ..matrix }
    }

    /// Row `i` starts at `data[i * stride]`, as in a block of a wider matrix. The elements between
    /// and after the rows are never read.
    #[must_use]
    pub fn with_stride(
        data: Slot<T>,
        rows: impl Into<Length>,
        columns: usize,
        stride: usize,
    ) -> Self {
        let given = rows.into();
        let count = given.size.follows.count.map_or(given.size, |count| {
            let room = data.len().checked_sub(columns).map_or(0, |rest| rest / stride.max(1) + 1);
            Size::from(room).counted_by(count)
        });
        let lines = Lines { count: count.most, len: columns, stride };
        let mut matrix = Self { data, lines, count, given, is_transposed: false, is_exact: false };
        if data.size().varies() {
            matrix.count = matrix.rows_of_slot().unwrap_or(count);
        } else if let (true, Some(gap)) = (count.varies(), stride.checked_sub(columns))
            && let Ok(extent) = usize::try_from(matrix.extent())
            && extent <= data.len()
        {
            matrix.data = data.sized(count.times(stride).slice(gap..gap.saturating_add(extent)));
        }
        matrix
    }

    /// How many lines its slot's own length makes, if that is always whole ones.
    fn rows_of_slot(&self) -> Option<Size> {
        let Lines { count, len, stride } = self.lines;
        if len == 0 { Some(self.count) } else { self.data.size().rows(len, stride, count) }
    }

    /// The same shape, over the same bytes as another type of their size.
    pub(super) fn cast<U: Pod>(self) -> Matrix<U> {
        self.over(self.data.cast())
    }

    /// The same shape, over another slot of the same length.
    pub(super) fn over<U>(self, data: Slot<U>) -> Matrix<U> {
        let Self { lines, count, given, is_transposed, is_exact, .. } = self;
        Matrix { data, lines, count, given, is_transposed, is_exact }
    }

    /// The same, where its slot may go on past it.
    pub(super) fn in_longer_slot(self) -> Self {
        Self { is_exact: false, ..self }
    }

    pub(super) fn varies(&self) -> bool {
        self.count.varies() || self.data.size().varies()
    }

    /// A result of these rows, in all of `data`. Its columns may vary too, unknown to it.
    pub(super) fn of_result(data: Slot<T>, rows: Size, columns: usize) -> Self {
        let (lines, given) =
            (Lines { count: rows.most, len: columns, stride: columns }, rows.most.into());
        Self { data, lines, count: rows, given, is_transposed: false, is_exact: true }
    }

    /// The same memory, with rows and columns exchanged.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { is_transposed: !self.is_transposed, ..self }
    }

    /// The number of rows, or the most that it can be.
    pub fn rows(&self) -> usize {
        self.shape()[0]
    }

    /// The number of columns, or the most that it can be.
    pub fn columns(&self) -> usize {
        self.shape()[1]
    }

    pub(super) fn shape(&self) -> [usize; 2] {
        let Lines { count, len, .. } = self.lines;
        if self.is_transposed { [len, count] } else { [count, len] }
    }

    /// Its rows and its columns, of which at most one varies.
    pub(super) fn sizes(&self) -> [Size; 2] {
        let len = self.lines.len.into();
        if self.is_transposed { [len, self.count] } else { [self.count, len] }
    }

    /// Whether its slot has nothing but its elements.
    pub(super) fn is_dense(&self) -> bool {
        self.lines.stride == self.lines.len && self.extent() == self.data.len() as u128
    }

    pub(super) fn has_contiguous_rows(&self) -> bool {
        !self.is_transposed
    }

    /// Whether it is one column with no gaps.
    pub(super) fn is_vector(&self) -> bool {
        let has_no_gaps = self.is_transposed || self.lines.stride == 1 || self.lines.count == 1;
        self.sizes()[1] == 1.into() && has_no_gaps
    }

    /// A single line has no use for its stride, which may be any number.
    fn tidied(mut self) -> Self {
        if self.lines.count <= 1 {
            self.lines.stride = self.lines.len;
        }
        self
    }

    /// The elements from its first to its last.
    pub(super) fn extent(&self) -> u128 {
        match self.lines {
            Lines { count: 0, .. } | Lines { len: 0, .. } => 0,
            Lines { count, len, stride } => (count as u128 - 1) * stride as u128 + len as u128,
        }
    }

    pub(super) fn check(&self, g: &Graph, param: &'static str) -> Result<(), Problem> {
        self.data.erased().check(g.id(), param)?;
        self.given.check(g.id(), param)?;
        let (needed, len) = (self.extent(), self.data.len());
        if needed > len as u128 || self.is_exact && needed < len as u128 {
            return Err(Problem::WrongShape { param, shape: self.shape(), needed, len });
        }
        if self.data.size().varies() && self.rows_of_slot().is_none() {
            return Err(Problem::LengthSplitsRows { param, len: self.lines.stride });
        }
        let (given, found) = (self.given.size.follows, self.count.follows);
        let count = |it: Option<Count>| it.map(|count| (count.place, count.formula));
        let agrees = match (given.count, given.length) {
            (Some(_), _) => count(given.count) == count(found.count),
            (None, Some(_)) => (given.length, None) == (found.length, found.count),
            (None, None) => true,
        };
        if agrees { check_size(self.shape()) } else { Err(Problem::RowsDisagree { param }) }
    }

    /// Some of its rows and columns, at least one of each, in a slot that ends where they do.
    pub(super) fn block(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let (lines, within) = if self.is_transposed { (columns, rows) } else { (rows, columns) };
        let start = lines.start * self.lines.stride + within.start;
        let count = self.count.slice(lines);
        let lines = Lines { count: count.most, len: within.len(), ..self.lines };
        let block = Self { lines, count, ..self }.tidied();
        Self { data: self.data.slice(start..start + block.extent() as usize), ..block }
    }
}

pub(super) fn check_size(shape @ [rows, columns]: [usize; 2]) -> Result<(), Problem> {
    let limit = MOST_ELEMENTS.min(usize::MAX as u128 >> 4);
    if rows as u128 * columns as u128 > limit {
        return Err(Problem::MatrixTooLarge { shape, limit });
    }
    Ok(())
}

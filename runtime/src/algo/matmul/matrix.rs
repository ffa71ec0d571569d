//! A slot seen as a matrix. Making or transposing one moves no data.

use super::layout::Lines;
use crate::error::Problem;
use crate::{Graph, Slot};
use std::ops::Range;

/// A [`Slot`] with a shape, for [`matmul`](super::matmul) and [`matvec`](super::matvec).
///
/// A shape that does not fit its slot is an error when the graph is compiled.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<T> {
    pub(super) data: Slot<T>,
    pub(super) lines: Lines,
    /// Its lines are columns.
    is_transposed: bool,
    /// The slot has to end where the matrix does.
    is_exact: bool,
}

impl<T: Copy> Matrix<T> {
    /// `data` holds the rows one after another, and nothing else.
    #[must_use]
    pub fn new(data: Slot<T>, rows: usize, columns: usize) -> Self {
        Self { is_exact: true, ..Self::with_stride(data, rows, columns, columns) }
    }

    /// Row `i` starts at `data[i * stride]`, as in a block of a wider matrix. The elements between
    /// and after the rows are never read.
    #[must_use]
    pub fn with_stride(data: Slot<T>, rows: usize, columns: usize, stride: usize) -> Self {
        let lines = Lines { count: rows, len: columns, stride };
        Self { data, lines, is_transposed: false, is_exact: false }.tidied()
    }

    /// The same memory, with rows and columns exchanged.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { is_transposed: !self.is_transposed, ..self }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape()[0]
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.shape()[1]
    }

    pub(super) fn shape(&self) -> [usize; 2] {
        let Lines { count, len, .. } = self.lines;
        if self.is_transposed { [len, count] } else { [count, len] }
    }

    pub(super) fn has_contiguous_rows(&self) -> bool {
        !self.is_transposed
    }

    /// Whether it is one column with no gaps.
    pub(super) fn is_vector(&self) -> bool {
        self.columns() == 1 && (self.is_transposed || self.lines.stride == 1)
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
        let (needed, len) = (self.extent(), self.data.len());
        if needed > len as u128 || self.is_exact && needed < len as u128 {
            return Err(Problem::WrongShape { param, shape: self.shape(), needed, len });
        }
        Ok(())
    }

    /// Some of its rows and columns, at least one of each, in a slot that ends where they do.
    pub(super) fn block(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let (lines, within) = if self.is_transposed { (columns, rows) } else { (rows, columns) };
        let start = lines.start * self.lines.stride + within.start;
        let lines = Lines { count: lines.len(), len: within.len(), ..self.lines };
        let block = Self { lines, ..self }.tidied();
        Self { data: self.data.slice(start..start + block.extent() as usize), ..block }
    }
}

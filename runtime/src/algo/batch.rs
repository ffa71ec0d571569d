//! Several matrices of one shape, a fixed distance apart in one slot.
//!
//! Within `algo` a lone matrix is one too: a batch with no count, which every product shares.

use super::Matrix;
use super::matrix::check_size;
use crate::Graph;
use crate::error::Problem;
use bytemuck::Pod;
use std::ops::Range;

/// Matrices that one [`Product`](super::Product) multiplies together. [`Matrix::batch`] makes it.
#[derive(Clone, Copy, Debug)]
pub struct Batch<T> {
    /// Its slot holds the others too.
    pub(super) first: Matrix<T>,
    pub(super) count: Option<usize>,
    /// The elements from the start of one matrix to that of the next.
    pub(super) apart: usize,
}

impl<T: Copy> Matrix<T> {
    /// This is the first of `count` matrices in its slot, whose starts are `apart` elements apart.
    /// Their shape has to be fixed.
    ///
    /// ```
    /// use kernelgraph::algo::{Matrix, Product};
    /// use kernelgraph::prelude::*;
    ///
    /// let g = Graph::new(&Device::new()?);
    /// let rows = Matrix::new(g.upload(&[1.0, 2.0, 3.0, 4.0]), 1, 2).batch(2, 2);
    /// let squared_lengths = g.read(Product::new(rows, rows.transposed()).record(&g));
    /// assert_eq!(g.run()?[squared_lengths], [5.0, 25.0]);
    /// # Ok::<(), kernelgraph::Error>(())
    /// ```
    #[must_use]
    pub fn batch(self, count: usize, apart: usize) -> Batch<T> {
        Batch { first: self.in_longer_slot(), count: Some(count), apart }
    }
}

impl<T> From<Matrix<T>> for Batch<T> {
    fn from(first: Matrix<T>) -> Self {
        Self { first, count: None, apart: 0 }
    }
}

impl<T: Copy> Batch<T> {
    /// The same memory, with each matrix's rows and columns exchanged.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { first: self.first.transposed(), ..self }
    }

    pub(super) fn cast<U: Pod>(self) -> Batch<U> {
        Batch { first: self.first.cast(), count: self.count, apart: self.apart }
    }

    /// How many matrices there are.
    pub(super) fn members(&self) -> usize {
        self.count.unwrap_or(1)
    }

    /// The elements from the first of the first matrix to the last of the last.
    fn extent(&self) -> u128 {
        match (self.members(), self.first.extent()) {
            (0, _) | (_, 0) => 0,
            (members, each) => each.saturating_add((members as u128 - 1) * self.apart as u128),
        }
    }

    /// Whether its slot has nothing but its elements, in order.
    pub(super) fn is_dense(&self) -> bool {
        let lines = self.first.lines;
        lines.stride == lines.len
            && (self.count.is_none() || self.apart == lines.count * lines.len)
            && self.extent() == self.first.data.len() as u128
    }

    /// Whether it can be read, where it lies, as arrays of `width` elements.
    pub(super) fn is_aligned(&self, width: usize) -> bool {
        self.first.lines.is_aligned(width)
            && self.apart.is_multiple_of(width)
            && self.first.data.size().exact_div(width).is_some()
    }

    /// Whether its matrices follow one another or stand side by side, so that no element is in two
    /// places. It has to be trimmed.
    pub(super) fn has_distinct_elements(&self) -> bool {
        let (lines, others) = (self.first.lines, self.members() - 1);
        let side_by_side =
            self.apart >= lines.len && others * self.apart + lines.len <= lines.stride;
        lines.stride >= lines.len
            && (others == 0 || self.apart as u128 >= self.first.extent() || side_by_side)
    }

    pub(super) fn check(&self, g: &Graph, param: &'static str) -> Result<(), Problem> {
        let (needed, len) = (self.extent(), self.first.data.len());
        match self.count {
            None => self.first.check(g, param),
            Some(_) if self.first.varies() => Err(Problem::BatchVaries { param }),
            Some(count)
                if needed > len as u128
                    && self.first.data.erased().check(g.id(), param).is_ok() =>
            {
                Err(Problem::WrongBatch { param, count, needed, len })
            }
            Some(0) => self.first.data.erased().check(g.id(), param),
            Some(count) => {
                self.first.check(g, param)?;
                check_size([count.saturating_mul(self.first.rows()), self.first.columns()])
            }
        }
    }

    /// The first rows and columns of each matrix, at least one of each, in a slot that ends with them.
    pub(super) fn trimmed(self, [rows, columns]: [usize; 2]) -> Self {
        let first = self.first.block(0..rows, 0..columns);
        match self.count {
            None => first.into(),
            Some(count) => Self { first: first.over(self.first.data), ..self }.some(0..count),
        }
    }

    /// Some of its matrices, and at least one. A shared one stays as it is.
    pub(super) fn some(self, members: Range<usize>) -> Self {
        if self.count.is_none() {
            return self;
        }
        let (start, part) =
            (members.start * self.apart, Self { count: Some(members.len()), ..self });
        let first = self.first.over(self.first.data.slice(start..start + part.extent() as usize));
        if members.len() == 1 { first.into() } else { Self { first, ..part } }
    }
}

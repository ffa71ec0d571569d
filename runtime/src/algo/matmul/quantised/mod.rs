//! Weights of 8 or 4 bits, with a scale for each block of a row.
//!
//! Codes and scales lie in two slots, and rows are padded to whole blocks. So every load of codes
//! is 16 aligned bytes.

mod encode;
mod kernels;

pub use encode::{Quantised, quantise};

use super::place::place;
use super::stored::Stored;
use crate::algo::Matrix;
use crate::algo::matrix::check_size;
use crate::algo::pieces::pieces;
use crate::error::Problem;
use crate::graph::Part;
use crate::recording::{Hooks, SlotRef};
use crate::{Graph, Grid, Kernel, Slot, bf16, gpu};
use kernels::{DotBlocks, Expand, GROUP_ROWS};

/// The weights that share a scale.
#[gpu]
const BLOCK: usize = 32;

/// The size of a quantised weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bits {
    /// 16 levels in each block.
    Four,
    /// 256 levels in each block.
    Eight,
}

impl Bits {
    fn count(self) -> usize {
        match self {
            Self::Four => 4,
            Self::Eight => 8,
        }
    }

    fn words_in_block(self) -> usize {
        BLOCK * self.count() / 32
    }
}

/// The slots of [`Quantised`] weights, as a factor of a [`Product`](super::Product).
///
/// A shape that does not fit the slots is an error when the graph is compiled.
#[derive(Clone, Copy, Debug)]
pub struct QuantisedMatrix {
    codes: Slot<u32>,
    scales: Slot<bf16>,
    bits: Bits,
    /// As it was quantised.
    rows: usize,
    columns: usize,
    is_transposed: bool,
}

impl QuantisedMatrix {
    /// The slots hold what [`quantise`] gave for `rows` of `columns` weights, and nothing else.
    #[must_use]
    pub fn new(
        codes: Slot<u32>,
        scales: Slot<bf16>,
        bits: Bits,
        rows: usize,
        columns: usize,
    ) -> Self {
        Self { codes, scales, bits, rows, columns, is_transposed: false }
    }

    /// The same memory, with rows and columns exchanged.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { is_transposed: !self.is_transposed, ..self }
    }

    pub(super) fn shape(self) -> [usize; 2] {
        if self.is_transposed { [self.columns, self.rows] } else { [self.rows, self.columns] }
    }

    pub(super) fn has_contiguous_rows(self) -> bool {
        !self.is_transposed
    }

    pub(super) fn slots(self) -> [SlotRef; 2] {
        [self.codes.erased(), self.scales.erased()]
    }

    fn blocks_in_row(self) -> usize {
        self.columns.div_ceil(BLOCK)
    }

    pub(super) fn check(self, g: &Graph, param: &'static str) -> Result<(), Problem> {
        self.slots().iter().try_for_each(|slot| slot.check(g.id(), param))?;
        check_size(self.shape())?;
        let blocks = self.rows * self.blocks_in_row();
        let needed = [blocks * self.bits.words_in_block(), blocks];
        let found = self.slots().map(|slot| slot.len);
        if self.slots().iter().any(|slot| slot.size().varies()) {
            Err(Problem::QuantisedVaries { param })
        } else if found != needed {
            let (shape, bits) = ([self.rows, self.columns], self.bits.count());
            Err(Problem::WrongQuantisedShape { param, shape, bits, needed, found })
        } else {
            Ok(())
        }
    }

    /// A copy of the weights as `T`s.
    pub(super) fn expanded<T: Stored>(self, g: &Graph) -> Matrix<T>
    where
        Expand<T, 8>: Kernel,
        Expand<T, 4>: Kernel,
    {
        let (all, words) =
            (g.workspace::<T>(self.scales.len() * BLOCK), self.bits.words_in_block());
        for blocks in pieces(g, self.scales.len(), size_of::<bf16>(), 8) {
            let code = self.codes.slice(blocks.start * words..blocks.end * words);
            let weights = all.slice(blocks.start * BLOCK..blocks.end * BLOCK);
            let scales = self.scales.slice(blocks);
            match self.bits {
                Bits::Four => _ = g.map(Expand::<T, 8> { code, scales, weights: weights.cast() }),
                Bits::Eight => _ = g.map(Expand::<T, 4> { code, scales, weights: weights.cast() }),
            }
        }
        let stride = self.blocks_in_row() * BLOCK;
        let matrix = Matrix::with_stride(all, self.rows, self.columns, stride)
            .block(0..self.rows, 0..self.columns);
        if self.is_transposed { matrix.transposed() } else { matrix }
    }

    /// Records `y = self·x`, where it is not transposed and `y` is one column.
    pub(super) fn multiply(self, g: &Graph, x: Slot<f32>, y: Matrix<f32>) {
        let sums = if y.is_dense() { y.data } else { g.workspace(self.rows) };
        let (blocks, words) =
            (self.blocks_in_row(), self.blocks_in_row() * self.bits.words_in_block());
        for rows in pieces(g, self.rows, words * size_of::<u32>(), 1) {
            let codes = self.codes.slice(rows.start * words..rows.end * words).cast();
            let scales = self.scales.slice(rows.start * blocks..rows.end * blocks);
            let (grid, y) = (Some(Grid::groups(rows.len().div_ceil(GROUP_ROWS))), sums.slice(rows));
            let (depth, is_whole) = (self.columns, self.columns.is_multiple_of(BLOCK));
            let part = Part { hooks: Hooks::new(None, Some("y")), ..Part::default() };
            match self.bits {
                Bits::Four => g.dispatch_part(
                    DotBlocks::<8> { codes, scales, x, y, depth, one: 1.0, is_whole },
                    grid,
                    part,
                ),
                Bits::Eight => g.dispatch_part(
                    DotBlocks::<4> { codes, scales, x, y, depth, one: 1.0, is_whole },
                    grid,
                    part,
                ),
            }
        }
        if !y.is_dense() {
            place(g, sums, y.into(), false);
        }
    }
}

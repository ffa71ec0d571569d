//! A symmetric matrix in compressed rows, with a positive diagonal.

use std::collections::BTreeMap;

/// By row and column, counted from zero.
pub type Entries = BTreeMap<(u32, u32), f64>;

const MAX_SIDE: u32 = 2048;

pub struct Sparse {
    /// Where each row begins in `columns` and `values`, and where the last one ends.
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
    pub diagonal: Vec<f64>,
}

impl Sparse {
    /// `entries` are in order of their rows, and hold the whole diagonal.
    pub fn new(entries: impl IntoIterator<Item = ((u32, u32), f64)>) -> Self {
        let mut matrix = Self { starts: vec![], columns: vec![], values: vec![], diagonal: vec![] };
        for ((row, column), value) in entries {
            matrix.starts.resize(row as usize + 1, matrix.values.len() as u32);
            matrix.diagonal.extend((row == column).then_some(value));
            matrix.columns.push(column);
            matrix.values.push(value);
        }
        matrix.starts.push(matrix.values.len() as u32);
        matrix
    }

    /// The five-point stencil on a grid of `side` by `side`.
    pub fn poisson(side: u32) -> Result<Self, String> {
        if !(1..=MAX_SIDE).contains(&side) {
            return Err(format!("the grid's side must be from 1 to {MAX_SIDE}, not {side}"));
        }
        Ok(Self::new((0..side * side).flat_map(|cell| {
            let (x, y) = (cell % side, cell / side);
            let neighbours = [
                (y > 0).then(|| cell - side),
                (x > 0).then(|| cell - 1),
                (x + 1 < side).then_some(cell + 1),
                (y + 1 < side).then_some(cell + side),
            ];
            let others = neighbours.into_iter().flatten().map(move |other| ((cell, other), -1.0));
            others.chain([((cell, cell), 4.0)])
        })))
    }

    pub fn rows(&self) -> usize {
        self.diagonal.len()
    }

    /// The column and the value of each entry in `row`.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let entries = self.starts[row] as usize..self.starts[row + 1] as usize;
        entries.map(|at| (self.columns[at] as usize, self.values[at]))
    }

    /// The terms whose sum is element `row` of the product with `x`.
    pub fn terms(&self, row: usize, x: &[f64]) -> impl Iterator<Item = f64> {
        self.row(row).map(|(column, value)| value * x[column])
    }
}

//! A symmetric matrix in compressed rows, with a positive diagonal.

use std::collections::BTreeMap;

/// By row and column, counted from zero.
pub type Entries = BTreeMap<(u32, u32), f32>;

const MAX_SIDE: u32 = 2048;

pub struct Sparse {
    /// Where each row begins in `columns` and `values`, and where the last one ends.
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
    pub values: Vec<f32>,
    pub diagonal: Vec<f32>,
}

impl Sparse {
    /// `entries` are in order of their rows, and hold the whole diagonal.
    pub fn new(entries: impl IntoIterator<Item = ((u32, u32), f32)>) -> Self {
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

    /// The product with `x`, on the host.
    pub fn times(&self, x: &[f32]) -> impl Iterator<Item = f64> {
        let term = |at: usize| f64::from(self.values[at]) * f64::from(x[self.columns[at] as usize]);
        self.starts.windows(2).map(move |row| (row[0] as usize..row[1] as usize).map(term).sum())
    }
}

//! Quantises weights on the host.

use super::{BLOCK, Bits};
use crate::error::Problem;
use crate::{Result, bf16};

/// Weights in blocks of 32 along each row, whose last block is padded with zeros.
///
/// A weight is `scale * (code - 8)` with 4 bits, and `scale * (code - 128)` with 8.
/// [`QuantisedMatrix::new`](super::QuantisedMatrix::new) takes the two parts as slots.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantised {
    /// Eight or four weights in each word, with the first in its lowest bits.
    pub codes: Vec<u32>,
    /// One for each block.
    pub scales: Vec<bf16>,
}

/// Quantises a matrix whose rows have `columns` weights each. For the fastest products, those are the
/// weights of one output.
///
/// A weight moves by less than 1/7 of the largest in its block with 4 bits, and 1/63 with 8. Most
/// move by under half of that. It is an error if the weights are not whole rows, or one is not finite.
///
/// ```
/// use kernelgraph::algo::{self, Bits, Matrix, Product, QuantisedMatrix};
/// use kernelgraph::prelude::*;
///
/// let weights = algo::quantise(&[0.5_f32, -4.0, 2.0, 8.0, 1.0, 0.0], 3, Bits::Four)?;
/// let g = Graph::new(&Device::new()?);
/// let weights = QuantisedMatrix::new(g.upload(&weights.codes), g.upload(&weights.scales), Bits::Four, 2, 3);
/// let x = Matrix::new(g.upload(&[2.0_f32, 1.0, 1.0]), 1, 3);
/// let y = g.read(Product::new(x, weights.transposed()).record(&g));
/// assert_eq!(g.run()?[y], [-1.0, 17.0]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
pub fn quantise<T: Copy + Into<f32>>(
    weights: &[T],
    columns: usize,
    bits: Bits,
) -> Result<Quantised> {
    if !weights.len().is_multiple_of(columns) {
        return Err(Problem::WeightsSplitRows { len: weights.len(), columns }.into());
    }
    if let Some(index) = weights.iter().position(|&weight| !weight.into().is_finite()) {
        let (row, column, value) = (index / columns, index % columns, weights[index].into());
        return Err(Problem::WeightNotFinite { row, column, value }.into());
    }
    let mut all = Quantised { codes: Vec::new(), scales: Vec::new() };
    for block in weights.chunks(columns.max(1)).flat_map(|row| row.chunks(BLOCK)) {
        all.push(std::array::from_fn(|at| block.get(at).map_or(0.0, |&it| it.into())), bits);
    }
    Ok(all)
}

impl Quantised {
    fn push(&mut self, block: [f32; BLOCK], bits: Bits) {
        let zero = (1 << (bits.count() - 1)) as f32;
        // There is one more level below zero than above, so the largest weight takes that one.
        let largest = block.into_iter().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
        // Rounding towards zero keeps that level finite.
        let scale = bf16::from_bits(((largest / -zero).to_bits() >> 16) as u16);
        let code = |weight: f32| match scale.to_f32() {
            0.0 => zero as u32,
            scale => ((weight / scale).round() + zero).clamp(0.0, 2.0 * zero - 1.0) as u32,
        };
        let word =
            |weights: &[f32]| weights.iter().rfold(0, |word, &it| word << bits.count() | code(it));
        self.codes.extend(block.chunks(32 / bits.count()).map(word));
        self.scales.push(scale);
    }
}

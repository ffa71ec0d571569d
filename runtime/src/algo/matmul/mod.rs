//! Matrix products. `product` checks a call, and `routes` finds kernels for its types. `blocks` fits it
//! to the device, so that a kernel sees only shapes that it can run, and `choice` picks each block's tile.

mod blocks;
mod choice;
mod cooperative;
mod destination;
mod gradient;
mod normalised;
mod operand;
mod panel;
mod place;
mod product;
mod quantised;
mod routes;
mod shelf;
mod stored;
#[cfg(test)]
mod tests;
mod tiled;
mod tiles;
mod vector;

pub use destination::Destination;
pub use normalised::Normalised;
pub use operand::{Factor, Operand};
pub use product::Product;
pub use quantised::{Bits, Quantised, QuantisedMatrix, quantise};

use super::Matrix;
use crate::{Graph, Slot};
use product::Call;

/// The product `a·b`, row by row. Sums are kept in `f32`, whatever the factors are. [`Product`] also
/// takes batches and factors of two types, and stores where you say.
///
/// ```
/// use kernelgraph::algo::{self, Matrix};
/// use kernelgraph::prelude::*;
///
/// let g = Graph::new(&Device::new()?);
/// let a = Matrix::new(g.upload(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]), 2, 3);
/// let gram = g.read(algo::matmul(&g, a, a.transposed()));
/// assert_eq!(g.run()?[gram], [14.0, 32.0, 32.0, 77.0]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[must_use]
#[track_caller]
pub fn matmul<T: Factor>(g: &Graph, a: Matrix<T>, b: Matrix<T>) -> Slot<f32> {
    Product::new(a, b).called(Call::Matmul).record(g)
}

/// The product `a·x`, with one element for each row of `a`. For `x·a`, pass `a.transposed()`.
///
/// ```
/// use kernelgraph::algo::{self, Matrix};
/// use kernelgraph::prelude::*;
///
/// let g = Graph::new(&Device::new()?);
/// let a = Matrix::new(g.upload(&[1.0, 2.0, 3.0, 4.0].map(f16::from_f32)), 2, 2);
/// let y = g.read(algo::matvec(&g, a, g.upload(&[f16::ONE; 2])));
/// assert_eq!(g.run()?[y], [3.0, 7.0]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[must_use]
#[track_caller]
pub fn matvec<T: Factor>(g: &Graph, a: Matrix<T>, x: Slot<T>) -> Slot<f32> {
    Product::new(a, Matrix::new(x, x.len(), 1)).called(Call::Matvec).record(g)
}

//! Matrix products. This file checks a call and chooses a [`Method`]; `blocks` fits the product to
//! the device, so that each method sees only shapes that it can run.

mod blocks;
mod cooperative;
mod layout;
mod matrix;
mod panel;
#[cfg(test)]
mod tests;
mod tiled;
mod vector;

pub use matrix::Matrix;

use crate::error::{KernelRoute, Problem};
use crate::{Graph, Slot, f16};
use blocks::{Method, Product};
use bytemuck::Pod;
use cooperative::{Cooperative8, Cooperative16};
use tiled::Tiled;
use vector::{DotRows, SumColumns};

/// More than any device holds. The bound keeps arithmetic on sizes from overflowing.
const MOST_ELEMENTS: u128 = 1 << 36;

/// The product `a·b`, row by row. Sums are kept in `f32`, whether the factors are `f32` or `f16`.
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
    let mismatch = Problem::UnequalDepths { a: a.shape(), b: b.shape() };
    multiply(g, "matmul", a, ("b", b), mismatch)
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
    let mismatch = Problem::WrongVectorLength { a: a.shape(), len: x.len() };
    multiply(g, "matvec", a, ("x", Matrix::new(x, x.len(), 1)), mismatch)
}

#[track_caller]
fn multiply<T: Factor>(
    g: &Graph,
    what: &'static str,
    a: Matrix<T>,
    (b_name, b): (&'static str, Matrix<T>),
    mismatch: Problem,
) -> Slot<f32> {
    let _scope = g.on_behalf_of(what);
    let (rows, columns) = (a.rows(), b.columns());
    let checked = a.check(g, "a").and(b.check(g, b_name)).and_then(|()| {
        if a.columns() != b.rows() {
            return Err(mismatch);
        }
        [a.shape(), b.shape(), [rows, columns]].into_iter().try_for_each(check_size)
    });
    if let Err(problem) = checked {
        g.refuse(what, problem);
        return g.zeros(rows.saturating_mul(columns));
    }
    if rows == 0 || columns == 0 || a.columns() == 0 {
        return g.zeros(rows * columns);
    }
    let c = g.workspace(rows * columns);
    // A single row and a single column lie in memory alike.
    let (a, b) = if rows == 1 { (b.transposed(), a.transposed()) } else { (a, b) };
    T::record(g, a, b, Matrix::new(c, a.rows(), b.columns()));
    c
}

fn check_size(shape @ [rows, columns]: [usize; 2]) -> Result<(), Problem> {
    let limit = MOST_ELEMENTS.min(usize::MAX as u128 >> 4);
    if rows as u128 * columns as u128 > limit {
        return Err(Problem::MatrixTooLarge { shape, limit });
    }
    Ok(())
}

/// What [`matmul`] and [`matvec`] multiply: `f32` or `f16`.
pub trait Factor: Pod + Default + Into<f32> + sealed::Sealed {}

impl Factor for f32 {}
impl Factor for f16 {}

mod sealed {
    use super::{Graph, Matrix};

    pub trait Sealed: Sized {
        /// Records `c = a·b`. The shapes agree, and none is empty.
        #[track_caller]
        fn record(g: &Graph, a: Matrix<Self>, b: Matrix<Self>, c: Matrix<f32>);
    }
}

impl sealed::Sealed for f32 {
    fn record(g: &Graph, a: Matrix<Self>, b: Matrix<Self>, c: Matrix<f32>) {
        record_plainly::<Self, 4>(g, Product::new(a, b, c));
    }
}

impl sealed::Sealed for f16 {
    fn record(g: &Graph, a: Matrix<Self>, b: Matrix<Self>, c: Matrix<f32>) {
        let (product, device) = (Product::new(a, b, c), g.device().capabilities());
        let first = g.node_count();
        if !b.is_vector() && device.supports::<Cooperative16>() {
            product.record::<Cooperative16>(g);
        } else if !b.is_vector() && device.supports::<Cooperative8>() {
            product.record::<Cooperative8>(g);
        } else {
            return record_plainly::<Self, 8>(g, product);
        }
        // A driver can list cooperative matrices and still refuse a shader that uses them.
        g.assign_route(first, KernelRoute::Preferred);
        let first = g.node_count();
        record_plainly::<Self, 8>(g, product);
        g.assign_route(first, KernelRoute::Portable);
    }
}

/// Uses only what every device has. `W` elements make 16 bytes.
#[track_caller]
fn record_plainly<T: Factor, const W: usize>(g: &Graph, product: Product<T>)
where
    Tiled<T>: Method<T>,
    DotRows<T, W>: Method<T>,
    SumColumns<T, W>: Method<T>,
{
    if !product.b.is_vector() {
        product.record::<Tiled<T>>(g);
    } else if product.a.has_contiguous_rows() {
        product.record::<DotRows<T, W>>(g);
    } else {
        product.record::<SumColumns<T, W>>(g);
    }
}

//! Matrix products. This file checks a call and chooses a [`Method`]; `blocks` fits the product to
//! the device, so that each method sees only shapes that it can run.

mod blocks;
mod cooperative;
mod panel;
#[cfg(test)]
mod tests;
mod tiled;
mod vector;

use super::Matrix;
use super::matrix::check_size;
use crate::error::Problem;
use crate::recording::Composite;
use crate::{Graph, Slot, f16};
use blocks::{Method, Product};
use bytemuck::Pod;
use cooperative::{Cooperative8, Cooperative16};
use tiled::Tiled;
use vector::{DotRows, SumColumns};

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
    multiply(g, "matmul", a, ("b", "each column of `b`", b), mismatch)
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
    multiply(g, "matvec", a, ("x", "`x`", Matrix::new(x, x.len(), 1)), mismatch)
}

#[track_caller]
fn multiply<T: Factor>(
    g: &Graph,
    what: &'static str,
    a: Matrix<T>,
    (b_name, b_column, b): (&'static str, &'static str, Matrix<T>),
    mismatch: Problem,
) -> Slot<f32> {
    let ([rows, depth], [b_depth, columns]) = (a.sizes(), b.sizes());
    let checked = a.check(g, "a").and(b.check(g, b_name)).and_then(|()| {
        if depth.most != b_depth.most && !(depth.is_counted() && b_depth.is_counted()) {
            Err(mismatch)
        } else if rows.varies() && columns.varies() {
            Err(Problem::BothSidesVary)
        } else {
            check_size([rows.most, columns.most])
        }
    });
    let size = if columns.varies() { columns.times(rows.most) } else { rows.times(columns.most) };
    if let Err(problem) = checked {
        g.refuse(what, problem);
        return g.zeros(size.most);
    }
    let most_depth = depth.most.min(b_depth.most);
    if size.most == 0 || most_depth == 0 {
        return g.zeros(size.most).sized(size);
    }
    let c = g.result(what, size);
    let pairs = vec![[("each row of `a`", depth), (b_column, b_depth)]];
    let composite = Composite { pairs, ..Composite::new([("a", a.data), (b_name, b.data)], c) };
    g.composite(what, composite, move |g| {
        let (a, b) =
            (a.block(0..rows.most, 0..most_depth), b.block(0..most_depth, 0..columns.most));
        // A single row and a single column lie in memory alike.
        let (a, b) = if rows == 1.into() { (b.transposed(), a.transposed()) } else { (a, b) };
        T::record(g, a, b, Matrix::of_result(c, a.sizes()[0], b.columns()));
    });
    c
}

/// What [`matmul`] and [`matvec`] multiply: `f32` or `f16`.
pub trait Factor: Pod + Default + Into<f32> + sealed::Sealed {}

impl Factor for f32 {}
impl Factor for f16 {}

mod sealed {
    use super::{Graph, Matrix};

    pub trait Sealed: Sized {
        /// Records `c = a·b`. The shapes agree, and none is empty.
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
        // A driver can list cooperative matrices and still refuse a shader that uses them.
        let may_cooperate = !b.is_vector() && !g.wants_portable_kernels();
        if may_cooperate && device.supports::<Cooperative16>() {
            product.record::<Cooperative16>(g);
        } else if may_cooperate && device.supports::<Cooperative8>() {
            product.record::<Cooperative8>(g);
        } else {
            record_plainly::<Self, 8>(g, product);
        }
    }
}

/// Uses only what every device has. `W` elements make 16 bytes.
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

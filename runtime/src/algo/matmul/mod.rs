//! Matrix products. This file checks a call. `blocks` fits the product to the device, so that a kernel
//! sees only shapes that it can run, and `choice` picks the kernel for each block.

mod blocks;
mod choice;
mod cooperative;
mod panel;
#[cfg(test)]
mod tests;
mod tiled;
mod tiles;
mod vector;

use super::Matrix;
use super::matrix::check_size;
use crate::error::Problem;
use crate::recording::Composite;
use crate::{Graph, Kernel, Slot, f16};
use blocks::{Choice, Product};
use bytemuck::Pod;
use choice::{Tile, fastest};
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
        Product::new(a, b, c).record(g, &|block| choose::<Self, 4>(g, block, &[], tiles::OF_F32));
    }
}

impl sealed::Sealed for f16 {
    fn record(g: &Graph, a: Matrix<Self>, b: Matrix<Self>, c: Matrix<f32>) {
        // A driver can list cooperative matrices and still refuse a shader that uses them.
        let preferred = if g.wants_portable_kernels() { &[] } else { tiles::COOPERATIVE };
        Product::new(a, b, c)
            .record(g, &|block| choose::<Self, 8>(g, block, preferred, tiles::OF_F16));
    }
}

/// Some of the `portable` tiles run on every device. `W` elements make 16 bytes.
fn choose<T: Factor, const W: usize>(
    g: &Graph,
    block: Product<T>,
    preferred: &[Tile<T>],
    portable: &[Tile<T>],
) -> Choice<T>
where
    DotRows<T, W>: Kernel,
    SumColumns<T, W>: Kernel,
{
    let device = g.device().capabilities();
    match (block.b.is_vector(), block.a.has_contiguous_rows()) {
        (true, true) => DotRows::<T, W>::choice(block.a),
        (true, false) => SumColumns::<T, W>::choice(block.a),
        (false, _) => fastest(device, preferred, block)
            .or_else(|| fastest(device, portable, block))
            // The device is below WebGPU's defaults, and `compile` will say what it lacks.
            .unwrap_or(Choice { method: portable[0].method, parts: 1 }),
    }
}

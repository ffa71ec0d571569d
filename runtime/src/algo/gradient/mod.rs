//! Gradients of graphs. A *slope* is the derivative of a loss with respect to a slot.
//!
//! [`Graph::gradient`] only notes what is asked for. `compile` then writes a second graph, which has
//! the user's nodes, copies of the old values that the way back needs, and the nodes that go back.
//! `tree` reads the first, `paths` finds what lies between each `x` and its loss, and `sweep` writes
//! the second. A derivative that cannot be followed is an error, and never a zero.

#[cfg(not(target_family = "wasm"))]
mod check;
mod dispatches;
mod integers;
mod kernels;
mod loops;
pub(super) mod moves;
mod paths;
pub(super) mod reductions;
pub(super) mod rule;
pub(super) mod slopes;
mod sweep;
mod tree;
mod versions;

#[cfg(not(target_family = "wasm"))]
pub use check::GradientCheck;

use crate::error::Problem;
use crate::info::Precision;
use crate::recording::Composite;
use crate::{Graph, Slot};
use bytemuck::Pod;
use std::sync::Arc;
use tree::Request;

/// What a loss can be: `f32` or `f64`.
pub trait Real: Pod + Into<f64> + sealed::Sealed {}

impl Real for f32 {}
impl Real for f64 {}

mod sealed {
    pub trait Sealed {
        /// The step of a finite difference: about the cube root of the type's precision.
        const STEP: f64;

        fn nearest(value: f64) -> Self;
    }

    impl Sealed for f32 {
        const STEP: f64 = 1.0 / 256.0;

        fn nearest(value: f64) -> Self {
            value as Self
        }
    }

    impl Sealed for f64 {
        const STEP: f64 = 1.0 / 262_144.0;

        fn nearest(value: f64) -> Self {
            value
        }
    }
}

/// Gradients.
impl Graph {
    /// A new slot with the derivative of `loss`, as it is at this point, with respect to what `x`
    /// holds at the start of the run. The integers in an element get zeros.
    ///
    /// `loss` has one element, and each kernel between the two has `#[kernel(grad)]`. Otherwise
    /// [`Graph::compile`] says what is in the way. Calls for one loss share their work.
    ///
    /// ```
    /// use kernelgraph::{algo, prelude::*};
    ///
    /// #[kernel(grad)]
    /// fn cube(#[each] x: &mut f32) {
    ///     *x *= *x * *x;
    /// }
    ///
    /// fn main() -> kernelgraph::Result<()> {
    ///     let g = Graph::new(&Device::new()?);
    ///     let x = g.upload(&[1.0, 2.0]);
    ///     g.map(Cube { x });
    ///     let slope = g.read(g.gradient(algo::reduce(&g, x, algo::Sum), x));
    ///     assert_eq!(g.run()?[slope], [3.0, 12.0]);
    ///     Ok(())
    /// }
    /// ```
    #[must_use]
    #[track_caller]
    pub fn gradient<L: Real, T: Pod>(&self, loss: Slot<L>, x: Slot<T>) -> Slot<T> {
        let slope = self.zeros::<T>(x.len()).sized(x.size());
        let precision = if size_of::<L>() == 4 { Precision::F32 } else { Precision::F64 };
        self.request(Request {
            loss: loss.erased(),
            precision,
            x: x.erased(),
            slope: slope.erased(),
        });
        slope
    }

    #[track_caller]
    fn request(&self, request: Request) {
        let Request { loss, x, slope, .. } = request;
        let handles = loss.check(self.id(), "loss").and_then(|()| x.check(self.id(), "x"));
        let problem = match handles {
            Err(problem) => problem,
            _ if self.is_in_loop() => Problem::GradientInLoop,
            _ if self.recording().roots[x.root].source.is_scratch() => Problem::GradientOfScratch,
            _ if loss.len != 1 => Problem::LossNotSingle { len: loss.len },
            _ if loss.size().varies() => Problem::VaryingCount { param: "loss" },
            _ => {
                let (inputs, outputs) = (vec![("loss", loss)], vec![slope.sized(slope.len.into())]);
                let derivative = Some(Arc::new(request) as _);
                let call = Composite { inputs, outputs, derivative, ..Composite::default() };
                self.composite("gradient", call, |_| {});
                return self.differentiate_with(sweep::differentiate);
            }
        };
        self.refuse("gradient", problem);
    }
}

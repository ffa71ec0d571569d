//! Compares a gradient with finite differences, on copies of the graph that change no buffer.

use super::Real;
use super::tree::whole;
use crate::error::Result;
use crate::recording::RootSource;
use crate::{Graph, Slot};
use std::fmt;

/// The element at which a gradient is furthest from its finite difference.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GradientCheck {
    /// Its index in `x`.
    pub index: usize,
    /// What [`Graph::gradient`] gives there.
    pub gradient: f64,
    /// The central difference of the loss.
    pub estimate: f64,
    /// How far apart the two are, over the greatest size that either has in any element. It is
    /// infinite if either is not finite.
    pub error: f64,
}

impl fmt::Display for GradientCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { index, gradient, estimate, error } = self;
        write!(
            f,
            "at element {index} the gradient is {gradient} and the finite difference is {estimate}: \
             an error of {error:.1e}"
        )
    }
}

impl Graph {
    /// Compares [`Graph::gradient`] with central differences, and names the worst element.
    ///
    /// It runs what has been recorded twice for each element of `x`, and leaves the graph and its
    /// imported buffers as they were. Check a [`slice`](Slot::slice) of a long slot, and
    /// [`cast`](Slot::cast) one of vectors. Rounding alone gives an error of about `1e-3` in `f32`,
    /// and `1e-8` in `f64`. A kink near an element gives more.
    ///
    /// ```
    /// use kernelgraph::{algo, prelude::*};
    ///
    /// #[kernel(grad)]
    /// fn wave(#[each] x: &mut f32) {
    ///     *x = x.sin();
    /// }
    ///
    /// fn main() -> kernelgraph::Result<()> {
    ///     let g = Graph::new(&Device::new()?);
    ///     let x = g.upload(&[0.5_f32, 2.0]);
    ///     g.map(Wave { x });
    ///     let worst = g.check_gradient(algo::reduce(&g, x, algo::Sum), x)?;
    ///     assert!(worst.error < 1e-3, "{worst}");
    ///     Ok(())
    /// }
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`Graph::run`], so the graph can have no [`input`](Graph::input).
    #[track_caller]
    pub fn check_gradient<L: Real, T: Real>(
        &self,
        loss: Slot<L>,
        x: Slot<T>,
    ) -> Result<GradientCheck> {
        let (forward, x) = (self.fork(), x.sized(x.len().into()));
        // An upload is the same at the start of every run, whatever a run does to it.
        forward.edit(|recording| {
            let imports = recording.roots.iter_mut().filter(|it| it.source == RootSource::Import);
            imports.for_each(|root| root.source = RootSource::Upload);
        });
        let both = forward.fork();
        let slope = both.read(both.gradient(loss, x));
        let gradients: Vec<f64> = both.run()?[slope].iter().map(|&it| it.into()).collect();
        let estimates = forward.differences(loss, x)?;

        let pairs = || gradients.iter().copied().zip(estimates.iter().copied());
        let sizes = pairs().flat_map(|(a, b)| [a.abs(), b.abs()]).filter(|it| it.is_finite());
        let scale = sizes.fold(f64::MIN_POSITIVE, f64::max);
        let checks = pairs().enumerate().map(|(index, (gradient, estimate))| {
            let error = (gradient - estimate).abs() / scale;
            let error = if error.is_nan() { f64::INFINITY } else { error };
            GradientCheck { index, gradient, estimate, error }
        });
        Ok(checks.reduce(|a, b| if b.error > a.error { b } else { a }).unwrap_or_default())
    }

    /// It turns the root of `x` into an input.
    fn differences<L: Real, T: Real>(self, loss: Slot<L>, x: Slot<T>) -> Result<Vec<f64>> {
        let (x, start) = (x.erased(), self.emptied());
        let root = whole(&self.recording(), x.root).cast::<u8>();
        let content = start.read(root);
        let mut content = start.run()?[content].to_vec();
        self.edit(|recording| recording.roots[x.root].source = RootSource::Input);
        let loss = self.read(loss);
        let mut plan = self.compile()?;

        let mut estimates = Vec::new();
        for start in x.bytes().step_by(size_of::<T>()) {
            let element = start..start + size_of::<T>();
            let value: T = bytemuck::pod_read_unaligned(&content[element.clone()]);
            let step = T::STEP * value.into().abs().max(1.0);
            let [above, below] = [step, -step].map(|step| T::nearest(value.into() + step));
            let mut loss_at = |value: T| -> Result<f64> {
                content[element.clone()].copy_from_slice(bytemuck::bytes_of(&value));
                plan.write(root, &content)?;
                Ok(plan.run()?[loss][0].into())
            };
            estimates.push((loss_at(above)? - loss_at(below)?) / (above.into() - below.into()));
            content[element].copy_from_slice(bytemuck::bytes_of(&value));
        }
        Ok(estimates)
    }
}

//! Puts a product where the user says, or adds it to what is there.
//!
//! The product's kernels store there themselves only if they read nothing of it. Otherwise the
//! result passes through a slot of its own, which fusion mostly does away with.

use super::Product;
use super::place::{Accumulate, place};
use crate::algo::{Batch, Matrix};
use crate::error::Problem;
use crate::{Graph, Slot};

/// Where a [`Product`] goes. A [`Slot`], a [`Matrix`] and a [`Batch`] of `f32` each convert into one.
#[derive(Clone, Copy, Debug)]
pub struct Destination(Layout);

#[derive(Clone, Copy, Debug)]
#[expect(clippy::large_enum_variant, reason = "it is `Copy`, as slots and matrices are")]
enum Layout {
    /// As [`Product::record`] would give it.
    Packed(Slot<f32>),
    Shaped(Batch<f32>),
}

impl From<Slot<f32>> for Destination {
    fn from(slot: Slot<f32>) -> Self {
        Self(Layout::Packed(slot))
    }
}

impl From<Matrix<f32>> for Destination {
    fn from(matrix: Matrix<f32>) -> Self {
        Self(Layout::Shaped(matrix.into()))
    }
}

impl From<Batch<f32>> for Destination {
    fn from(batch: Batch<f32>) -> Self {
        Self(Layout::Shaped(batch))
    }
}

impl Product {
    /// Puts the result in `c`: a slot of its length, or a [`Matrix`] or a [`Batch`] of its shape.
    /// The gaps between their rows are left alone. `c` may overlap the factors.
    #[track_caller]
    pub fn store(self, g: &Graph, c: impl Into<Destination>) {
        c.into().record(g, self, false);
    }

    /// As [`Product::store`], but adds the result to what `c` holds.
    #[track_caller]
    pub fn add_to(self, g: &Graph, c: impl Into<Destination>) {
        c.into().record(g, self, true);
    }
}

impl Destination {
    #[track_caller]
    fn record(self, g: &Graph, product: Product, adds: bool) {
        let mut composite = product.composite();
        let checked = product.check(g).and_then(|()| self.0.check(g, product));
        let (product, layout) = match checked {
            Ok(oriented) => oriented,
            Err(problem) => return g.refuse(product.name(), problem),
        };
        let (slot, pair, is_dense) = match layout {
            Layout::Packed(c) => (c, [("the product", product.size()), ("`c`", c.size())], true),
            Layout::Shaped(c) => {
                let rows =
                    [("the product's side", product.sizes()[0]), ("that of `c`", c.first.count)];
                (c.first.data, rows, c.is_dense())
            }
        };
        let is_read = adds || composite.inputs.iter().any(|it| it.1.overlaps(&slot.erased()));
        let is_direct = !is_read && !product.has_no_terms() && pair[0].1.most == pair[1].1.most;
        composite.pairs.push(pair);
        if adds {
            composite.inputs.push(("c", slot.erased()));
        }
        if is_direct && is_dense {
            composite.outputs.push(slot.erased());
        } else {
            composite.updates.push(("c", slot.erased()));
        }
        g.composite(product.name(), composite, move |g| match layout {
            Layout::Packed(c) if is_direct => product.compute_packed(g, c),
            Layout::Shaped(c) if is_direct => product.compute(g, c),
            Layout::Shaped(c) if !is_dense => place(g, product.record(g), c, adds),
            _ if adds => {
                g.expect_store_hook();
                g.map(Accumulate { sum: product.record(g), c: slot });
            }
            _ => _ = g.copy(product.record(g), slot),
        });
        let shaped = if let Layout::Shaped(c) = layout { Some(c) } else { None };
        product.derive_placed(g, (slot, shaped), adds, is_direct && is_dense);
    }
}

impl Layout {
    /// Gives the same work in a form where matrices are trimmed, and their rows contiguous.
    fn check(self, g: &Graph, product: Product) -> Result<(Product, Self), Problem> {
        let c = match self {
            Self::Packed(c) => return c.erased().check(g.id(), "c").map(|()| (product, self)),
            Self::Shaped(c) => c.check(g, "c").map(|()| c)?,
        };
        let (sizes, given) = (product.sizes(), c.first.sizes());
        let agrees = |axis: usize| {
            sizes[axis].most == given[axis].most
                || sizes[axis].is_counted() && given[axis].is_counted()
        };
        if !(agrees(0) && agrees(1) && product.members() == c.members()) {
            let product = [product.members(), sizes[0].most, sizes[1].most];
            return Err(Problem::WrongDestination {
                product,
                c: [c.members(), given[0].most, given[1].most],
            });
        }
        let (product, c) = match c.first.has_contiguous_rows() {
            true => (product, c),
            false => (product.transposed(), c.transposed()),
        };
        if product.sizes()[1].varies() {
            return Err(Problem::DestinationCannotVary);
        } else if c.members() == 0 || c.first.extent() == 0 {
            return Ok((
                product,
                Self::Packed(c.first.data.slice(..0).sized(product.size().slice(0..0))),
            ));
        }
        let c = c.trimmed(c.first.shape());
        if c.has_distinct_elements() {
            Ok((product, Self::Shaped(c)))
        } else {
            Err(Problem::DestinationRepeats)
        }
    }
}

//! The derivative of a product `c = a·b`: the slope of `a` is `dc·bᵀ`, and that of `b` is `aᵀ·dc`.
//!
//! Where a factor's elements are all distinct `f32`s, its product stores that slope in its place.

use super::operand::{Form, Operand};
use super::place::place;
use super::product::Product;
use crate::algo::gradient::rule::{Channel, Rule};
use crate::algo::gradient::slopes::{Back, sized_zeros};
use crate::algo::{Batch, Matrix};
use crate::error::Problem;
use crate::info::Precision;
use crate::{Atomic, Graph, Slot, global_index, kernel};

impl Product {
    /// Gives the product that was just recorded its derivative. It made the slot `c`.
    pub(super) fn derive_new(self, g: &Graph, c: Slot<f32>) {
        self.derive_placed(g, (c, None), false, true);
    }

    /// The same for one that went into a slot, packed or as these matrices. If it `is_whole`, its
    /// node says that it leaves nothing of that slot.
    pub(super) fn derive_placed(
        self,
        g: &Graph,
        (c, shaped): (Slot<f32>, Option<Batch<f32>>),
        adds: bool,
        is_whole: bool,
    ) {
        let result = c.erased();
        let mut channels: Vec<_> = [self.a, self.b].map(|it| channel(it, c)).into();
        channels.extend((!is_whole).then(|| Channel::computing(result, result, Precision::F32)));
        let factors = [self.a.slots(), self.b.slots()].concat();
        let overlaps = factors.iter().any(|slot| slot.overlaps(&result));
        let back = move |back: &mut Back| {
            let (clears, slope) = (!is_whole && !adds, back.slope(result));
            let dc = if clears || overlaps { back.copy_of_slope(result) } else { slope }.cast();
            match shaped.filter(|c| !c.is_dense()) {
                _ if !clears => {}
                Some(c) => {
                    place(back.g, sized_zeros(back.g, self.size()), over(c, slope.cast()), false)
                }
                None => back.clear(result),
            }
            if !self.has_no_terms() {
                let dc = shaped.map_or_else(|| self.as_matrices(back.g, dc), |c| over(c, dc));
                give(back, self.a, Self::new(dc, Operand(self.b.transposed())));
                give(back, self.b, Self::new(Operand(self.a.transposed()), dc));
            }
        };
        Rule::new(channels, back).attach(g);
    }

    /// A slot that is laid out as its packed result.
    fn as_matrices(self, g: &Graph, packed: Slot<f32>) -> Batch<f32> {
        let ([rows, columns], packed) =
            (self.sizes(), packed.sized(self.size().within(packed.size())));
        if columns.varies() {
            // No matrix has rows of a varying length, so these become its columns.
            let turned = sized_zeros(g, packed.size());
            g.map(Transpose { packed, rows: rows.most, turned });
            return Matrix::of_result(turned, columns, rows.most).transposed().into();
        }
        let first = Matrix::of_result(packed, rows, columns.most);
        match self.members() {
            1 => first.into(),
            count => first.batch(count, rows.most * columns.most),
        }
    }
}

fn channel(factor: Form, c: Slot<f32>) -> Channel {
    let precision = match factor {
        Form::Single(_) | Form::Normalised(_) => Precision::F32,
        Form::Half { is_brain, .. } => {
            if is_brain {
                Precision::Bf16
            } else {
                Precision::F16
            }
        }
        Form::Quantised(_) => {
            let obstacle = Problem::GradientThrough { what: "quantised weights" };
            return Channel::blocked(factor.slots(), [c.erased()], obstacle);
        }
    };
    let inputs = factor.slots().into_iter().map(|slot| (slot, Some(precision))).collect();
    Channel::new(inputs, vec![(c.erased(), Some(Precision::F32))])
}

/// The same matrices, over another slot of the same length.
fn over<T: Copy>(Batch { first, count, apart }: Batch<T>, data: Slot<f32>) -> Batch<f32> {
    Batch { first: first.over(data), count, apart }
}

/// Adds `share`, which has the factor's shape, to its slope.
fn give(back: &mut Back, factor: Form, share: Product) {
    if !factor.slots().into_iter().any(|slot| back.wants(slot)) {
        return;
    }
    match factor {
        Form::Single(batch) => {
            let (slope, is_zero) = back.claim(batch.first.data.erased());
            add(back.g, share, over(batch, slope.cast()), is_zero);
        }
        Form::Half { batch, .. } => {
            let wide = sized_zeros(back.g, batch.first.data.size());
            add(back.g, share, over(batch, wide), true);
            back.add_wide(batch.first.data.erased(), wide);
        }
        Form::Normalised(matrix) => {
            let share = if matrix.is_transposed() { share.transposed() } else { share };
            matrix.go_back(back, share.record(back.g));
        }
        Form::Quantised(_) => unreachable!("quantised weights are an obstacle"),
    }
}

fn add(g: &Graph, share: Product, slope: Batch<f32>, is_zero: bool) {
    let (share, slope) = match slope.first.has_contiguous_rows() {
        true => (share, slope),
        false => (share.transposed(), slope.transposed()),
    };
    let shape @ [rows, columns] = slope.first.shape();
    if slope.members() != share.members() || !slope.trimmed(shape).has_distinct_elements() {
        let (sum, stride, apart) = (share.record(g), slope.first.lines.stride, slope.apart);
        g.map(AddShared { sum, slope: slope.first.data, rows, columns, stride, apart });
    } else if is_zero {
        share.store(g, slope);
    } else {
        share.add_to(g, slope);
    }
}

/// Adds packed sums to matrices that share elements.
#[kernel]
fn add_shared(
    #[each] sum: f32,
    slope: &[Atomic<f32>],
    rows: usize,
    columns: usize,
    stride: usize,
    apart: usize,
) {
    let (line, column) = (global_index() / columns, global_index() % columns);
    slope[line / rows * apart + line % rows * stride + column].fetch_add(sum);
}

#[kernel]
fn transpose(packed: &[f32], rows: usize, #[each] turned: &mut f32) {
    let (column, row) = (global_index() / rows, global_index() % rows);
    *turned = packed[row * (packed.len() / rows) + column];
}

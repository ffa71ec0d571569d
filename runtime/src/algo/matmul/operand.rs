//! A factor of any type and form. A `bf16` is held as the `f16` of the same bits, as kernels take it.

use super::normalised::Normalised;
use super::quantised::QuantisedMatrix;
use crate::algo::narrow::Widening;
use crate::algo::{Batch, Matrix};
use crate::error::Problem;
use crate::recording::{Size, SlotRef};
use crate::{Graph, bf16, f16};
use bytemuck::Pod;

/// What the matrices of a product can hold: `f32`, `f16` or `bf16`.
pub trait Factor: Pod + Default + Into<f32> + sealed::Sealed {}

impl Factor for f32 {}
impl Factor for f16 {}
impl Factor for bf16 {}

mod sealed {
    use super::{Batch, Operand};

    pub trait Sealed: Sized {
        fn operand(batch: Batch<Self>) -> Operand;
    }
}

impl sealed::Sealed for f32 {
    fn operand(batch: Batch<Self>) -> Operand {
        Operand(Form::Single(batch))
    }
}

impl sealed::Sealed for f16 {
    fn operand(batch: Batch<Self>) -> Operand {
        Operand(Form::Half { batch, is_brain: false })
    }
}

impl sealed::Sealed for bf16 {
    fn operand(batch: Batch<Self>) -> Operand {
        Operand(Form::Half { batch: batch.cast(), is_brain: true })
    }
}

/// A factor of a [`Product`](super::Product). A [`Matrix`], a [`Batch`], a [`QuantisedMatrix`]
/// and a [`Normalised`] each convert into one.
#[derive(Clone, Copy, Debug)]
pub struct Operand(pub(super) Form);

impl<T: Factor> From<Matrix<T>> for Operand {
    fn from(matrix: Matrix<T>) -> Self {
        T::operand(matrix.into())
    }
}

impl<T: Factor> From<Batch<T>> for Operand {
    fn from(batch: Batch<T>) -> Self {
        T::operand(batch)
    }
}

impl From<QuantisedMatrix> for Operand {
    fn from(matrix: QuantisedMatrix) -> Self {
        Self(Form::Quantised(matrix))
    }
}

impl From<Normalised> for Operand {
    fn from(matrix: Normalised) -> Self {
        Self(Form::Normalised(matrix))
    }
}

#[derive(Clone, Copy, Debug)]
#[expect(clippy::large_enum_variant, reason = "a factor has to be `Copy`")]
pub(super) enum Form {
    Single(Batch<f32>),
    Half { batch: Batch<f16>, is_brain: bool },
    Quantised(QuantisedMatrix),
    Normalised(Normalised),
}

impl Form {
    /// The rows and the columns of each of its matrices.
    pub fn sizes(self) -> [Size; 2] {
        match self {
            Self::Single(batch) => batch.first.sizes(),
            Self::Half { batch, .. } => batch.first.sizes(),
            Self::Quantised(matrix) => matrix.shape().map(Size::from),
            Self::Normalised(matrix) => matrix.sizes(),
        }
    }

    /// How many matrices it has, if it is a batch.
    pub fn count(self) -> Option<usize> {
        match self {
            Self::Single(batch) => batch.count,
            Self::Half { batch, .. } => batch.count,
            Self::Quantised(_) | Self::Normalised(_) => None,
        }
    }

    pub fn slots(self) -> Vec<SlotRef> {
        match self {
            Self::Single(batch) => vec![batch.first.data.erased()],
            Self::Half { batch, .. } => vec![batch.first.data.erased()],
            Self::Quantised(matrix) => matrix.slots().into(),
            Self::Normalised(matrix) => matrix.slots().into(),
        }
    }

    /// Whether each of its matrices is one column with no gaps.
    pub fn is_vector(self) -> bool {
        match self {
            Self::Single(batch) => batch.first.is_vector(),
            Self::Half { batch, .. } => batch.first.is_vector(),
            Self::Quantised(_) | Self::Normalised(_) => false,
        }
    }

    pub fn check(self, g: &Graph, param: &'static str) -> Result<(), Problem> {
        match self {
            Self::Single(batch) => batch.check(g, param),
            Self::Half { batch, .. } => batch.check(g, param),
            Self::Quantised(matrix) => matrix.check(g, param),
            Self::Normalised(matrix) => matrix.check(g, param),
        }
    }

    pub fn transposed(self) -> Self {
        match self {
            Self::Single(batch) => Self::Single(batch.transposed()),
            Self::Half { batch, is_brain } => Self::Half { batch: batch.transposed(), is_brain },
            Self::Quantised(matrix) => Self::Quantised(matrix.transposed()),
            Self::Normalised(matrix) => Self::Normalised(matrix.transposed()),
        }
    }

    /// As [`Batch::trimmed`]. A quantised matrix has no room to spare.
    pub fn trimmed(self, shape: [usize; 2]) -> Self {
        match self {
            Self::Single(batch) => Self::Single(batch.trimmed(shape)),
            Self::Half { batch, is_brain } => Self::Half { batch: batch.trimmed(shape), is_brain },
            Self::Quantised(_) => self,
            Self::Normalised(matrix) => Self::Normalised(matrix.trimmed(shape)),
        }
    }

    /// Its values as `f32`s, which takes a copy unless they are.
    pub fn widened(self, g: &Graph) -> Batch<f32> {
        match self {
            Self::Single(batch) => batch,
            Self::Half { batch: Batch { first, count, apart }, is_brain } => {
                let widening = if is_brain { Widening::BrainFloat } else { Widening::Half };
                Batch { first: first.over(widening.widen(g, first.data).cast()), count, apart }
            }
            Self::Quantised(matrix) => matrix.expanded::<f32>(g).into(),
            Self::Normalised(matrix) => matrix.values::<f32>(g).into(),
        }
    }
}

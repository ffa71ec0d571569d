//! The built-in operators.
//!
//! All of them share one instance of each kernel, on words. A `#[spec]` value picks the arithmetic,
//! so the driver compiles only that one and users' builds stay short.

use super::Matrix;
use super::operator::{Operator, ScanKind};
use super::reduce::Reduce;
use super::rows::ReduceRows;
use super::scan::Scan;
use super::tile::{cells, rows, threads, wide_cells};
use crate::{Graph, Slot, gpu, instantiate};
use bytemuck::cast;
use words::Words;

/// Addition. Integers wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sum;

/// The lesser value. As with [`f32::min`], NaN is ignored; the identity is the type's greatest value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Min;

/// The greater value. As with [`f32::max`], NaN is ignored; the identity is the type's least value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Max;

#[gpu]
mod words {
    use crate::algo::operator::Combine;

    pub const SUM: u32 = 0;
    pub const SUM_F32: u32 = 1;
    pub const MIN_U32: u32 = 2;
    pub const MAX_U32: u32 = 3;
    pub const MIN_I32: u32 = 4;
    pub const MAX_I32: u32 = 5;
    pub const MIN_F32: u32 = 6;
    pub const MAX_F32: u32 = 7;

    pub struct Words;

    impl Combine<u32> for Words {
        fn combine(variant: u32, left: u32, right: u32) -> u32 {
            match variant {
                SUM => left.wrapping_add(right),
                SUM_F32 => (f32::from_bits(left) + f32::from_bits(right)).to_bits(),
                MIN_U32 => left.min(right),
                MAX_U32 => left.max(right),
                MIN_I32 => (left as i32).min(right as i32) as u32,
                MAX_I32 => (left as i32).max(right as i32) as u32,
                MIN_F32 => f32::from_bits(left).min(f32::from_bits(right)).to_bits(),
                _ => f32::from_bits(left).max(f32::from_bits(right)).to_bits(),
            }
        }
    }
}

type ReduceWords = Reduce<u32, Words, { threads(4) }, { rows(4) }, { wide_cells(4) }>;
type ScanWords = Scan<u32, Words, { threads(4) }, { rows(4) }, { cells(4) }, 4>;
type ReduceWordRows = ReduceRows<u32, Words, { threads(4) }>;

instantiate!(
    Reduce<u32, Words, { threads(4) }, { rows(4) }, { wide_cells(4) }>,
    Scan<u32, Words, { threads(4) }, { rows(4) }, { cells(4) }, 4>,
    ReduceRows<u32, Words, { threads(4) }>,
);

macro_rules! built_in {
    ($($operator:ident on $ty:ty: $variant:ident from $identity:expr;)*) => {$(
        impl Operator<$ty> for $operator {
            fn identity() -> $ty {
                $identity
            }

            fn record_reduce(g: &Graph, x: Slot<$ty>) -> Slot<$ty> {
                let (identity, commutes) = (cast::<$ty, u32>($identity), true);
                ReduceWords::record(g, x.cast(), identity, words::$variant, commutes).cast()
            }

            fn record_scan(g: &Graph, x: Slot<$ty>, kind: ScanKind) -> Slot<$ty> {
                let identity = cast::<$ty, u32>($identity);
                ScanWords::record(g, x.cast(), identity, words::$variant, kind).cast()
            }

            fn record_rows(g: &Graph, x: Matrix<$ty>) -> Slot<$ty> {
                let (identity, commutes) = (cast::<$ty, u32>($identity), true);
                ReduceWordRows::record(g, x.cast(), identity, words::$variant, commutes).cast()
            }
        }
    )*};
}

built_in! {
    Sum on u32: SUM from 0;
    Sum on i32: SUM from 0;
    Sum on f32: SUM_F32 from 0.0;
    Min on u32: MIN_U32 from u32::MAX;
    Min on i32: MIN_I32 from i32::MAX;
    Min on f32: MIN_F32 from f32::INFINITY;
    Max on u32: MAX_U32 from u32::MIN;
    Max on i32: MAX_I32 from i32::MIN;
    Max on f32: MAX_F32 from f32::NEG_INFINITY;
}

//! The built-in operators.
//!
//! Those of one width share one instance of each kernel. A `#[spec]` value picks the arithmetic, so
//! the driver compiles only that one and users' builds stay short. `f64` has instances of its own,
//! since not every device has the type.

use super::Matrix;
use super::arithmetic::{
    Arithmetic, MAX, MAX_FLOAT, MAX_SIGNED, MIN, MIN_FLOAT, MIN_SIGNED, SUM, SUM_FLOAT,
};
use super::gradient::moves;
use super::gradient::reductions::{self, Rows};
use super::narrow::Widening;
use super::operator::{Operator, ScanKind};
use super::reduce::Reduce;
use super::rows::ReduceRows;
use super::scan::Scan;
use super::short_scan;
use super::tile::{cells, rows, threads, wide_cells};
use crate::recording::{Composite, Size, SlotRef};
use crate::{Graph, Slot, bf16, f16, instantiate};
use bytemuck::{Pod, cast};

/// Addition. Integers wrap. Sums of `f16` and `bf16` are kept in `f32`, and rounded at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sum;

/// The lesser value. As with [`f32::min`], NaN is ignored; the identity is the type's greatest value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Min;

/// The greater value. As with [`f32::max`], NaN is ignored; the identity is the type's least value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Max;

/// A type for which the kernels are compiled.
trait Carrier: Pod {
    #[track_caller]
    fn reduce(g: &Graph, x: Slot<Self>, identity: Self, variant: u32) -> Slot<Self>;
    #[track_caller]
    fn scan(g: &Graph, x: Slot<Self>, identity: Self, variant: u32, kind: ScanKind) -> Slot<Self>;
    #[track_caller]
    fn rows(g: &Graph, x: Matrix<Self>, identity: Self, variant: u32) -> Slot<Self>;
}

macro_rules! carriers {
    ($($ty:ident of $size:literal),*) => {$(
        instantiate!(
            Reduce<$ty, Arithmetic, { threads($size) }, { rows($size) }, { wide_cells($size) }>,
            Scan<$ty, Arithmetic, { threads($size) }, { rows($size) }, { cells($size) }, $size>,
            ReduceRows<$ty, Arithmetic, { threads($size) }>,
        );

        impl Carrier for $ty {
            fn reduce(g: &Graph, x: Slot<Self>, identity: Self, variant: u32) -> Slot<Self> {
                type Kernel =
                    Reduce<$ty, Arithmetic, { threads($size) }, { rows($size) }, { wide_cells($size) }>;
                Kernel::record(g, x, identity, variant, true)
            }

            fn scan(g: &Graph, x: Slot<Self>, identity: Self, variant: u32, kind: ScanKind) -> Slot<Self> {
                type Kernel =
                    Scan<$ty, Arithmetic, { threads($size) }, { rows($size) }, { cells($size) }, $size>;
                Kernel::record(g, x, identity, variant, kind)
            }

            fn rows(g: &Graph, x: Matrix<Self>, identity: Self, variant: u32) -> Slot<Self> {
                ReduceRows::<$ty, Arithmetic, { threads($size) }>::record(g, x, identity, variant, true)
            }
        }
    )*};
}

carriers!(u32 of 4, u64 of 8, f64 of 8, u128 of 16);

/// Gives the call that has just made `y` its derivative, if it is one of floats.
fn derive_reduction<T>(g: &Graph, x: Rows, y: Slot<T>, variant: u32) -> Slot<T> {
    if variant >= SUM_FLOAT {
        reductions::derive(g, x, y.erased(), variant != SUM_FLOAT);
    }
    y
}

/// The same for a scan, which has one only if it sums.
fn derive_scan<T: Pod, O: Operator<T> + 'static>(
    g: &Graph,
    [x, y]: [Slot<T>; 2],
    variant: u32,
    kind: ScanKind,
) -> Slot<T> {
    if variant == SUM_FLOAT {
        let scan = |g: &Graph, x: SlotRef, kind| O::record_scan(g, x.cast(), kind).erased();
        moves::derive_scan(g, [x, y].map(Slot::erased), kind, scan);
    }
    y
}

/// An operator on a type that has the size of its carrier.
macro_rules! as_carrier {
    ($operator:ident: $variant:ident from $identity:expr, $ty:ty as $carrier:ty) => {
        impl Operator<$ty> for $operator {
            fn identity() -> $ty {
                $identity
            }

            fn record_reduce(g: &Graph, x: Slot<$ty>) -> Slot<$ty> {
                let y = <$carrier>::reduce(g, x.cast(), cast::<$ty, _>($identity), $variant).cast();
                derive_reduction(g, Rows::whole(x), y, $variant)
            }

            fn record_scan(g: &Graph, x: Slot<$ty>, kind: ScanKind) -> Slot<$ty> {
                let y = <$carrier>::scan(g, x.cast(), cast::<$ty, _>($identity), $variant, kind);
                derive_scan::<$ty, Self>(g, [x, y.cast()], $variant, kind)
            }

            fn record_rows(g: &Graph, x: Matrix<$ty>) -> Slot<$ty> {
                let y = <$carrier>::rows(g, x.cast(), cast::<$ty, _>($identity), $variant).cast();
                derive_reduction(g, Rows::of(x), y, $variant)
            }
        }
    };
}

/// An operator on a narrow type, whose numbers become a `$wide` each.
macro_rules! in_words {
    ($operator:ident: $variant:ident from $identity:expr, $ty:ty as $wide:ty, $widening:ident) => {
        impl Operator<$ty> for $operator {
            fn identity() -> $ty {
                $identity
            }

            fn record_reduce(g: &Graph, x: Slot<$ty>) -> Slot<$ty> {
                let identity = cast(<$wide>::from($identity));
                let y =
                    widened(g, ("reduce", 1.into()), (x, Widening::$widening), move |g, words| {
                        u32::reduce(g, words, identity, $variant)
                    });
                derive_reduction(g, Rows::whole(x), y, $variant)
            }

            fn record_scan(g: &Graph, x: Slot<$ty>, kind: ScanKind) -> Slot<$ty> {
                let identity = cast(<$wide>::from($identity));
                let result = (kind.name(), x.size());
                let y = widened(g, result, (x, Widening::$widening), move |g, words| {
                    if words.len() <= short_scan::LONGEST {
                        short_scan::record(g, words, identity, $variant, kind.exclusive)
                    } else {
                        u32::scan(g, words, identity, $variant, kind)
                    }
                });
                derive_scan::<$ty, Self>(g, [x, y], $variant, kind)
            }

            fn record_rows(g: &Graph, x: Matrix<$ty>) -> Slot<$ty> {
                let (identity, result) =
                    (cast(<$wide>::from($identity)), ("reduce_rows", x.sizes()[0]));
                let y = widened(g, result, (x.data, Widening::$widening), move |g, words| {
                    u32::rows(g, x.over(words), identity, $variant)
                });
                derive_reduction(g, Rows::of(x), y, $variant)
            }
        }
    };
}

/// Records a call of the function `what`, whose result of this size `work` makes in words.
#[track_caller]
fn widened<T: Pod>(
    g: &Graph,
    (what, size): (&'static str, Size),
    (x, widening): (Slot<T>, Widening),
    work: impl Fn(&Graph, Slot<u32>) -> Slot<u32> + Send + Sync + 'static,
) -> Slot<T> {
    let y = g.result(what, size);
    g.composite(what, Composite::new([("x", x)], y), move |g| {
        widening.narrow(g, work(g, widening.widen(g, x)), y);
    });
    y
}

/// All three operators on one type, each written by the macro `$how` with these last arguments.
macro_rules! operators {
    (unsigned $ty:ident, $how:ident $($rest:tt)*) => {
        $how!(Sum: SUM from $ty::default(), $ty $($rest)*);
        $how!(Min: MIN from $ty::MAX, $ty $($rest)*);
        $how!(Max: MAX from $ty::MIN, $ty $($rest)*);
    };
    (signed $ty:ident, $how:ident $($rest:tt)*) => {
        $how!(Sum: SUM from $ty::default(), $ty $($rest)*);
        $how!(Min: MIN_SIGNED from $ty::MAX, $ty $($rest)*);
        $how!(Max: MAX_SIGNED from $ty::MIN, $ty $($rest)*);
    };
    (float $ty:ident, $how:ident $($rest:tt)*) => {
        $how!(Sum: SUM_FLOAT from $ty::default(), $ty $($rest)*);
        $how!(Min: MIN_FLOAT from $ty::INFINITY, $ty $($rest)*);
        $how!(Max: MAX_FLOAT from $ty::NEG_INFINITY, $ty $($rest)*);
    };
}

operators!(unsigned u8, in_words as u32, Unsigned);
operators!(unsigned u16, in_words as u32, Unsigned);
operators!(unsigned u32, as_carrier as u32);
operators!(unsigned u64, as_carrier as u64);
operators!(unsigned u128, as_carrier as u128);
operators!(signed i8, in_words as i32, Signed);
operators!(signed i16, in_words as i32, Signed);
operators!(signed i32, as_carrier as u32);
operators!(signed i64, as_carrier as u64);
operators!(signed i128, as_carrier as u128);
operators!(float f16, in_words as f32, Half);
operators!(float bf16, in_words as f32, BrainFloat);
operators!(float f32, as_carrier as u32);
operators!(float f64, as_carrier as f64);

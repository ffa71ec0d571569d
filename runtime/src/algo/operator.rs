//! What reduce and scan ask of an operator.

use super::Matrix;
use crate::{Graph, Slot, gpu};
use bytemuck::Pod;
pub use device::Combine;

/// An associative way to combine two `T`s, with its identity.
///
/// [`Sum`](super::Sum), [`Min`](super::Min) and [`Max`](super::Max) are
/// operators on every integer and float that a slot can hold. The attribute
/// [`operator`](super::operator) makes one of a function.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an operator on `{T}`",
    note = "`Sum`, `Min` and `Max` take integers and floats",
    note = "for another type, put `#[algo::operator(identity = ..)]` on a `fn({T}, {T}) -> {T}`"
)]
pub trait Operator<T>: Copy {
    /// The value that changes nothing that it is combined with.
    fn identity() -> T;

    #[doc(hidden)]
    #[track_caller]
    fn record_reduce(g: &Graph, x: Slot<T>) -> Slot<T>;

    #[doc(hidden)]
    #[track_caller]
    fn record_scan(g: &Graph, x: Slot<T>, kind: ScanKind) -> Slot<T>;

    #[doc(hidden)]
    #[track_caller]
    fn record_rows(g: &Graph, x: Matrix<T>) -> Slot<T>;
}

/// What [`reduce`](super::reduce) and [`reduce_rows`](super::reduce_rows) take: an [`Operator`], or
/// [`ArgMin`](super::ArgMin) or [`ArgMax`](super::ArgMax).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an operator on `{T}`",
    note = "`Sum`, `Min` and `Max` take integers and floats; `ArgMin` and `ArgMax` take `u32`, `i32` and `f32`",
    note = "for another type, put `#[algo::operator(identity = ..)]` on a `fn({T}, {T}) -> {T}`"
)]
pub trait Reduction<T>: Copy {
    /// What it makes of some `T`s.
    type Output: Pod;

    #[doc(hidden)]
    #[track_caller]
    fn record_whole(g: &Graph, x: Slot<T>) -> Slot<Self::Output>;

    #[doc(hidden)]
    #[track_caller]
    fn record_each_row(g: &Graph, x: Matrix<T>) -> Slot<Self::Output>;
}

impl<T: Pod, O: Operator<T>> Reduction<T> for O {
    type Output = T;

    fn record_whole(g: &Graph, x: Slot<T>) -> Slot<T> {
        O::record_reduce(g, x)
    }

    fn record_each_row(g: &Graph, x: Matrix<T>) -> Slot<T> {
        O::record_rows(g, x)
    }
}

/// Which scan to record.
#[derive(Clone, Copy, Debug)]
pub struct ScanKind {
    pub exclusive: bool,
    /// For tests: a tile whose index has one of these bits posts nothing, as if it had stalled.
    pub silent: u32,
}

impl ScanKind {
    /// The function that the user called.
    pub(super) fn name(self) -> &'static str {
        if self.exclusive { "exclusive_scan" } else { "inclusive_scan" }
    }
}

#[gpu]
mod device {
    /// An operator as kernels see it. Only the built-in one has several variants.
    pub trait Combine<T> {
        fn combine(variant: u32, left: T, right: T) -> T;
    }
}

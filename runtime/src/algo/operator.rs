//! What reduce and scan ask of an operator.

use crate::{Graph, Slot, gpu};
pub use device::Combine;

/// An associative way to combine two `T`s, with its identity.
///
/// [`Sum`](super::Sum), [`Min`](super::Min) and [`Max`](super::Max) are
/// operators on `u32`, `i32` and `f32`. The attribute
/// [`operator`](super::operator) makes one of a function.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an operator on `{T}`",
    note = "`Sum`, `Min` and `Max` take `u32`, `i32` and `f32`",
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
}

/// Which scan to record.
#[derive(Clone, Copy, Debug)]
pub struct ScanKind {
    pub exclusive: bool,
    /// For tests: a tile whose index has one of these bits posts nothing, as if it had stalled.
    pub silent: u32,
}

#[gpu]
mod device {
    /// An operator as kernels see it. Only the built-in one has several variants.
    pub trait Combine<T> {
        fn combine(variant: u32, left: T, right: T) -> T;
    }
}

//! [`Atomic`], which has the size of its scalar and is a true atomic on the host as well.

use super::sealed::Sealed;
use std::fmt;
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64, Ordering::Relaxed};

/// A number in a buffer or in shared memory that threads may update at the same time.
///
/// Every operation is relaxed: it is indivisible, but orders no other access. Data that another
/// workgroup must see has to travel in the atomic itself. Integer arithmetic wraps, and every
/// update gives the value from before it. The 64-bit types need a device that has them.
///
/// ```
/// use kernelgraph::prelude::*;
///
/// #[kernel]
/// fn histogram(#[each] level: u8, bins: &[Atomic<u32>]) {
///     bins[level as usize].fetch_add(1);
/// }
/// ```
#[repr(transparent)]
pub struct Atomic<T: AtomicScalar>(T::Cell);

/// What an [`Atomic`] can hold: `u32`, `i32`, `u64`, `i64` or `f32`.
#[diagnostic::on_unimplemented(
    message = "there is no `Atomic<{Self}>`",
    note = "an atomic holds a `u32`, `i32`, `u64`, `i64` or `f32`"
)]
pub trait AtomicScalar: Sealed + Copy {
    #[doc(hidden)]
    type Cell: Send + Sync;
    #[doc(hidden)]
    fn into_cell(self) -> Self::Cell;
    /// Stores what `change` gives, if anything. Either variant holds the old value.
    #[doc(hidden)]
    fn update(cell: &Self::Cell, change: impl Fn(Self) -> Option<Self>) -> Result<Self, Self>;
    #[doc(hidden)]
    fn plus(self, other: Self) -> Self;
    #[doc(hidden)]
    fn minus(self, other: Self) -> Self;
    #[doc(hidden)]
    fn lesser(self, other: Self) -> Self;
    #[doc(hidden)]
    fn greater(self, other: Self) -> Self;
}

/// The integers that an [`Atomic`] can hold.
pub trait AtomicInteger:
    AtomicScalar
    + Ord
    + std::ops::BitAnd<Output = Self>
    + std::ops::BitOr<Output = Self>
    + std::ops::BitXor<Output = Self>
{
}

macro_rules! integers {
    ($($ty:ty: $cell:ty),*) => {$(
        impl AtomicScalar for $ty {
            type Cell = $cell;
            fn into_cell(self) -> $cell {
                self.into()
            }
            fn update(cell: &$cell, change: impl Fn(Self) -> Option<Self>) -> Result<Self, Self> {
                cell.fetch_update(Relaxed, Relaxed, change)
            }
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            fn lesser(self, other: Self) -> Self {
                self.min(other)
            }
            fn greater(self, other: Self) -> Self {
                self.max(other)
            }
        }

        impl AtomicInteger for $ty {}
    )*};
}

integers!(u32: AtomicU32, i32: AtomicI32, u64: AtomicU64, i64: AtomicI64);

impl AtomicScalar for f32 {
    type Cell = AtomicU32;
    fn into_cell(self) -> AtomicU32 {
        self.to_bits().into()
    }
    fn update(cell: &AtomicU32, change: impl Fn(Self) -> Option<Self>) -> Result<Self, Self> {
        let old = u32::update(cell, |bits| change(Self::from_bits(bits)).map(Self::to_bits));
        old.map(Self::from_bits).map_err(Self::from_bits)
    }
    fn plus(self, other: Self) -> Self {
        self + other
    }
    fn minus(self, other: Self) -> Self {
        self - other
    }
    fn lesser(self, other: Self) -> Self {
        let is_beaten = self.is_nan() || other.total_cmp(&self).is_lt();
        if is_beaten && !other.is_nan() { other } else { self }
    }
    fn greater(self, other: Self) -> Self {
        let is_beaten = self.is_nan() || other.total_cmp(&self).is_gt();
        if is_beaten && !other.is_nan() { other } else { self }
    }
}

impl<T: AtomicScalar> Atomic<T> {
    /// An atomic for calling a kernel or a helper on the host. A kernel cannot make one.
    pub fn new(value: T) -> Self {
        Self(value.into_cell())
    }

    /// Reads the value.
    pub fn load(&self) -> T {
        T::update(&self.0, |_| None).unwrap_or_else(|value| value)
    }

    /// Replaces the value.
    pub fn store(&self, value: T) {
        self.swap(value);
    }

    /// Replaces the value, and gives the old one.
    pub fn swap(&self, value: T) -> T {
        self.fetch(|_| value)
    }

    /// Adds `value`.
    pub fn fetch_add(&self, value: T) -> T {
        self.fetch(|old| old.plus(value))
    }

    /// Subtracts `value`.
    pub fn fetch_sub(&self, value: T) -> T {
        self.fetch(|old| old.minus(value))
    }

    /// Keeps the lesser of the old value and `value`.
    ///
    /// Among floats, any number replaces NaN, NaN replaces nothing, and `-0.0` is less than `0.0`.
    pub fn fetch_min(&self, value: T) -> T {
        self.fetch(|old| old.lesser(value))
    }

    /// Keeps the greater of the old value and `value`, by the rules of
    /// [`fetch_min`](Self::fetch_min).
    pub fn fetch_max(&self, value: T) -> T {
        self.fetch(|old| old.greater(value))
    }

    fn fetch(&self, change: impl Fn(T) -> T) -> T {
        T::update(&self.0, |old| Some(change(old))).unwrap_or_else(|old| old)
    }
}

impl<T: AtomicInteger> Atomic<T> {
    /// Clears the bits that are clear in `value`.
    pub fn fetch_and(&self, value: T) -> T {
        self.fetch(|old| old & value)
    }

    /// Sets the bits that are set in `value`.
    pub fn fetch_or(&self, value: T) -> T {
        self.fetch(|old| old | value)
    }

    /// Flips the bits that are set in `value`.
    pub fn fetch_xor(&self, value: T) -> T {
        self.fetch(|old| old ^ value)
    }

    /// Stores `new` if the value is `current`.
    ///
    /// # Errors
    /// Gives the value that it found in `Err` if that was not `current`.
    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        T::update(&self.0, |old| (old == current).then_some(new))
    }

    /// [`compare_exchange`](Self::compare_exchange), for use in a loop.
    ///
    /// # Errors
    /// It may fail even though the value was `current`.
    pub fn compare_exchange_weak(&self, current: T, new: T) -> Result<T, T> {
        self.compare_exchange(current, new)
    }
}

impl<T: AtomicScalar + Default> Default for Atomic<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: AtomicScalar + fmt::Debug> fmt::Debug for Atomic<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.load().fmt(f)
    }
}

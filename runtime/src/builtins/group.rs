//! Operations across a workgroup, as they are for a workgroup of one thread.

use bytemuck::Zeroable;

/// What a workgroup can add up and compare: integers and floats of at least 32 bits, and glam's
/// vectors lane by lane. Integers wrap, but a vector overflows as its `+` does.
#[diagnostic::on_unimplemented(
    message = "workgroup arithmetic does not take `{Self}`",
    note = "it takes numbers of 32 or 64 bits and glam's vectors; for other types, use `group_reduce`"
)]
pub trait GroupNumber: sealed::Sealed + Copy + Zeroable {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! group_numbers {
    ($($ty:ty),*) => {$(
        impl sealed::Sealed for $ty {}
        impl GroupNumber for $ty {}
    )*};
}

group_numbers!(u32, i32, f32, u64, i64, f64, usize, isize);
group_numbers!(glam::Vec2, glam::Vec3, glam::Vec3A, glam::Vec4);
group_numbers!(glam::DVec2, glam::DVec3, glam::DVec4);
group_numbers!(glam::IVec2, glam::IVec3, glam::IVec4, glam::UVec2, glam::UVec3, glam::UVec4);

/// The sum of `x` over the workgroup. The order of the additions depends on the device.
///
/// ```
/// use kernelgraph::ops::{group_max, group_sum};
/// use kernelgraph::prelude::*;
///
/// #[kernel(workgroup = 4)]
/// fn softmax(#[each] x: &mut f32) {
///     let weight = (*x - group_max(*x)).exp();
///     *x = weight / group_sum(weight);
/// }
///
/// fn main() -> kernelgraph::Result<()> {
///     let g = Graph::new(&Device::cpu());
///     let x = g.upload(&[500.0, 0.0, 500.0, 0.0]);
///     g.map(Softmax { x });
///     let out = g.read(x);
///     assert_eq!(g.run()?[out], [0.5, 0.0, 0.5, 0.0]);
///     Ok(())
/// }
/// ```
#[must_use]
pub fn group_sum<T: GroupNumber>(x: T) -> T {
    x
}

/// The least `x` in the workgroup. It passes over NaN, as [`f32::min`] does.
#[must_use]
pub fn group_min<T: GroupNumber>(x: T) -> T {
    x
}

/// The greatest `x` in the workgroup. It passes over NaN, as [`f32::max`] does.
#[must_use]
pub fn group_max<T: GroupNumber>(x: T) -> T {
    x
}

/// The sum of `x` over the threads with a lower [`local_index`](crate::local_index).
#[must_use]
pub fn group_exclusive_sum<T: GroupNumber>(x: T) -> T {
    let _ = x;
    T::zeroed()
}

/// Combines the workgroup's `x` in the order of [`local_index`](crate::local_index). `f` must be
/// associative, and need not commute.
///
/// ```
/// use kernelgraph::{ops::group_reduce, prelude::*};
///
/// #[kernel(workgroup = 4)]
/// fn arg_max(#[each] x: f32, winner: &mut [u32]) {
///     let (_, at) = group_reduce((x, local_index()), |a, b| if b.0 > a.0 { b } else { a });
///     if local_index() == 0 {
///         winner[group_index()] = at as u32;
///     }
/// }
///
/// fn main() -> kernelgraph::Result<()> {
///     let g = Graph::new(&Device::cpu());
///     let winner = g.scratch(1);
///     g.map(ArgMax { x: g.upload(&[1.0, 7.0, 7.0, 2.0]), winner });
///     let out = g.read(winner);
///     assert_eq!(g.run()?[out], [1]);
///     Ok(())
/// }
/// ```
#[must_use]
pub fn group_reduce<T: Copy, F: Fn(T, T) -> T>(x: T, f: F) -> T {
    let _ = f;
    x
}

//! The functions and types that only mean something in a kernel.
//!
//! The compiler never reads these bodies. They let rustc check a kernel and, called on the host,
//! they behave as they would for the only thread of a one-thread grid.

mod atomic;
mod group;
mod matrix;
pub mod ops;
pub mod optional;
pub mod packed;
pub mod texture;
pub mod view;

pub use atomic::{Atomic, AtomicInteger, AtomicScalar};

mod sealed {
    pub trait Sealed {}

    impl Sealed for u32 {}
    impl Sealed for i32 {}
    impl Sealed for u64 {}
    impl Sealed for i64 {}
    impl Sealed for f32 {}
    impl Sealed for half::f16 {}
    impl<T: Sealed, const N: usize> Sealed for [T; N] {}
}

/// This thread's place in the grid, counted with x fastest.
#[must_use]
pub fn global_index() -> usize {
    0
}

/// This thread's place in its workgroup, counted with x fastest.
#[must_use]
pub fn local_index() -> usize {
    0
}

/// This workgroup's place among the workgroups, counted with x fastest.
#[must_use]
pub fn group_index() -> usize {
    0
}

/// This thread's `[x, y, z]` in the grid.
#[must_use]
pub fn global_id() -> [usize; 3] {
    [0; 3]
}

/// This thread's `[x, y, z]` in its workgroup.
#[must_use]
pub fn local_id() -> [usize; 3] {
    [0; 3]
}

/// This workgroup's `[x, y, z]` among the workgroups.
#[must_use]
pub fn group_id() -> [usize; 3] {
    [0; 3]
}

/// How many threads run along each axis.
#[must_use]
pub fn grid_size() -> [usize; 3] {
    [1; 3]
}

/// Waits for every thread of the workgroup, and makes what they wrote to shared memory and to
/// buffers visible to each other.
///
/// All threads of a workgroup must reach the same call, which is checked when the kernel is built.
/// Nothing orders plain accesses between workgroups.
///
/// ```
/// use kernelgraph::prelude::*;
///
/// #[kernel(workgroup = 4)]
/// fn reverse_each_group(x: &mut [u32], #[shared] tile: &mut [u32; 4]) {
///     tile[local_index()] = x[global_index()];
///     barrier();
///     x[global_index()] = tile[3 - local_index()];
/// }
///
/// fn main() -> kernelgraph::Result<()> {
///     let g = Graph::new(&Device::sanitizer());
///     let x = g.upload(&[1, 2, 3, 4, 5, 6, 7, 8]);
///     g.dispatch(ReverseEachGroup { x }, Grid::groups(2));
///     let out = g.read(x);
///     assert_eq!(g.run()?[out], [4, 3, 2, 1, 8, 7, 6, 5]);
///     Ok(())
/// }
/// ```
pub fn barrier() {}

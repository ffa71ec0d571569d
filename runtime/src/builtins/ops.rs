//! GPU operations beyond the prelude: subgroups, packed dot products, cooperative matrices and
//! [random numbers](Philox).
//!
//! A subgroup is the threads of a workgroup that the hardware runs in step: from 4 to 128 of them,
//! depending on the device. All threads of a subgroup must reach the same `subgroup_*` call or
//! matrix operation, which the sanitizer checks. None of them orders memory accesses.
//!
//! Called on the host, each behaves as it would in a subgroup of one thread.
//!
//! # Workgroups
//!
//! [`group_sum`], [`group_min`], [`group_max`], [`group_exclusive_sum`] and [`group_reduce`] combine
//! a value from every thread of the workgroup, on any device. Each counts as a
//! [`barrier`](crate::barrier), and brings its own shared memory.
//!
//! # Subgroups
//!
//! | To | Call |
//! |---|---|
//! | find this thread | [`subgroup_lane`], [`subgroup_size`], [`subgroup_index`], [`subgroup_count`] |
//! | combine all lanes | [`subgroup_sum`], [`subgroup_product`], [`subgroup_min`], [`subgroup_max`], [`subgroup_and`], [`subgroup_or`], [`subgroup_xor`] |
//! | combine the lanes up to this one | [`subgroup_inclusive_sum`], [`subgroup_exclusive_sum`], [`subgroup_inclusive_product`], [`subgroup_exclusive_product`] |
//! | read another lane | [`subgroup_first`], [`subgroup_shuffle`], [`subgroup_shuffle_up`], [`subgroup_shuffle_down`], [`subgroup_shuffle_xor`] |
//! | vote | [`subgroup_all`], [`subgroup_any`], [`subgroup_ballot`] |
//!
//! This sum makes one atomic addition for each subgroup, in place of one for each thread. Threads
//! past the end of `x` add zero and do not return early, so that all reach `subgroup_sum`.
//!
//! ```
//! use kernelgraph::ops::{subgroup_lane, subgroup_sum};
//! use kernelgraph::prelude::*;
//!
//! #[kernel(workgroup = 128)]
//! fn add_up(x: &[u32], total: &Atomic<u32>) {
//!     let partial = subgroup_sum(x.get(global_index()).copied().unwrap_or(0));
//!     if subgroup_lane() == 0 {
//!         total.fetch_add(partial);
//!     }
//! }
//!
//! fn main() -> kernelgraph::Result<()> {
//!     let g = Graph::new(&Device::cpu());
//!     let total = g.zeros(1);
//!     g.dispatch(AddUp { x: g.upload(&[3; 1000]), total }, Grid::covering(1000));
//!     let total = g.read(total);
//!     assert_eq!(g.run()?[total], [3000]);
//!     Ok(())
//! }
//! ```
//!
//! # Cooperative matrices
//!
//! A subgroup holds a small square matrix together, and multiplies it on the GPU's matrix units.
//! [`Capabilities`](crate::Capabilities) lists the shapes that a device has.
//!
//! ```
//! use kernelgraph::ops::{Accumulator, LeftMatrix, RightMatrix};
//! use kernelgraph::prelude::*;
//!
//! #[kernel(workgroup = 32)]
//! fn multiply(a: &[f16], b: &[f16], product: &mut [f32]) {
//!     let left = LeftMatrix::<f16, 16>::load_rows(a, 0, 16);
//!     let right = RightMatrix::<f16, 16>::load_rows(b, 0, 16);
//!     Accumulator::<f32, 16>::zero().add_product(left, right).store_rows(product, 0, 16);
//! }
//!
//! fn main() -> kernelgraph::Result<()> {
//!     let g = Graph::new(&Device::cpu());
//!     let (ones, product) = (g.upload(&[f16::ONE; 256]), g.zeros(256));
//!     g.dispatch(Multiply { a: ones, b: ones, product }, Grid::groups(1));
//!     let product = g.read(product);
//!     assert_eq!(g.run()?[product], [16.0; 256]);
//!     Ok(())
//! }
//! ```

pub mod fast;
mod random;

pub use super::group::{
    GroupNumber, group_exclusive_sum, group_max, group_min, group_reduce, group_sum,
};
pub use super::matrix::{Accumulator, LeftMatrix, MatrixScalar, MatrixSource, RightMatrix};
pub use random::Philox;

use super::sealed::Sealed;
use std::cell::Cell;

/// Gives `x`, as a constant: no [gradient](crate::Graph::gradient) goes back through it.
///
/// ```
/// use kernelgraph::{ops::detach, prelude::*};
///
/// /// Rounds on the way forward, and does nothing on the way back.
/// #[kernel(grad)]
/// fn quantise(#[each] x: &mut f32) {
///     *x += detach(x.round() - *x);
/// }
/// ```
#[must_use]
pub fn detach<T>(x: T) -> T {
    x
}

/// The numbers that subgroup arithmetic takes: `u32`, `i32` and `f32`. Integers wrap.
#[diagnostic::on_unimplemented(
    message = "subgroup arithmetic does not take `{Self}`",
    note = "it takes `u32`, `i32` and `f32`; for other types, combine `subgroup_shuffle`s"
)]
pub trait SubgroupNumber: Sealed + Copy {
    #[doc(hidden)]
    const IDENTITIES: [Self; 2];
}

/// The numbers that bitwise subgroup operations take: `u32` and `i32`.
pub trait SubgroupInteger: SubgroupNumber {}

impl SubgroupNumber for u32 {
    const IDENTITIES: [Self; 2] = [0, 1];
}

impl SubgroupNumber for i32 {
    const IDENTITIES: [Self; 2] = [0, 1];
}

impl SubgroupNumber for f32 {
    const IDENTITIES: [Self; 2] = [0.0, 1.0];
}

impl SubgroupInteger for u32 {}
impl SubgroupInteger for i32 {}

thread_local! {
    /// The CPU executor sets it while it calls a kernel's own function.
    pub(crate) static GROUP_SIZE: Cell<[usize; 3]> = const { Cell::new([1; 3]) };
}

/// How many threads a workgroup has along each axis.
#[must_use]
pub fn group_size() -> [usize; 3] {
    GROUP_SIZE.get()
}

/// How many threads a whole subgroup has. A workgroup's last one may have fewer.
#[must_use]
pub fn subgroup_size() -> usize {
    1
}

/// This thread's place in its subgroup.
#[must_use]
pub fn subgroup_lane() -> usize {
    0
}

/// This subgroup's place in the workgroup.
#[must_use]
pub fn subgroup_index() -> usize {
    0
}

/// How many subgroups the workgroup has.
#[must_use]
pub fn subgroup_count() -> usize {
    1
}

/// Operations that give a lone thread its own value back.
macro_rules! collectives {
    ($($(#[$doc:meta])* $name:ident<$bound:ident>($($argument:ident)?);)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name<T: $bound>(x: T $(, $argument: usize)?) -> T {
            $(let _ = $argument;)?
            x
        }
    )*};
}

collectives! {
    /// The sum of `x` over the subgroup.
    subgroup_sum<SubgroupNumber>();
    /// The product of `x` over the subgroup.
    subgroup_product<SubgroupNumber>();
    /// The least `x` in the subgroup.
    subgroup_min<SubgroupNumber>();
    /// The greatest `x` in the subgroup.
    subgroup_max<SubgroupNumber>();
    /// The sum of `x` over this lane and those below it.
    subgroup_inclusive_sum<SubgroupNumber>();
    /// The product of `x` over this lane and those below it.
    subgroup_inclusive_product<SubgroupNumber>();
    /// The bits of `x` that are set in every lane.
    subgroup_and<SubgroupInteger>();
    /// The bits of `x` that are set in some lane.
    subgroup_or<SubgroupInteger>();
    /// The bits of `x` that are set in an odd number of lanes.
    subgroup_xor<SubgroupInteger>();
    /// The first lane's `x`.
    subgroup_first<Copy>();
    /// The `x` of `lane`, or some value if there is no such lane.
    subgroup_shuffle<Copy>(lane);
    /// The `x` of the lane `distance` below this one, or some value if there is none.
    subgroup_shuffle_up<Copy>(distance);
    /// The `x` of the lane `distance` above this one, or some value if there is none.
    subgroup_shuffle_down<Copy>(distance);
    /// The `x` of lane `subgroup_lane() ^ mask`, or some value if there is none.
    subgroup_shuffle_xor<Copy>(mask);
}

/// The sum of `x` over the lanes below this one.
#[must_use]
pub fn subgroup_exclusive_sum<T: SubgroupNumber>(x: T) -> T {
    let _ = x;
    T::IDENTITIES[0]
}

/// The product of `x` over the lanes below this one.
#[must_use]
pub fn subgroup_exclusive_product<T: SubgroupNumber>(x: T) -> T {
    let _ = x;
    T::IDENTITIES[1]
}

/// Whether `condition` holds in every lane.
#[must_use]
pub fn subgroup_all(condition: bool) -> bool {
    condition
}

/// Whether `condition` holds in some lane.
#[must_use]
pub fn subgroup_any(condition: bool) -> bool {
    condition
}

/// One bit for each lane in which `condition` holds: lane `i` is bit `i % 32` of word `i / 32`.
#[must_use]
pub fn subgroup_ballot(condition: bool) -> [u32; 4] {
    [condition.into(), 0, 0, 0]
}

/// Reads shared memory between two barriers. Every thread gets the same value, so it may decide
/// whether a later [`barrier`](crate::barrier) is reached.
#[must_use]
pub fn uniform_load<T: Copy>(shared: &T) -> T {
    *shared
}

/// The dot product of the four `u8`s packed in `a` and the four in `b`.
#[must_use]
pub fn dot4_u8(a: u32, b: u32) -> u32 {
    let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
    pairs.map(|(a, b)| u32::from(a) * u32::from(b)).sum()
}

/// The dot product of the four `i8`s packed in `a` and the four in `b`.
///
/// ```
/// let packed = |bytes: [i8; 4]| u32::from_le_bytes(bytes.map(i8::cast_unsigned));
/// assert_eq!(kernelgraph::ops::dot4_i8(packed([1, 2, 3, 4]), packed([1, -1, 1, -1])), -2);
/// ```
#[must_use]
pub fn dot4_i8(a: u32, b: u32) -> i32 {
    let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
    pairs.map(|(a, b)| i32::from(a.cast_signed()) * i32::from(b.cast_signed())).sum()
}

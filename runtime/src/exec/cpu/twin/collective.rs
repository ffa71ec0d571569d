//! The operations at which a thread waits for others: barriers, and those of subgroups.

pub use kernelgraph_abi::SubgroupOp;

/// How many threads a subgroup has, unless a [`Sanitizer`](super::Sanitizer) says otherwise.
pub(crate) const SUBGROUP_SIZE: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ThreadState {
    Ready,
    AtBarrier(Point),
    AtSubgroup(Point, Meeting),
    Finished,
}

/// A collective operation of the twin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Point {
    /// Unique, and rising through the kernel's text.
    pub id: u32,
    pub place: u16,
}

/// What the threads of a subgroup wait to do together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meeting {
    Exchange(SubgroupOp, Number),
    /// A matrix operation, for which they only have to come together.
    Matrix,
}

/// How to read the bits that the threads give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Unsigned,
    Signed,
    Float,
}

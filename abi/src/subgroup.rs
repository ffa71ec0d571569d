//! What the threads of a subgroup can do together.

/// On `u32`, `i32` or `f32`; the bitwise ones on the integers; `All`, `Any` and `Ballot` on `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubgroupOp {
    Add,
    Mul,
    Min,
    Max,
    And,
    Or,
    Xor,
    All,
    Any,
    InclusiveAdd,
    ExclusiveAdd,
    InclusiveMul,
    ExclusiveMul,
    /// Gives a `[u32; 4]`.
    Ballot,
    BroadcastFirst,
    /// A shuffle from a lane that does not exist gives some value.
    Shuffle,
    ShuffleUp,
    ShuffleDown,
    ShuffleXor,
}

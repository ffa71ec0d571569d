//! The IR's operators. Each has one result for every input, on every device.

use super::Operand;

pub use kernelgraph_abi::SubgroupOp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Wraps for integers.
    Neg,
    /// Of a `bool`, or of every bit of an integer.
    Not,
}

/// Both operands have one type, except that a shift's count is a `u32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// For integers, `x / 0` is `x` and `MIN / -1` is `MIN`.
    Div,
    /// Of integers only: `x % 0` and `MIN % -1` are 0.
    Rem,
    /// `And`, `Or` and `Xor` take integers or `bool`s.
    And,
    Or,
    Xor,
    /// The count is taken modulo the width.
    Shl,
    Shr,
    /// Comparisons take any scalar but `f16`.
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    /// As Rust and WGSL spell it.
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">="]
            [self as usize]
    }
}

/// The functions from which the front end builds Rust's methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MathFn {
    /// `Min` and `Max` take any integer type, or floats that are not NaN.
    Min,
    Max,
    // Of one `u32`.
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    ReverseBits,
    // Of two `u32`s, four bytes each; they give a `u32` and an `i32`.
    Dot4U8,
    Dot4I8,
    // Of `f32` or `f64`.
    Abs,
    Floor,
    Ceil,
    Trunc,
    RoundTiesEven,
    Sqrt,
    /// `a * b + c`, rounded once.
    MulAdd,
    /// `MulAdd`, where `c` is within a factor of two of `-a * b` and far from both ends of the
    /// range. That is cheap even on a device that does not fuse.
    Residual,
    /// Any float or `u32` as it is, but a driver cannot tell what it was made from. Nor can it tell that
    /// fences with different keys give one value. A key is from 1 to 15.
    Fence(u8),
    // Of `f32` only: the hardware's approximations, with WGSL's error and domain.
    FastDiv,
    FastSqrt,
    InverseSqrt,
    Exp,
    Exp2,
    Ln,
    Log2,
    Pow,
    Sin,
    Cos,
}

/// Each is a `usize`. An axis is 0, 1 or 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ThreadValue {
    /// `x + width * (y + height * z)` over the global id and the grid's size.
    GlobalIndex,
    LocalIndex,
    GroupIndex,
    GlobalId(u8),
    LocalId(u8),
    GroupId(u8),
    /// Threads that run along the axis.
    GridSize(u8),
    SubgroupSize,
    /// This thread's place in its subgroup.
    SubgroupLane,
    /// The subgroup's place in the workgroup.
    SubgroupIndex,
    SubgroupCount,
}

/// On `u32`, `i32`, `u64` and `i64`; `f32` has `Load`, `Swap`, `Add` and `Sub`.
#[derive(Clone, Copy, Debug)]
pub enum AtomicOp {
    Load,
    Update(AtomicUpdate, Operand),
    /// Never fails spuriously: it stored `new` exactly if the old value equals `current`.
    CompareExchange {
        current: Operand,
        new: Operand,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicUpdate {
    Swap,
    Add,
    Sub,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl MathFn {
    /// The key of a [fence](Self::Fence) before a cast.
    pub const CAST_KEY: u8 = 9;
}

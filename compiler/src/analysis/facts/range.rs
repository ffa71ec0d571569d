//! Intervals with known low zero bits, and what each operation makes of them.
//!
//! Arithmetic wraps: a result that may leave its type says nothing but the type's own bounds.

use crate::analysis::query::constant;
use crate::ir::{BinaryOp, Expr, Literal, MathFn, Operand, Scalar, UnaryOp, fold};

/// The values from `low` to `high`, inclusive, whose lowest `zeros` bits are clear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i128,
    pub high: i128,
    pub zeros: u32,
}

/// No type is wider, so this many zeros make the number 0.
pub const ALL_ZEROS: u32 = 64;

impl Range {
    /// Wider than any integer type. It also stands for whatever is not an integer.
    pub const ANY: Self = Self::new(-(1 << 65), 1 << 65);

    pub const fn new(low: i128, high: i128) -> Self {
        Self { low, high, zeros: 0 }
    }

    pub fn exactly(value: i128) -> Self {
        Self { low: value, high: value, zeros: value.trailing_zeros().min(ALL_ZEROS) }
    }

    pub fn of_type(scalar: Scalar) -> Self {
        if scalar.is_float() {
            return Self::ANY;
        }
        let (low, high) = fold::bounds(scalar);
        Self::new(low, high)
    }

    pub fn within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    /// What is in both. Where nothing is, the code is unreachable, and `self` will do.
    pub fn meet(self, other: Self) -> Self {
        let zeros = self.zeros.max(other.zeros);
        let mask = (1 << zeros) - 1;
        let (low, high) =
            ((self.low.max(other.low) + mask) & !mask, self.high.min(other.high) & !mask);
        if low <= high { Self { low, high, zeros } } else { self }
    }

    pub fn join(self, other: Self) -> Self {
        let zeros = self.zeros.min(other.zeros);
        Self { low: self.low.min(other.low), high: self.high.max(other.high), zeros }
    }

    /// The result of `Add`, `Sub` or `Mul` as whole numbers, if an `i128` holds it.
    pub fn unwrapped(self, op: BinaryOp, other: Self) -> Option<Self> {
        match op {
            BinaryOp::Add => Some(Self::new(self.low + other.low, self.high + other.high)),
            BinaryOp::Sub => Some(Self::new(self.low - other.high, self.high - other.low)),
            BinaryOp::Mul => self.corners(other, i128::checked_mul),
            _ => None,
        }
    }

    /// For an operation that is monotonic in each operand.
    fn corners(self, other: Self, op: fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let (a, b) = (op(self.low, other.low)?, op(self.low, other.high)?);
        let (c, d) = (op(self.high, other.low)?, op(self.high, other.high)?);
        Some(Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d)))
    }

    fn wrapped(self, scalar: Scalar) -> Option<Self> {
        let wrap = |value| Literal::integer(scalar, value).to_integer();
        let (low, high) = (wrap(self.low), wrap(self.high));
        (self.high.checked_sub(self.low)? == high - low).then_some(Self::new(low, high))
    }

    /// The range of an expression of an integer type, given those of its operands.
    pub fn of_expr(expr: &Expr, scalar: Scalar, of: &impl Fn(Operand) -> Self) -> Self {
        let all = Self::of_type(scalar);
        let bounds = match interval(expr, scalar, of) {
            Some(exact) if exact.within(all) => exact,
            exact => exact.and_then(|exact| exact.wrapped(scalar)).unwrap_or(all),
        };
        bounds.meet(Self { zeros: low_zeros(expr, &|operand| of(operand).zeros), ..Self::ANY })
    }
}

fn interval(expr: &Expr, scalar: Scalar, of: &impl Fn(Operand) -> Range) -> Option<Range> {
    Some(match *expr {
        Expr::Cast(a) | Expr::Bitcast(a) => of(a),
        Expr::Unary(UnaryOp::Neg, a) => Range::new(-of(a).high, -of(a).low),
        Expr::Unary(UnaryOp::Not, a) => Range::new(!of(a).high, !of(a).low),
        Expr::Binary(op, a, b) => binary(op, of(a), of(b), scalar.bits())?,
        Expr::Select { then, otherwise, .. } => of(then).join(of(otherwise)),
        Expr::Math(MathFn::Min, ref args) => {
            of(args[0]).corners(of(args[1]), |a, b| Some(a.min(b)))?
        }
        Expr::Math(MathFn::Max, ref args) => {
            of(args[0]).corners(of(args[1]), |a, b| Some(a.max(b)))?
        }
        Expr::Math(MathFn::CountOnes, _) => Range::new(0, 32),
        Expr::Math(MathFn::LeadingZeros | MathFn::TrailingZeros, ref args) => {
            Range::new(0, if of(args[0]).low > 0 { 31 } else { 32 })
        }
        _ => return None,
    })
}

fn binary(op: BinaryOp, a: Range, b: Range, bits: u32) -> Option<Range> {
    let counts = Range::new(0, i128::from(bits) - 1);
    let count = if b.within(counts) { b } else { counts };
    match op {
        // Dividing by zero is dividing by one.
        BinaryOp::Div if b.low >= 0 => {
            a.corners(Range::new(b.low.max(1), b.high.max(1)), i128::checked_div)
        }
        BinaryOp::Rem if b.low >= 0 => {
            let most = (b.high - 1).max(0);
            Some(Range::new(a.low.clamp(-most, 0), a.high.clamp(0, most)))
        }
        BinaryOp::And => {
            let highs = [a, b].into_iter().filter(|side| side.low >= 0).map(|side| side.high);
            Some(Range::new(0, highs.min()?))
        }
        BinaryOp::Or | BinaryOp::Xor if a.low >= 0 && b.low >= 0 => {
            let ones = (1 << (i128::BITS - a.high.max(b.high).leading_zeros())) - 1;
            let low = if op == BinaryOp::Or { a.low.max(b.low) } else { 0 };
            Some(Range::new(low, (a.high + b.high).min(ones)))
        }
        BinaryOp::Shl => a.corners(count, |value, count| value.checked_mul(1 << count)),
        BinaryOp::Shr => a.corners(count, |value, count| Some(value >> count)),
        _ => a.unwrapped(op, b),
    }
}

/// How many low bits of an integer expression are clear, given that of each operand.
pub fn low_zeros(expr: &Expr, of: &impl Fn(Operand) -> u32) -> u32 {
    // The rewriter has reduced every literal count modulo the width.
    let literal_count = |count| constant(count).map(|count| count as u32);
    let zeros = match *expr {
        Expr::Cast(a) | Expr::Bitcast(a) | Expr::Unary(UnaryOp::Neg, a) => of(a),
        Expr::Binary(BinaryOp::Mul, a, b) => of(a) + of(b),
        Expr::Binary(BinaryOp::Add, a, b) if a == b => of(a) + 1,
        Expr::Binary(BinaryOp::And, a, b) => of(a).max(of(b)),
        Expr::Binary(BinaryOp::Shl, a, b) => of(a) + literal_count(b).unwrap_or(0),
        Expr::Binary(BinaryOp::Shr, a, b) => {
            literal_count(b).map_or(0, |by| of(a).saturating_sub(by))
        }
        Expr::Binary(BinaryOp::Div, a, b) => match constant(b) {
            Some(by) if by.count_ones() == 1 => of(a).saturating_sub(by.trailing_zeros()),
            _ => 0,
        },
        Expr::Binary(op, a, b) if !op.is_comparison() => of(a).min(of(b)),
        Expr::Select { then, otherwise, .. } => of(then).min(of(otherwise)),
        Expr::Math(MathFn::Min | MathFn::Max, ref args) => of(args[0]).min(of(args[1])),
        _ => 0,
    };
    zeros.min(ALL_ZEROS)
}

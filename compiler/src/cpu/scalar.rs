//! Rust's spelling of scalars and their operators, with the IR's meaning: none of them panics.
//!
//! Every text that comes in or goes out binds as tightly as a method call.

use crate::ir::{BinaryOp, Literal, MathFn, Scalar, UnaryOp};

/// A kernel's `usize` has 64 bits on every host, as it has on a GPU. That of wasm has 32.
pub fn name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Usize => "u64",
        Scalar::Isize => "i64",
        _ => scalar.name(),
    }
}

pub fn literal(literal: Literal) -> String {
    let (name, bits) = (name(literal.scalar), literal.bits);
    let text = match literal.scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::F32 if f32::from_bits(bits as u32).is_finite() => {
            format!("{:?}f32", f32::from_bits(bits as u32))
        }
        Scalar::F64 if f64::from_bits(bits).is_finite() => format!("{:?}f64", f64::from_bits(bits)),
        Scalar::F16 | Scalar::F32 | Scalar::F64 => format!("{name}::from_bits({bits})"),
        _ => format!("{}{name}", literal.to_integer()),
    };
    if text.starts_with('-') { format!("({text})") } else { text }
}

/// How many bits it takes in memory.
pub fn width(scalar: Scalar) -> u32 {
    scalar.bits().max(8)
}

/// As the unsigned integer of its [`width`].
pub fn to_bits(scalar: Scalar, value: &str) -> String {
    match scalar {
        Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => value.to_owned(),
        Scalar::F16 | Scalar::F32 | Scalar::F64 => format!("{value}.to_bits()"),
        _ => format!("({value} as u{})", width(scalar)),
    }
}

pub fn from_bits(scalar: Scalar, bits: &str) -> String {
    match scalar {
        Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => bits.to_owned(),
        Scalar::F16 | Scalar::F32 | Scalar::F64 => format!("{}::from_bits({bits})", scalar.name()),
        Scalar::Bool => format!("({bits}!=0)"),
        _ => format!("({bits} as {})", name(scalar)),
    }
}

pub fn unary(op: UnaryOp, scalar: Scalar, a: &str) -> String {
    match op {
        UnaryOp::Neg if scalar.is_integer() => format!("{a}.wrapping_neg()"),
        UnaryOp::Neg => format!("(-{a})"),
        UnaryOp::Not => format!("(!{a})"),
    }
}

/// `is_safe_divisor` says that `b` is known to be above zero.
pub fn binary(op: BinaryOp, scalar: Scalar, a: &str, b: &str, is_safe_divisor: bool) -> String {
    use BinaryOp::{Add, Div, Mul, Rem, Shl, Shr, Sub};
    match op {
        Add | Sub | Mul | Shl | Shr if scalar.is_integer() => {
            format!("{a}.wrapping_{}({b})", method(op))
        }
        Div if scalar.is_integer() && !is_safe_divisor => {
            format!("({{let n={a};n.checked_div({b}).unwrap_or(n)}})")
        }
        Rem if scalar.is_integer() && !is_safe_divisor => {
            format!("{a}.checked_rem({b}).unwrap_or(0)")
        }
        _ => format!("({a} {} {b})", op.symbol()),
    }
}

pub fn overflows(op: BinaryOp, a: &str, b: &str) -> String {
    format!("{a}.overflowing_{}({b}).1", method(op))
}

fn method(op: BinaryOp) -> String {
    format!("{op:?}").to_lowercase()
}

pub fn cast(from: Scalar, to: Scalar, a: &str) -> String {
    match (from, to) {
        _ if from == to => a.to_owned(),
        (Scalar::F16, _) => cast(Scalar::F32, to, &format!("{a}.to_f32()")),
        (_, Scalar::F16) => format!("f16::from_f32({})", cast(from, Scalar::F32, a)),
        (Scalar::Bool, Scalar::F32 | Scalar::F64) => format!("({a} as u8 as {})", to.name()),
        _ => format!("({a} as {})", name(to)),
    }
}

pub fn math(function: MathFn, scalar: Scalar, arguments: &str) -> String {
    let method = match function {
        MathFn::Dot4U8 => return format!("dot4_u8({arguments})"),
        MathFn::Dot4I8 => return format!("dot4_i8({arguments})"),
        MathFn::InverseSqrt => return format!("f32::sqrt({arguments}).recip()"),
        MathFn::FastDiv => return format!("::core::ops::Div::div({arguments})"),
        MathFn::Fence(_) => return format!("::core::convert::identity({arguments})"),
        MathFn::Min => "min",
        MathFn::Max => "max",
        MathFn::CountOnes => "count_ones",
        MathFn::LeadingZeros => "leading_zeros",
        MathFn::TrailingZeros => "trailing_zeros",
        MathFn::ReverseBits => "reverse_bits",
        MathFn::Abs => "abs",
        MathFn::Floor => "floor",
        MathFn::Ceil => "ceil",
        MathFn::Trunc => "trunc",
        MathFn::RoundTiesEven => "round_ties_even",
        MathFn::Sqrt | MathFn::FastSqrt => "sqrt",
        MathFn::MulAdd | MathFn::Residual => "mul_add",
        MathFn::Exp => "exp",
        MathFn::Exp2 => "exp2",
        MathFn::Ln => "ln",
        MathFn::Log2 => "log2",
        MathFn::Pow => "powf",
        MathFn::Sin => "sin",
        MathFn::Cos => "cos",
    };
    format!("{}::{method}({arguments})", name(scalar))
}

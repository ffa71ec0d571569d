//! The IR's scalar operations on literals: the one definition of what each computes.
//!
//! A function gives `None` only for operands of a type that the operation does not take.

use super::{BinaryOp, Literal, MathFn, Scalar, UnaryOp};
use half::f16;
use std::cmp::Ordering;

/// The least and the greatest value of an integer type or of `bool`.
pub fn bounds(scalar: Scalar) -> (i128, i128) {
    let bits = scalar.bits();
    if scalar.is_signed() {
        (-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
    } else {
        (0, (1 << bits) - 1)
    }
}

/// `value`, rounded to `f32` or kept as `f64`.
pub fn float(scalar: Scalar, value: f64) -> Option<Literal> {
    match scalar {
        Scalar::F32 => Some(single(value as f32)),
        Scalar::F64 => Some(Literal { scalar, bits: value.to_bits() }),
        _ => None,
    }
}

/// The number that an `f32` or an `f64` stands for.
pub fn to_float(literal: Literal) -> Option<f64> {
    match literal.scalar {
        Scalar::F32 => to_single(literal).map(f64::from),
        Scalar::F64 => Some(f64::from_bits(literal.bits)),
        _ => None,
    }
}

fn single(value: f32) -> Literal {
    Literal { scalar: Scalar::F32, bits: value.to_bits().into() }
}

fn to_single(literal: Literal) -> Option<f32> {
    (literal.scalar == Scalar::F32).then(|| f32::from_bits(literal.bits as u32))
}

pub fn unary(op: UnaryOp, a: Literal) -> Option<Literal> {
    match (op, a.scalar.is_float()) {
        (UnaryOp::Neg, true) => Some(Literal { bits: a.bits ^ sign_bit(a.scalar), ..a }),
        (UnaryOp::Neg, false) => Some(Literal::integer(a.scalar, -a.to_integer())),
        (UnaryOp::Not, true) => None,
        (UnaryOp::Not, false) => Some(Literal::integer(a.scalar, !a.to_integer())),
    }
}

fn sign_bit(scalar: Scalar) -> u64 {
    1 << (scalar.bits() - 1)
}

pub fn binary(op: BinaryOp, a: Literal, b: Literal) -> Option<Literal> {
    if a.scalar.is_float() {
        return float_binary(op, a.scalar, to_float(a)?, to_float(b)?);
    }
    let (x, y) = (a.to_integer(), b.to_integer());
    let count = y as u32 % a.scalar.bits();
    let value = match op {
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        BinaryOp::Mul => x.wrapping_mul(y),
        BinaryOp::Div => x.checked_div(y).unwrap_or(x),
        BinaryOp::Rem => x.checked_rem(y).unwrap_or(0),
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        BinaryOp::Shl => x << count,
        BinaryOp::Shr => x >> count,
        _ => return compare(op, Some(x.cmp(&y))),
    };
    Some(Literal::integer(a.scalar, value))
}

/// An `f64` holds over twice the digits of an `f32`, so rounding twice changes none of these.
fn float_binary(op: BinaryOp, scalar: Scalar, x: f64, y: f64) -> Option<Literal> {
    match op {
        BinaryOp::Add => float(scalar, x + y),
        BinaryOp::Sub => float(scalar, x - y),
        BinaryOp::Mul => float(scalar, x * y),
        BinaryOp::Div => float(scalar, x / y),
        _ => compare(op, x.partial_cmp(&y)),
    }
}

fn compare(op: BinaryOp, order: Option<Ordering>) -> Option<Literal> {
    let test = match op {
        BinaryOp::Eq => Ordering::is_eq,
        BinaryOp::Ne => Ordering::is_ne,
        BinaryOp::Lt => Ordering::is_lt,
        BinaryOp::Le => Ordering::is_le,
        BinaryOp::Gt => Ordering::is_gt,
        BinaryOp::Ge => Ordering::is_ge,
        _ => return None,
    };
    Some(Literal::bool(order.map_or(op == BinaryOp::Ne, test)))
}

pub fn overflows(op: BinaryOp, a: Literal, b: Literal) -> Option<Literal> {
    let (x, y) = (a.to_integer(), b.to_integer());
    let exact = match op {
        _ if !a.scalar.is_integer() => return None,
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        BinaryOp::Mul => x.saturating_mul(y),
        _ => return None,
    };
    let (min, max) = bounds(a.scalar);
    Some(Literal::bool(exact < min || exact > max))
}

pub fn cast(a: Literal, to: Scalar) -> Option<Literal> {
    match (a.scalar, to) {
        (from, to) if from == to => Some(a),
        (Scalar::F16, Scalar::F32) => Some(single(f16::from_bits(a.bits as u16).to_f32())),
        (Scalar::F32, Scalar::F16) => {
            Some(Literal { scalar: to, bits: f16::from_f32(to_single(a)?).to_bits().into() })
        }
        (Scalar::F16, _) | (_, Scalar::F16 | Scalar::Bool) => None,
        (from, to) if from.is_float() && to.is_float() => float(to, to_float(a)?),
        (from, to) if from.is_float() => {
            let (min, max) = bounds(to);
            Some(Literal::integer(to, (to_float(a)? as i128).clamp(min, max)))
        }
        (_, Scalar::F32) => Some(single(a.to_integer() as f32)),
        (_, Scalar::F64) => float(to, a.to_integer() as f64),
        _ => Some(Literal::integer(to, a.to_integer())),
    }
}

pub fn bitcast(a: Literal, to: Scalar) -> Option<Literal> {
    (a.scalar.bits() == to.bits()).then(|| Literal::integer(to, a.bits.into()))
}

pub fn math(function: MathFn, args: &[Literal]) -> Option<Literal> {
    let first = *args.first()?;
    if !first.scalar.is_float() {
        return integer_math(function, args);
    }
    let arg = |index: usize| to_float(*args.get(index)?);
    let x = arg(0)?;
    let value = match function {
        MathFn::Min => x.min(arg(1)?),
        MathFn::Max => x.max(arg(1)?),
        MathFn::Abs => {
            return Some(Literal { bits: first.bits & !sign_bit(first.scalar), ..first });
        }
        MathFn::Floor => x.floor(),
        MathFn::Ceil => x.ceil(),
        MathFn::Trunc => x.trunc(),
        MathFn::RoundTiesEven => x.round_ties_even(),
        MathFn::Sqrt | MathFn::FastSqrt => x.sqrt(),
        MathFn::FastDiv => x / arg(1)?,
        MathFn::MulAdd | MathFn::Residual if first.scalar == Scalar::F32 => {
            (x as f32).mul_add(arg(1)? as f32, arg(2)? as f32).into()
        }
        MathFn::MulAdd | MathFn::Residual => x.mul_add(arg(1)?, arg(2)?),
        MathFn::InverseSqrt => x.sqrt().recip(),
        MathFn::Exp => x.exp(),
        MathFn::Exp2 => x.exp2(),
        MathFn::Ln => x.ln(),
        MathFn::Log2 => x.log2(),
        MathFn::Pow => x.powf(arg(1)?),
        MathFn::Sin => x.sin(),
        MathFn::Cos => x.cos(),
        MathFn::Fence(_) => return Some(first),
        MathFn::CountOnes
        | MathFn::LeadingZeros
        | MathFn::TrailingZeros
        | MathFn::ReverseBits
        | MathFn::Dot4U8
        | MathFn::Dot4I8 => return None,
    };
    float(first.scalar, value)
}

fn integer_math(function: MathFn, args: &[Literal]) -> Option<Literal> {
    let arg = |index: usize| args.get(index).map(|literal| literal.to_integer());
    let (scalar, x) = (args.first()?.scalar, arg(0)?);
    let dot = |widen: fn(u8) -> i128| {
        let pairs = (x as u32).to_le_bytes().into_iter().zip((arg(1)? as u32).to_le_bytes());
        Some(pairs.map(|(a, b)| widen(a) * widen(b)).sum())
    };
    let value = match function {
        MathFn::Min => x.min(arg(1)?),
        MathFn::Max => x.max(arg(1)?),
        MathFn::CountOnes => (x as u32).count_ones().into(),
        MathFn::LeadingZeros => (x as u32).leading_zeros().into(),
        MathFn::TrailingZeros => (x as u32).trailing_zeros().into(),
        MathFn::ReverseBits => (x as u32).reverse_bits().into(),
        MathFn::Dot4U8 => dot(i128::from)?,
        MathFn::Dot4I8 => {
            return Some(Literal::integer(Scalar::I32, dot(|byte| byte.cast_signed().into())?));
        }
        MathFn::Fence(_) => x,
        MathFn::Abs
        | MathFn::Floor
        | MathFn::Ceil
        | MathFn::Trunc
        | MathFn::RoundTiesEven
        | MathFn::Sqrt
        | MathFn::MulAdd
        | MathFn::Residual
        | MathFn::FastDiv
        | MathFn::FastSqrt
        | MathFn::InverseSqrt
        | MathFn::Exp
        | MathFn::Exp2
        | MathFn::Ln
        | MathFn::Log2
        | MathFn::Pow
        | MathFn::Sin
        | MathFn::Cos => return None,
    };
    Some(Literal::integer(scalar, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_of_bytes_matches_rust() {
        let literal = |value: i8| Literal::integer(Scalar::I8, value.into());
        for (x, y) in (i8::MIN..=i8::MAX).flat_map(|x| (i8::MIN..=i8::MAX).map(move |y| (x, y))) {
            let (a, b) = (literal(x), literal(y));
            for (op, expected) in [
                (BinaryOp::Sub, x.wrapping_sub(y)),
                (BinaryOp::Mul, x.wrapping_mul(y)),
                (BinaryOp::Div, if y == 0 { x } else { x.wrapping_div(y) }),
                (BinaryOp::Rem, if y == 0 { 0 } else { x.wrapping_rem(y) }),
                (BinaryOp::Shl, x.wrapping_shl(y as u32)),
                (BinaryOp::Shr, x.wrapping_shr(y as u32)),
            ] {
                assert_eq!(binary(op, a, b), Some(literal(expected)), "{x} {op:?} {y}");
            }
            let overflowed = Literal::bool(x.checked_mul(y).is_none());
            assert_eq!(overflows(BinaryOp::Mul, a, b), Some(overflowed));
        }
    }

    #[test]
    fn usize_has_the_width_of_the_host() {
        let n = Literal::integer(Scalar::Usize, 100_000);
        assert_eq!(binary(BinaryOp::Mul, n, n).map(|literal| literal.bits), Some(10_000_000_000));
    }

    #[test]
    fn casts_saturate_and_round_once() {
        let to = |value, scalar| cast(single(value), scalar).map(|x| x.to_integer());
        assert_eq!(to(f32::NAN, Scalar::I32), Some(0));
        assert_eq!(to(1e20, Scalar::Usize), Some(u64::MAX.into()));
        assert_eq!(to(-300.0, Scalar::I8), Some(-128));
        let above_a_tie = (1_u64 << 60) + (1 << 36) + 1;
        let rounded = cast(Literal::integer(Scalar::U64, above_a_tie.into()), Scalar::F32);
        assert_eq!(rounded, Some(single(above_a_tie as f32)));
    }
}

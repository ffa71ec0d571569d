//! The operators, casts and intrinsics of `u128` and `i128`, which `lower/wide.rs` calls by name.
//!
//! Like the IR's, they never fault: they wrap, `x / 0` is `x`, and `x % 0` is 0.

fn wide_bit_width<W>() -> u32 {
    128
}

fn wide_not<W>(a: W) -> W {
    W { low: !a.low, high: !a.high }
}
fn wide_and<W>(a: W, b: W) -> W {
    W { low: a.low & b.low, high: a.high & b.high }
}
fn wide_or<W>(a: W, b: W) -> W {
    W { low: a.low | b.low, high: a.high | b.high }
}
fn wide_xor<W>(a: W, b: W) -> W {
    W { low: a.low ^ b.low, high: a.high ^ b.high }
}

// A `u64` takes its count modulo 64.
fn wide_shl<W>(a: W, count: u32) -> W {
    let low = a.low << count;
    if count & 64 == 0 {
        W { low, high: a.high << count | a.low >> 1 >> !count }
    } else {
        W { low: 0, high: low }
    }
}
fn wide_shr<W>(a: W, count: u32) -> W {
    let high = if W::IS_SIGNED { ((a.high as i64) >> count) as u64 } else { a.high >> count };
    if count & 64 == 0 {
        W { low: a.low >> count | a.high << 1 << !count, high }
    } else {
        W { low: high, high: if is_below_zero(a) { !0 } else { 0 } }
    }
}

fn is_below_zero<W>(a: W) -> bool {
    W::IS_SIGNED && (a.high as i64) < 0
}
fn wide_eq<W>(a: W, b: W) -> bool {
    (a.low == b.low) & (a.high == b.high)
}
fn wide_ne<W>(a: W, b: W) -> bool {
    !(a == b)
}
fn wide_lt<W>(a: W, b: W) -> bool {
    let is_less = if W::IS_SIGNED { (a.high as i64) < (b.high as i64) } else { a.high < b.high };
    is_less | (a.high == b.high) & (a.low < b.low)
}
fn wide_gt<W>(a: W, b: W) -> bool {
    b < a
}
fn wide_le<W>(a: W, b: W) -> bool {
    !(b < a)
}
fn wide_ge<W>(a: W, b: W) -> bool {
    !(a < b)
}
fn wide_math_min<W>(a: W, b: W) -> W {
    if b < a { b } else { a }
}
fn wide_math_max<W>(a: W, b: W) -> W {
    if b < a { a } else { b }
}

fn wide_add<W>(a: W, b: W) -> W {
    let low = a.low + b.low;
    W { low, high: a.high + b.high + (low < a.low) as u64 }
}
fn wide_sub<W>(a: W, b: W) -> W {
    W { low: a.low - b.low, high: a.high - b.high - (a.low < b.low) as u64 }
}
fn wide_neg<W>(a: W) -> W {
    wide_sub(0, a)
}
fn wide_mul<W>(a: W, b: W) -> W {
    W { low: a.low * b.low, high: high_product(a.low, b.low) + a.low * b.high + a.high * b.low }
}

#[outline]
fn high_product(a: u64, b: u64) -> u64 {
    let digits = |x: u64| (x as u32 as u64, x >> 32);
    let ((a0, a1), (b0, b1)) = (digits(a), digits(b));
    let first = a1 * b0 + (a0 * b0 >> 32);
    let second = a0 * b1 + digits(first).0;
    a1 * b1 + (first >> 32) + (second >> 32)
}

fn wide_add_overflows<W>(a: W, b: W) -> bool {
    (a + b < a) != is_below_zero(b)
}
fn wide_sub_overflows<W>(a: W, b: W) -> bool {
    (a - b > a) != is_below_zero(b)
}
#[outline]
fn wide_mul_overflows<W>(a: W, b: W) -> bool {
    let (x, y) = (wide_size(a), wide_size(b));
    let is_long = (x.high != 0) & (y.high != 0)
        | mul_overflows(x.high, y.low)
        | mul_overflows(x.low, y.high)
        | add_overflows(high_product(x.low, y.low), x.high * y.low + x.low * y.high);
    let is_negative = is_below_zero(a) != is_below_zero(b);
    is_long | (W::IS_SIGNED && x * y > W::MAX as u128 + is_negative as u128)
}

fn wide_size<W>(a: W) -> u128 {
    negated_if(is_below_zero(a), a as u128)
}
fn negated_if(is_negative: bool, a: u128) -> u128 {
    if is_negative { -a } else { a }
}
fn wide_div<W>(a: W, b: W) -> W {
    let (quotient, _) = long_division(wide_size(a), wide_size(b));
    negated_if(is_below_zero(a) != is_below_zero(b), quotient) as W
}
fn wide_rem<W>(a: W, b: W) -> W {
    let (_, rest) = long_division(wide_size(a), wide_size(b));
    negated_if(is_below_zero(a), rest) as W
}

// The quotient and the remainder, with one pass for each bit of the quotient.
#[outline]
fn long_division(a: u128, b: u128) -> (u128, u128) {
    if b == 0 {
        return (a, 0);
    }
    if a < b {
        return (0, a);
    }
    if a.high == 0 {
        let quotient = a.low / b.low;
        return (quotient as u128, (a.low - quotient * b.low) as u128);
    }
    let distance = b.leading_zeros() - a.leading_zeros();
    let (mut quotient, mut rest, mut divisor) = (0u128, a, b << distance);
    for _ in 0..distance + 1 {
        quotient <<= 1u32;
        if rest >= divisor {
            rest -= divisor;
            quotient.low |= 1;
        }
        divisor >>= 1u32;
    }
    (quotient, rest)
}

fn wide_from_integer<W, T>(x: T) -> W {
    W { low: x as u64, high: if T::IS_SIGNED { ((x as i64) >> 63) as u64 } else { 0 } }
}
fn wide_to_integer<W, T>(a: W) -> T {
    a.low as T
}

// It rounds once: the bits that are dropped leave their mark in the last one that is kept.
fn wide_to_float<W, F: Float>(a: W) -> F {
    let size = wide_size(a);
    let dropped = 64 - size.high.leading_zeros();
    let kept = size >> dropped;
    let rounded = (kept.low | (kept << dropped != size) as u64) as F;
    let bits = rounded.to_bits() + ((dropped as F::Bits) << F::FRACTION_BITS);
    F::from_bits(if is_below_zero(a) { bits | F::SIGN_BIT } else { bits })
}
fn wide_from_float<W, F: Float>(x: F) -> W {
    let exponent = (magnitude(x) >> F::FRACTION_BITS) as i32 - (F::MAX_EXP - 1);
    let is_negative = x.is_sign_negative();
    if x.is_nan() | (exponent < 0) | is_negative & !W::IS_SIGNED {
        return 0;
    }
    if exponent >= 128 - W::IS_SIGNED as i32 {
        return limit(is_negative);
    }
    let digits = x.to_bits() & (F::LEAST_NORMAL_BITS - 1) | F::LEAST_NORMAL_BITS;
    let highest = (digits as u128) << (127 - F::FRACTION_BITS);
    negated_if(is_negative, highest >> (127 - exponent)) as W
}

// The passes of a loop from `start` to `end`, or the most that a `u64` holds.
fn wide_passes<W>(start: W, end: W) -> u64 {
    let passes = distance(start, end);
    if passes.high == 0 { passes.low } else { u64::MAX }
}
fn wide_offset<W>(start: W, pass: u64) -> W {
    start + pass as W
}
fn wide_count_by<W>(start: W, end: W, step: W, body: impl FnMut(W)) {
    let passes = if start < end { (end - start - 1) / step + 1 } else { 0 };
    for pass in 0..passes {
        body(start + pass * step);
    }
}

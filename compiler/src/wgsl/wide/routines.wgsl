// The routines behind `u64` and `i64`. A shader gets those that it calls, once for each type.
//
// A blank line ends a routine. `$T` is the type, `$name` another routine for that type, `$u64_name`
// one for `u64`, `$SIGNED` whether the type has a sign, and `$ZERO` a run-time zero. Without the
// device's own 64-bit integers, both types are a `vec2u` with the low word first.

fn $words(a: $T) -> vec2u {
    return «Int64?vec2u(u32(bitcast<u64>(a)), u32(bitcast<u64>(a) >> 32u))¦a»;
}

fn $from_words(a: vec2u) -> $T {
    return «Int64?bitcast<$T>(u64(a.x) | (u64(a.y) << 32u))¦a»;
}

fn $from_u32(a: u32) -> $T {
    return «Int64?bitcast<$T>(u64(a))¦vec2u(a, 0u)»;
}

// Mesa 22 compares `i64(a)` with a constant as if it had no sign.
fn $from_i32(a: i32) -> $T {
    return $from_words(bitcast<vec2u>(vec2i(a, a >> 31u)));
}

// These two go by words on every device. NVIDIA's second compiler joins a 64-bit comparison and a
// sum into one saturating or overflowing operation, and gets that wrong.
fn $equal(a: $T, b: $T) -> bool {
    let different = $words(a ^ b);
    return (different.x | different.y) == $ZERO;
}

fn $less(a: $T, b: $T) -> bool {
    let x = $words(a);
    let y = $words(b);
    let sign = u32($SIGNED) << 31u;
    return select((x.y ^ sign) < (y.y ^ sign), (x.x < y.x), x.y == y.y);
}

fn $min(a: $T, b: $T) -> $T {
    return select(b, a, $less(a, b));
}

fn $max(a: $T, b: $T) -> $T {
    return select(a, b, $less(a, b));
}

fn $add(a: $T, b: $T) -> $T {
    return «Int64?a + b¦a + b + vec2u(0u, u32(a.x > ~b.x))»;
}

fn $sub(a: $T, b: $T) -> $T {
    return «Int64?a - b¦a - b - vec2u(0u, u32(a.x < b.x))»;
}

fn $mul(a: $T, b: $T) -> $T {
    «Int64?return a * b;¦let x = vec2u(a.x & 0xffffu, a.x >> 16u);
    let y = vec2u(b.x & 0xffffu, b.x >> 16u);
    let first = x.y * y.x + ((x.x * y.x) >> 16u);
    let second = x.x * y.y + (first & 0xffffu);
    let carried = x.y * y.y + (first >> 16u) + (second >> 16u);
    return vec2u(a.x * b.x, carried + a.x * b.y + a.y * b.x);»
}

fn $shl(a: $T, count: u32) -> $T {
    «Int64?return a << count;¦let by = count & 31u;
    let near = vec2u(a.x << by, (a.y << by) | ((a.x >> 1u) >> (31u - by)));
    return select(near, vec2u(0u, near.x), count >= 32u);»
}

fn $shr(a: $T, count: u32) -> $T {
    «Int64?return a >> count;¦let by = count & 31u;
    let fill = 0u - (u32($SIGNED) & (a.y >> 31u));
    let near = (a >> vec2u(by)) | ((vec2u(a.y, fill) << vec2u(1u)) << vec2u(31u - by));
    return select(near, vec2u(near.y, fill), count >= 32u);»
}

fn $is_negative(a: $T) -> bool {
    return $SIGNED && $words(a).y >= 0x80000000u;
}

fn $magnitude(a: $T) -> $U {
    return $u64_from_words($words(select(a, $sub($T(), a), $is_negative(a))));
}

fn $with_sign(size: vec2u, is_negative: bool) -> $T {
    let a = $from_words(size);
    return select(a, $sub($T(), a), is_negative);
}

fn $add_overflows(a: $T, b: $T) -> bool {
    return $less($add(a, b), a) != $is_negative(b);
}

fn $sub_overflows(a: $T, b: $T) -> bool {
    return $less(a, $sub(a, b)) != $is_negative(b);
}

fn $mul_overflows(a: $T, b: $T) -> bool {
    let x = $u64_words($magnitude(a));
    let y = $u64_words($magnitude(b));
    // Unless both high words are set, only one of the two cross products is not zero.
    let cross = $u64_mul($u64_from_u32(x.y | y.y), $u64_from_u32(select(x.x, y.x, x.y != 0u)));
    let low = $u64_words($u64_mul($u64_from_u32(x.x), $u64_from_u32(y.x)));
    let high = $u64_words($u64_add(cross, $u64_from_u32(low.y)));
    let is_least = (high.x == 0x80000000u) & (low.x == 0u) & ($is_negative(a) != $is_negative(b));
    let takes_the_sign = $SIGNED & (high.x >= 0x80000000u) & !is_least;
    return (min(x.y, y.y) != 0u) | (high.y != 0u) | takes_the_sign;
}

// One step of long division in base 2^16: the quotient and the remainder of `top * 2^16 + digit`.
// The divisor has its highest bit set and exceeds `top`, so the guess is at most two too large.
fn $divide_digit(top: u32, digit: u32, divisor: u32) -> vec2u {
    let guess = top / (divisor >> 16u);
    let held = ((top - guess * (divisor >> 16u)) << 16u) | digit;
    let owed = guess * (divisor & 0xffffu);
    let excess = u32(held < owed) + u32((held < owed) & (owed - held > divisor));
    return vec2u(guess - excess, held - owed + excess * divisor);
}

// The quotient and the remainder, where the divisor exceeds the high word.
fn $divide_by_word(a: vec2u, divisor: u32) -> vec2u {
    let by = countLeadingZeros(divisor) & 31u;
    let scaled = $words($shl($from_words(a), by));
    let upper = $divide_digit(scaled.y, scaled.x >> 16u, divisor << by);
    let lower = $divide_digit(upper.y, scaled.x & 0xffffu, divisor << by);
    return vec2u((upper.x << 16u) | lower.x, lower.y >> by);
}

// The quotient's words and then the remainder's. The device's own 64-bit division is never used:
// NVIDIA's driver miscompiles other code in a shader that has one.
fn $divide(a: $T, b: $T) -> vec4u {
    let x = $words(a);
    let y = $words(b);
    if (x.y | y.y) == 0u {
        return vec4u(x.x / y.x, 0u, x.x % y.x, 0u);
    }
    // A divisor of two words is cut to its top 32 bits, which gives the quotient to within one.
    let is_long = y.y != 0u;
    let by = countLeadingZeros(y.y) & 31u;
    let divisor = select(y.x, $words($shl(b, by)).y, is_long);
    let high = select(x.y / divisor, 0u, is_long);
    let dividend = select(vec2u(x.x, x.y - high * divisor), $words($shr(a, 1u)), is_long);
    let low = $divide_by_word(dividend, divisor);
    if !is_long {
        return vec4u(low.x, high, low.y, 0u);
    }
    let least = max(low.x >> (31u - by), 1u) - 1u;
    let rest = $sub(a, $mul(b, $from_u32(least)));
    let is_exact = $less(rest, b);
    return vec4u(least + u32(!is_exact), 0u, $words(select($sub(rest, b), rest, is_exact)));
}

fn $div(a: $T, b: $T) -> $T {
    return $with_sign($u64_divide($magnitude(a), $magnitude(b)).xy, $is_negative(a ^ b));
}

fn $rem(a: $T, b: $T) -> $T {
    return $with_sign($u64_divide($magnitude(a), $magnitude(b)).zw, $is_negative(a));
}

fn $to_f32(a: $T) -> f32 {
    «Int64?return f32(a);¦let size = $magnitude(a);
    let zeros = countLeadingZeros(size.y);
    let scaled = $u64_shl(size, zeros);
    // The low word can only break a tie, for which one bit of it is enough.
    let top = scaled.y | u32(scaled.x != 0u);
    // Chromium's software driver rounds twice from 2^31 on.
    let near = select(f32(top), f32((top >> 1u) | (top & 1u)) * 2.0f, top >= 0x80000000u);
    let rounded = near * bitcast<f32>((159u - zeros) << 23u);
    return select(rounded, -rounded, $is_negative(a));»
}

fn $to_f64(a: $T) -> f64 {
    return «Int64?f64(a)¦select(f64(a.y), f64(bitcast<i32>(a.y)), $SIGNED) * 4294967296.0lf + f64(a.x)»;
}

// Rust's `as` of a float whose significand has its leading one at the top of `digits`. As with
// division, NVIDIA's driver is kept from its own conversion.
fn $from_float(digits: vec2u, exponent: i32, is_negative: bool, is_nan: bool) -> $T {
    let size = $u64_words($u64_shr($u64_from_words(digits), u32(63 - exponent) & 63u));
    let greatest = $from_words(vec2u(0xffffffffu, 0xffffffffu >> u32($SIGNED)));
    let limit = select(greatest, ~greatest, is_negative);
    let number = select($with_sign(size, is_negative), limit, exponent > 63 - i32($SIGNED));
    return select(number, $T(), is_nan | (exponent < 0) | (is_negative & !$SIGNED));
}

fn $from_f32(x: f32) -> $T {
    let bits = bitcast<u32>(x);
    if bits < 0x4f800000u {
        // From zero to 2^32, as nearly all are.
        return $from_u32(u32(x));
    }
    let digits = vec2u(0u, (bits << 8u) | 0x80000000u);
    let exponent = i32((bits >> 23u) & 0xffu) - 127;
    return $from_float(digits, exponent, bits >= 0x80000000u, (bits << 1u) > 0xff000000u);
}

fn $from_f64(bits: vec2u) -> $T {
    let digits = vec2u(bits.x << 11u, (bits.y << 11u) | (bits.x >> 21u) | 0x80000000u);
    let exponent = i32((bits.y >> 20u) & 0x7ffu) - 1023;
    let is_nan = ((bits.y << 1u) | u32(bits.x != 0u)) > 0xffe00000u;
    return $from_float(digits, exponent, bits.y >= 0x80000000u, is_nan);
}

// The routines behind exact floats. A shader gets those that it calls, once for each width.
//
// A blank line ends a routine. `$T` is the type, `$name` another routine for that type, and `$NAME`
// a constant from `mod.rs`. They work on a float's high word, which holds the sign and the exponent
// in both widths. Every rounding that they rely on is behind a fence, whose key is from 5 to 8.

fn $ordered(a: $T, b: $T) -> bool {
    return ($size(a) <= $INFINITY) & ($size(b) <= $INFINITY);
}

fn $equal(a: $T, b: $T) -> bool {
    return (a == b) & $ordered(a, b);
}

fn $less(a: $T, b: $T) -> bool {
    return (a < b) & $ordered(a, b);
}

fn $at_most(a: $T, b: $T) -> bool {
    return (a <= b) & $ordered(a, b);
}

fn $greater(a: $T, b: $T) -> bool {
    return (a > b) & $ordered(a, b);
}

fn $at_least(a: $T, b: $T) -> bool {
    return (a >= b) & $ordered(a, b);
}

fn $is_moderate(x: $T) -> bool {
    return ($high(x) << 1u) - $MODERATE_START < $MODERATE_WIDTH;
}

// A normal number with the same digits, made with no arithmetic on a subnormal.
fn $lifted(x: $T) -> $T {
    let fraction = $with_high(x, ($high(x) & $FRACTION) | $ONE) - 1.0;
    return select(x, fraction, $size(x) <= $FRACTION);
}

// From 1 to 2, with the sign of `x`.
fn $mantissa(x: $T) -> $T {
    let digits = $lifted(x);
    return $with_high(digits, ($high(digits) & $FRACTION) | $ONE | ($high(x) & 0x80000000u));
}

fn $exponent(x: $T) -> i32 {
    let size = $size(x);
    let lift = select(0, $BIAS - 1, size <= $FRACTION);
    let exponent = i32($size($lifted(x)) >> $SHIFT) - $BIAS - lift;
    return select(select(exponent, -$ENDLESS, size == 0u), $ENDLESS, size >= $INFINITY);
}

fn $power_of_two(exponent: i32) -> $T {
    return $from_high(u32(exponent + $BIAS) << $SHIFT);
}

// In two steps, since the whole factor may be no float.
fn $scaled(x: $T, exponent: i32) -> $T {
    let whole = clamp(exponent, 2 - 2 * $BIAS, 2 * $BIAS - 2);
    let halfway = $fence($fence(x, 5u) * $power_of_two(whole >> 1u), 5u);
    return halfway * $power_of_two(whole - (whole >> 1u));
}

// With the fence, a driver cannot use in its place a rounded `a * b` from elsewhere.
fn $fused(a: $T, b: $T, c: $T) -> $T {
    return fma($fence(a, 6u), b, c);
}

fn $residual(a: $T, b: $T, c: $T) -> $T {
    return $fence(«Fuses?$fused¦$unfused_residual»(a, b, c), 5u);
}

// Dekker's product, from the largest part down. Each sum but the last is exact.
fn $unfused_residual(a: $T, b: $T, c: $T) -> $T {
    let a_head = $head($fence(a, 6u));
    let b_head = $head($fence(b, 7u));
    let a_tail = $fence($fence(a, 6u) - a_head, 5u);
    let b_tail = $fence($fence(b, 7u) - b_head, 5u);
    var sum = $fence(a_head * b_head + $fence(c, 8u), 5u);
    sum = $fence(sum + a_head * b_tail, 5u);
    sum = $fence(sum + a_tail * b_head, 5u);
    return sum + a_tail * b_tail;
}

// One step of Newton's, from what the first guess leaves over.
fn $moderate_quotient(a: $T, b: $T) -> $T {
    let inverse = $rough_reciprocal(b);
    let guess = $fence(a * inverse, 5u);
    return guess - $residual(guess, b, -a) * inverse;
}

fn $divide(a: $T, b: $T) -> $T {
    if ($is_moderate(a) | ($size(a) == 0u)) & $is_moderate(b) {
        return $moderate_quotient(a, b);
    }
    let above = $exponent(a);
    let below = $exponent(b);
    let quotient = $scaled($moderate_quotient($mantissa(a), $mantissa(b)), above - below);
    let is_nan = !$ordered(a, b) | ((above == below) & (abs(above) == $ENDLESS));
    return select(quotient, $from_high(0x7ff80000u), is_nan);
}

fn $moderate_root(x: $T) -> $T {
    let inverse = $rough_inverse_root(x);
    let guess = $fence(x * inverse, 5u);
    return guess - $residual(guess, guess, -x) * (0.5 * inverse);
}

fn $sqrt(x: $T) -> $T {
    if $high(x) - ($MODERATE_START >> 1u) < ($MODERATE_WIDTH >> 1u) {
        return $moderate_root(x);
    }
    let exponent = $exponent(x);
    let digits = $fence(abs($mantissa(x)) * $power_of_two(exponent & 1), 5u);
    let root = $scaled($moderate_root(digits), exponent >> 1u);
    let is_nan = ($size(x) > $INFINITY) | ($high(x) >= 0x80000000u);
    return select(select(root, $from_high(0x7ff80000u), is_nan), x, $size(x) == 0u);
}

fn $mul_add(a: $T, b: $T, c: $T) -> $T {
    return «Fuses?$fused¦$unfused_mul_add»(a, b, c);
}

// What the rounded `sum` of the two has lost.
fn $sum_error(a: $T, b: $T, sum: $T) -> $T {
    let of_b = $fence(sum - a, 5u);
    let of_a = $fence(sum - of_b, 5u);
    return $fence($fence(a - of_a, 5u) + $fence(b - of_b, 6u), 5u);
}

// Most devices do fuse, which the first test shows. On the others, the exact result is made
// as three floats. Rounding those twice errs only if the middle one is a tie, and so has
// few digits: then it is nudged towards the last.
fn $unfused_mul_add(a: $T, b: $T, c: $T) -> $T {
    if $size($fused(1.0 + $EPSILON, $fence(1.0 - $EPSILON, 7u), $fence(-1.0, 8u))) != 0u {
        return $fused(a, $fence(b, 7u), $fence(c, 8u));
    }
    let scale = $exponent(a) + $exponent(b);
    let gap = $exponent(c) - scale;
    let x = $fence($mantissa(a), 6u);
    let y = $fence($mantissa(b), 7u);
    let shifted = $mantissa(c) * $power_of_two(clamp(gap, $NARROWEST_GAP, $WIDEST_GAP));
    let addend = $fence(select(shifted, 0.0, $size(c) == 0u), 8u);
    let product = $fence(x * y, 5u);
    let product_error = $residual(x, y, -product);
    let upper = $fence(product + addend, 5u);
    let upper_error = $sum_error(product, addend, upper);
    let middle = $fence(upper_error + product_error, 5u);
    let lower = $sum_error(upper_error, product_error, middle);
    let nudge = abs(middle) * $EPSILON * select($T(2), $T(-2), $high(lower) >= 0x80000000u);
    let is_tie = ($size(lower) != 0u) & (middle == $head(middle));
    let sum = $scaled(upper + $fence(select(middle, middle + nudge, is_tie), 6u), scale);
    let a_is_plain = abs($exponent(a)) != $ENDLESS;
    let b_is_plain = abs($exponent(b)) != $ENDLESS;
    let left = $fence(select(a, x, a_is_plain), 5u);
    let right = $fence(select(b, y, b_is_plain), 5u);
    let unusual = left * right + $fence(c, 8u);
    return select(unusual, select(sum, c, gap > $WIDEST_GAP), a_is_plain & b_is_plain);
}

// The routines that are written for `f32` alone. `routines.wgsl` gives the rules.

// An addition, since two fences of exclusive-ors would undo each other.
fn $fence(x: f32, key: u32) -> f32 {
    return «Precise?x¦bitcast<f32>(bitcast<u32>(x) + key * $ZERO)»;
}

// A fence round a literal or before a cast, which `Precise` says nothing about.
fn $firm_fence(x: f32, key: u32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) + key * $ZERO);
}

fn $from_bits(bits: u32) -> f32 {
    return bitcast<f32>(bits + $ZERO);
}

fn $from_high(high: u32) -> f32 {
    return $from_bits(high);
}

fn $high(x: f32) -> u32 {
    return bitcast<u32>(x);
}

fn $with_high(x: f32, high: u32) -> f32 {
    return bitcast<f32>(high);
}

// Zero for a zero, `INFINITY` for an infinity, and more than that for a NaN.
fn $size(x: f32) -> u32 {
    return bitcast<u32>(x) & 0x7fffffffu;
}

// The first half of the digits, so that products of halves are exact.
fn $head(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) & 0xfffff000u);
}

// These two are good to over half of the digits, for moderate numbers.
fn $rough_reciprocal(x: f32) -> f32 {
    return 1.0 / x;
}

fn $rough_inverse_root(x: f32) -> f32 {
    return inverseSqrt(x);
}

// The bound is no NaN. It is a literal, so the driver is left with two tests of integers.
fn $equal_constant(x: f32, bound: f32) -> bool {
    let a = bitcast<u32>(x);
    let b = bitcast<u32>(bound);
    return select(a == b, (a << 1u) == 0u, (b << 1u) == 0u);
}

fn $less_constant(x: f32, bound: f32) -> bool {
    let a = bitcast<u32>(x);
    let b = bitcast<u32>(bound);
    return (a <= 0xff800000u) & select((i32(a) < i32(b)), (a > (b | 0x80000000u)), i32(b) <= 0);
}

fn $at_most_constant(x: f32, bound: f32) -> bool {
    let a = bitcast<u32>(x);
    let b = bitcast<u32>(bound);
    return (a <= 0xff800000u) & select(i32(a) <= i32(b & 0x7fffffffu), a >= b, b > 0x80000000u);
}

fn $greater_constant(x: f32, bound: f32) -> bool {
    let a = bitcast<u32>(x);
    let b = bitcast<u32>(bound);
    return (i32(a) <= 0x7f800000) & select(i32(a) > i32(b & 0x7fffffffu), b > a, b > 0x80000000u);
}

fn $at_least_constant(x: f32, bound: f32) -> bool {
    let a = bitcast<u32>(x);
    let b = bitcast<u32>(bound);
    return (i32(a) <= 0x7f800000) & select(i32(a) >= i32(b), a <= (b | 0x80000000u), i32(b) <= 0);
}

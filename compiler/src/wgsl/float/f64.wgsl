// The routines that are written for `f64` alone. Those with a namesake in `f32.wgsl` do what it does.

fn $fence(x: f64, key: u32) -> f64 {
    return $with_high(x, $high(x) + key * $ZERO);
}

fn $from_bits(low: u32, high: u32) -> f64 {
    return bitcast<f64>(u64(low) | (u64(high + $ZERO) << 32u));
}

fn $from_high(high: u32) -> f64 {
    return $from_bits(0u, high);
}

fn $high(x: f64) -> u32 {
    return u32(bitcast<u64>(x) >> 32u);
}

fn $with_high(x: f64, high: u32) -> f64 {
    return bitcast<f64>(u64(u32(bitcast<u64>(x))) | (u64(high) << 32u));
}

fn $size(x: f64) -> u32 {
    return ($high(x) & 0x7fffffffu) | min(u32(bitcast<u64>(x)), 1u);
}

fn $head(x: f64) -> f64 {
    return bitcast<f64>(bitcast<u64>(x) & 0xfffffffff8000000lu);
}

// Mesa's software driver leaves the fraction of an `f64` past 2^24.
fn $trunc(x: f64) -> f64 {
    let whole = floor(abs(x));
    return $with_high(whole, $high(whole) | ($high(x) & 0x80000000u));
}

// Vulkan promises an `f64` no more digits here than an `f32`, so these start from one.
fn $rough_reciprocal(x: f64) -> f64 {
    let y = $fence(f64(1.0 / f32(x)), 5u);
    return y + y * (1.0 - x * y);
}

fn $rough_inverse_root(x: f64) -> f64 {
    let y = $fence(f64(inverseSqrt(f32(x))), 5u);
    return y * (1.5 - 0.5 * x * y * y);
}

// The routines that are written for `f64` alone. Those with a namesake in `f32.wgsl` do what it does.

// naga gives the bits only as a `u64`. A device with no such type works them out by exact steps:
// a subnormal has the digits of its sum with the least normal, and an `f32` shows a NaN, an infinity
// or a moderate exponent. `frexp` is of no use, since naga makes its exponent an `i64`.
fn $words(x: f64) -> vec2u {
    «Int64?return vec2u(u32(bitcast<u64>(x)), u32(bitcast<u64>(x) >> 32u));¦let single = bitcast<u32>(f32(x * 0x1p-1000lf));
    let sign = select(bitcast<u32>(f32(x)) & 0x80000000u, 0x80000000u, x < 0.0);
    let is_tiny = abs(x) < 0x1p-1022lf;
    let size = select(abs(x), abs(x) + 0x1p-1022lf, is_tiny);
    let above = i32(size >= 0x1p100lf) + i32(size >= 0x1p300lf) + i32(size >= 0x1p500lf) + i32(size >= 0x1p700lf) + i32(size >= 0x1p900lf);
    let below = i32(size < 0x1p-100lf) + i32(size < 0x1p-300lf) + i32(size < 0x1p-500lf) + i32(size < 0x1p-700lf) + i32(size < 0x1p-900lf);
    let moderate = ldexp(size, 200 * (below - above));
    let rounded = i32(bitcast<u32>(f32(moderate)) >> 23u) - 127;
    let power = rounded - i32(ldexp(moderate, -rounded) < 1.0);
    let digits = ldexp(moderate, 20 - power);
    let upper = u32(digits);
    let lower = u32((digits - f64(upper)) * 0x1p32lf);
    let exponent = u32(200 * (above - below) + power + 1023) - u32(is_tiny);
    let finite = vec2u(lower, sign | (exponent << 20u) | (upper & 0xfffffu));
    let endless = vec2u(single << 29u, (single & 0xfff00000u) | 0x700000u | ((single >> 3u) & 0xfffffu));
    return select(finite, endless, (single & 0x7f800000u) == 0x7f800000u);»
}

fn $from_words(words: vec2u) -> f64 {
    «Int64?return bitcast<f64>(u64(words.x) | (u64(words.y) << 32u));¦let exponent = (words.y >> 20u) & 0x7ffu;
    let digits = f64((words.y & 0xfffffu) | 0x100000u) * 0x1p-20lf + f64(words.x) * 0x1p-52lf;
    let normal = ldexp(digits, i32(max(exponent, 1u)) - 1023);
    let finite = select(normal, normal - 0x1p-1022lf, exponent == 0u);
    let payload = ((words.y << 3u) & 0x7fffffu) | (words.x >> 29u) | min(words.x << 3u, 1u);
    let size = select(finite, f64(bitcast<f32>(0x7f800000u | payload)), exponent == 0x7ffu);
    return select(size, -size, words.y >= 0x80000000u);»
}

// Where the bits are costly, a choice that no driver can foresee does as well.
fn $firm_fence(x: f64, key: u32) -> f64 {
    return «Int64?$with_high(x, $high(x) + key * $ZERO)¦select(x, -x, key * $ZERO > key)»;
}

fn $fence(x: f64, key: u32) -> f64 {
    return «Precise?x¦$firm_fence(x, key)»;
}

fn $from_bits(low: u32, high: u32) -> f64 {
    return $from_words(vec2u(low, high + $ZERO));
}

fn $from_high(high: u32) -> f64 {
    return $from_bits(0u, high);
}

fn $high(x: f64) -> u32 {
    return $words(x).y;
}

fn $with_high(x: f64, high: u32) -> f64 {
    return $from_words(vec2u($words(x).x, high));
}

fn $size(x: f64) -> u32 {
    let words = $words(x);
    return (words.y & 0x7fffffffu) | min(words.x, 1u);
}

fn $head(x: f64) -> f64 {
    return $from_words($words(x) & vec2u(0xf8000000u, 0xffffffffu));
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

//! What the elementary functions are built from.
//!
//! They are right whether or not a product fuses into a sum. `math_fence` marks a product that must
//! be rounded, or a value that is better fenced once than at each use. Each polynomial is a weighted
//! least-squares fit, iterated towards the minimax, whose own error is at most a quarter of an ulp.

fn by_width<T: Float>(single: f32, double: f64) -> T {
    if T::IS_SINGLE { single as T } else { double as T }
}

// The sign, the exponent and the first digits.
fn leading_bits<T: Float>(x: T) -> u32 {
    (x.to_bits() >> (bit_width::<T>() - 32)) as u32
}

// Whether `x` is nearer to zero than `limit` is, cut to its high word. NaN is not.
fn is_within<T: Float>(x: T, limit: T) -> bool {
    leading_bits(x) & 0x7fff_ffff < leading_bits(limit)
}

fn is_positive_and_finite<T: Float>(x: T) -> bool {
    x.to_bits() - 1 < T::INFINITY_BITS - 1
}

fn with_sign_of<T: Float>(size: T, sign: T) -> T {
    T::from_bits(size.to_bits() | sign.to_bits() & T::SIGN_BIT)
}

// The constant term comes first.
fn horner<T: Float, const N: usize>(x: T, coefficients: [T; N]) -> T {
    let mut sum = coefficients[N - 1];
    count_by(1, N, 1, |step| sum = sum * x + coefficients[N - 1 - step]);
    sum
}

fn polynomial<T: Float, const S: usize, const D: usize>(
    x: T,
    single: [f32; S],
    double: [f64; D],
) -> T {
    if T::IS_SINGLE { horner(x as f32, single) as T } else { horner(x as f64, double) as T }
}

// `x + x³ · P(x²)`.
fn odd_polynomial<T: Float, const S: usize, const D: usize>(
    x: T,
    single: [f32; S],
    double: [f64; D],
) -> T {
    let square = math_fence(x * x);
    x + x * square * polynomial(square, single, double)
}

// The rounded product, and what the rounding took from it.
fn exact_product<T: Float>(a: T, b: T) -> (T, T) {
    let product = math_fence(a * b);
    (product, math_residual(a, b, -product))
}

// The rounded sum, and what the rounding took from it.
fn exact_sum<T: Float>(larger: T, smaller: T) -> (T, T) {
    let sum = math_fence(larger + smaller);
    (sum, smaller - (sum - larger))
}

// Within 3 ulp, for a divisor far from both ends of the range of an `f32`.
fn rough_quotient<T: Float>(a: T, b: T) -> T {
    if T::IS_SINGLE {
        return math_fast_div(a as f32, b as f32) as T;
    }
    // Each step of Newton's doubles the digits.
    let guess = math_fence(math_fast_div(1.0, b as f32) as T);
    let inverse = math_fence(guess + guess * (1.0 - b * guess));
    let quotient = math_fence(a * inverse);
    quotient - math_residual(quotient, b, -a) * inverse
}

// The whole number nearest to `x`, and its low bits. `x` must be small enough to have a fraction.
fn nearest_whole<T: Float>(x: T) -> (T, i32) {
    // Adding this leaves no room for a fraction.
    let shift: T = by_width(12582912.0, 6755399441055744.0);
    let shifted = math_fence(x + shift);
    (math_fence(shifted - shift), (shifted.to_bits() - shift.to_bits()) as i32)
}

// `x · 2^times`, if both are normal.
fn doubled<T: Float>(x: T, times: i32) -> T {
    T::from_bits(x.to_bits() + ((times as T::Bits) << T::FRACTION_BITS))
}

// A normal number, and how often to double it to get the positive `x`. That may be subnormal, and
// arithmetic would then flush it.
fn made_normal<T: Float>(x: T) -> (T, i32) {
    let is_subnormal = x.to_bits() < T::LEAST_NORMAL_BITS;
    let fraction = T::from_bits(x.to_bits() | (1.0 as T).to_bits()) - 1.0;
    if is_subnormal { (fraction, T::MIN_EXP - 1) } else { (x, 0) }
}

// A positive, normal `x` as a number from `least` to twice that, and how often to double it.
// `least` is from 0.5 to 1.
fn split_from<T: Float>(x: T, least: T) -> (T, i32) {
    let raised = x.to_bits() + ((1.0 as T).to_bits() - least.to_bits());
    let times = (raised >> T::FRACTION_BITS) as i32 - (T::MAX_EXP - 1);
    (doubled(x, -times), times)
}

// ln 2 in two parts, the first so short that its product with any exponent is exact.
fn ln_2_parts<T: Float>() -> (T, T) {
    (by_width(0.69314575, 0.6931471805598903), by_width(1.4286068e-6, 5.497923018708371e-14))
}

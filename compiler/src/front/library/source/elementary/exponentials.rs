//! Exponentials and the hyperbolic functions.

// `exp(x) - 1 - x`, for `x` within 0.35 of zero.
fn exponential_tail<T: Float>(x: T) -> T {
    x * x
        * polynomial(
            x,
            [0.49999997, 0.16666539, 0.041667495, 0.008367147, 0.0013866199],
            [
                0.5,
                0.16666666666666677,
                0.041666666666666595,
                0.00833333333332119,
                0.0013888888888932069,
                0.00019841269887687572,
                2.4801587221452564e-5,
                2.7557242266254624e-6,
                2.7557365410075906e-7,
                2.510982521659935e-8,
                2.0886158242004246e-9,
            ],
        )
}

// `exp(x)` as `(1 + excess) · 2^times`.
fn split_exponential<T: Float>(x: T) -> (T, i32) {
    let ((whole, times), (high, low)) = (nearest_whole(x * 1.4426950408889634), ln_2_parts::<T>());
    let rest = math_fence(x - whole * high - whole * low);
    (math_fence(rest + exponential_tail(rest)), times)
}

// `near_one · 2^times`, which is e or 2 to the power `exponent`. Where that is far out of range,
// the other two mean nothing.
fn scaled_power<T: Float>(near_one: T, times: i32, exponent: T) -> T {
    if is_within(exponent, by_width(85.0, 700.0)) {
        doubled(near_one, times)
    } else if is_within(exponent, by_width(160.0, 1100.0)) {
        // In two steps, so that the second can overflow or underflow.
        doubled(near_one, times >> 1) * doubled(1.0 as T, times - (times >> 1))
    } else if exponent.is_nan() {
        exponent
    } else if exponent.is_sign_negative() {
        0.0
    } else {
        T::INFINITY
    }
}

// `exp(x) · 2^more`.
fn exponential<T: Float>(x: T, more: i32) -> T {
    let (excess, times) = split_exponential(x);
    scaled_power(1.0 + excess, times + more, x)
}

fn binary_exponential<T: Float>(x: T) -> T {
    let (whole, times) = nearest_whole(x);
    let rest = math_fence((x - whole) * 0.6931471805599453);
    scaled_power(1.0 + (rest + exponential_tail(rest)), times, x)
}

fn exponential_less_one<T: Float>(x: T) -> T {
    let (excess, times) = split_exponential(x);
    if is_within(x, 40.0) {
        // Nothing is rounded that the subtraction would magnify.
        let scale = math_fence(doubled(1.0 as T, times));
        scale * excess + (scale - 1.0)
    } else {
        scaled_power(1.0 + excess, times, x) - 1.0
    }
}

// Half of `exp(|x|)` and half of `exp(-|x|)`. The first is finite for longer than `exp` is.
fn half_exponentials<T: Float>(x: T) -> (T, T) {
    let half = exponential(math_abs(x), -1);
    (half, rough_quotient(0.25, if is_within(half, 1e12) { half } else { 1e12 }))
}

fn hyperbolic_cosine<T: Float>(x: T) -> T {
    let (rising, falling) = half_exponentials(x);
    rising + falling
}

fn hyperbolic_sine<T: Float>(x: T) -> T {
    if is_within(x, 1.0) {
        return odd_polynomial(
            x,
            [0.16666667, 0.008333316, 0.0001984142, 2.7915382e-6],
            [
                0.16666666666666669,
                0.00833333333333297,
                0.00019841269841531204,
                2.7557319130377677e-6,
                2.5052126856432113e-8,
                1.6057000490076158e-10,
                7.765898621810429e-13,
            ],
        );
    }
    let (rising, falling) = half_exponentials(x);
    with_sign_of(rising - falling, x)
}

// Both sides are computed. Neighbours often differ, and with no branch a driver can overlap calls.
fn hyperbolic_tangent<T: Float>(x: T) -> T {
    let near_zero = odd_polynomial(
        x,
        [-0.3333332, 0.13332638, -0.05385707, 0.021089332, -0.00629718],
        [
            -0.333333333333333,
            0.13333333333326639,
            -0.05396825396378746,
            0.02186948838688999,
            -0.00886323262100509,
            0.0035920922446807404,
            -0.0014555442941508324,
            0.0005884506287956549,
            -0.00023339749312673765,
            8.333954045954456e-5,
            -1.95090357369189e-5,
        ],
    );
    // From here on it rounds to 1.
    let limit: T = by_width(10.0, 20.0);
    let size = if is_within(x, limit) { math_abs(x) } else { limit };
    let (excess, times) = split_exponential(2.0 * size);
    let result = with_sign_of(1.0 - rough_quotient(2.0, doubled(1.0 + excess, times) + 1.0), x);
    let result = if is_within(x, 0.55) { near_zero } else { result };
    if x.is_nan() { x } else { result }
}

// `ln(1 + excess)`, where `1 + excess` tends to twice `size`, and overflows on the way.
fn area_logarithm<T: Float>(size: T, excess: T) -> T {
    let (argument, more): (T, T) =
        if is_within(size, 1e18) { (excess, 0.0) } else { (size, 0.6931471805599453) };
    argument.ln_1p() + more
}

fn area_sine<T: Float>(x: T) -> T {
    let (size, square) = (math_abs(x), x * x);
    let excess = size + rough_quotient(square, 1.0 + math_sqrt(1.0 + square));
    with_sign_of(area_logarithm(size, excess), x)
}

fn area_cosine<T: Float>(x: T) -> T {
    let over = x - 1.0;
    let area = area_logarithm(x, over + math_sqrt(over * (x + 1.0)));
    if x < 1.0 { T::NAN } else { area }
}

fn area_tangent<T: Float>(x: T) -> T {
    let size = math_abs(x);
    with_sign_of(0.5 * (2.0 * size / (1.0 - size)).ln_1p(), x)
}

//! Logarithms, powers and roots.
//!
//! Near 1, `ln(x)` is `2·atanh(ratio)`, where `ratio` is `(x - 1) / (x + 1)`.

// A positive `x` as `(1 + excess) · 2^times`, with the first factor within √2 of 1.
fn split_logarithm<T: Float>(x: T) -> (T, T) {
    let (normal, lift) = made_normal(x);
    let (near_one, times) = split_from(normal, 0.7071067811865476);
    (math_fence(near_one - 1.0), math_fence((times + lift) as T))
}

// `ln(1 + excess)`.
fn logarithm_near_one<T: Float>(excess: T) -> T {
    if T::IS_SINGLE {
        return excess
            + excess
                * excess
                * horner(
                    excess,
                    [
                        -0.49999988,
                        0.33333325,
                        -0.250016,
                        0.20001994,
                        -0.16608745,
                        0.14181364,
                        -0.13245103,
                        0.12907724,
                        -0.076207064,
                    ],
                );
    }
    // That would take too many terms. This is so arranged that the quotient bears on a small one.
    let ratio = math_fence(rough_quotient(excess, 2.0 + excess));
    let (square, half_square) = (math_fence(ratio * ratio), math_fence(0.5 * excess * excess));
    let tail = square
        * horner(
            square,
            [
                0.6666666666666736,
                0.39999999999402863,
                0.285714287450368,
                0.22222198295331153,
                0.18183579171831912,
                0.15313659148304043,
                0.14799988041468415,
            ],
        );
    excess - (half_square - ratio * (half_square + tail))
}

// `logarithm` if `x` has one, and otherwise what std gives.
fn checked_logarithm<T: Float>(x: T, logarithm: T) -> T {
    if is_positive_and_finite(x) {
        logarithm
    } else if magnitude(x) == 0 {
        T::NEG_INFINITY
    } else if x.is_sign_negative() {
        T::NAN
    } else {
        x
    }
}

fn natural_logarithm<T: Float>(x: T) -> T {
    let ((excess, times), (high, low)) = (split_logarithm(x), ln_2_parts::<T>());
    checked_logarithm(x, times * high + (times * low + logarithm_near_one(excess)))
}

fn binary_logarithm<T: Float>(x: T) -> T {
    let (excess, times) = split_logarithm(x);
    checked_logarithm(x, times + logarithm_near_one(excess) * 1.4426950408889634)
}

fn common_logarithm<T: Float>(x: T) -> T {
    let (excess, times) = split_logarithm(x);
    // log₁₀ 2, in parts like those of ln 2.
    let (high, low): (T, T) =
        (by_width(0.3010254, 0.30102999566395283), by_width(4.605039e-6, 2.8363394551044964e-14));
    let rest = times * low + logarithm_near_one(excess) * 0.4342944819032518;
    checked_logarithm(x, times * high + rest)
}

fn logarithm_of_one_plus<T: Float>(x: T) -> T {
    let (sum, (high, low)) = (math_fence(1.0 + x), ln_2_parts::<T>());
    let (near_one, times) = split_from(sum, 0.7071067811865476);
    let excess = math_fence(if times == 0 { x } else { near_one - 1.0 });
    // What the rounding of `sum` took from its logarithm.
    let lost = if times != 0 && times < 64 { rough_quotient(x - (sum - 1.0), sum) } else { 0.0 };
    let times = math_fence(times as T);
    checked_logarithm(sum, times * high + (logarithm_near_one(excess) + (times * low + lost)))
}

// The logarithm of a positive `x` as the sum of two floats, good to 10 bits more than one. A power
// multiplies its error by as much as the largest exponent.
fn wide_logarithm<T: Float>(x: T) -> (T, T) {
    let (excess, times) = split_logarithm(x);
    let (divisor, divisor_low) = exact_sum(2.0, excess);
    let inverse = math_fence(rough_quotient(1.0, divisor));
    let ratio = math_fence(excess * inverse);
    let ratio_low = -(math_residual(ratio, divisor, -excess) + ratio * divisor_low) * inverse;

    // The series is 2·ratio + ⅔·ratio³ + ratio⁵·P(ratio²).
    let (square, square_low) = exact_product(ratio, ratio);
    let (cube, cube_low) = exact_product(square, ratio);
    let (second, second_low) = exact_product(cube, 0.6666666666666666);
    let two_thirds_low: T = by_width(-1.9868216e-8, 3.700743415417188e-17);
    let tail = two_thirds_low
        + square
            * polynomial(
                square,
                [0.40000153, 0.28547078, 0.23420146],
                [
                    0.40000000000002306,
                    0.28571428570075985,
                    0.22222222524127253,
                    0.18181783997521284,
                    0.15386774493180827,
                    0.1325641420018963,
                    0.13200114284340547,
                ],
            );
    let slope = 2.0 + square * (2.0 + 2.0 * square);
    let small = second_low + (cube_low + square_low * ratio) * 0.6666666666666666;
    let small = small + slope * ratio_low + cube * tail;

    let (high, low) = ln_2_parts::<T>();
    let (near_zero, first_loss) = exact_sum(math_fence(2.0 * ratio), second);
    let (large, second_loss) = exact_sum(math_fence(times * high), near_zero);
    exact_sum(large, math_fence(small + (first_loss + second_loss + times * low)))
}

// std divides two logarithms that are rounded almost perfectly, and a quotient adds up their errors.
fn logarithm_to_base<T: Float>(x: T, base: T) -> T {
    rounded_logarithm(x) / rounded_logarithm(base)
}

#[outline]
fn rounded_logarithm<T: Float>(x: T) -> T {
    checked_logarithm(x, wide_logarithm(x).0)
}

// Of a positive base and an exponent, both finite. Before its last rounding it is within half an
// ulp, so a power that a float can hold comes out exactly.
fn plain_power<T: Float>(base: T, exponent: T) -> T {
    let (exponent, (logarithm, logarithm_low)) = (math_fence(exponent), wide_logarithm(base));
    let (product, product_low) = exact_product(exponent, logarithm);
    let (whole, times) = nearest_whole(product * 1.4426950408889634);
    let (high, low) = ln_2_parts::<T>();
    let small = math_fence(product_low + exponent * logarithm_low - whole * low);
    let (rest, rest_low) = exact_sum(math_fence(product - whole * high), small);
    let (near_one, loss) = exact_sum(1.0, rest);
    let tail = loss + rest_low * near_one + exponential_tail(rest);
    scaled_power(near_one + tail, times, product)
}

fn any_power<T: Float>(base: T, exponent: T) -> T {
    let plain = plain_power(T::from_bits(magnitude(base)), exponent);
    if is_positive_and_finite(base) & exponent.is_finite() {
        return plain;
    }
    let size: T = if magnitude(exponent) == 0 || magnitude(base) == magnitude(1.0 as T) {
        1.0
    } else if base.is_nan() || exponent.is_nan() {
        T::NAN
    } else if magnitude(base) == 0 || base.is_infinite() || exponent.is_infinite() {
        if is_within(base, 1.0) == exponent.is_sign_negative() { T::INFINITY } else { 0.0 }
    } else {
        plain
    };
    let is_whole = |x: T| math_trunc(x) == x && !x.is_subnormal();
    if is_whole(exponent) {
        if is_whole(exponent * 0.5) { size } else { with_sign_of(size, base) }
    } else if base < 0.0 && base.is_finite() {
        T::NAN
    } else {
        size
    }
}

// The hardware's guess, then Newton's steps from an exact residual.
fn cube_root<T: Float>(x: T) -> T {
    let (normal, lift) = made_normal(T::from_bits(magnitude(x)));
    let (digits, times) = split_from(normal, 1.0);
    // Raised by a multiple of 3, so that the division rounds down.
    let raised = (times + lift + 1200) as u32;
    let cube = math_fence(doubled(digits, (raised % 3) as i32));
    let guess = math_fence(math_exp2(math_ln(cube as f32) * 0.48089835));
    let inverse_slope = math_fence(math_fast_div(0.33333334, guess * guess) as T);
    let refined = |root: T| {
        let (square, square_low) = exact_product(root, root);
        math_fence(root - (math_residual(square, root, -cube) + square_low * root) * inverse_slope)
    };
    let root = refined(math_fence(guess as T));
    let root = if T::IS_SINGLE { root } else { refined(root) };
    let result = with_sign_of(doubled(root, (raised / 3) as i32 - 400), x);
    if magnitude(x) == 0 || !x.is_finite() { x } else { result }
}

fn hypotenuse<T: Float>(a: T, b: T) -> T {
    // A power of two that brings the longer side near 1, and is normal, as its inverse is.
    let field = (math_max(magnitude(a), magnitude(b)) >> T::FRACTION_BITS) as i32;
    let times = math_min(math_max(field - (T::MAX_EXP - 1), T::MIN_EXP), -T::MIN_EXP);
    let (scale, back) = (math_fence(doubled(1.0 as T, -times)), doubled(1.0 as T, times));
    let (x, y) = (a * scale, b * scale);
    let length = math_sqrt(x * x + y * y) * back;
    if a.is_infinite() | b.is_infinite() { T::INFINITY } else { length }
}

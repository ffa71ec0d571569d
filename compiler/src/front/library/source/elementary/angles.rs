//! Trigonometry.

// `x` as what is left, within 0.79 of zero, of a number of quarter turns; and that number's low bits.
fn split_angle<T: Float>(x: T) -> (T, u32) {
    if !is_within(x, by_width(65536.0, 1e12)) {
        return split_huge_angle(x);
    }
    let (turns, quarters) = nearest_whole(x * 0.6366197723675814);
    // π/2 in three parts, since `x` may share the first and some of the second with a multiple.
    let rest = math_residual(turns, -1.5707963267948966, x);
    let (second, second_low) = exact_product(turns, by_width(-4.371139e-8, 6.123233995736766e-17));
    let third = second_low + turns * by_width::<T>(-1.7151245e-15, -1.4973849048591698e-33);
    let (rest, loss) = exact_sum(rest, -second);
    (rest + (loss - third), quarters as u32)
}

// The upper half of the whole product.
fn upper_product<B>(a: B, b: B) -> B {
    let half = bit_width::<B>() / 2;
    let mask = B::MAX >> half;
    let (a_high, a_low, b_high, b_low) = (a >> half, a & mask, b >> half, b & mask);
    let first = a_high * b_low + (a_low * b_low >> half);
    let second = a_low * b_high + (first & mask);
    a_high * b_high + (first >> half) + (second >> half)
}

// The upper word of two, once both are shifted left.
fn funnel<B>(high: B, low: B, count: u32) -> B {
    high << count | low >> 1 >> (bit_width::<B>() - 1 - count)
}

// Three words' worth of bits from bit `start` on. They are chosen, not indexed, as a table would
// cost every thread some memory.
fn bits_from<B, const N: usize>(words: [B; N], start: u32) -> (B, B, B) {
    let (first, count) = (start / bit_width::<B>(), start % bit_width::<B>());
    let word = |ahead: usize| {
        let mut chosen = words[ahead];
        count_by(1, N - 3, 1, |at| {
            let candidate = words[at + ahead];
            if first == at as u32 {
                chosen = candidate;
            }
        });
        chosen
    };
    let (a, b, c, d) = (word(0), word(1), word(2), word(3));
    (funnel(a, b, count), funnel(b, c, count), funnel(c, d, count))
}

// Of 2/π, after one word of zeros.
fn quarters_per_radian<T: Float>(start: u32) -> (T::Bits, T::Bits, T::Bits) {
    if T::IS_SINGLE {
        let (a, b, c) = bits_from::<u32, 8>(
            [0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab],
            start,
        );
        (a as T::Bits, b as T::Bits, c as T::Bits)
    } else {
        let (a, b, c) = bits_from::<u64, 20>(
            [
                0,
                0xa2f9836e4e441529,
                0xfc2757d1f534ddc0,
                0xdb6295993c439041,
                0xfe5163abdebbc561,
                0xb7246e3a424dd2e0,
                0x06492eea09d1921c,
                0xfe1deb1cb129a73e,
                0xe88235f52ebb4484,
                0xe99c7026b45f7e41,
                0x3991d639835339f4,
                0x9c845f8bbdf9283b,
                0x1ff897ffde05980f,
                0xef2f118b5a0a6d1f,
                0x6d367ecf27cb09b7,
                0x4f463f669e5fea2d,
                0x7527bac7ebe5f17b,
                0x3d0739f78a5292ea,
                0x6bfb5fb11f8d5d08,
                0x56033046fc7b6bab,
            ],
            start,
        );
        (a as T::Bits, b as T::Bits, c as T::Bits)
    }
}

// Payne and Hanek's reduction, in integers. The bits of 2/π that would only add whole turns are
// skipped, so the product's top two bits count the quarters, and the rest are its fraction.
#[outline]
fn split_huge_angle<T: Float>(x: T) -> (T, u32) {
    let (width, size) = (bit_width::<T>(), magnitude(x));
    let digits = size & (T::LEAST_NORMAL_BITS - 1) | T::LEAST_NORMAL_BITS;
    let exponent = (size >> T::FRACTION_BITS) as u32 - (T::MAX_EXP - 1) as u32;
    let (a, b, c) = quarters_per_radian::<T>(exponent + width - T::FRACTION_BITS - 2);
    let carried = upper_product(digits, c);
    let lower = digits * b + carried;
    let upper = digits * a + upper_product(digits, b) + (lower < carried) as T::Bits;

    // Past half a quarter, the rest is measured back from the next.
    let is_past_half = upper >> (width - 3) & 1;
    let quarters = ((upper >> (width - 2)) + is_past_half) as u32;
    let flip = 0 - is_past_half;
    let (high, low) = (funnel(upper, lower, 2) ^ flip, lower << 2 ^ flip);
    let zeros = (high | 1).leading_zeros();
    let quarter_pi = (0xc90fdaa22168c235_u64 >> (64 - width)) as T::Bits;
    let radians = upper_product(funnel(high, low, zeros), quarter_pi) as T;
    let rest = doubled(radians, 1 - (width + zeros) as i32);
    let rest = T::from_bits(rest.to_bits() | (flip ^ x.to_bits()) & T::SIGN_BIT);
    let quarters = if x.is_sign_negative() { 0 - quarters } else { quarters };
    (if x.is_finite() { rest } else { T::NAN }, quarters)
}

// The sine of `x` plus some quarter turns.
fn shifted_sine<T: Float>(x: T, more: u32) -> T {
    let (rest, quarters) = split_angle(x);
    let (rest, quarters) = (math_fence(rest), quarters + more);
    let square = math_fence(rest * rest);
    let sine = rest
        + rest
            * square
            * polynomial(
                square,
                [-0.16666667, 0.008333372, -0.00019849834, 2.7990047e-6],
                [
                    -0.16666666666666666,
                    0.0083333333333331,
                    -0.00019841269841058208,
                    2.7557319130492204e-6,
                    -2.5052086446380003e-8,
                    1.6056327576415816e-10,
                    -7.489572488470109e-13,
                ],
            );
    let cosine = 1.0
        + square
            * polynomial(
                square,
                [-0.5, 0.041666646, -0.0013887301, 2.4430665e-5],
                [
                    -0.5,
                    0.04166666666666659,
                    -0.001388888888887214,
                    2.480158728823532e-5,
                    -2.7557313988683024e-7,
                    2.087567331444421e-9,
                    -1.1357032836989534e-11,
                ],
            );
    let value = if quarters & 1 == 0 { sine } else { cosine };
    if quarters & 2 == 0 { value } else { -value }
}

fn tangent<T: Float>(x: T) -> T {
    let (rest, quarters) = split_angle(x);
    let slope = odd_polynomial(
        math_fence(rest),
        [0.33333355, 0.13332483, 0.05407983, 0.021181166, 0.011094243, -0.00023480329, 0.004535022],
        [
            0.3333333333333246,
            0.13333333333456718,
            0.05396825390718188,
            0.021869490062835076,
            0.008863212938310702,
            0.0035923438808722866,
            0.0014544326186100563,
            0.0005964045968032719,
            0.0002185066990966898,
            0.00014435913661259747,
            -3.72408278241323e-5,
            9.926868708485892e-5,
            -5.009507302127943e-5,
            2.2099990282713554e-5,
        ],
    );
    if quarters & 1 == 0 { slope } else { -1.0 / slope }
}

// The arc sine of `|x|` up to a half. Past that, it is half of the arc cosine.
fn folded_arc_sine<T: Float>(x: T) -> T {
    let size = math_abs(x);
    let sine = if is_within(x, 0.5) { size } else { math_sqrt(0.5 - 0.5 * size) };
    math_fence(odd_polynomial(
        math_fence(sine),
        [0.16666754, 0.07495254, 0.045475632, 0.024154445, 0.042207498],
        [
            0.16666666666665383,
            0.07500000000342628,
            0.044642856823923965,
            0.030381959311020557,
            0.02237175403421858,
            0.017359763202365507,
            0.013884677387542472,
            0.012172760371039957,
            0.006513088083208572,
            0.01956783940988875,
            -0.01628465303897505,
            0.03195258618225266,
        ],
    ))
}

fn arc_sine<T: Float>(x: T) -> T {
    let angle = folded_arc_sine(x);
    let quarter_low: T = by_width(-4.371139e-8, 6.123233995736766e-17);
    let unfolded = 1.5707963267948966 - 2.0 * angle + quarter_low;
    with_sign_of(if is_within(x, 0.5) { angle } else { unfolded }, x)
}

fn arc_cosine<T: Float>(x: T) -> T {
    let angle = folded_arc_sine(x);
    if is_within(x, 0.5) {
        1.5707963267948966 - with_sign_of(angle, x)
    } else if x.is_sign_negative() {
        3.141592653589793 - 2.0 * angle
    } else {
        2.0 * angle
    }
}

// The angle of the point `(x, y)`, measured from the nearest axis.
fn arc_tangent<T: Float>(y: T, x: T) -> T {
    let (across, along) = (magnitude(y), magnitude(x));
    let ratio = T::from_bits(math_min(across, along)) / T::from_bits(math_max(across, along));
    // Two zeros or two infinities have no quotient.
    let ratio: T = if across == along { (across != 0) as u32 as T } else { ratio };
    let angle = odd_polynomial(
        math_fence(ratio),
        [
            -0.33333302,
            0.19998628,
            -0.14265126,
            0.10956936,
            -0.08417565,
            0.058201876,
            -0.031423014,
            0.011046859,
            -0.0018232808,
        ],
        [
            -0.333333333333331,
            0.1999999999995634,
            -0.14285714282844905,
            0.11111111014616352,
            -0.09090907131943629,
            0.07692281294054364,
            -0.06666415616403074,
            0.05880595063008052,
            -0.05253812709236068,
            0.04723307072340436,
            -0.042217318116209664,
            0.036693450958267,
            -0.02998497675011532,
            0.022083933865400012,
            -0.01399345001427128,
            0.007262031189547237,
            -0.0029185521308911573,
            0.0008431724699379257,
            -0.0001547230847342229,
            1.3481308370094405e-5,
        ],
    );
    let (is_steep, is_behind) = (across > along, x.is_sign_negative());
    let axis: T = if is_steep {
        1.5707963267948966
    } else if is_behind {
        3.141592653589793
    } else {
        0.0
    };
    let result = with_sign_of(axis + if is_steep == is_behind { angle } else { -angle }, y);
    if x.is_nan() | y.is_nan() { T::NAN } else { result }
}

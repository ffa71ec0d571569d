//! The methods and constants of `f32` and `f64` that are exact, or nearly so.
//!
//! A driver may assume that no float is NaN or infinite, so what must tell them apart reads bits.

trait Float {
    type Bits;
    type Bytes;
    const FRACTION_BITS: u32;
    const IS_SINGLE: bool = Self::FRACTION_BITS == 23;
    const SIGN_BIT: Self::Bits = 1 << (bit_width::<Self>() - 1);
    const LEAST_NORMAL_BITS: Self::Bits = 1 << Self::FRACTION_BITS;
    const INFINITY_BITS: Self::Bits = Self::SIGN_BIT - Self::LEAST_NORMAL_BITS;
}
impl Float for f32 {
    type Bits = u32;
    type Bytes = [u8; 4];
    const FRACTION_BITS: u32 = 23;
}
impl Float for f64 {
    type Bits = u64;
    type Bytes = [u8; 8];
    const FRACTION_BITS: u32 = 52;
}

fn magnitude<T: Float>(x: T) -> T::Bits {
    x.to_bits() & !T::SIGN_BIT
}
// Bits that order as `total_cmp` does.
fn ordered_bits<B>(bits: B) -> B {
    if bits > B::MAX >> 1 { !bits } else { bits | !(B::MAX >> 1) }
}

impl<T: Float> T {
    const RADIX: u32 = 2;
    const MANTISSA_DIGITS: u32 = T::FRACTION_BITS + 1;
    const MAX_EXP: i32 = 1 << (bit_width::<T>() - T::FRACTION_BITS - 2);
    const MIN_EXP: i32 = 3 - T::MAX_EXP;
    const EPSILON: T = 1.0 / T::LEAST_NORMAL_BITS as T;
    const MAX: T = T::from_bits(T::INFINITY_BITS - 1);
    const MIN: T = -T::MAX;
    const MIN_POSITIVE: T = T::from_bits(T::LEAST_NORMAL_BITS);
    const INFINITY: T = T::from_bits(T::INFINITY_BITS);
    const NEG_INFINITY: T = T::from_bits(T::INFINITY_BITS | T::SIGN_BIT);
    const NAN: T = T::from_bits(T::INFINITY_BITS | T::LEAST_NORMAL_BITS >> 1);

    fn to_bits(self) -> T::Bits {
        transmute(self)
    }
    fn from_bits(bits: T::Bits) -> T {
        transmute(bits)
    }
    fn to_le_bytes(self) -> T::Bytes {
        self.to_bits().to_le_bytes()
    }
    fn from_le_bytes(bytes: T::Bytes) -> T {
        T::from_bits(T::Bits::from_le_bytes(bytes))
    }
    fn to_be_bytes(self) -> T::Bytes {
        self.to_bits().to_be_bytes()
    }
    fn from_be_bytes(bytes: T::Bytes) -> T {
        T::from_bits(T::Bits::from_be_bytes(bytes))
    }
    fn to_ne_bytes(self) -> T::Bytes {
        self.to_bits().to_ne_bytes()
    }
    fn from_ne_bytes(bytes: T::Bytes) -> T {
        T::from_bits(T::Bits::from_ne_bytes(bytes))
    }
    fn is_nan(self) -> bool {
        magnitude(self) > T::INFINITY_BITS
    }
    fn is_infinite(self) -> bool {
        magnitude(self) == T::INFINITY_BITS
    }
    fn is_finite(self) -> bool {
        magnitude(self) < T::INFINITY_BITS
    }
    fn is_normal(self) -> bool {
        self.is_finite() & (magnitude(self) >= T::LEAST_NORMAL_BITS)
    }
    fn is_subnormal(self) -> bool {
        magnitude(self) - 1 < T::LEAST_NORMAL_BITS - 1
    }
    fn is_sign_negative(self) -> bool {
        self.to_bits() >= T::SIGN_BIT
    }
    fn is_sign_positive(self) -> bool {
        self.to_bits() < T::SIGN_BIT
    }
    fn total_cmp(&self, other: &T) -> Ordering {
        Ord::cmp(&ordered_bits(self.to_bits()), &ordered_bits(other.to_bits()))
    }
    #[host]
    fn next_up(self) -> T {
        let bits = self.to_bits();
        if self.is_nan() || bits == T::INFINITY_BITS {
            self
        } else {
            T::from_bits(if magnitude(self) == 0 {
                1
            } else if bits < T::SIGN_BIT {
                bits + 1
            } else {
                bits - 1
            })
        }
    }
    #[host]
    fn next_down(self) -> T {
        let flip = |x: T| T::from_bits(x.to_bits() ^ T::SIGN_BIT);
        flip(flip(self).next_up())
    }

    fn abs(self) -> T {
        math_abs(self)
    }
    #[host]
    fn copysign(self, sign: T) -> T {
        T::from_bits(magnitude(self) | sign.to_bits() & T::SIGN_BIT)
    }
    #[host]
    fn signum(self) -> T {
        if self.is_nan() { self } else { (1.0 as T).copysign(self) }
    }
    #[host]
    fn min(self, other: T) -> T {
        math_min(
            if self.is_nan() { other } else { self },
            if other.is_nan() { self } else { other },
        )
    }
    #[host]
    fn max(self, other: T) -> T {
        math_max(
            if self.is_nan() { other } else { self },
            if other.is_nan() { self } else { other },
        )
    }
    fn clamp(self, min: T, max: T) -> T {
        assert!(min <= max, "min > max, or either was NaN. min = {:?}, max = {:?}", min, max);
        let clamped = math_min(math_max(self, min), max);
        if self.is_nan() { self } else { clamped }
    }

    fn floor(self) -> T {
        math_floor(self)
    }
    fn ceil(self) -> T {
        math_ceil(self)
    }
    fn trunc(self) -> T {
        math_trunc(self)
    }
    fn fract(self) -> T {
        self - math_trunc(self)
    }
    fn round_ties_even(self) -> T {
        if T::IS_SINGLE {
            return math_round_ties_even(self);
        }
        // Mesa's software driver rounds an `f64` tie the wrong way.
        if math_abs(self.fract()) == 0.5 { (self * 0.5).round() * 2.0 } else { self.round() }
    }
    #[host]
    fn round(self) -> T {
        let whole = math_trunc(self);
        if math_abs(self - whole) >= 0.5 { whole + (1.0 as T).copysign(self) } else { whole }
    }

    fn sqrt(self) -> T {
        math_sqrt(self)
    }
    fn recip(self) -> T {
        1.0 / self
    }
    fn mul_add(self, a: T, b: T) -> T {
        math_mul_add(self, a, b)
    }
    fn to_degrees(self) -> T {
        self * 57.29577951308232
    }
    fn to_radians(self) -> T {
        self * 0.017453292519943295
    }
    #[host]
    fn midpoint(self, other: T) -> T {
        if math_max(math_abs(self), math_abs(other)) > 1.0 {
            self * 0.5 + other * 0.5
        } else {
            (self + other) * 0.5
        }
    }
    #[host]
    fn rem_euclid(self, rhs: T) -> T {
        let rest = float_rem(self, rhs);
        if rest < 0.0 { rest + math_abs(rhs) } else { rest }
    }
    #[host]
    fn div_euclid(self, rhs: T) -> T {
        let quotient = math_trunc(self / rhs);
        if float_rem(self, rhs) < 0.0 { quotient - rhs.signum() } else { quotient }
    }
    // Inlined, so that a constant exponent leaves only the products.
    fn powi(self, exponent: i32) -> T {
        let count = exponent.unsigned_abs();
        let mut power: T = if count & 1 == 1 { self } else { 1.0 };
        let mut square = self;
        for bit in 1..32 - math_leading_zeros(count) {
            square *= square;
            if count >> bit & 1 == 1 {
                power *= square;
            }
        }
        if exponent < 0 { 1.0 / power } else { power }
    }
}

// `x % y`, exactly: long division of the significands.
#[outline]
fn float_rem<T: Float>(x: T, y: T) -> T {
    let (a, b) = (magnitude(x), magnitude(y));
    if b == 0 || a >= T::INFINITY_BITS || b > T::INFINITY_BITS {
        return T::NAN;
    }
    if a < b {
        return x;
    }
    let (width, spare) = (T::FRACTION_BITS, bit_width::<T>() - T::FRACTION_BITS - 1);
    let (a_scale, b_scale) =
        (math_max((a >> width) as u32, 1) - 1, math_max((b >> width) as u32, 1) - 1);
    let divisor = b - ((b_scale as T::Bits) << width);
    let mut rest = (a - ((a_scale as T::Bits) << width)) % divisor;
    count_by(b_scale, a_scale, spare, |scale| {
        rest = (rest << math_min(a_scale - scale, spare)) % divisor;
    });
    let shift = math_min(rest.leading_zeros() - spare, b_scale);
    let bits =
        if rest == 0 { 0 } else { (rest << shift) + (((b_scale - shift) as T::Bits) << width) };
    T::from_bits(bits | x.to_bits() & T::SIGN_BIT)
}

mod f64 {
    mod consts {
        pub const PI: f64 = 3.141592653589793;
        pub const TAU: f64 = 6.283185307179586;
        pub const E: f64 = 2.718281828459045;
        pub const SQRT_2: f64 = 1.4142135623730951;
        pub const FRAC_1_SQRT_2: f64 = 0.7071067811865476;
        pub const FRAC_1_PI: f64 = 0.3183098861837907;
        pub const FRAC_2_PI: f64 = 0.6366197723675814;
        pub const FRAC_2_SQRT_PI: f64 = 1.1283791670955126;
        pub const FRAC_PI_2: f64 = 1.5707963267948966;
        pub const FRAC_PI_3: f64 = 1.0471975511965979;
        pub const FRAC_PI_4: f64 = 0.7853981633974483;
        pub const FRAC_PI_6: f64 = 0.5235987755982989;
        pub const FRAC_PI_8: f64 = 0.39269908169872414;
        pub const LN_2: f64 = 0.6931471805599453;
        pub const LN_10: f64 = 2.302585092994046;
        pub const LOG2_E: f64 = 1.4426950408889634;
        pub const LOG2_10: f64 = 3.321928094887362;
        pub const LOG10_E: f64 = 0.4342944819032518;
        pub const LOG10_2: f64 = 0.3010299956639812;
    }
}

mod f32 {
    mod consts {
        pub const PI: f32 = 3.141592653589793;
        pub const TAU: f32 = 6.283185307179586;
        pub const E: f32 = 2.718281828459045;
        pub const SQRT_2: f32 = 1.4142135623730951;
        pub const FRAC_1_SQRT_2: f32 = 0.7071067811865476;
        pub const FRAC_1_PI: f32 = 0.3183098861837907;
        pub const FRAC_2_PI: f32 = 0.6366197723675814;
        pub const FRAC_2_SQRT_PI: f32 = 1.1283791670955126;
        pub const FRAC_PI_2: f32 = 1.5707963267948966;
        pub const FRAC_PI_3: f32 = 1.0471975511965979;
        pub const FRAC_PI_4: f32 = 0.7853981633974483;
        pub const FRAC_PI_6: f32 = 0.5235987755982989;
        pub const FRAC_PI_8: f32 = 0.39269908169872414;
        pub const LN_2: f32 = 0.6931471805599453;
        pub const LN_10: f32 = 2.302585092994046;
        pub const LOG2_E: f32 = 1.4426950408889634;
        pub const LOG2_10: f32 = 3.321928094887362;
        pub const LOG10_E: f32 = 0.4342944819032518;
        pub const LOG10_2: f32 = 0.3010299956639812;
    }
}
pub use f32::consts::{
    E, FRAC_1_PI, FRAC_1_SQRT_2, FRAC_2_PI, FRAC_2_SQRT_PI, FRAC_PI_2, FRAC_PI_3, FRAC_PI_4,
    FRAC_PI_6, FRAC_PI_8, LN_2, LN_10, LOG2_10, LOG2_E, LOG10_2, LOG10_E, PI, SQRT_2, TAU,
};

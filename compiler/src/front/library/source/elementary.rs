//! Exponentials, logarithms and trigonometry, over the whole of Rust's domain.

impl f32 {
    fn exp(self) -> f32 {
        math_exp(self)
    }
    fn exp2(self) -> f32 {
        math_exp2(self)
    }
    fn ln(self) -> f32 {
        math_ln(self)
    }
    fn log2(self) -> f32 {
        math_log2(self)
    }
    fn sin(self) -> f32 {
        math_sin(self)
    }
    fn cos(self) -> f32 {
        math_cos(self)
    }
    fn tan(self) -> f32 {
        math_tan(self)
    }
    fn asin(self) -> f32 {
        math_asin(self)
    }
    fn acos(self) -> f32 {
        math_acos(self)
    }
    fn atan(self) -> f32 {
        math_atan(self)
    }
}

// exp(x) - 1, for `x` within 0.35 of zero.
fn exp_series<T: Float>(x: T) -> T {
    let mut sum: T = 1.0;
    for term in 0..T::SERIES_TERMS {
        sum = 1.0 + sum * x * (1.0 / (T::SERIES_TERMS + 1 - term) as T);
    }
    x * sum
}

// atanh(x) if `square` is `x * x`, and atan(x) if it is the opposite, for `x` within 0.25 of zero.
fn odd_series<T: Float>(x: T, square: T) -> T {
    let mut sum: T = 0.0;
    for term in 0..T::SERIES_TERMS {
        sum = sum * square + 1.0 / (2 * (T::SERIES_TERMS - term) - 1) as T;
    }
    x * sum
}

// Of a positive, finite base.
fn plain_power<T: Float>(base: T, exponent: T) -> T {
    if T::IS_NATIVE {
        math_pow(base as f32, exponent as f32) as T
    } else {
        (exponent * base.ln()).exp()
    }
}

impl<T: Float> T {
    fn sin_cos(self) -> (T, T) {
        (self.sin(), self.cos())
    }
    fn log(self, base: T) -> T {
        self.ln() / base.ln()
    }
    #[host]
    fn log10(self) -> T {
        self.log2() * 0.3010299956639812
    }
    #[host]
    fn exp_m1(self) -> T {
        if math_abs(self) < 0.35 { exp_series(self) } else { self.exp() - 1.0 }
    }
    #[host]
    fn ln_1p(self) -> T {
        let ratio = self / (2.0 + self);
        if math_abs(self) < 0.4 {
            2.0 * odd_series(ratio, ratio * ratio)
        } else {
            (1.0 + self).ln()
        }
    }
    #[host]
    fn powf(self, exponent: T) -> T {
        let is_whole = math_trunc(exponent) == exponent;
        let power: T = if magnitude(exponent) == 0 || magnitude(self) == magnitude(1.0 as T) {
            1.0
        } else if self.is_nan() || exponent.is_nan() {
            T::NAN
        } else if magnitude(self) == 0 || self.is_infinite() {
            if (exponent < 0.0) == self.is_infinite() { 0.0 } else { T::INFINITY }
        } else {
            plain_power(math_abs(self), exponent)
        };
        if is_whole && math_trunc(exponent * 0.5) != exponent * 0.5 {
            power.copysign(self)
        } else if !is_whole && self < 0.0 && self.is_finite() {
            T::NAN
        } else {
            power
        }
    }
    #[host]
    fn cbrt(self) -> T {
        if !self.is_normal() {
            return self;
        }
        let size = math_abs(self);
        let guess = plain_power(size, 1.0 / 3.0);
        (guess + (size / (guess * guess) - guess) * (1.0 / 3.0)).copysign(self)
    }
    #[host]
    fn atan2(self, x: T) -> T {
        let behind: T = if x.is_sign_negative() { 3.141592653589793 } else { 0.0 };
        let angle: T = if self == 0.0 {
            behind
        } else if x == 0.0 {
            1.5707963267948966
        } else if T::IS_NATIVE {
            math_atan2(self as f32, x as f32) as T
        } else {
            behind + (math_abs(self) / x).atan()
        };
        angle.copysign(self)
    }
    // Halved in the exponent, as the result is finite for a little longer than `exp` is.
    #[host]
    fn cosh(self) -> T {
        let half = (math_abs(self) - 0.6931471805599453).exp();
        half + 0.25 / half
    }
    #[host]
    fn sinh(self) -> T {
        let size = math_abs(self);
        if size < 1.0 {
            let grown = self.exp_m1();
            return 0.5 * (grown + grown / (grown + 1.0));
        }
        let half = (size - 0.6931471805599453).exp();
        (half - 0.25 / half).copysign(self)
    }
    #[host]
    fn tanh(self) -> T {
        let shrunk = (math_abs(self) * -2.0).exp_m1();
        (if math_abs(self) > 20.0 { 1.0 as T } else { shrunk / (shrunk + 2.0) }).copysign(self)
    }
    #[host]
    fn asinh(self) -> T {
        let size = math_abs(self);
        let result = if size > 1e9 {
            size.ln() + 0.6931471805599453
        } else {
            (size + size * size / (math_sqrt(size * size + 1.0) + 1.0)).ln_1p()
        };
        result.copysign(self)
    }
    #[host]
    fn acosh(self) -> T {
        let over = self - 1.0;
        if over < 0.0 {
            T::NAN
        } else if self > 1e9 {
            self.ln() + 0.6931471805599453
        } else {
            (over + math_sqrt(over * (over + 2.0))).ln_1p()
        }
    }
    #[host]
    fn atanh(self) -> T {
        if math_abs(self) < 0.25 {
            odd_series(self, self * self)
        } else {
            ((self + 1.0) / (1.0 - self)).ln() * 0.5
        }
    }
}

// No GPU has these for `f64`.
impl f64 {
    #[host]
    fn exp(self) -> f64 {
        let x = math_min(math_max(self, -750.0), 750.0);
        let doublings = math_floor(x * f64::consts::LOG2_E + 0.5);
        // ln 2 in two parts, the first so short that its product is exact.
        let rest = x - doublings * 0.6931471803691238 - doublings * 1.9082149292705877e-10;
        if self.is_nan() { self } else { doubled(1.0 + exp_series(rest), doublings as i32) }
    }
    #[host]
    fn exp2(self) -> f64 {
        let x = math_min(math_max(self, -1100.0), 1100.0);
        let doublings = math_floor(x + 0.5);
        if self.is_nan() {
            self
        } else {
            doubled(1.0 + exp_series((x - doublings) * f64::consts::LN_2), doublings as i32)
        }
    }
    #[host]
    fn ln(self) -> f64 {
        let (doublings, rest) = split_log(self);
        doublings * f64::consts::LN_2 + rest
    }
    #[host]
    fn log2(self) -> f64 {
        let (doublings, rest) = split_log(self);
        doublings + rest * f64::consts::LOG2_E
    }
    #[host]
    fn sin(self) -> f64 {
        shifted_sine(self, 0)
    }
    #[host]
    fn cos(self) -> f64 {
        shifted_sine(self, 1)
    }
    #[host]
    fn tan(self) -> f64 {
        self.sin() / self.cos()
    }
    #[host]
    fn asin(self) -> f64 {
        self.atan2(math_sqrt((1.0 - self) * (1.0 + self)))
    }
    #[host]
    fn acos(self) -> f64 {
        math_sqrt((1.0 - self) * (1.0 + self)).atan2(self)
    }
    #[host]
    fn atan(self) -> f64 {
        let size = math_abs(self);
        let halve = |t: f64| t / (1.0 + math_sqrt(1.0 + t * t));
        let quarter = halve(halve(if size > 1.0 { 1.0 / size } else { size }));
        let angle = 4.0 * odd_series(quarter, -quarter * quarter);
        (if size > 1.0 { f64::consts::FRAC_PI_2 - angle } else { angle }).copysign(self)
    }
}

// In two steps, since the whole factor may be no `f64`.
fn doubled(x: f64, times: i32) -> f64 {
    let factor = |times: i32| f64::from_bits(((times + 1023) as u64) << 52);
    x * factor(times / 2) * factor(times - times / 2)
}

// The power of two that is nearest to `x`, and the natural logarithm of what is left.
fn split_log(x: f64) -> (f64, f64) {
    if magnitude(x) == 0 {
        return (0.0, f64::NEG_INFINITY);
    }
    if x.is_sign_negative() || !x.is_finite() {
        return (0.0, if x.is_sign_negative() { f64::NAN } else { x });
    }
    let lift = if x.is_normal() { 0 } else { 64 };
    let bits = doubled(x, lift).to_bits();
    let doublings = (bits - f64::consts::FRAC_1_SQRT_2.to_bits()) as i64 >> 52;
    let rest = f64::from_bits(bits - (doublings << 52) as u64);
    let ratio = (rest - 1.0) / (rest + 1.0);
    ((doublings as i32 - lift) as f64, 2.0 * odd_series(ratio, ratio * ratio))
}

// The sine of `x` plus some quarter turns.
#[outline]
fn shifted_sine(x: f64, quarters: i64) -> f64 {
    let turned = math_floor(x * f64::consts::FRAC_2_PI + 0.5);
    // A quarter turn in two parts, the first so short that its product is exact.
    let rest = x - turned * 1.5707963267341256 - turned * 6.077100506506192e-11;
    let quarter = turned as i64 + quarters;
    let is_sine = quarter & 1 == 0;
    let mut sum: f64 = 1.0;
    for term in 0..9 {
        let n = (18 - 2 * term) as f64;
        sum = 1.0
            - sum
                * rest
                * rest
                * if is_sine { 1.0 / (n * (n + 1.0)) } else { 1.0 / (n * (n - 1.0)) };
    }
    let value = if is_sine { sum * rest } else { sum };
    if quarter & 2 == 0 { value } else { -value }
}

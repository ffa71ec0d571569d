//! Exponentials, logarithms and trigonometry of `f32`, over the whole of Rust's domain.

// ln((1 + s) / (1 - s)), for `s` within 0.25 of zero.
fn log_ratio(s: f32) -> f32 {
    let t = s * s;
    s * (2.0 + t * (2.0 / 3.0 + t * (2.0 / 5.0 + t * (2.0 / 7.0 + t * (2.0 / 9.0)))))
}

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
    fn sin_cos(self) -> (f32, f32) {
        (math_sin(self), math_cos(self))
    }
    fn log(self, base: f32) -> f32 {
        math_ln(self) / math_ln(base)
    }
    #[host]
    fn log10(self) -> f32 {
        math_log2(self) * LOG10_2
    }
    #[host]
    fn exp_m1(self) -> f32 {
        let x = self;
        if math_abs(x) < 0.25 {
            x + x
                * x
                * (1.0 / 2.0
                    + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0)))))
        } else {
            math_exp(x) - 1.0
        }
    }
    #[host]
    fn ln_1p(self) -> f32 {
        if math_abs(self) < 0.4 { log_ratio(self / (2.0 + self)) } else { math_ln(1.0 + self) }
    }
    #[host]
    fn powf(self, exponent: f32) -> f32 {
        let size = math_abs(self);
        let is_whole = math_trunc(exponent) == exponent;
        let power = if magnitude(exponent) == 0 || magnitude(self) == 0x3f80_0000 {
            1.0
        } else if self.is_nan() || exponent.is_nan() {
            f32::NAN
        } else if magnitude(self) == 0 || self.is_infinite() {
            if (exponent < 0.0) == self.is_infinite() { 0.0 } else { f32::INFINITY }
        } else {
            math_pow(size, exponent)
        };
        if is_whole && math_trunc(exponent * 0.5) != exponent * 0.5 {
            power.copysign(self)
        } else if !is_whole && self < 0.0 && self.is_finite() {
            f32::NAN
        } else {
            power
        }
    }
    #[host]
    fn cbrt(self) -> f32 {
        if !self.is_normal() {
            return self;
        }
        let size = math_abs(self);
        let guess = math_pow(size, 1.0 / 3.0);
        (guess + (size / (guess * guess) - guess) * (1.0 / 3.0)).copysign(self)
    }
    #[host]
    fn atan2(self, x: f32) -> f32 {
        let angle = if self == 0.0 {
            if x.is_sign_negative() { PI } else { 0.0 }
        } else if x == 0.0 {
            FRAC_PI_2
        } else {
            math_atan2(self, x)
        };
        angle.copysign(self)
    }
    // In halves, as the result is finite for a little longer than `exp` is.
    #[host]
    fn cosh(self) -> f32 {
        let half = math_exp(math_abs(self) - LN_2);
        half + 0.25 / half
    }
    #[host]
    fn sinh(self) -> f32 {
        let size = math_abs(self);
        if size < 1.0 {
            let grown = self.exp_m1();
            return 0.5 * (grown + grown / (grown + 1.0));
        }
        let half = math_exp(size - LN_2);
        (half - 0.25 / half).copysign(self)
    }
    #[host]
    fn tanh(self) -> f32 {
        let shrunk = (-2.0 * math_abs(self)).exp_m1();
        if math_abs(self) > 10.0 {
            1.0f32.copysign(self)
        } else {
            (shrunk / (shrunk + 2.0)).copysign(self)
        }
    }
    #[host]
    fn asinh(self) -> f32 {
        let size = math_abs(self);
        let result = if size > 4096.0 {
            math_ln(size) + LN_2
        } else {
            (size + size * size / (1.0 + math_sqrt(1.0 + size * size))).ln_1p()
        };
        result.copysign(self)
    }
    #[host]
    fn acosh(self) -> f32 {
        let over = self - 1.0;
        if over < 0.0 {
            f32::NAN
        } else if self > 4096.0 {
            math_ln(self) + LN_2
        } else {
            (over + math_sqrt(over * (over + 2.0))).ln_1p()
        }
    }
    #[host]
    fn atanh(self) -> f32 {
        0.5 * if math_abs(self) < 0.25 {
            log_ratio(self)
        } else {
            math_ln((1.0 + self) / (1.0 - self))
        }
    }
}

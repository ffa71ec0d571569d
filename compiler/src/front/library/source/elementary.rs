//! Exponentials, logarithms and trigonometry, within 4 ulp over the whole range. The work is done
//! in `elementary/`, which is read only as far as a kernel calls it.

impl<T: Float> T {
    #[host]
    fn exp(self) -> T {
        exponential(self, 0)
    }
    #[host]
    fn exp2(self) -> T {
        binary_exponential(self)
    }
    #[host]
    fn exp_m1(self) -> T {
        exponential_less_one(self)
    }
    #[host]
    fn ln(self) -> T {
        natural_logarithm(self)
    }
    #[host]
    fn log2(self) -> T {
        binary_logarithm(self)
    }
    #[host]
    fn log10(self) -> T {
        common_logarithm(self)
    }
    #[host]
    fn ln_1p(self) -> T {
        logarithm_of_one_plus(self)
    }
    #[host]
    fn log(self, base: T) -> T {
        logarithm_to_base(self, base)
    }
    #[host]
    fn powf(self, exponent: T) -> T {
        any_power(self, exponent)
    }
    #[host]
    fn cbrt(self) -> T {
        cube_root(self)
    }
    #[host]
    fn hypot(self, other: T) -> T {
        hypotenuse(self, other)
    }

    #[host]
    fn sin(self) -> T {
        shifted_sine(self, 0)
    }
    #[host]
    fn cos(self) -> T {
        shifted_sine(self, 1)
    }
    fn sin_cos(self) -> (T, T) {
        (self.sin(), self.cos())
    }
    #[host]
    fn tan(self) -> T {
        tangent(self)
    }
    #[host]
    fn asin(self) -> T {
        arc_sine(self)
    }
    #[host]
    fn acos(self) -> T {
        arc_cosine(self)
    }
    #[host]
    fn atan(self) -> T {
        arc_tangent(self, 1.0)
    }
    #[host]
    fn atan2(self, x: T) -> T {
        arc_tangent(self, x)
    }

    #[host]
    fn sinh(self) -> T {
        hyperbolic_sine(self)
    }
    #[host]
    fn cosh(self) -> T {
        hyperbolic_cosine(self)
    }
    #[host]
    fn tanh(self) -> T {
        hyperbolic_tangent(self)
    }
    #[host]
    fn asinh(self) -> T {
        area_sine(self)
    }
    #[host]
    fn acosh(self) -> T {
        area_cosine(self)
    }
    #[host]
    fn atanh(self) -> T {
        area_tangent(self)
    }
}

// `ops::fast`.
pub fn div(a: f32, b: f32) -> f32 {
    math_fast_div(a, b)
}
pub fn sqrt(x: f32) -> f32 {
    math_fast_sqrt(x)
}
pub fn rsqrt(x: f32) -> f32 {
    math_inverse_sqrt(x)
}
pub fn exp(x: f32) -> f32 {
    math_exp(x)
}
pub fn exp2(x: f32) -> f32 {
    math_exp2(x)
}
pub fn ln(x: f32) -> f32 {
    math_ln(x)
}
pub fn log2(x: f32) -> f32 {
    math_log2(x)
}
pub fn powf(x: f32, y: f32) -> f32 {
    math_pow(x, y)
}
pub fn sin(x: f32) -> f32 {
    math_sin(x)
}
pub fn cos(x: f32) -> f32 {
    math_cos(x)
}

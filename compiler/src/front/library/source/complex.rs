//! num-complex's `Complex`. Each part faults as its number would.

#[repr(C)]
pub struct Complex<T> {
    re: T,
    im: T,
}
pub type Complex32 = Complex<f32>;
pub type Complex64 = Complex<f64>;
pub fn c32<T: Into<f32>>(re: T, im: T) -> Complex32 {
    Complex::new(re.into(), im.into())
}
pub fn c64<T: Into<f64>>(re: T, im: T) -> Complex64 {
    Complex::new(re.into(), im.into())
}

impl<T> Complex<T> {
    const ZERO: Self = Self::new(0 as T, 0 as T);
    const ONE: Self = Self::new(1 as T, 0 as T);
    const I: Self = Self::new(0 as T, 1 as T);
    fn new(re: T, im: T) -> Self {
        Self { re, im }
    }
    fn i() -> Self {
        Self::I
    }
    fn norm_sqr(&self) -> T {
        Add::add(Mul::mul(self.re, self.re), Mul::mul(self.im, self.im))
    }
    fn l1_norm(&self) -> T {
        Add::add(self.re.abs(), self.im.abs())
    }
    fn scale(&self, by: T) -> Self {
        Self::new(Mul::mul(self.re, by), Mul::mul(self.im, by))
    }
    fn unscale(&self, by: T) -> Self {
        Self::new(Div::div(self.re, by), Div::div(self.im, by))
    }
    fn conj(&self) -> Self {
        Self::new(self.re, Neg::neg(self.im))
    }
    fn inv(&self) -> Self {
        self.conj().unscale(self.norm_sqr())
    }
    fn powu(&self, exponent: u32) -> Self {
        let (mut power, mut square) = (Self::ONE, *self);
        for bit in 0..32 - exponent.leading_zeros() {
            if bit > 0 {
                square = square * square;
            }
            if exponent >> bit & 1 == 1 {
                // A product with one would make NaN of an infinite part.
                power = if bit == exponent.trailing_zeros() { square } else { power * square };
            }
        }
        power
    }
    fn powi(&self, exponent: i32) -> Self {
        let base = if exponent < 0 { self.inv() } else { *self };
        base.powu(exponent.unsigned_abs())
    }
}

impl<T: Float> Complex<T> {
    fn is_nan(self) -> bool {
        self.re.is_nan() | self.im.is_nan()
    }
    fn is_infinite(self) -> bool {
        !self.is_nan() & !self.is_finite()
    }
    fn is_finite(self) -> bool {
        self.re.is_finite() & self.im.is_finite()
    }
    fn is_normal(self) -> bool {
        self.re.is_normal() & self.im.is_normal()
    }
    fn norm(self) -> T {
        self.re.hypot(self.im)
    }
    fn arg(self) -> T {
        self.im.atan2(self.re)
    }
    fn to_polar(self) -> (T, T) {
        (self.norm(), self.arg())
    }
    fn cis(angle: T) -> Self {
        Self::new(angle.cos(), angle.sin())
    }
    fn from_polar(radius: T, angle: T) -> Self {
        Self::cis(angle).scale(radius)
    }
    fn finv(self) -> Self {
        let norm = self.norm();
        self.conj().unscale(norm).unscale(norm)
    }
    fn fdiv(self, rhs: Self) -> Self {
        self * rhs.finv()
    }

    fn exp(self) -> Self {
        let Self { re, im } = self;
        if !re.is_finite() & (re != T::NEG_INFINITY) & (im == 0.0) {
            self
        } else if re.is_infinite() & !im.is_finite() {
            if re < 0.0 { Self::ZERO } else { Self::new(re, T::NAN) }
        } else {
            Self::from_polar(re.exp(), im)
        }
    }
    fn exp2(self) -> Self {
        Self::from_polar(self.re.exp2(), self.im * f64::consts::LN_2 as T)
    }
    fn expf(self, base: T) -> Self {
        Self::from_polar(base.powf(self.re), self.im * base.ln())
    }
    fn ln(self) -> Self {
        Self::new(self.norm().ln(), self.arg())
    }
    fn log(self, base: T) -> Self {
        Self::new(self.norm().log(base), self.arg() / base.ln())
    }
    fn log2(self) -> Self {
        self.ln().unscale(f64::consts::LN_2 as T)
    }
    fn log10(self) -> Self {
        self.ln().unscale(f64::consts::LN_10 as T)
    }
    fn powf(self, exponent: T) -> Self {
        if exponent == 0.0 {
            return Self::ONE;
        }
        Self::from_polar(self.norm().powf(exponent), self.arg() * exponent)
    }
    fn powc(self, exponent: Self) -> Self {
        if exponent == Self::ZERO { Self::ONE } else { (exponent * self.ln()).exp() }
    }
    // On an axis, a root's parts are worked out with no angle, and so may be exact.
    fn sqrt(self) -> Self {
        let (re, im): (T, T) = if self.im == 0.0 {
            let root = self.re.abs().sqrt();
            if self.re.is_sign_positive() { (root, 0.0) } else { (0.0, root) }
        } else if self.re == 0.0 {
            let part = (self.im.abs() * 0.5).sqrt();
            (part, part)
        } else {
            return Self::from_polar(self.norm().sqrt(), self.arg() * 0.5);
        };
        Self::new(re, im.copysign(self.im))
    }
    fn cbrt(self) -> Self {
        if (self.im == 0.0) & self.re.is_sign_positive() {
            return Self::new(self.re.cbrt(), self.im);
        }
        Self::from_polar(self.norm().cbrt(), self.arg() / 3.0)
    }

    fn sinh(self) -> Self {
        Self::new(self.re.sinh() * self.im.cos(), self.re.cosh() * self.im.sin())
    }
    fn cosh(self) -> Self {
        Self::new(self.re.cosh() * self.im.cos(), self.re.sinh() * self.im.sin())
    }
    fn tanh(self) -> Self {
        let Self { re, im } = self + self;
        Self::new(re.sinh(), im.sin()).unscale(re.cosh() + im.cos())
    }
    fn sin(self) -> Self {
        swapped(swapped(self).sinh())
    }
    fn cos(self) -> Self {
        swapped(self).cosh().conj()
    }
    fn tan(self) -> Self {
        swapped(swapped(self).tanh())
    }

    // These go by their definitions in logarithms, which decide the side of each branch cut.
    fn asinh(self) -> Self {
        (self + (Self::ONE + self * self).sqrt()).ln()
    }
    fn acosh(self) -> Self {
        let root = |z: Self| z.scale(0.5).sqrt();
        (root(self + Self::ONE) + root(self - Self::ONE)).ln().scale(2.0)
    }
    fn atanh(self) -> Self {
        if (self.re.abs() == 1.0) & (self.im == 0.0) {
            return Self::new(T::INFINITY.copysign(self.re), 0.0);
        }
        ((Self::ONE + self).ln() - (Self::ONE - self).ln()).scale(0.5)
    }
    fn asin(self) -> Self {
        -Self::I * (Self::I * self + (Self::ONE - self * self).sqrt()).ln()
    }
    fn acos(self) -> Self {
        -Self::I * (self + Self::I * (Self::ONE - self * self).sqrt()).ln()
    }
    fn atan(self) -> Self {
        swapped((Self::I * self).atanh()).conj()
    }
}

fn swapped<T>(z: Complex<T>) -> Complex<T> {
    Complex::new(z.im, z.re)
}

impl<T> Arithmetic for Complex<T> {
    const EMPTY_SUM: Self = Self::ZERO;
    const EMPTY_PRODUCT: Self = Self::ONE;
}
impl<T> PartialEq for Complex<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.re == other.re) & (self.im == other.im)
    }
}
impl<T: Number> From<T> for Complex<T> {
    fn from(re: T) -> Self {
        Self::new(re, 0 as T)
    }
}
impl<T> Neg for Complex<T> {
    type Output = Self;
    fn neg(self) -> Self {
        Self::new(Neg::neg(self.re), Neg::neg(self.im))
    }
}

impl<T> Add for Complex<T> {
    type Output = Complex<T>;
    fn add(self, rhs: Complex<T>) -> Complex<T> {
        Self::new(Add::add(self.re, rhs.re), Add::add(self.im, rhs.im))
    }
}
impl<T: Number> Add<T> for Complex<T> {
    type Output = Complex<T>;
    fn add(self, rhs: T) -> Complex<T> {
        Self::new(Add::add(self.re, rhs), self.im)
    }
}
impl<T: Number> Add<Complex<T>> for T {
    type Output = Complex<T>;
    fn add(self, rhs: Complex<T>) -> Complex<T> {
        rhs + self
    }
}
impl<T> Sub for Complex<T> {
    type Output = Complex<T>;
    fn sub(self, rhs: Complex<T>) -> Complex<T> {
        Self::new(Sub::sub(self.re, rhs.re), Sub::sub(self.im, rhs.im))
    }
}
impl<T: Number> Sub<T> for Complex<T> {
    type Output = Complex<T>;
    fn sub(self, rhs: T) -> Complex<T> {
        Self::new(Sub::sub(self.re, rhs), self.im)
    }
}
impl<T: Number> Sub<Complex<T>> for T {
    type Output = Complex<T>;
    fn sub(self, rhs: Complex<T>) -> Complex<T> {
        Complex::new(self, 0 as T) - rhs
    }
}
impl<T> Mul for Complex<T> {
    type Output = Complex<T>;
    fn mul(self, rhs: Complex<T>) -> Complex<T> {
        let re = Sub::sub(Mul::mul(self.re, rhs.re), Mul::mul(self.im, rhs.im));
        Self::new(re, Add::add(Mul::mul(self.re, rhs.im), Mul::mul(self.im, rhs.re)))
    }
}
impl<T: Number> Mul<T> for Complex<T> {
    type Output = Complex<T>;
    fn mul(self, rhs: T) -> Complex<T> {
        self.scale(rhs)
    }
}
impl<T: Number> Mul<Complex<T>> for T {
    type Output = Complex<T>;
    fn mul(self, rhs: Complex<T>) -> Complex<T> {
        rhs.scale(self)
    }
}
impl<T> Div for Complex<T> {
    type Output = Complex<T>;
    fn div(self, rhs: Complex<T>) -> Complex<T> {
        let re = Add::add(Mul::mul(self.re, rhs.re), Mul::mul(self.im, rhs.im));
        let im = Sub::sub(Mul::mul(self.im, rhs.re), Mul::mul(self.re, rhs.im));
        Self::new(re, im).unscale(rhs.norm_sqr())
    }
}
impl<T: Number> Div<T> for Complex<T> {
    type Output = Complex<T>;
    fn div(self, rhs: T) -> Complex<T> {
        self.unscale(rhs)
    }
}
impl<T: Number> Div<Complex<T>> for T {
    type Output = Complex<T>;
    fn div(self, rhs: Complex<T>) -> Complex<T> {
        let Complex { re, im } = rhs.scale(self).unscale(rhs.norm_sqr());
        Complex::new(re, Sub::sub(0 as T, im))
    }
}
impl<T> Rem for Complex<T> {
    type Output = Complex<T>;
    fn rem(self, rhs: Complex<T>) -> Complex<T> {
        let quotient = self / rhs;
        self - rhs * (quotient - quotient % (1 as T))
    }
}
impl<T: Number> Rem<T> for Complex<T> {
    type Output = Complex<T>;
    fn rem(self, rhs: T) -> Complex<T> {
        Self::new(Rem::rem(self.re, rhs), Rem::rem(self.im, rhs))
    }
}
impl<T: Number> Rem<Complex<T>> for T {
    type Output = Complex<T>;
    fn rem(self, rhs: Complex<T>) -> Complex<T> {
        Complex::new(self, 0 as T) % rhs
    }
}

//! half's `f16`. As on the host, each operation is that of `f32`, rounded once more.

impl f16 {
    const ZERO: f16 = f16::from_bits(0x0000);
    const NEG_ZERO: f16 = f16::from_bits(0x8000);
    const ONE: f16 = f16::from_bits(0x3c00);
    const NEG_ONE: f16 = f16::from_bits(0xbc00);
    const EPSILON: f16 = f16::from_bits(0x1400);
    const MAX: f16 = f16::from_bits(0x7bff);
    const MIN: f16 = f16::from_bits(0xfbff);
    const MIN_POSITIVE: f16 = f16::from_bits(0x0400);
    const MIN_POSITIVE_SUBNORMAL: f16 = f16::from_bits(0x0001);
    const INFINITY: f16 = f16::from_bits(0x7c00);
    const NEG_INFINITY: f16 = f16::from_bits(0xfc00);
    const NAN: f16 = f16::from_bits(0x7e00);
    const PI: f16 = f16::from_bits(0x4248);
    const E: f16 = f16::from_bits(0x4170);
    const LN_2: f16 = f16::from_bits(0x398c);
    const SQRT_2: f16 = f16::from_bits(0x3da8);

    fn from_bits(bits: u16) -> f16 {
        transmute(bits)
    }
    fn to_bits(self) -> u16 {
        transmute(self)
    }
    fn from_f32(x: f32) -> f16 {
        f32_to_f16(x)
    }
    fn from_f32_const(x: f32) -> f16 {
        f32_to_f16(x)
    }
    fn from_f64(x: f64) -> f16 {
        f32_to_f16(x as f32)
    }
    fn to_f32(self) -> f32 {
        f16_to_f32(self)
    }
    fn to_f32_const(self) -> f32 {
        f16_to_f32(self)
    }
    fn to_f64(self) -> f64 {
        f16_to_f32(self) as f64
    }
    fn to_le_bytes(self) -> [u8; 2] {
        self.to_bits().to_le_bytes()
    }
    fn from_le_bytes(bytes: [u8; 2]) -> f16 {
        f16::from_bits(u16::from_le_bytes(bytes))
    }
    fn is_nan(self) -> bool {
        self.to_bits() & 0x7fff > 0x7c00
    }
    fn is_infinite(self) -> bool {
        self.to_bits() & 0x7fff == 0x7c00
    }
    fn is_finite(self) -> bool {
        self.to_bits() & 0x7fff < 0x7c00
    }
    fn is_normal(self) -> bool {
        self.is_finite() & (self.to_bits() & 0x7c00 != 0)
    }
    fn is_sign_negative(self) -> bool {
        self.to_bits() >= 0x8000
    }
    fn is_sign_positive(self) -> bool {
        self.to_bits() < 0x8000
    }
    fn copysign(self, sign: f16) -> f16 {
        if is_differentiating() {
            return f32_to_f16(f16_to_f32(self).copysign(f16_to_f32(sign)));
        }
        f16::from_bits(self.to_bits() & 0x7fff | sign.to_bits() & 0x8000)
    }
    fn signum(self) -> f16 {
        if self.is_nan() { self } else { f16::ONE.copysign(self) }
    }
    fn min(self, other: f16) -> f16 {
        if self.is_nan() || other < self { other } else { self }
    }
    fn max(self, other: f16) -> f16 {
        if self.is_nan() || other > self { other } else { self }
    }
    fn clamp(self, min: f16, max: f16) -> f16 {
        assert!(min <= max);
        if self < min {
            min
        } else if self > max {
            max
        } else {
            self
        }
    }
    fn total_cmp(&self, other: &f16) -> Ordering {
        Ord::cmp(&ordered_bits(self.to_bits()), &ordered_bits(other.to_bits()))
    }
}

impl Add for f16 {
    type Output = f16;
    fn add(self, rhs: f16) -> f16 {
        f32_to_f16(f16_to_f32(self) + f16_to_f32(rhs))
    }
}
impl Sub for f16 {
    type Output = f16;
    fn sub(self, rhs: f16) -> f16 {
        f32_to_f16(f16_to_f32(self) - f16_to_f32(rhs))
    }
}
impl Mul for f16 {
    type Output = f16;
    fn mul(self, rhs: f16) -> f16 {
        f32_to_f16(f16_to_f32(self) * f16_to_f32(rhs))
    }
}
impl Div for f16 {
    type Output = f16;
    fn div(self, rhs: f16) -> f16 {
        f32_to_f16(f16_to_f32(self) / f16_to_f32(rhs))
    }
}
impl Rem for f16 {
    type Output = f16;
    fn rem(self, rhs: f16) -> f16 {
        f32_to_f16(f16_to_f32(self) % f16_to_f32(rhs))
    }
}
impl Neg for f16 {
    type Output = f16;
    fn neg(self) -> f16 {
        if is_differentiating() {
            return f32_to_f16(-f16_to_f32(self));
        }
        f16::from_bits(self.to_bits() ^ 0x8000)
    }
}

// Integers that order as the numbers do, with both zeros alike.
fn half_rank(x: f16) -> i32 {
    let size = (x.to_bits() & 0x7fff) as i32;
    if x.is_sign_negative() { -size } else { size }
}

impl PartialEq for f16 {
    fn eq(&self, other: &f16) -> bool {
        !self.is_nan() & (half_rank(*self) == half_rank(*other))
    }
}
impl PartialOrd for f16 {
    fn partial_cmp(&self, other: &f16) -> Option<Ordering> {
        unless(self.is_nan() | other.is_nan(), Ord::cmp(&half_rank(*self), &half_rank(*other)))
    }
}

impl<T: Float> From<f16> for T {
    fn from(value: f16) -> T {
        f16_to_f32(value) as T
    }
}
impl<T: Integer> From<T> for f16 {
    fn from(value: T) -> f16 {
        f32_to_f16(value as f32)
    }
}

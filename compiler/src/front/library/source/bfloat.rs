//! half's `bf16`: the high half of an `f32`. Each operation is that of `f32`, rounded once more.

#[repr(transparent)]
pub struct bf16(u16);

// `x` without its last `count` bits, to the nearest and a tie to even.
fn rounded_off(x: u32, count: u32) -> u32 {
    (x + (1u32 << (count - 1)) - 1 + (x >> count & 1)) >> count
}

fn brain_bits(x: f32) -> u16 {
    let bits = x.to_bits();
    (if x.is_nan() { bits >> 16 | 0x40 } else { rounded_off(bits, 16) }) as u16
}

// A reverse kernel knows these two by their names, and passes a slope straight through them.
#[outline]
fn narrow_to_brain(x: f32) -> u16 {
    brain_bits(x)
}

#[outline]
fn widen_brain(bits: u16) -> f32 {
    f32::from_bits((bits as u32) << 16)
}

impl bf16 {
    const ZERO: bf16 = bf16(0x0000);
    const NEG_ZERO: bf16 = bf16(0x8000);
    const ONE: bf16 = bf16(0x3f80);
    const NEG_ONE: bf16 = bf16(0xbf80);
    const EPSILON: bf16 = bf16(0x3c00);
    const MAX: bf16 = bf16(0x7f7f);
    const MIN: bf16 = bf16(0xff7f);
    const MIN_POSITIVE: bf16 = bf16(0x0080);
    const MIN_POSITIVE_SUBNORMAL: bf16 = bf16(0x0001);
    const INFINITY: bf16 = bf16(0x7f80);
    const NEG_INFINITY: bf16 = bf16(0xff80);
    const NAN: bf16 = bf16(0x7fc0);
    const PI: bf16 = bf16::from_f32(PI);
    const E: bf16 = bf16::from_f32(E);
    const LN_2: bf16 = bf16::from_f32(LN_2);
    const SQRT_2: bf16 = bf16::from_f32(SQRT_2);

    fn from_bits(bits: u16) -> bf16 {
        bf16(bits)
    }
    fn to_bits(self) -> u16 {
        self.0
    }
    fn from_f32(x: f32) -> bf16 {
        bf16(if is_differentiating() { narrow_to_brain(x) } else { brain_bits(x) })
    }
    fn from_f32_const(x: f32) -> bf16 {
        bf16::from_f32(x)
    }
    // As half does, it rounds by the high word alone.
    fn from_f64(x: f64) -> bf16 {
        let high = (x.to_bits() >> 32) as u32;
        let (exponent, fraction) = ((high >> 20 & 0x7ff) as i32 - (1023 - 127), high & 0xf_ffff);
        let size: u32 = if x.is_nan() {
            0x7fc0 | fraction >> 13
        } else if exponent > 0 {
            math_min(rounded_off((exponent as u32) << 20 | fraction, 13), 0x7f80)
        } else {
            rounded_off(0x10_0000 | fraction, math_min(14 - exponent, 30) as u32)
        };
        bf16((high >> 16 & 0x8000 | size) as u16)
    }
    fn from_f64_const(x: f64) -> bf16 {
        bf16::from_f64(x)
    }
    fn to_f32(self) -> f32 {
        if is_differentiating() {
            return widen_brain(self.0);
        }
        f32::from_bits((self.0 as u32 | (self.is_nan() as u32) << 6) << 16)
    }
    fn to_f32_const(self) -> f32 {
        self.to_f32()
    }
    fn to_f64(self) -> f64 {
        self.to_f32() as f64
    }
    fn to_f64_const(self) -> f64 {
        self.to_f64()
    }
    fn to_le_bytes(self) -> [u8; 2] {
        self.0.to_le_bytes()
    }
    fn from_le_bytes(bytes: [u8; 2]) -> bf16 {
        bf16(u16::from_le_bytes(bytes))
    }
    fn is_nan(self) -> bool {
        self.0 & 0x7fff > 0x7f80
    }
    fn is_infinite(self) -> bool {
        self.0 & 0x7fff == 0x7f80
    }
    fn is_finite(self) -> bool {
        self.0 & 0x7fff < 0x7f80
    }
    fn is_normal(self) -> bool {
        self.is_finite() & (self.0 & 0x7f80 != 0)
    }
    fn is_sign_negative(self) -> bool {
        self.0 >= 0x8000
    }
    fn is_sign_positive(self) -> bool {
        self.0 < 0x8000
    }
    fn copysign(self, sign: bf16) -> bf16 {
        if is_differentiating() {
            return bf16::from_f32(self.to_f32().copysign(sign.to_f32()));
        }
        bf16(self.0 & 0x7fff | sign.0 & 0x8000)
    }
    fn signum(self) -> bf16 {
        if self.is_nan() { self } else { bf16::ONE.copysign(self) }
    }
    fn min(self, other: bf16) -> bf16 {
        if self.is_nan() || other < self { other } else { self }
    }
    fn max(self, other: bf16) -> bf16 {
        if self.is_nan() || other > self { other } else { self }
    }
    fn clamp(self, min: bf16, max: bf16) -> bf16 {
        assert!(min <= max);
        if self.is_nan() { self } else { self.max(min).min(max) }
    }
    fn total_cmp(&self, other: &bf16) -> Ordering {
        Ord::cmp(&ordered_bits(self.0), &ordered_bits(other.0))
    }
}

impl Arithmetic for bf16 {
    const EMPTY_SUM: bf16 = bf16::NEG_ZERO;
    const EMPTY_PRODUCT: bf16 = bf16::ONE;
}
impl Add for bf16 {
    type Output = bf16;
    fn add(self, rhs: bf16) -> bf16 {
        bf16::from_f32(self.to_f32() + rhs.to_f32())
    }
}
impl Sub for bf16 {
    type Output = bf16;
    fn sub(self, rhs: bf16) -> bf16 {
        bf16::from_f32(self.to_f32() - rhs.to_f32())
    }
}
impl Mul for bf16 {
    type Output = bf16;
    fn mul(self, rhs: bf16) -> bf16 {
        bf16::from_f32(self.to_f32() * rhs.to_f32())
    }
}
impl Div for bf16 {
    type Output = bf16;
    fn div(self, rhs: bf16) -> bf16 {
        bf16::from_f32(self.to_f32() / rhs.to_f32())
    }
}
impl Rem for bf16 {
    type Output = bf16;
    fn rem(self, rhs: bf16) -> bf16 {
        bf16::from_f32(self.to_f32() % rhs.to_f32())
    }
}
impl Neg for bf16 {
    type Output = bf16;
    fn neg(self) -> bf16 {
        if is_differentiating() { bf16::from_f32(-self.to_f32()) } else { bf16(self.0 ^ 0x8000) }
    }
}
impl Sum<bf16> for bf16 {
    fn sum<I: Iterator<Item = bf16>>(items: I) -> bf16 {
        bf16::from_f32(items.map(|item| item.to_f32()).sum::<f32>())
    }
}
impl Product<bf16> for bf16 {
    fn product<I: Iterator<Item = bf16>>(items: I) -> bf16 {
        bf16::from_f32(items.map(|item| item.to_f32()).product::<f32>())
    }
}

impl PartialEq for bf16 {
    fn eq(&self, other: &bf16) -> bool {
        matches!(PartialOrd::partial_cmp(self, other), Some(Equal))
    }
}
impl PartialOrd for bf16 {
    fn partial_cmp(&self, other: &bf16) -> Option<Ordering> {
        // Its sign and size stand where those of an `f16` do.
        let rank = |x: &bf16| half_rank(f16::from_bits(x.0));
        unless(self.is_nan() | other.is_nan(), Ord::cmp(&rank(self), &rank(other)))
    }
}

impl<T: Float> From<bf16> for T {
    fn from(value: bf16) -> Self {
        value.to_f32() as T
    }
}
impl<T: Integer> From<T> for bf16 {
    fn from(value: T) -> Self {
        bf16::from_f32(value as f32)
    }
}

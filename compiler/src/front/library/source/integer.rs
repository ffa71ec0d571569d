//! The methods and constants of the integer types. Operators wrap here, and never fault.
//!
//! A method exists only on the types that have it in std, or it would hide a user's own.

trait Integer {
    type Unsigned;
    type Signed;
    type Bytes;
    const IS_SIGNED: bool = !(0 as Self) < 0;
    // Whether std leaves its ranges without an exact length.
    const IS_LONG: bool = false;
}
trait SignedInteger {}
trait UnsignedInteger {}

impl Integer for u8 {
    type Unsigned = u8;
    type Signed = i8;
    type Bytes = [u8; 1];
}
impl UnsignedInteger for u8 {}
impl Integer for i8 {
    type Unsigned = u8;
    type Signed = i8;
    type Bytes = [u8; 1];
}
impl SignedInteger for i8 {}
impl Integer for u16 {
    type Unsigned = u16;
    type Signed = i16;
    type Bytes = [u8; 2];
}
impl UnsignedInteger for u16 {}
impl Integer for i16 {
    type Unsigned = u16;
    type Signed = i16;
    type Bytes = [u8; 2];
}
impl SignedInteger for i16 {}
impl Integer for u32 {
    type Unsigned = u32;
    type Signed = i32;
    type Bytes = [u8; 4];
}
impl UnsignedInteger for u32 {}
impl Integer for i32 {
    type Unsigned = u32;
    type Signed = i32;
    type Bytes = [u8; 4];
}
impl SignedInteger for i32 {}
impl Integer for u64 {
    type Unsigned = u64;
    type Signed = i64;
    type Bytes = [u8; 8];
    const IS_LONG: bool = true;
}
impl UnsignedInteger for u64 {}
impl Integer for i64 {
    type Unsigned = u64;
    type Signed = i64;
    type Bytes = [u8; 8];
    const IS_LONG: bool = true;
}
impl SignedInteger for i64 {}
impl Integer for usize {
    type Unsigned = usize;
    type Signed = isize;
    type Bytes = [u8; 8];
}
impl UnsignedInteger for usize {}
impl Integer for isize {
    type Unsigned = usize;
    type Signed = isize;
    type Bytes = [u8; 8];
}
impl SignedInteger for isize {}

fn unless<T>(failed: bool, value: T) -> Option<T> {
    if failed { None } else { Some(value) }
}
fn division_overflows<T>(a: T, b: T) -> bool {
    T::IS_SIGNED && (a == T::MIN) & (b == !0)
}
fn division_fails<T>(a: T, b: T) -> bool {
    (b == 0) | division_overflows(a, b)
}
fn check_divisor<T>(a: T, b: T) {
    if b == 0 {
        bad_division!("attempt to divide {} by zero", a);
    }
}
fn check_division<T>(a: T, b: T) {
    check_divisor(a, b);
    if division_overflows(a, b) {
        bad_division!("attempt to divide with overflow: {} / {}", a, b);
    }
}
fn shift_count<T: Integer>(count: T, bits: u32) -> u32 {
    if count as T::Unsigned >= bits as T::Unsigned {
        overflow!("attempt to shift by {}, which would overflow", count);
    }
    count as u32
}
fn euclid_quotient<T>(a: T, b: T) -> T {
    if T::IS_SIGNED && a % b < 0 { if b > 0 { a / b - 1 } else { a / b + 1 } } else { a / b }
}
fn euclid_remainder<T>(a: T, b: T) -> T {
    let rest = a % b;
    if T::IS_SIGNED && rest < 0 { rest + math_max(b, -b) } else { rest }
}
fn limit<T>(negative: bool) -> T {
    if negative { T::MIN } else { T::MAX }
}
// Bits 0 to 31 and 32 to 63, with zeros above a narrow type.
fn low_word<T: Integer>(x: T) -> u32 {
    x as T::Unsigned as u32
}
fn high_word<T>(x: T) -> u32 {
    (x >> 32) as u32
}
fn high_half<T>(x: T) -> u64 {
    (x >> 64) as u64
}

impl<T: Integer> T {
    const BITS: u32 = bit_width::<T>();
    const MAX: T = if T::IS_SIGNED { !((1 as T) << (T::BITS - 1)) } else { !0 };
    const MIN: T = !T::MAX;

    fn wrapping_add(self, rhs: T) -> T {
        self + rhs
    }
    fn overflowing_add(self, rhs: T) -> (T, bool) {
        (self + rhs, add_overflows(self, rhs))
    }
    fn checked_add(self, rhs: T) -> Option<T> {
        unless(add_overflows(self, rhs), self + rhs)
    }
    fn wrapping_sub(self, rhs: T) -> T {
        self - rhs
    }
    fn overflowing_sub(self, rhs: T) -> (T, bool) {
        (self - rhs, sub_overflows(self, rhs))
    }
    fn checked_sub(self, rhs: T) -> Option<T> {
        unless(sub_overflows(self, rhs), self - rhs)
    }
    fn wrapping_mul(self, rhs: T) -> T {
        self * rhs
    }
    fn overflowing_mul(self, rhs: T) -> (T, bool) {
        (self * rhs, mul_overflows(self, rhs))
    }
    fn checked_mul(self, rhs: T) -> Option<T> {
        unless(mul_overflows(self, rhs), self * rhs)
    }
    fn saturating_add(self, rhs: T) -> T {
        if !T::IS_SIGNED {
            self + math_min(rhs, !self)
        } else if add_overflows(self, rhs) {
            limit(self < 0)
        } else {
            self + rhs
        }
    }
    fn saturating_sub(self, rhs: T) -> T {
        if !T::IS_SIGNED {
            self - math_min(self, rhs)
        } else if sub_overflows(self, rhs) {
            limit(self < 0)
        } else {
            self - rhs
        }
    }
    fn saturating_mul(self, rhs: T) -> T {
        if mul_overflows(self, rhs) { limit(self ^ rhs < 0) } else { self * rhs }
    }

    fn wrapping_div(self, rhs: T) -> T {
        check_divisor(self, rhs);
        self / rhs
    }
    fn wrapping_rem(self, rhs: T) -> T {
        check_divisor(self, rhs);
        self % rhs
    }
    fn overflowing_div(self, rhs: T) -> (T, bool) {
        (self.wrapping_div(rhs), division_overflows(self, rhs))
    }
    fn overflowing_rem(self, rhs: T) -> (T, bool) {
        (self.wrapping_rem(rhs), division_overflows(self, rhs))
    }
    fn checked_div(self, rhs: T) -> Option<T> {
        unless(division_fails(self, rhs), self / rhs)
    }
    fn checked_rem(self, rhs: T) -> Option<T> {
        unless(division_fails(self, rhs), self % rhs)
    }
    fn saturating_div(self, rhs: T) -> T {
        if division_overflows(self, rhs) { T::MAX } else { self.wrapping_div(rhs) }
    }
    fn div_euclid(self, rhs: T) -> T {
        check_division(self, rhs);
        euclid_quotient(self, rhs)
    }
    fn rem_euclid(self, rhs: T) -> T {
        check_division(self, rhs);
        euclid_remainder(self, rhs)
    }
    fn wrapping_div_euclid(self, rhs: T) -> T {
        check_divisor(self, rhs);
        euclid_quotient(self, rhs)
    }
    fn wrapping_rem_euclid(self, rhs: T) -> T {
        check_divisor(self, rhs);
        euclid_remainder(self, rhs)
    }
    fn overflowing_div_euclid(self, rhs: T) -> (T, bool) {
        (self.wrapping_div_euclid(rhs), division_overflows(self, rhs))
    }
    fn overflowing_rem_euclid(self, rhs: T) -> (T, bool) {
        (self.wrapping_rem_euclid(rhs), division_overflows(self, rhs))
    }
    fn checked_div_euclid(self, rhs: T) -> Option<T> {
        unless(division_fails(self, rhs), euclid_quotient(self, rhs))
    }
    fn checked_rem_euclid(self, rhs: T) -> Option<T> {
        unless(division_fails(self, rhs), euclid_remainder(self, rhs))
    }

    fn wrapping_neg(self) -> T {
        0 - self
    }
    fn overflowing_neg(self) -> (T, bool) {
        (0 - self, sub_overflows(0, self))
    }
    fn checked_neg(self) -> Option<T> {
        unless(sub_overflows(0, self), 0 - self)
    }
    fn wrapping_shl(self, count: u32) -> T {
        self << count
    }
    fn overflowing_shl(self, count: u32) -> (T, bool) {
        (self << count, count >= T::BITS)
    }
    fn checked_shl(self, count: u32) -> Option<T> {
        unless(count >= T::BITS, self << count)
    }
    fn wrapping_shr(self, count: u32) -> T {
        self >> count
    }
    fn overflowing_shr(self, count: u32) -> (T, bool) {
        (self >> count, count >= T::BITS)
    }
    fn checked_shr(self, count: u32) -> Option<T> {
        unless(count >= T::BITS, self >> count)
    }
    fn unbounded_shl(self, count: u32) -> T {
        if count < T::BITS { self << count } else { 0 }
    }
    fn unbounded_shr(self, count: u32) -> T {
        if count < T::BITS { self >> count } else { self >> (T::BITS - 1) >> 1 }
    }

    fn overflowing_pow(self, exponent: u32) -> (T, bool) {
        let mut power: T = 1;
        let mut square = self;
        let mut overflowed = false;
        for bit in 0..32 - math_leading_zeros(exponent) {
            if bit > 0 {
                overflowed |= mul_overflows(square, square);
                square *= square;
            }
            if exponent >> bit & 1 == 1 {
                overflowed |= mul_overflows(power, square);
                power *= square;
            }
        }
        (power, overflowed)
    }
    fn pow(self, exponent: u32) -> T {
        let (power, overflowed) = self.overflowing_pow(exponent);
        if overflowed {
            overflow!("attempt to multiply with overflow: {}.pow({})", self, exponent);
        }
        power
    }
    fn wrapping_pow(self, exponent: u32) -> T {
        self.overflowing_pow(exponent).0
    }
    fn checked_pow(self, exponent: u32) -> Option<T> {
        let (power, overflowed) = self.overflowing_pow(exponent);
        unless(overflowed, power)
    }
    fn saturating_pow(self, exponent: u32) -> T {
        self.checked_pow(exponent).unwrap_or(limit(self < 0 && exponent & 1 == 1))
    }
    fn isqrt(self) -> T {
        assert!(self >= 0, "argument of integer square root cannot be negative");
        integer_root(self as T::Unsigned) as T
    }
    fn checked_ilog2(self) -> Option<u32> {
        unless(self <= 0, T::BITS - 1 - self.leading_zeros())
    }
    fn checked_ilog10(self) -> Option<u32> {
        self.checked_ilog(10)
    }
    fn checked_ilog(self, base: T) -> Option<u32> {
        unless(self <= 0 || base < 2, integer_log(self, math_max(base, 2)))
    }
    fn ilog2(self) -> u32 {
        assert!(self > 0, "argument of integer logarithm must be positive");
        T::BITS - 1 - self.leading_zeros()
    }
    fn ilog10(self) -> u32 {
        self.ilog(10)
    }
    fn ilog(self, base: T) -> u32 {
        assert!(base >= 2, "base of integer logarithm must be at least 2");
        assert!(self > 0, "argument of integer logarithm must be positive");
        integer_log(self, math_max(base, 2))
    }
    fn abs_diff(self, other: T) -> T::Unsigned {
        (math_max(self, other) - math_min(self, other)) as T::Unsigned
    }
    fn midpoint(self, other: T) -> T {
        let floor = (self & other) + ((self ^ other) >> 1);
        if T::IS_SIGNED && floor < 0 { floor + ((self ^ other) & 1) } else { floor }
    }

    fn count_ones(self) -> u32 {
        if T::BITS == 128 {
            return (self as u64).count_ones() + high_half(self).count_ones();
        }
        let low = math_count_ones(low_word(self));
        if T::BITS == 64 { low + math_count_ones(high_word(self)) } else { low }
    }
    fn count_zeros(self) -> u32 {
        (!self).count_ones()
    }
    fn leading_zeros(self) -> u32 {
        if T::BITS == 128 {
            let high = high_half(self).leading_zeros();
            return if high == 64 { 64 + (self as u64).leading_zeros() } else { high };
        }
        let low = math_leading_zeros(low_word(self));
        if T::BITS < 64 {
            low - (32 - T::BITS)
        } else if high_word(self) == 0 {
            32 + low
        } else {
            math_leading_zeros(high_word(self))
        }
    }
    fn trailing_zeros(self) -> u32 {
        if T::BITS == 128 {
            let low = (self as u64).trailing_zeros();
            return if low == 64 { 64 + high_half(self).trailing_zeros() } else { low };
        }
        let low = math_trailing_zeros(low_word(self));
        if T::BITS < 64 {
            math_min(low, T::BITS)
        } else if low == 32 {
            32 + math_trailing_zeros(high_word(self))
        } else {
            low
        }
    }
    fn leading_ones(self) -> u32 {
        (!self).leading_zeros()
    }
    fn trailing_ones(self) -> u32 {
        (!self).trailing_zeros()
    }
    fn rotate_left(self, count: u32) -> T {
        let bits = self as T::Unsigned;
        (bits << count | bits >> (T::BITS - count)) as T
    }
    fn rotate_right(self, count: u32) -> T {
        let bits = self as T::Unsigned;
        (bits >> count | bits << (T::BITS - count)) as T
    }
    fn reverse_bits(self) -> T {
        if T::BITS == 128 {
            return ((self as u64).reverse_bits() as T) << 64 | high_half(self).reverse_bits() as T;
        }
        let low = math_reverse_bits(low_word(self));
        if T::BITS == 64 {
            (low as T) << 32 | math_reverse_bits(high_word(self)) as T
        } else {
            (low >> (32 - T::BITS)) as T
        }
    }
    fn swap_bytes(self) -> T {
        let mut swapped: T = 0;
        for byte in 0..T::BITS / 8 {
            swapped |= ((self >> (8 * byte)) as u8 as T) << (T::BITS - 8 - 8 * byte);
        }
        swapped
    }

    // Every device, and every host that wgpu runs on, is little-endian.
    fn to_le(self) -> T {
        self
    }
    fn to_be(self) -> T {
        self.swap_bytes()
    }
    fn from_le(x: T) -> T {
        x
    }
    fn from_be(x: T) -> T {
        x.swap_bytes()
    }
    fn to_le_bytes(self) -> T::Bytes {
        from_fn(|byte| (self >> (8 * byte)) as u8)
    }
    fn to_be_bytes(self) -> T::Bytes {
        self.swap_bytes().to_le_bytes()
    }
    fn to_ne_bytes(self) -> T::Bytes {
        self.to_le_bytes()
    }
    fn from_le_bytes(bytes: T::Bytes) -> T {
        let mut x: T = 0;
        for byte in 0..size_of::<T>() {
            x |= (bytes[byte] as T) << (8 * byte);
        }
        x
    }
    fn from_be_bytes(bytes: T::Bytes) -> T {
        T::from_le_bytes(bytes).swap_bytes()
    }
    fn from_ne_bytes(bytes: T::Bytes) -> T {
        T::from_le_bytes(bytes)
    }
    fn min_value() -> T {
        T::MIN
    }
    fn max_value() -> T {
        T::MAX
    }
}

#[outline]
fn integer_root<T>(x: T) -> T {
    let mut root: T = 0;
    for step in 0..T::BITS / 2 {
        let larger = root | (1 as T) << (T::BITS / 2 - 1 - step);
        if larger * larger <= x {
            root = larger;
        }
    }
    root
}

// It divides only once, as a 64-bit division is long.
#[outline]
fn integer_log<T>(x: T, base: T) -> u32 {
    let most = x / base;
    let mut power: T = 1;
    let mut log = 0;
    for _ in most.leading_zeros()..T::BITS {
        if power > most {
            break;
        }
        power *= base;
        log += 1;
    }
    log
}

//! The methods that only some integer types have.

impl<T: Integer + SignedInteger> T {
    fn abs(self) -> T {
        if self == T::MIN {
            overflow!("attempt to negate {} with overflow", self);
        }
        self.wrapping_abs()
    }
    fn wrapping_abs(self) -> T {
        math_max(self, -self)
    }
    fn overflowing_abs(self) -> (T, bool) {
        (self.wrapping_abs(), self == T::MIN)
    }
    fn checked_abs(self) -> Option<T> {
        unless(self == T::MIN, self.wrapping_abs())
    }
    fn saturating_abs(self) -> T {
        math_max(self, -T::MAX).wrapping_abs()
    }
    fn saturating_neg(self) -> T {
        -math_max(self, -T::MAX)
    }
    fn unsigned_abs(self) -> T::Unsigned {
        self.wrapping_abs() as T::Unsigned
    }
    fn checked_isqrt(self) -> Option<T> {
        unless(self < 0, integer_root(self as T::Unsigned) as T)
    }
    fn signum(self) -> T {
        math_min(math_max(self, -1), 1)
    }
    fn is_positive(self) -> bool {
        self > 0
    }
    fn is_negative(self) -> bool {
        self < 0
    }
    fn cast_unsigned(self) -> T::Unsigned {
        self as T::Unsigned
    }
    fn wrapping_add_unsigned(self, rhs: T::Unsigned) -> T {
        self + rhs as T
    }
    fn wrapping_sub_unsigned(self, rhs: T::Unsigned) -> T {
        self - rhs as T
    }
    fn overflowing_add_unsigned(self, rhs: T::Unsigned) -> (T, bool) {
        let sum = self + rhs as T;
        (sum, sum < self)
    }
    fn overflowing_sub_unsigned(self, rhs: T::Unsigned) -> (T, bool) {
        let rest = self - rhs as T;
        (rest, rest > self)
    }
    fn checked_add_unsigned(self, rhs: T::Unsigned) -> Option<T> {
        let sum = self + rhs as T;
        unless(sum < self, sum)
    }
    fn checked_sub_unsigned(self, rhs: T::Unsigned) -> Option<T> {
        let rest = self - rhs as T;
        unless(rest > self, rest)
    }
    fn saturating_add_unsigned(self, rhs: T::Unsigned) -> T {
        self.checked_add_unsigned(rhs).unwrap_or(T::MAX)
    }
    fn saturating_sub_unsigned(self, rhs: T::Unsigned) -> T {
        self.checked_sub_unsigned(rhs).unwrap_or(T::MIN)
    }
}

// The greatest number with no more bits than `x - 1`, or 0.
fn below_power_of_two<T>(x: T) -> T {
    if x <= 1 { 0 } else { T::MAX >> (x - 1).leading_zeros() }
}
fn gap_to_multiple<T>(x: T, of: T) -> T {
    let rest = x % of;
    if rest == 0 { 0 } else { of - rest }
}

impl<T: Integer + UnsignedInteger> T {
    fn div_ceil(self, rhs: T) -> T {
        check_divisor(self, rhs);
        self / rhs + (self % rhs != 0) as T
    }
    fn is_multiple_of(self, rhs: T) -> bool {
        if rhs == 0 { self == 0 } else { self % rhs == 0 }
    }
    fn next_multiple_of(self, rhs: T) -> T {
        check_divisor(self, rhs);
        Add::add(self, gap_to_multiple(self, rhs))
    }
    fn checked_next_multiple_of(self, rhs: T) -> Option<T> {
        if rhs == 0 { None } else { self.checked_add(gap_to_multiple(self, rhs)) }
    }
    fn is_power_of_two(self) -> bool {
        self.count_ones() == 1
    }
    fn next_power_of_two(self) -> T {
        Add::add(below_power_of_two(self), 1 as T)
    }
    fn checked_next_power_of_two(self) -> Option<T> {
        below_power_of_two(self).checked_add(1)
    }
    fn cast_signed(self) -> T::Signed {
        self as T::Signed
    }
    fn wrapping_add_signed(self, rhs: T::Signed) -> T {
        self + rhs as T
    }
    fn overflowing_add_signed(self, rhs: T::Signed) -> (T, bool) {
        (self + rhs as T, add_overflows(self, rhs as T) != (rhs < 0))
    }
    fn checked_add_signed(self, rhs: T::Signed) -> Option<T> {
        let (sum, overflowed) = self.overflowing_add_signed(rhs);
        unless(overflowed, sum)
    }
    fn saturating_add_signed(self, rhs: T::Signed) -> T {
        self.checked_add_signed(rhs).unwrap_or(limit(rhs < 0))
    }
    fn wrapping_sub_signed(self, rhs: T::Signed) -> T {
        self - rhs as T
    }
    fn overflowing_sub_signed(self, rhs: T::Signed) -> (T, bool) {
        (self - rhs as T, sub_overflows(self, rhs as T) != (rhs < 0))
    }
    fn checked_sub_signed(self, rhs: T::Signed) -> Option<T> {
        let (rest, overflowed) = self.overflowing_sub_signed(rhs);
        unless(overflowed, rest)
    }
    fn saturating_sub_signed(self, rhs: T::Signed) -> T {
        self.checked_sub_signed(rhs).unwrap_or(limit(rhs > 0))
    }
    fn checked_signed_diff(self, rhs: T) -> Option<T::Signed> {
        let difference = (self - rhs) as T::Signed;
        unless((difference < 0) != (self < rhs), difference)
    }
    fn carrying_add(self, rhs: T, carry: bool) -> (T, bool) {
        (self + rhs + carry as T, add_overflows(self, rhs) | add_overflows(self + rhs, carry as T))
    }
    fn borrowing_sub(self, rhs: T, borrow: bool) -> (T, bool) {
        (self - rhs - borrow as T, (self < rhs) | (self - rhs < borrow as T))
    }
}

impl<T: Integer, U: Integer> TryFrom<T> for U {
    type Error = ConversionError;
    fn try_from(value: T) -> Result<U, ConversionError> {
        let cast = value as U;
        if cast as T == value && (cast < 0) == (value < 0) {
            Ok(cast)
        } else {
            Err(ConversionError)
        }
    }
}

impl u8 {
    fn is_ascii(&self) -> bool {
        *self < 128
    }
    fn is_ascii_digit(&self) -> bool {
        *self - b'0' < 10
    }
    fn is_ascii_lowercase(&self) -> bool {
        *self - b'a' < 26
    }
    fn is_ascii_uppercase(&self) -> bool {
        *self - b'A' < 26
    }
    fn is_ascii_alphabetic(&self) -> bool {
        (*self | 32) - b'a' < 26
    }
    fn is_ascii_alphanumeric(&self) -> bool {
        self.is_ascii_alphabetic() | self.is_ascii_digit()
    }
    fn is_ascii_whitespace(&self) -> bool {
        matches!(*self, 9 | 10 | 12 | 13 | 32)
    }
    fn to_ascii_lowercase(&self) -> u8 {
        *self | (self.is_ascii_uppercase() as u8) << 5
    }
    fn to_ascii_uppercase(&self) -> u8 {
        *self ^ (self.is_ascii_lowercase() as u8) << 5
    }
}

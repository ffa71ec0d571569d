//! std's `NonZero`.

#[repr(transparent)]
pub struct NonZero<T>(T);

pub type NonZeroU8 = NonZero<u8>;
pub type NonZeroU16 = NonZero<u16>;
pub type NonZeroU32 = NonZero<u32>;
pub type NonZeroU64 = NonZero<u64>;
pub type NonZeroU128 = NonZero<u128>;
pub type NonZeroUsize = NonZero<usize>;
pub type NonZeroI8 = NonZero<i8>;
pub type NonZeroI16 = NonZero<i16>;
pub type NonZeroI32 = NonZero<i32>;
pub type NonZeroI64 = NonZero<i64>;
pub type NonZeroI128 = NonZero<i128>;
pub type NonZeroIsize = NonZero<isize>;

impl<T: Integer> NonZero<T> {
    const BITS: u32 = T::BITS;
    const MIN: Self = NonZero(if T::IS_SIGNED { T::MIN } else { 1 });
    const MAX: Self = NonZero(T::MAX);
    fn new(number: T) -> Option<Self> {
        unless(number == 0, NonZero(number))
    }
    fn get(self) -> T {
        self.0
    }
    fn leading_zeros(self) -> u32 {
        self.0.leading_zeros()
    }
    fn trailing_zeros(self) -> u32 {
        self.0.trailing_zeros()
    }
    fn count_ones(self) -> NonZero<u32> {
        NonZero(self.0.count_ones())
    }
    fn checked_mul(self, rhs: Self) -> Option<Self> {
        Some(NonZero(self.0.checked_mul(rhs.0)?))
    }
    fn saturating_mul(self, rhs: Self) -> Self {
        NonZero(self.0.saturating_mul(rhs.0))
    }
    fn checked_pow(self, exponent: u32) -> Option<Self> {
        Some(NonZero(self.0.checked_pow(exponent)?))
    }
    fn saturating_pow(self, exponent: u32) -> Self {
        NonZero(self.0.saturating_pow(exponent))
    }
}

impl<T: Integer + UnsignedInteger> NonZero<T> {
    fn checked_add(self, rhs: T) -> Option<Self> {
        Some(NonZero(self.0.checked_add(rhs)?))
    }
    fn saturating_add(self, rhs: T) -> Self {
        NonZero(self.0.saturating_add(rhs))
    }
    fn div_ceil(self, rhs: Self) -> Self {
        NonZero((self.0 - 1) / rhs.0 + 1)
    }
    fn ilog2(self) -> u32 {
        T::BITS - 1 - self.0.leading_zeros()
    }
    fn ilog10(self) -> u32 {
        integer_log(self.0, 10)
    }
    fn isqrt(self) -> Self {
        NonZero(integer_root(self.0))
    }
    fn is_power_of_two(self) -> bool {
        self.0.is_power_of_two()
    }
    fn checked_next_power_of_two(self) -> Option<Self> {
        Some(NonZero(self.0.checked_next_power_of_two()?))
    }
}

impl<T: Integer + SignedInteger> NonZero<T> {
    fn abs(self) -> Self {
        NonZero(self.0.abs())
    }
    fn unsigned_abs(self) -> NonZero<T::Unsigned> {
        NonZero(self.0.unsigned_abs())
    }
    fn is_positive(self) -> bool {
        self.0 > 0
    }
    fn is_negative(self) -> bool {
        self.0 < 0
    }
}

impl<T> Clone for NonZero<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> PartialEq for NonZero<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl<T> PartialOrd for NonZero<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(Ord::cmp(&self.0, &other.0))
    }
}
impl<T> Ord for NonZero<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        Ord::cmp(&self.0, &other.0)
    }
}
impl<T> Neg for NonZero<T> {
    type Output = Self;
    fn neg(self) -> Self {
        NonZero(Neg::neg(self.0))
    }
}
impl<T> BitOr for NonZero<T> {
    type Output = Self;
    fn bitor(self, rhs: Self) -> Self {
        NonZero(self.0 | rhs.0)
    }
}
impl<T: Integer> BitOr<T> for NonZero<T> {
    type Output = Self;
    fn bitor(self, rhs: T) -> Self {
        NonZero(self.0 | rhs)
    }
}
impl<T: Integer> Div<NonZero<T>> for T {
    type Output = T;
    fn div(self, rhs: NonZero<T>) -> T {
        self / rhs.0
    }
}
impl<T: Integer> Rem<NonZero<T>> for T {
    type Output = T;
    fn rem(self, rhs: NonZero<T>) -> T {
        self % rhs.0
    }
}
impl<T: Integer> From<NonZero<T>> for T {
    fn from(number: NonZero<T>) -> T {
        number.0
    }
}
impl<T: Integer> TryFrom<T> for NonZero<T> {
    type Error = ConversionError;
    fn try_from(number: T) -> Result<Self, ConversionError> {
        Self::new(number).ok_or(ConversionError)
    }
}

// A `Packed` may hold any bits, and gives this for them.
trait Unpacked {
    fn made_valid(self) -> Self;
}
impl<T> Unpacked for NonZero<T> {
    fn made_valid(self) -> Self {
        NonZero(self.0 | (self.0 == 0) as T)
    }
}

//! std's operator, comparison and conversion traits, and `core::mem`.
//!
//! The compiler applies operators to primitives itself. The `impl`s here serve calls by name.

trait Number {
    const IS_INTEGER: bool;
}
impl<T: Integer> Number for T {
    const IS_INTEGER: bool = true;
}
impl<T: Float> Number for T {
    const IS_INTEGER: bool = false;
}

// What the compiler can compare.
trait Primitive {}
impl<T: Number> Primitive for T {}
impl Primitive for bool {}

// The library's types that have operators, with the identities of `+` and `*`.
trait Arithmetic {
    const EMPTY_SUM: Self;
    const EMPTY_PRODUCT: Self;
}
impl<T: Primitive> Arithmetic for T {
    const EMPTY_SUM: T = -0.0f32 as T;
    const EMPTY_PRODUCT: T = 1 as T;
}
impl<V: Vector> Arithmetic for V {
    const EMPTY_SUM: V = V::ZERO;
    const EMPTY_PRODUCT: V = V::ONE;
}
impl<M: Matrix> Arithmetic for M {
    const EMPTY_SUM: M = M::ZERO;
    const EMPTY_PRODUCT: M = M::IDENTITY;
}
impl<M: Mask> Arithmetic for M {
    const EMPTY_SUM: M = M::FALSE;
    const EMPTY_PRODUCT: M = M::TRUE;
}
impl Arithmetic for f16 {
    const EMPTY_SUM: f16 = f16::NEG_ZERO;
    const EMPTY_PRODUCT: f16 = f16::ONE;
}

pub trait Add<Rhs = Self> {
    type Output;
    fn add(self, rhs: Rhs) -> Self::Output;
}
pub trait AddAssign<Rhs = Self> {
    fn add_assign(&mut self, rhs: Rhs);
}
impl<T: Arithmetic + Add<R>, R> AddAssign<R> for T {
    fn add_assign(&mut self, rhs: R) {
        *self = Add::add(*self, rhs);
    }
}

pub trait Sub<Rhs = Self> {
    type Output;
    fn sub(self, rhs: Rhs) -> Self::Output;
}
pub trait SubAssign<Rhs = Self> {
    fn sub_assign(&mut self, rhs: Rhs);
}
impl<T: Arithmetic + Sub<R>, R> SubAssign<R> for T {
    fn sub_assign(&mut self, rhs: R) {
        *self = Sub::sub(*self, rhs);
    }
}

pub trait Mul<Rhs = Self> {
    type Output;
    fn mul(self, rhs: Rhs) -> Self::Output;
}
pub trait MulAssign<Rhs = Self> {
    fn mul_assign(&mut self, rhs: Rhs);
}
impl<T: Arithmetic + Mul<R>, R> MulAssign<R> for T {
    fn mul_assign(&mut self, rhs: R) {
        *self = Mul::mul(*self, rhs);
    }
}

pub trait Div<Rhs = Self> {
    type Output;
    fn div(self, rhs: Rhs) -> Self::Output;
}
pub trait DivAssign<Rhs = Self> {
    fn div_assign(&mut self, rhs: Rhs);
}
impl<T: Arithmetic + Div<R>, R> DivAssign<R> for T {
    fn div_assign(&mut self, rhs: R) {
        *self = Div::div(*self, rhs);
    }
}

pub trait Rem<Rhs = Self> {
    type Output;
    fn rem(self, rhs: Rhs) -> Self::Output;
}
pub trait RemAssign<Rhs = Self> {
    fn rem_assign(&mut self, rhs: Rhs);
}
impl<T: Arithmetic + Rem<R>, R> RemAssign<R> for T {
    fn rem_assign(&mut self, rhs: R) {
        *self = Rem::rem(*self, rhs);
    }
}

pub trait BitAnd<Rhs = Self> {
    type Output;
    fn bitand(self, rhs: Rhs) -> Self::Output;
}
pub trait BitAndAssign<Rhs = Self> {
    fn bitand_assign(&mut self, rhs: Rhs);
}
impl<T: Arithmetic + BitAnd<R>, R> BitAndAssign<R> for T {
    fn bitand_assign(&mut self, rhs: R) {
        *self = BitAnd::bitand(*self, rhs);
    }
}

pub trait BitOr<Rhs = Self> {
    type Output;
    fn bitor(self, rhs: Rhs) -> Self::Output;
}
pub trait BitOrAssign<Rhs = Self> {
    fn bitor_assign(&mut self, rhs: Rhs);
}
impl<T: Arithmetic + BitOr<R>, R> BitOrAssign<R> for T {
    fn bitor_assign(&mut self, rhs: R) {
        *self = BitOr::bitor(*self, rhs);
    }
}

pub trait BitXor<Rhs = Self> {
    type Output;
    fn bitxor(self, rhs: Rhs) -> Self::Output;
}
pub trait BitXorAssign<Rhs = Self> {
    fn bitxor_assign(&mut self, rhs: Rhs);
}
impl<T: Arithmetic + BitXor<R>, R> BitXorAssign<R> for T {
    fn bitxor_assign(&mut self, rhs: R) {
        *self = BitXor::bitxor(*self, rhs);
    }
}

pub trait Shl<Rhs = Self> {
    type Output;
    fn shl(self, rhs: Rhs) -> Self::Output;
}
pub trait ShlAssign<Rhs = Self> {
    fn shl_assign(&mut self, rhs: Rhs);
}
impl<T: Arithmetic + Shl<R>, R> ShlAssign<R> for T {
    fn shl_assign(&mut self, rhs: R) {
        *self = Shl::shl(*self, rhs);
    }
}

pub trait Shr<Rhs = Self> {
    type Output;
    fn shr(self, rhs: Rhs) -> Self::Output;
}
pub trait ShrAssign<Rhs = Self> {
    fn shr_assign(&mut self, rhs: Rhs);
}
impl<T: Arithmetic + Shr<R>, R> ShrAssign<R> for T {
    fn shr_assign(&mut self, rhs: R) {
        *self = Shr::shr(*self, rhs);
    }
}

pub trait Neg {
    type Output;
    fn neg(self) -> Self::Output;
}
pub trait Not {
    type Output;
    fn not(self) -> Self::Output;
}
pub trait Index<I> {
    type Output;
    fn index(&self, index: I) -> &Self::Output;
}
pub trait IndexMut<I>: Index<I> {
    fn index_mut(&mut self, index: I) -> &mut <Self as Index<I>>::Output;
}
pub trait Drop {}

impl<T: Number> Add for T {
    type Output = T;
    fn add(self, rhs: T) -> T {
        if T::IS_INTEGER && add_overflows(self, rhs) {
            overflow!("attempt to add with overflow: {} + {}", self, rhs);
        }
        self + rhs
    }
}
impl<T: Number> Sub for T {
    type Output = T;
    fn sub(self, rhs: T) -> T {
        if T::IS_INTEGER && sub_overflows(self, rhs) {
            overflow!("attempt to subtract with overflow: {} - {}", self, rhs);
        }
        self - rhs
    }
}
impl<T: Number> Mul for T {
    type Output = T;
    fn mul(self, rhs: T) -> T {
        if T::IS_INTEGER && mul_overflows(self, rhs) {
            overflow!("attempt to multiply with overflow: {} * {}", self, rhs);
        }
        self * rhs
    }
}

impl<T: Integer> Div for T {
    type Output = T;
    fn div(self, rhs: T) -> T {
        check_division(self, rhs);
        self / rhs
    }
}
impl<T: Integer> Rem for T {
    type Output = T;
    fn rem(self, rhs: T) -> T {
        check_division(self, rhs);
        self % rhs
    }
}
impl<T: Float> Div for T {
    type Output = T;
    fn div(self, rhs: T) -> T {
        self / rhs
    }
}
impl<T: Float> Rem for T {
    type Output = T;
    fn rem(self, rhs: T) -> T {
        float_rem(self, rhs)
    }
}
impl<T: Primitive> BitAnd for T {
    type Output = T;
    fn bitand(self, rhs: T) -> T {
        self & rhs
    }
}
impl<T: Primitive> BitOr for T {
    type Output = T;
    fn bitor(self, rhs: T) -> T {
        self | rhs
    }
}
impl<T: Primitive> BitXor for T {
    type Output = T;
    fn bitxor(self, rhs: T) -> T {
        self ^ rhs
    }
}
impl<T: Integer, U: Integer> Shl<U> for T {
    type Output = T;
    fn shl(self, rhs: U) -> T {
        self << shift_count(rhs, T::BITS)
    }
}
impl<T: Integer, U: Integer> Shr<U> for T {
    type Output = T;
    fn shr(self, rhs: U) -> T {
        self >> shift_count(rhs, T::BITS)
    }
}

impl<T: Integer> Neg for T {
    type Output = T;
    fn neg(self) -> T {
        if self == T::MIN {
            overflow!("attempt to negate {} with overflow", self);
        }
        -self
    }
}
impl<T: Float> Neg for T {
    type Output = T;
    fn neg(self) -> T {
        -self
    }
}
impl<T: Primitive> Not for T {
    type Output = T;
    fn not(self) -> T {
        !self
    }
}

pub trait PartialEq<Rhs = Self> {
    fn eq(&self, other: &Rhs) -> bool;
    fn ne(&self, other: &Rhs) -> bool {
        !<Self as PartialEq<Rhs>>::eq(self, other)
    }
}

pub trait PartialOrd<Rhs = Self> {
    fn partial_cmp(&self, other: &Rhs) -> Option<Ordering>;
    fn lt(&self, other: &Rhs) -> bool {
        matches!(<Self as PartialOrd<Rhs>>::partial_cmp(self, other), Some(Less))
    }
    fn le(&self, other: &Rhs) -> bool {
        matches!(<Self as PartialOrd<Rhs>>::partial_cmp(self, other), Some(Less | Equal))
    }
    fn gt(&self, other: &Rhs) -> bool {
        matches!(<Self as PartialOrd<Rhs>>::partial_cmp(self, other), Some(Greater))
    }
    fn ge(&self, other: &Rhs) -> bool {
        matches!(<Self as PartialOrd<Rhs>>::partial_cmp(self, other), Some(Greater | Equal))
    }
}

pub trait Ord {
    fn cmp(&self, other: &Self) -> Ordering;
    fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }
    fn max(self, other: Self) -> Self {
        if other < self { self } else { other }
    }
    fn clamp(self, min: Self, max: Self) -> Self {
        assert!(min <= max);
        if self < min {
            min
        } else if self > max {
            max
        } else {
            self
        }
    }
}

impl<T: Primitive> PartialEq for T {
    fn eq(&self, other: &T) -> bool {
        *self == *other
    }
}
impl<T: Primitive> PartialOrd for T {
    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        let (a, b) = (*self, *other);
        if a < b {
            Some(Less)
        } else if a > b {
            Some(Greater)
        } else if a == b {
            Some(Equal)
        } else {
            None
        }
    }
    fn lt(&self, other: &T) -> bool {
        *self < *other
    }
    fn le(&self, other: &T) -> bool {
        *self <= *other
    }
    fn gt(&self, other: &T) -> bool {
        *self > *other
    }
    fn ge(&self, other: &T) -> bool {
        *self >= *other
    }
}
impl<T: Integer> Ord for T {
    fn cmp(&self, other: &T) -> Ordering {
        if *self < *other {
            Less
        } else if *self > *other {
            Greater
        } else {
            Equal
        }
    }
    fn min(self, other: T) -> T {
        math_min(self, other)
    }
    fn max(self, other: T) -> T {
        math_max(self, other)
    }
    fn clamp(self, min: T, max: T) -> T {
        assert!(min <= max, "min > max. min = {}, max = {}", min, max);
        math_min(math_max(self, min), max)
    }
}
impl Ord for bool {
    fn cmp(&self, other: &bool) -> Ordering {
        Ord::cmp(&(*self as u32), &(*other as u32))
    }
}

impl<A: PartialEq<B>, B> PartialEq<&B> for &A {
    fn eq(&self, other: &&B) -> bool {
        **self == **other
    }
}
impl<A: PartialOrd<B>, B> PartialOrd<&B> for &A {
    fn partial_cmp(&self, other: &&B) -> Option<Ordering> {
        PartialOrd::partial_cmp(*self, *other)
    }
}
impl<T: Ord> Ord for &T {
    fn cmp(&self, other: &&T) -> Ordering {
        Ord::cmp(*self, *other)
    }
}

#[derive(Clone, PartialEq, PartialOrd, Ord)]
#[repr(i8)]
pub enum Ordering {
    Less = -1,
    Equal = 0,
    Greater = 1,
}
pub use Ordering::{Equal, Greater, Less};

impl Ordering {
    fn is_eq(self) -> bool {
        matches!(self, Equal)
    }
    fn is_ne(self) -> bool {
        !matches!(self, Equal)
    }
    fn is_lt(self) -> bool {
        matches!(self, Less)
    }
    fn is_ge(self) -> bool {
        !matches!(self, Less)
    }
    fn is_gt(self) -> bool {
        matches!(self, Greater)
    }
    fn is_le(self) -> bool {
        !matches!(self, Greater)
    }
    fn reverse(self) -> Ordering {
        match self {
            Less => Greater,
            Equal => Equal,
            Greater => Less,
        }
    }
    fn then(self, other: Ordering) -> Ordering {
        if self.is_eq() { other } else { self }
    }
    fn then_with(self, other: impl FnOnce() -> Ordering) -> Ordering {
        if self.is_eq() { other() } else { self }
    }
}

pub fn min<T>(a: T, b: T) -> T {
    Ord::min(a, b)
}
pub fn max<T>(a: T, b: T) -> T {
    Ord::max(a, b)
}

pub trait Clone {
    fn clone(&self) -> Self;
}
impl<T: Arithmetic> Clone for T {
    fn clone(&self) -> T {
        *self
    }
}
impl<T> Clone for &T {
    fn clone(&self) -> Self {
        *self
    }
}

pub trait Default {
    fn default() -> Self;
}
impl<M: Matrix> Default for M {
    fn default() -> M {
        M::IDENTITY
    }
}
impl<T: Arithmetic> Default for T {
    fn default() -> T {
        zeroed()
    }
}

pub trait From<T> {
    fn from(value: T) -> Self;
}
pub trait Into<T> {
    fn into(self) -> T;
}
impl<T> From<T> for T {
    fn from(value: T) -> T {
        value
    }
}
impl<T: Primitive, U: Number> From<T> for U {
    fn from(value: T) -> U {
        value as U
    }
}
impl<T, U: From<T>> Into<U> for T {
    fn into(self) -> U {
        <U as From<T>>::from(self)
    }
}

pub trait TryFrom<T> {
    type Error;
    fn try_from(value: T) -> Result<Self, Self::Error>;
}
pub trait TryInto<T> {
    type Error;
    fn try_into(self) -> Result<T, Self::Error>;
}
impl<T, U: TryFrom<T>> TryInto<U> for T {
    type Error = <U as TryFrom<T>>::Error;
    fn try_into(self) -> Result<U, Self::Error> {
        <U as TryFrom<T>>::try_from(self)
    }
}

#[derive(Clone, PartialEq)]
struct ConversionError;

pub fn replace<T>(place: &mut T, value: T) -> T {
    let old = *place;
    *place = value;
    old
}
pub fn swap<T>(a: &mut T, b: &mut T) {
    *b = replace(a, *b);
}
pub fn take<T>(place: &mut T) -> T {
    replace(place, Default::default())
}
pub fn drop<T>(value: T) {}

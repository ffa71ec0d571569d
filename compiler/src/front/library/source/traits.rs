//! std's operator traits.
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

pub trait Deref {
    type Target;
    fn deref(&self) -> &Self::Target;
}
pub trait DerefMut: Deref {
    fn deref_mut(&mut self) -> &mut <Self as Deref>::Target;
}
impl<T> Deref for &T {
    type Target = T;
    fn deref(&self) -> &T {
        *self
    }
}
impl<T> Deref for &mut T {
    type Target = T;
    fn deref(&self) -> &T {
        *self
    }
}
impl<T> DerefMut for &mut T {
    fn deref_mut(&mut self) -> &mut T {
        *self
    }
}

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

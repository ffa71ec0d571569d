//! Comparing, copying and converting values, and `core::mem`.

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
    fn ne(&self, other: &&B) -> bool {
        **self != **other
    }
}
impl<A: PartialOrd<B>, B> PartialOrd<&B> for &A {
    fn partial_cmp(&self, other: &&B) -> Option<Ordering> {
        PartialOrd::partial_cmp(*self, *other)
    }
    fn lt(&self, other: &&B) -> bool {
        **self < **other
    }
    fn le(&self, other: &&B) -> bool {
        **self <= **other
    }
    fn gt(&self, other: &&B) -> bool {
        **self > **other
    }
    fn ge(&self, other: &&B) -> bool {
        **self >= **other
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
    fn clone_from(&mut self, source: &Self) {
        *self = <Self as Clone>::clone(source);
    }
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

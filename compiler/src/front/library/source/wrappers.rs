//! std's newtypes that change an operator's meaning, and its marker of a type.

#[derive(PartialEq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Wrapping<T>(T);

impl<T> Arithmetic for Wrapping<T> {
    const EMPTY_SUM: Self = Wrapping(0);
    const EMPTY_PRODUCT: Self = Wrapping(1);
}
impl<T> Add for Wrapping<T> {
    type Output = Self;
    fn add(self, rhs: Self) -> Self {
        Wrapping(self.0 + rhs.0)
    }
}
impl<T> Sub for Wrapping<T> {
    type Output = Self;
    fn sub(self, rhs: Self) -> Self {
        Wrapping(self.0 - rhs.0)
    }
}
impl<T> Mul for Wrapping<T> {
    type Output = Self;
    fn mul(self, rhs: Self) -> Self {
        Wrapping(self.0 * rhs.0)
    }
}
impl<T> BitAnd for Wrapping<T> {
    type Output = Self;
    fn bitand(self, rhs: Self) -> Self {
        Wrapping(self.0 & rhs.0)
    }
}
impl<T> BitOr for Wrapping<T> {
    type Output = Self;
    fn bitor(self, rhs: Self) -> Self {
        Wrapping(self.0 | rhs.0)
    }
}
impl<T> BitXor for Wrapping<T> {
    type Output = Self;
    fn bitxor(self, rhs: Self) -> Self {
        Wrapping(self.0 ^ rhs.0)
    }
}
impl<T> Div for Wrapping<T> {
    type Output = Self;
    fn div(self, rhs: Self) -> Self {
        Wrapping(self.0.wrapping_div(rhs.0))
    }
}
impl<T> Rem for Wrapping<T> {
    type Output = Self;
    fn rem(self, rhs: Self) -> Self {
        Wrapping(self.0.wrapping_rem(rhs.0))
    }
}
impl<T> Shl<usize> for Wrapping<T> {
    type Output = Self;
    fn shl(self, count: usize) -> Self {
        Wrapping(self.0 << count)
    }
}
impl<T> Shr<usize> for Wrapping<T> {
    type Output = Self;
    fn shr(self, count: usize) -> Self {
        Wrapping(self.0 >> count)
    }
}
impl<T> Neg for Wrapping<T> {
    type Output = Self;
    fn neg(self) -> Self {
        Wrapping(self.0.wrapping_neg())
    }
}
impl<T> Not for Wrapping<T> {
    type Output = Self;
    fn not(self) -> Self {
        Wrapping(!self.0)
    }
}

#[derive(PartialEq)]
pub struct Reverse<T>(T);

impl<T: Clone> Clone for Reverse<T> {
    fn clone(&self) -> Self {
        Reverse(Clone::clone(&self.0))
    }
    fn clone_from(&mut self, source: &Self) {
        Clone::clone_from(&mut self.0, &source.0);
    }
}
impl<T> PartialOrd for Reverse<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        PartialOrd::partial_cmp(&other.0, &self.0)
    }
    fn lt(&self, other: &Self) -> bool {
        other.0 < self.0
    }
    fn le(&self, other: &Self) -> bool {
        other.0 <= self.0
    }
    fn gt(&self, other: &Self) -> bool {
        other.0 > self.0
    }
    fn ge(&self, other: &Self) -> bool {
        other.0 >= self.0
    }
}
impl<T> Ord for Reverse<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        Ord::cmp(&other.0, &self.0)
    }
}

pub struct PhantomData<T>;

impl<T> Clone for PhantomData<T> {
    fn clone(&self) -> Self {
        PhantomData
    }
}
impl<T> Default for PhantomData<T> {
    fn default() -> Self {
        PhantomData
    }
}
impl<T> PartialEq for PhantomData<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
impl<T> PartialOrd for PhantomData<T> {
    fn partial_cmp(&self, _: &Self) -> Option<Ordering> {
        Some(Ordering::Equal)
    }
}
impl<T> Ord for PhantomData<T> {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

//! std's `Saturating`.

#[repr(transparent)]
pub struct Saturating<T>(T);

impl<T> Arithmetic for Saturating<T> {
    const EMPTY_SUM: Self = Saturating(0);
    const EMPTY_PRODUCT: Self = Saturating(1);
}
impl<T> PartialEq for Saturating<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl<T> PartialOrd for Saturating<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        PartialOrd::partial_cmp(&self.0, &other.0)
    }
}
impl<T> Ord for Saturating<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        Ord::cmp(&self.0, &other.0)
    }
}
impl<T> Neg for Saturating<T> {
    type Output = Self;
    fn neg(self) -> Self {
        Saturating(self.0.saturating_neg())
    }
}
impl<T> Not for Saturating<T> {
    type Output = Self;
    fn not(self) -> Self {
        Saturating(!self.0)
    }
}
impl<T> Add for Saturating<T> {
    type Output = Self;
    fn add(self, rhs: Self) -> Self {
        Saturating(self.0.saturating_add(rhs.0))
    }
}
impl<T> Sub for Saturating<T> {
    type Output = Self;
    fn sub(self, rhs: Self) -> Self {
        Saturating(self.0.saturating_sub(rhs.0))
    }
}
impl<T> Mul for Saturating<T> {
    type Output = Self;
    fn mul(self, rhs: Self) -> Self {
        Saturating(self.0.saturating_mul(rhs.0))
    }
}
impl<T> Div for Saturating<T> {
    type Output = Self;
    fn div(self, rhs: Self) -> Self {
        Saturating(self.0.saturating_div(rhs.0))
    }
}
impl<T> Rem for Saturating<T> {
    type Output = Self;
    fn rem(self, rhs: Self) -> Self {
        Saturating(Rem::rem(self.0, rhs.0))
    }
}
impl<T> BitAnd for Saturating<T> {
    type Output = Self;
    fn bitand(self, rhs: Self) -> Self {
        Saturating(self.0 & rhs.0)
    }
}
impl<T> BitOr for Saturating<T> {
    type Output = Self;
    fn bitor(self, rhs: Self) -> Self {
        Saturating(self.0 | rhs.0)
    }
}
impl<T> BitXor for Saturating<T> {
    type Output = Self;
    fn bitxor(self, rhs: Self) -> Self {
        Saturating(self.0 ^ rhs.0)
    }
}

impl<T: Integer> AddAssign<T> for Saturating<T> {
    fn add_assign(&mut self, rhs: T) {
        *self = Add::add(*self, Saturating(rhs));
    }
}
impl<T: Integer> SubAssign<T> for Saturating<T> {
    fn sub_assign(&mut self, rhs: T) {
        *self = Sub::sub(*self, Saturating(rhs));
    }
}
impl<T: Integer> MulAssign<T> for Saturating<T> {
    fn mul_assign(&mut self, rhs: T) {
        *self = Mul::mul(*self, Saturating(rhs));
    }
}
impl<T: Integer> DivAssign<T> for Saturating<T> {
    fn div_assign(&mut self, rhs: T) {
        *self = Div::div(*self, Saturating(rhs));
    }
}
impl<T: Integer> RemAssign<T> for Saturating<T> {
    fn rem_assign(&mut self, rhs: T) {
        *self = Rem::rem(*self, Saturating(rhs));
    }
}
impl<T: Integer> BitAndAssign<T> for Saturating<T> {
    fn bitand_assign(&mut self, rhs: T) {
        *self = BitAnd::bitand(*self, Saturating(rhs));
    }
}
impl<T: Integer> BitOrAssign<T> for Saturating<T> {
    fn bitor_assign(&mut self, rhs: T) {
        *self = BitOr::bitor(*self, Saturating(rhs));
    }
}
impl<T: Integer> BitXorAssign<T> for Saturating<T> {
    fn bitxor_assign(&mut self, rhs: T) {
        *self = BitXor::bitxor(*self, Saturating(rhs));
    }
}

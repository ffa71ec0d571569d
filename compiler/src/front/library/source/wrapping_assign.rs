//! `+=` and its kin, on a `Wrapping` and a plain number.

impl<T: Integer> AddAssign<T> for Wrapping<T> {
    fn add_assign(&mut self, rhs: T) {
        *self = Add::add(*self, Wrapping(rhs));
    }
}
impl<T: Integer> SubAssign<T> for Wrapping<T> {
    fn sub_assign(&mut self, rhs: T) {
        *self = Sub::sub(*self, Wrapping(rhs));
    }
}
impl<T: Integer> MulAssign<T> for Wrapping<T> {
    fn mul_assign(&mut self, rhs: T) {
        *self = Mul::mul(*self, Wrapping(rhs));
    }
}
impl<T: Integer> DivAssign<T> for Wrapping<T> {
    fn div_assign(&mut self, rhs: T) {
        *self = Div::div(*self, Wrapping(rhs));
    }
}
impl<T: Integer> RemAssign<T> for Wrapping<T> {
    fn rem_assign(&mut self, rhs: T) {
        *self = Rem::rem(*self, Wrapping(rhs));
    }
}
impl<T: Integer> BitAndAssign<T> for Wrapping<T> {
    fn bitand_assign(&mut self, rhs: T) {
        *self = BitAnd::bitand(*self, Wrapping(rhs));
    }
}
impl<T: Integer> BitOrAssign<T> for Wrapping<T> {
    fn bitor_assign(&mut self, rhs: T) {
        *self = BitOr::bitor(*self, Wrapping(rhs));
    }
}
impl<T: Integer> BitXorAssign<T> for Wrapping<T> {
    fn bitxor_assign(&mut self, rhs: T) {
        *self = BitXor::bitxor(*self, Wrapping(rhs));
    }
}

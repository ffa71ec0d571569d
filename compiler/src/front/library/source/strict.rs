//! The integer methods that panic however overflow is checked, and the products of double width.

impl<T: Integer> T {
    fn strict_add(self, rhs: T) -> T {
        assert!(!add_overflows(self, rhs), "attempt to add with overflow");
        self + rhs
    }
    fn strict_sub(self, rhs: T) -> T {
        assert!(!sub_overflows(self, rhs), "attempt to subtract with overflow");
        self - rhs
    }
    fn strict_mul(self, rhs: T) -> T {
        assert!(!mul_overflows(self, rhs), "attempt to multiply with overflow");
        self * rhs
    }
    fn strict_div(self, rhs: T) -> T {
        Div::div(self, rhs)
    }
    fn strict_rem(self, rhs: T) -> T {
        Rem::rem(self, rhs)
    }
    fn strict_neg(self) -> T {
        assert!(!sub_overflows(0, self), "attempt to negate with overflow");
        0 - self
    }
    fn strict_shl(self, count: u32) -> T {
        assert!(count < T::BITS, "attempt to shift left with overflow");
        self << count
    }
    fn strict_shr(self, count: u32) -> T {
        assert!(count < T::BITS, "attempt to shift right with overflow");
        self >> count
    }
    fn strict_pow(self, exponent: u32) -> T {
        let (power, overflowed) = self.overflowing_pow(exponent);
        assert!(!overflowed, "attempt to multiply with overflow");
        power
    }
}

impl<T: Integer + UnsignedInteger> T {
    fn carrying_mul(self, rhs: T, carry: T) -> (T, T) {
        self.carrying_mul_add(rhs, carry, 0)
    }
    // By halves, so that it needs no wider type. No sum here can overflow.
    fn carrying_mul_add(self, rhs: T, carry: T, add: T) -> (T, T) {
        let half = T::BITS / 2;
        let low = |x: T| -> T { x & (T::MAX >> half) };
        let high = |x: T| -> T { x >> half };
        let bottom = low(self) * low(rhs) + low(carry) + low(add);
        let first = high(self) * low(rhs) + high(bottom) + high(carry);
        let second = low(self) * high(rhs) + low(first) + high(add);
        (second << half | low(bottom), high(self) * high(rhs) + high(first) + high(second))
    }
}

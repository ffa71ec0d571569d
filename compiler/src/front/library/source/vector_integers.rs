//! The methods that only glam's vectors of integers have.

impl<V: Vector> V
where
    V::Scalar: Integer,
{
    fn wrapping_add(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| a.wrapping_add(b))
    }
    fn wrapping_sub(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| a.wrapping_sub(b))
    }
    fn wrapping_mul(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| a.wrapping_mul(b))
    }
    fn wrapping_div(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| a.wrapping_div(b))
    }
    fn saturating_add(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| a.saturating_add(b))
    }
    fn saturating_sub(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| a.saturating_sub(b))
    }
    fn saturating_mul(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| a.saturating_mul(b))
    }
    fn saturating_div(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| a.saturating_div(b))
    }
    fn checked_add(self, rhs: V) -> Option<V> {
        unless(
            V::Mask::lanewise(self, rhs, |a, b| add_overflows(a, b)).any(),
            V::lanewise(self, rhs, |a, b| a + b),
        )
    }
    fn checked_sub(self, rhs: V) -> Option<V> {
        unless(
            V::Mask::lanewise(self, rhs, |a, b| sub_overflows(a, b)).any(),
            V::lanewise(self, rhs, |a, b| a - b),
        )
    }
    fn checked_mul(self, rhs: V) -> Option<V> {
        unless(
            V::Mask::lanewise(self, rhs, |a, b| mul_overflows(a, b)).any(),
            V::lanewise(self, rhs, |a, b| a * b),
        )
    }
    fn checked_div(self, rhs: V) -> Option<V> {
        unless(
            V::Mask::lanewise(self, rhs, |a, b| division_fails(a, b)).any(),
            V::lanewise(self, rhs, |a, b| a / b),
        )
    }
    fn manhattan_distance(self, rhs: V) -> u32 {
        (0..V::LANES).map(|index| self.lanes()[index].abs_diff(rhs.lanes()[index])).sum::<u32>()
    }
    fn checked_manhattan_distance(self, rhs: V) -> Option<u32> {
        (0..V::LANES).try_fold(0u32, |sum: u32, index| {
            sum.checked_add(self.lanes()[index].abs_diff(rhs.lanes()[index]))
        })
    }
    fn chebyshev_distance(self, rhs: V) -> u32 {
        (0..V::LANES).fold(0, |most: u32, index| {
            math_max(most, self.lanes()[index].abs_diff(rhs.lanes()[index]))
        })
    }
}

impl<V: Vector> V
where
    V::Scalar: SignedInteger,
{
    fn is_negative_mask(self) -> V::Mask {
        V::Mask::lanewise(self, self, |a, _| a < 0)
    }
    fn checked_add_unsigned(self, rhs: V::Twin) -> Option<V> {
        checked_lanes(self, rhs, |a: i32, b: u32| a.checked_add_unsigned(b))
    }
    fn wrapping_add_unsigned(self, rhs: V::Twin) -> V {
        V::lanewise(self, rhs, |a, b| a.wrapping_add_unsigned(b))
    }
    fn saturating_add_unsigned(self, rhs: V::Twin) -> V {
        V::lanewise(self, rhs, |a, b| a.saturating_add_unsigned(b))
    }
    fn checked_sub_unsigned(self, rhs: V::Twin) -> Option<V> {
        checked_lanes(self, rhs, |a: i32, b: u32| a.checked_sub_unsigned(b))
    }
    fn wrapping_sub_unsigned(self, rhs: V::Twin) -> V {
        V::lanewise(self, rhs, |a, b| a.wrapping_sub_unsigned(b))
    }
    fn saturating_sub_unsigned(self, rhs: V::Twin) -> V {
        V::lanewise(self, rhs, |a, b| a.saturating_sub_unsigned(b))
    }
}

impl<V: Vector> V
where
    V::Scalar: UnsignedInteger,
{
    fn checked_add_signed(self, rhs: V::Twin) -> Option<V> {
        checked_lanes(self, rhs, |a: u32, b: i32| a.checked_add_signed(b))
    }
    fn wrapping_add_signed(self, rhs: V::Twin) -> V {
        V::lanewise(self, rhs, |a, b| a.wrapping_add_signed(b))
    }
    fn saturating_add_signed(self, rhs: V::Twin) -> V {
        V::lanewise(self, rhs, |a, b| a.saturating_add_signed(b))
    }
}

fn checked_lanes<V: Vector, W: Vector>(
    a: V,
    b: W,
    f: impl Fn(V::Scalar, W::Scalar) -> Option<V::Scalar>,
) -> Option<V> {
    let fails = V::Mask::lanewise(a, b, |a, b| f(a, b).is_none()).any();
    unless(fails, V::lanewise(a, b, |a, b| f(a, b).unwrap_or(0)))
}

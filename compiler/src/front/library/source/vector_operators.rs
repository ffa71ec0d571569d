//! The operators and conversions of glam's vectors. Each lane faults as its scalar would.

impl<V: Vector> Add for V {
    type Output = V;
    fn add(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| Add::add(a, b))
    }
}
impl<V: Vector> Add<V::Scalar> for V {
    type Output = V;
    fn add(self, rhs: V::Scalar) -> V {
        self.map(|a| Add::add(a, rhs))
    }
}
impl<V: Vector> Add<V> for V::Scalar {
    type Output = V;
    fn add(self, rhs: V) -> V {
        rhs.map(|b| Add::add(self, b))
    }
}
impl<V: Vector> Sub for V {
    type Output = V;
    fn sub(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| Sub::sub(a, b))
    }
}
impl<V: Vector> Sub<V::Scalar> for V {
    type Output = V;
    fn sub(self, rhs: V::Scalar) -> V {
        self.map(|a| Sub::sub(a, rhs))
    }
}
impl<V: Vector> Sub<V> for V::Scalar {
    type Output = V;
    fn sub(self, rhs: V) -> V {
        rhs.map(|b| Sub::sub(self, b))
    }
}
impl<V: Vector> Mul for V {
    type Output = V;
    fn mul(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| Mul::mul(a, b))
    }
}
impl<V: Vector> Mul<V::Scalar> for V {
    type Output = V;
    fn mul(self, rhs: V::Scalar) -> V {
        self.map(|a| Mul::mul(a, rhs))
    }
}
impl<V: Vector> Mul<V> for V::Scalar {
    type Output = V;
    fn mul(self, rhs: V) -> V {
        rhs.map(|b| Mul::mul(self, b))
    }
}
impl<V: Vector> Div for V {
    type Output = V;
    fn div(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| Div::div(a, b))
    }
}
impl<V: Vector> Div<V::Scalar> for V {
    type Output = V;
    fn div(self, rhs: V::Scalar) -> V {
        self.map(|a| Div::div(a, rhs))
    }
}
impl<V: Vector> Div<V> for V::Scalar {
    type Output = V;
    fn div(self, rhs: V) -> V {
        rhs.map(|b| Div::div(self, b))
    }
}
impl<V: Vector> Rem for V {
    type Output = V;
    fn rem(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| lane_remainder::<V>(a, b))
    }
}
impl<V: Vector> Rem<V::Scalar> for V {
    type Output = V;
    fn rem(self, rhs: V::Scalar) -> V {
        self % V::splat(rhs)
    }
}
impl<V: Vector> Rem<V> for V::Scalar {
    type Output = V;
    fn rem(self, rhs: V) -> V {
        V::splat(self) % rhs
    }
}
impl<V: Lanes> BitAnd for V {
    type Output = V;
    fn bitand(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| BitAnd::bitand(a, b))
    }
}
impl<V: Vector> BitAnd<V::Scalar> for V {
    type Output = V;
    fn bitand(self, rhs: V::Scalar) -> V {
        self.map(|a| BitAnd::bitand(a, rhs))
    }
}
impl<V: Lanes> BitOr for V {
    type Output = V;
    fn bitor(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| BitOr::bitor(a, b))
    }
}
impl<V: Vector> BitOr<V::Scalar> for V {
    type Output = V;
    fn bitor(self, rhs: V::Scalar) -> V {
        self.map(|a| BitOr::bitor(a, rhs))
    }
}
impl<V: Lanes> BitXor for V {
    type Output = V;
    fn bitxor(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| BitXor::bitxor(a, b))
    }
}
impl<V: Vector> BitXor<V::Scalar> for V {
    type Output = V;
    fn bitxor(self, rhs: V::Scalar) -> V {
        self.map(|a| BitXor::bitxor(a, rhs))
    }
}
impl<V: Vector, U: Integer> Shl<U> for V {
    type Output = V;
    fn shl(self, rhs: U) -> V {
        self.map(|a| Shl::shl(a, rhs))
    }
}
impl<V: Vector, W: Vector> Shl<W> for V {
    type Output = V;
    fn shl(self, rhs: W) -> V {
        V::lanewise(self, rhs, |a, b| Shl::shl(a, b))
    }
}
impl<V: Vector, U: Integer> Shr<U> for V {
    type Output = V;
    fn shr(self, rhs: U) -> V {
        self.map(|a| Shr::shr(a, rhs))
    }
}
impl<V: Vector, W: Vector> Shr<W> for V {
    type Output = V;
    fn shr(self, rhs: W) -> V {
        V::lanewise(self, rhs, |a, b| Shr::shr(a, b))
    }
}
impl<V: Vector> Neg for V {
    type Output = V;
    fn neg(self) -> V {
        self.map(|a| Neg::neg(a))
    }
}
impl<V: Lanes> Not for V {
    type Output = V;
    fn not(self) -> V {
        V::lanewise(self, self, |a, _| !a)
    }
}
impl<V: Vector> Index<usize> for V {
    type Output = V::Scalar;
    fn index(&self, index: usize) -> &V::Scalar {
        check_index(index, V::LANES);
        self.lane(index)
    }
}
impl<V: Vector> IndexMut<usize> for V {
    fn index_mut(&mut self, index: usize) -> &mut V::Scalar {
        check_index(index, V::LANES);
        self.lane_mut(index)
    }
}

impl<V: Vector + Lanes2> From<(V::Scalar, V::Scalar)> for V {
    fn from((x, y): (V::Scalar, V::Scalar)) -> V {
        V::new(x, y)
    }
}
impl<V: Vector + Lanes3> From<(V::Scalar, V::Scalar, V::Scalar)> for V {
    fn from((x, y, z): (V::Scalar, V::Scalar, V::Scalar)) -> V {
        V::new(x, y, z)
    }
}
impl<V: Vector + Lanes4> From<(V::Scalar, V::Scalar, V::Scalar, V::Scalar)> for V {
    fn from((x, y, z, w): (V::Scalar, V::Scalar, V::Scalar, V::Scalar)) -> V {
        V::new(x, y, z, w)
    }
}
impl<V: Vector + Lanes3> From<(V::Of2, V::Scalar)> for V {
    fn from((a, z): (V::Of2, V::Scalar)) -> V {
        V::new(a.x, a.y, z)
    }
}
impl<V: Vector + Lanes4> From<(V::Of3, V::Scalar)> for V {
    fn from((a, w): (V::Of3, V::Scalar)) -> V {
        V::new(a.x, a.y, a.z, w)
    }
}
impl<V: Vector + Lanes2> From<V> for (V::Scalar, V::Scalar) {
    fn from(v: V) -> Self {
        (v.x, v.y)
    }
}
impl<V: Vector + Lanes3> From<V> for (V::Scalar, V::Scalar, V::Scalar) {
    fn from(v: V) -> Self {
        (v.x, v.y, v.z)
    }
}
impl<V: Vector + Lanes4> From<V> for (V::Scalar, V::Scalar, V::Scalar, V::Scalar) {
    fn from(v: V) -> Self {
        (v.x, v.y, v.z, v.w)
    }
}
impl From<Vec3> for Vec3A {
    fn from(v: Vec3) -> Vec3A {
        cast_lanes(v)
    }
}
impl From<Vec3A> for Vec3 {
    fn from(v: Vec3A) -> Vec3 {
        cast_lanes(v)
    }
}
impl<M: Mask, V: Vector> From<M> for V {
    fn from(mask: M) -> V {
        cast_lanes(mask)
    }
}

fn cast_lanes<A: Lanes, B: Lanes>(from: A) -> B {
    B::lanewise(from, from, |a, _| a as B::Lane)
}

// glam's SIMD vectors round the quotient down, and its others toward zero.
fn lane_remainder<V: Vector>(a: V::Scalar, b: V::Scalar) -> V::Scalar {
    if V::IS_SIMD { a - math_floor(a / b) * b } else { Rem::rem(a, b) }
}

//! The methods that glam's vectors share, with glam's formulas, so that results round alike.

// glam's own, which unlike `f32::min` give the second number if either is NaN.
fn lesser<T>(a: T, b: T) -> T {
    // At a tie the slope goes to the first, as it does for numbers.
    let is_first = if is_differentiating() { a <= b } else { a < b };
    if is_first { a } else { b }
}
fn greater<T>(a: T, b: T) -> T {
    let is_first = if is_differentiating() { a >= b } else { a > b };
    if is_first { a } else { b }
}

fn best_lane<V: Vector>(vector: V, beats: impl Fn(V::Scalar, V::Scalar) -> bool) -> usize {
    let (lanes, mut best, mut at) = (vector.lanes(), vector.x, 0);
    for index in 1..V::LANES {
        if beats(lanes[index], best) {
            best = lanes[index];
            at = index;
        }
    }
    at
}

impl<V: Vector + Shape> V {
    const ZERO: V = V::splat(0 as V::Scalar);
    const ONE: V = V::splat(1 as V::Scalar);
    const NEG_ONE: V = V::splat(-1 as V::Scalar);
    const MIN: V = V::splat(V::Scalar::MIN);
    const MAX: V = V::splat(V::Scalar::MAX);
    const X: V = V::ZERO.with_x(1 as V::Scalar);
    const NEG_X: V = V::ZERO.with_x(-1 as V::Scalar);
    fn with_x(self, x: V::Scalar) -> V {
        Self { x, ..self }
    }
    const Y: V = V::ZERO.with_y(1 as V::Scalar);
    const NEG_Y: V = V::ZERO.with_y(-1 as V::Scalar);
    fn with_y(self, y: V::Scalar) -> V {
        Self { y, ..self }
    }
    fn map(self, f: impl FnMut(V::Scalar) -> V::Scalar) -> V {
        V::lanewise(self, self, |a, _| f(a))
    }
    fn select(mask: V::Mask, if_true: V, if_false: V) -> V {
        let (mask, a, b) = (mask.lanes(), if_true.lanes(), if_false.lanes());
        V::from_lanes(|index| if mask[index] { a[index] } else { b[index] })
    }
    fn to_array(&self) -> V::Array {
        self.lanes()
    }
    fn from_slice(slice: &[V::Scalar]) -> V {
        check_index(V::LANES - 1, slice.len());
        V::from_lanes(|index| slice[index])
    }
    fn write_to_slice(self, slice: &mut [V::Scalar]) {
        check_index(V::LANES - 1, slice.len());
        for index in 0..V::LANES {
            slice[index] = self.lanes()[index];
        }
    }
    fn dot(self, rhs: V) -> V::Scalar {
        if V::IS_SIMD && V::LANES == 4 {
            let products = (self * rhs).lanes();
            return (products[0] + products[2]) + (products[1] + products[3]);
        }
        (self * rhs).element_sum()
    }
    fn dot_into_vec(self, rhs: V) -> V {
        V::splat(self.dot(rhs))
    }
    fn length_squared(self) -> V::Scalar {
        self.dot(self)
    }
    fn element_sum(self) -> V::Scalar {
        self.combine(|a, b| Add::add(a, b))
    }
    fn element_product(self) -> V::Scalar {
        self.combine(|a, b| Mul::mul(a, b))
    }
    fn min(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| lesser(a, b))
    }
    fn max(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| greater(a, b))
    }
    fn clamp(self, min: V, max: V) -> V {
        self.max(min).min(max)
    }
    fn min_element(self) -> V::Scalar {
        self.combine(|a, b| lesser(a, b))
    }
    fn max_element(self) -> V::Scalar {
        self.combine(|a, b| greater(a, b))
    }
    fn min_position(self) -> usize {
        best_lane(self, |a, b| a < b)
    }
    fn max_position(self) -> usize {
        best_lane(self, |a, b| a > b)
    }
    fn cmpeq(self, rhs: V) -> V::Mask {
        V::Mask::lanewise(self, rhs, |a, b| a == b)
    }
    fn cmpne(self, rhs: V) -> V::Mask {
        V::Mask::lanewise(self, rhs, |a, b| a != b)
    }
    fn cmplt(self, rhs: V) -> V::Mask {
        V::Mask::lanewise(self, rhs, |a, b| a < b)
    }
    fn cmple(self, rhs: V) -> V::Mask {
        V::Mask::lanewise(self, rhs, |a, b| a <= b)
    }
    fn cmpgt(self, rhs: V) -> V::Mask {
        V::Mask::lanewise(self, rhs, |a, b| a > b)
    }
    fn cmpge(self, rhs: V) -> V::Mask {
        V::Mask::lanewise(self, rhs, |a, b| a >= b)
    }
}

impl<V: Vector> V
where
    V::Scalar: SignedLane,
{
    fn abs(self) -> V {
        self.map(|a| a.abs())
    }
    fn signum(self) -> V {
        self.map(|a| a.signum())
    }
    fn div_euclid(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| a.div_euclid(b))
    }
    fn rem_euclid(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| a.rem_euclid(b))
    }
    fn is_negative_bitmask(self) -> u32 {
        self.is_negative_mask().bitmask()
    }
    fn distance_squared(self, rhs: V) -> V::Scalar {
        (self - rhs).length_squared()
    }
}

impl<V: Vector + Lanes2> V {
    const AXES: [V; 2] = [V::X, V::Y];
    fn extend(self, z: V::Scalar) -> V::Of3 {
        V::Of3::new(self.x, self.y, z)
    }
    fn perp(self) -> V {
        V::new(Neg::neg(self.y), self.x)
    }
    fn perp_dot(self, rhs: V) -> V::Scalar {
        Sub::sub(Mul::mul(self.x, rhs.y), Mul::mul(self.y, rhs.x))
    }
    fn rotate(self, rhs: V) -> V {
        self * rhs.x + self.perp() * rhs.y
    }
    fn as_vec2(self) -> Vec2 {
        cast_lanes(self)
    }
    fn as_ivec2(self) -> IVec2 {
        cast_lanes(self)
    }
    fn as_uvec2(self) -> UVec2 {
        cast_lanes(self)
    }
}

impl<V: Vector + Lanes3> V {
    const AXES: [V; 3] = [V::X, V::Y, V::Z];
    const Z: V = V::ZERO.with_z(1 as V::Scalar);
    const NEG_Z: V = V::ZERO.with_z(-1 as V::Scalar);
    fn with_z(self, z: V::Scalar) -> V {
        Self { z, ..self }
    }
    fn extend(self, w: V::Scalar) -> V::Of4 {
        V::Of4::new(self.x, self.y, self.z, w)
    }
    fn truncate(self) -> V::Of2 {
        V::Of2::new(self.x, self.y)
    }
    fn cross(self, rhs: V) -> V {
        let turn = |v: V| V::new(v.y, v.z, v.x);
        turn(self * turn(rhs) - rhs * turn(self))
    }
    fn as_vec3(self) -> Vec3 {
        cast_lanes(self)
    }
    fn as_ivec3(self) -> IVec3 {
        cast_lanes(self)
    }
    fn as_uvec3(self) -> UVec3 {
        cast_lanes(self)
    }
    fn as_vec3a(self) -> Vec3A {
        cast_lanes(self)
    }
}

impl<V: Vector + Lanes4> V {
    const AXES: [V; 4] = [V::X, V::Y, V::Z, V::W];
    const Z: V = V::ZERO.with_z(1 as V::Scalar);
    const NEG_Z: V = V::ZERO.with_z(-1 as V::Scalar);
    fn with_z(self, z: V::Scalar) -> V {
        Self { z, ..self }
    }
    const W: V = V::ZERO.with_w(1 as V::Scalar);
    const NEG_W: V = V::ZERO.with_w(-1 as V::Scalar);
    fn with_w(self, w: V::Scalar) -> V {
        Self { w, ..self }
    }
    fn truncate(self) -> V::Of3 {
        V::Of3::new(self.x, self.y, self.z)
    }
    fn as_vec4(self) -> Vec4 {
        cast_lanes(self)
    }
    fn as_ivec4(self) -> IVec4 {
        cast_lanes(self)
    }
    fn as_uvec4(self) -> UVec4 {
        cast_lanes(self)
    }
}

//! The methods of glam's vectors, with glam's formulas, so that results round alike.

// glam's own, which unlike `f32::min` give the second number if either is NaN.
fn lesser<T>(a: T, b: T) -> T {
    if a < b { a } else { b }
}
fn greater<T>(a: T, b: T) -> T {
    if a > b { a } else { b }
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

impl<V: Vector> V
where
    V::Scalar: Float,
{
    const NAN: V = V::splat(V::Scalar::NAN);
    const INFINITY: V = V::splat(V::Scalar::INFINITY);
    const NEG_INFINITY: V = V::splat(V::Scalar::NEG_INFINITY);
    fn round(self) -> V {
        self.map(|a| a.round())
    }
    fn floor(self) -> V {
        self.map(|a| a.floor())
    }
    fn ceil(self) -> V {
        self.map(|a| a.ceil())
    }
    fn trunc(self) -> V {
        self.map(|a| a.trunc())
    }
    fn fract(self) -> V {
        self.map(|a| a.fract())
    }
    fn exp(self) -> V {
        self.map(|a| a.exp())
    }
    fn exp2(self) -> V {
        self.map(|a| a.exp2())
    }
    fn ln(self) -> V {
        self.map(|a| a.ln())
    }
    fn log2(self) -> V {
        self.map(|a| a.log2())
    }
    fn sqrt(self) -> V {
        self.map(|a| a.sqrt())
    }
    fn sin(self) -> V {
        self.map(|a| a.sin())
    }
    fn cos(self) -> V {
        self.map(|a| a.cos())
    }
    fn recip(self) -> V {
        self.map(|a| a.recip())
    }
    fn copysign(self, rhs: V) -> V {
        V::lanewise(self, rhs, |a, b| a.copysign(b))
    }
    fn sin_cos(self) -> (V, V) {
        (self.sin(), self.cos())
    }
    fn powf(self, exponent: V::Scalar) -> V {
        self.map(|a| a.powf(exponent))
    }
    fn fract_gl(self) -> V {
        self - self.floor()
    }
    fn mul_add(self, a: V, b: V) -> V {
        V::from_lanes(|index| math_mul_add(self.lanes()[index], a.lanes()[index], b.lanes()[index]))
    }
    fn is_nan_mask(self) -> V::Mask {
        V::Mask::lanewise(self, self, |a, _| a.is_nan())
    }
    fn is_finite_mask(self) -> V::Mask {
        V::Mask::lanewise(self, self, |a, _| a.is_finite())
    }
    fn is_negative_mask(self) -> V::Mask {
        V::Mask::lanewise(self, self, |a, _| a.is_sign_negative())
    }
    fn is_nan(self) -> bool {
        self.is_nan_mask().any()
    }
    fn is_finite(self) -> bool {
        self.is_finite_mask().all()
    }
    fn abs_diff_eq(self, rhs: V, tolerance: V::Scalar) -> bool {
        (self - rhs).abs().cmple(V::splat(tolerance)).all()
    }
    fn length(self) -> V::Scalar {
        math_sqrt(self.dot(self))
    }
    fn length_recip(self) -> V::Scalar {
        1.0 / self.length()
    }
    fn distance(self, rhs: V) -> V::Scalar {
        (self - rhs).length()
    }
    fn normalize(self) -> V {
        if V::IS_SIMD { self / self.length() } else { self * self.length_recip() }
    }
    fn try_normalize(self) -> Option<V> {
        let scale = self.length_recip();
        unless(!scale.is_finite() | (scale == 0.0), self * scale)
    }
    fn normalize_or(self, fallback: V) -> V {
        self.try_normalize().unwrap_or(fallback)
    }
    fn normalize_or_zero(self) -> V {
        self.normalize_or(V::ZERO)
    }
    fn normalize_and_length(self) -> (V, V::Scalar) {
        self.try_normalize().map_or((V::X, 0.0), |unit| (unit, self.length()))
    }
    fn is_normalized(self) -> bool {
        math_abs(self.dot(self) - 1.0) <= 2e-4
    }
    fn project_onto(self, rhs: V) -> V {
        rhs * (self.dot(rhs) / rhs.dot(rhs))
    }
    fn reject_from(self, rhs: V) -> V {
        self - self.project_onto(rhs)
    }
    fn project_onto_normalized(self, rhs: V) -> V {
        rhs * self.dot(rhs)
    }
    fn reject_from_normalized(self, rhs: V) -> V {
        self - self.project_onto_normalized(rhs)
    }
    fn step(self, rhs: V) -> V {
        V::lanewise(self, rhs, |edge, x| if x < edge { 0.0 } else { 1.0 })
    }
    fn saturate(self) -> V {
        self.clamp(V::ZERO, V::ONE)
    }
    fn smoothstep(self, from: V, to: V) -> V {
        let t = ((self - from) / (to - from)).saturate();
        t * t * t.map(|t| 3.0 - 2.0 * t)
    }
    fn lerp(self, rhs: V, t: V::Scalar) -> V {
        self * (1.0 - t) + rhs * t
    }
    fn lerp_monotonic(self, rhs: V, t: V::Scalar) -> V {
        self + (rhs - self) * t
    }
    fn midpoint(self, rhs: V) -> V {
        (self + rhs) * (0.5 as V::Scalar)
    }
    fn move_towards(self, rhs: V, step: V::Scalar) -> V {
        let gap = (rhs - self).length();
        if gap <= step || gap <= 1e-4 { rhs } else { self + (rhs - self) / gap * step }
    }
    fn clamp_length(self, min: V::Scalar, max: V::Scalar) -> V {
        if self.dot(self) < min * min {
            self / self.length() * min
        } else {
            self.clamp_length_max(max)
        }
    }
    fn clamp_length_max(self, max: V::Scalar) -> V {
        if self.dot(self) > max * max { self / self.length() * max } else { self }
    }
    fn clamp_length_min(self, min: V::Scalar) -> V {
        if self.dot(self) < min * min { self / self.length() * min } else { self }
    }
    fn reflect(self, normal: V) -> V {
        self - normal * (2.0 * self.dot(normal))
    }
    fn refract(self, normal: V, eta: V::Scalar) -> V {
        let cos: V::Scalar = normal.dot(self);
        let k: V::Scalar = 1.0 - eta * eta * (1.0 - cos * cos);
        if k >= 0.0 { self * eta - normal * (eta * cos + math_sqrt(k)) } else { V::ZERO }
    }
}

fn angle_of<V: Vector>(a: V, b: V) -> V::Scalar {
    let cosine: V::Scalar = a.dot(b) / (a.length() * b.length());
    cosine.clamp(-1.0, 1.0).acos()
}

impl<V: Vector + Lanes2> V
where
    V::Scalar: Float,
{
    fn from_angle(angle: V::Scalar) -> V {
        V::new(angle.cos(), angle.sin())
    }
    fn to_angle(self) -> V::Scalar {
        self.y.atan2(self.x)
    }
    fn angle_to(self, rhs: V) -> V::Scalar {
        angle_of(self, rhs) * self.perp_dot(rhs).signum()
    }
    fn rotate_angle(self, angle: V::Scalar) -> V {
        self.rotate(V::from_angle(angle))
    }
}

impl<V: Vector + Lanes3> V
where
    V::Scalar: Float,
{
    fn angle_between(self, rhs: V) -> V::Scalar {
        angle_of(self, rhs)
    }
    fn from_homogeneous(v: V::Of4) -> V {
        V::new(v.x, v.y, v.z) / v.w
    }
    fn to_homogeneous(self) -> V::Of4 {
        self.extend(1.0)
    }
    fn rotate_x(self, angle: V::Scalar) -> V {
        let v = V::Of2::new(self.y, self.z).rotate_angle(angle);
        V::new(self.x, v.x, v.y)
    }
    fn rotate_y(self, angle: V::Scalar) -> V {
        let v = V::Of2::new(self.z, self.x).rotate_angle(angle);
        V::new(v.y, self.y, v.x)
    }
    fn rotate_z(self, angle: V::Scalar) -> V {
        let v = V::Of2::new(self.x, self.y).rotate_angle(angle);
        V::new(v.x, v.y, self.z)
    }
    fn any_orthogonal_vector(self) -> V {
        if math_abs(self.x) > math_abs(self.y) {
            V::new(-self.z, 0.0, self.x)
        } else {
            V::new(0.0, self.z, -self.y)
        }
    }
}

impl Vec3 {
    fn to_vec3a(self) -> Vec3A {
        cast_lanes(self)
    }
}
impl Vec3A {
    fn to_vec3(self) -> Vec3 {
        cast_lanes(self)
    }
    fn from_vec4(v: Vec4) -> Vec3A {
        cast_lanes(v)
    }
}
impl<V: Vector + Lanes4> V
where
    V::Scalar: Float,
{
    fn project(self) -> V::Of3 {
        V::Of3::from_homogeneous(self)
    }
}

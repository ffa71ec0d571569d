//! The methods that only glam's vectors of floats have, with glam's formulas, so that results round
//! alike.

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

//! glam's quaternion.

#[repr(C, align(16))]
pub struct Quat {
    x: f32,
    y: f32,
    z: f32,
    w: f32,
}
pub fn quat(x: f32, y: f32, z: f32, w: f32) -> Quat {
    Quat { x, y, z, w }
}

fn quat_lanes(q: Quat) -> Vec4 {
    vec4(q.x, q.y, q.z, q.w)
}

fn rotation_matrix(q: Quat) -> Mat3 {
    let twice = q.xyz() + q.xyz();
    let (x, y, z, w) = (twice * q.x, twice * q.y, twice * q.z, twice * q.w);
    mat3(
        vec3(1.0 - (y.y + z.z), x.y + w.z, x.z - w.y),
        vec3(x.y - w.z, 1.0 - (x.x + z.z), y.z + w.x),
        vec3(x.z + w.y, y.z - w.x, 1.0 - (x.x + y.y)),
    )
}

// Cosines beyond this are taken for those of no turn, or of half a turn.
const NEARLY_PARALLEL: f32 = 1.0 - 2.0 * f32::EPSILON;

impl Quat {
    const IDENTITY: Quat = quat(0.0, 0.0, 0.0, 1.0);
    const NAN: Quat = Quat::from_vec4(Vec4::NAN);
    fn from_xyzw(x: f32, y: f32, z: f32, w: f32) -> Quat {
        quat(x, y, z, w)
    }
    fn from_vec4(v: Vec4) -> Quat {
        quat(v.x, v.y, v.z, v.w)
    }
    fn from_array(array: [f32; 4]) -> Quat {
        Quat::from_vec4(Vec4::from_array(array))
    }
    fn from_slice(slice: &[f32]) -> Quat {
        Quat::from_vec4(Vec4::from_slice(slice))
    }
    fn write_to_slice(self, slice: &mut [f32]) {
        quat_lanes(self).write_to_slice(slice);
    }
    fn to_array(&self) -> [f32; 4] {
        quat_lanes(*self).lanes()
    }
    fn xyz(self) -> Vec3 {
        vec3(self.x, self.y, self.z)
    }

    fn from_axis_angle(axis: Vec3, angle: f32) -> Quat {
        let (sin, cos) = (angle * 0.5).sin_cos();
        Quat::from_vec4((axis * sin).extend(cos))
    }
    fn from_scaled_axis(v: Vec3) -> Quat {
        let angle = v.length();
        if angle == 0.0 { Quat::IDENTITY } else { Quat::from_axis_angle(v / angle, angle) }
    }
    fn from_rotation_x(angle: f32) -> Quat {
        let (sin, cos) = (angle * 0.5).sin_cos();
        quat(sin, 0.0, 0.0, cos)
    }
    fn from_rotation_y(angle: f32) -> Quat {
        let (sin, cos) = (angle * 0.5).sin_cos();
        quat(0.0, sin, 0.0, cos)
    }
    fn from_rotation_z(angle: f32) -> Quat {
        let (sin, cos) = (angle * 0.5).sin_cos();
        quat(0.0, 0.0, sin, cos)
    }
    // Each arm is the result times four of one of its own lanes, which is chosen to be large.
    fn from_rotation_axes(x: Vec3, y: Vec3, z: Vec3) -> Quat {
        let sums = vec3(y.z + z.y, x.z + z.x, x.y + y.x);
        let gaps = vec3(y.z - z.y, z.x - x.z, x.y - y.x);
        let is_flipped = z.z <= 0.0;
        let (base, lean): (f32, f32) =
            if is_flipped { (1.0 - z.z, y.y - x.x) } else { (1.0 + z.z, y.y + x.x) };
        let square = base + lean.abs();
        let scaled = match (is_flipped, lean <= 0.0) {
            (true, true) => quat(square, sums.z, sums.y, gaps.x),
            (true, false) => quat(sums.z, square, sums.x, gaps.y),
            (false, true) => quat(sums.y, sums.x, square, gaps.z),
            (false, false) => quat(gaps.x, gaps.y, gaps.z, square),
        };
        scaled * (0.5f32 / square.sqrt())
    }
    fn from_mat3(m: &Mat3) -> Quat {
        Quat::from_rotation_axes(m.x_axis, m.y_axis, m.z_axis)
    }
    fn from_mat3a(m: &Mat3A) -> Quat {
        Quat::from_mat3(&unaligned(*m))
    }
    fn from_mat4(m: &Mat4) -> Quat {
        Quat::from_mat3(&Mat3::from_mat4(*m))
    }
    fn from_affine3(a: &Affine3) -> Quat {
        Quat::from_mat3(&a.matrix3)
    }
    fn from_affine3a(a: &Affine3A) -> Quat {
        Quat::from_mat3a(&a.matrix3)
    }
    fn from_rotation_arc(from: Vec3, to: Vec3) -> Quat {
        let cos = from.dot(to);
        if cos > NEARLY_PARALLEL {
            Quat::IDENTITY
        } else if cos < -NEARLY_PARALLEL {
            Quat::from_axis_angle(from.any_orthonormal_vector(), PI)
        } else {
            Quat::from_vec4(from.cross(to).extend(1.0 + cos).normalize())
        }
    }
    fn from_rotation_arc_colinear(from: Vec3, to: Vec3) -> Quat {
        Quat::from_rotation_arc(from, if from.dot(to) < 0.0 { -to } else { to })
    }
    fn from_rotation_arc_2d(from: Vec2, to: Vec2) -> Quat {
        let cos = from.dot(to);
        let half = if cos > NEARLY_PARALLEL {
            Vec2::X
        } else if cos < -NEARLY_PARALLEL {
            Vec2::Y
        } else {
            vec2(1.0 + cos, from.perp_dot(to)).normalize()
        };
        quat(0.0, 0.0, half.y, half.x)
    }
    fn to_axis_angle(self) -> (Vec3, f32) {
        let sin = self.xyz().length();
        if sin >= 1e-8 { (self.xyz() / sin, 2.0 * sin.atan2(self.w)) } else { (Vec3::X, 0.0) }
    }
    fn to_scaled_axis(self) -> Vec3 {
        let (axis, angle) = self.to_axis_angle();
        axis * angle
    }

    fn conjugate(self) -> Quat {
        quat(-self.x, -self.y, -self.z, self.w)
    }
    fn inverse(self) -> Quat {
        self.conjugate()
    }
    fn dot(self, rhs: Quat) -> f32 {
        quat_lanes(self).dot(quat_lanes(rhs))
    }
    fn normalize(self) -> Quat {
        Quat::from_vec4(quat_lanes(self).normalize())
    }
    fn length(self) -> f32 {
        quat_lanes(self).length()
    }
    fn length_squared(self) -> f32 {
        quat_lanes(self).length_squared()
    }
    fn length_recip(self) -> f32 {
        quat_lanes(self).length_recip()
    }
    fn is_finite(self) -> bool {
        quat_lanes(self).is_finite()
    }
    fn is_nan(self) -> bool {
        quat_lanes(self).is_nan()
    }
    fn is_normalized(self) -> bool {
        quat_lanes(self).is_normalized()
    }
    fn is_near_identity(self) -> bool {
        self.w.abs() > 1.0 - 1e-6
    }
    fn abs_diff_eq(self, rhs: Quat, tolerance: f32) -> bool {
        quat_lanes(self).abs_diff_eq(quat_lanes(rhs), tolerance)
    }
    fn angle_between(self, rhs: Quat) -> f32 {
        2.0 * self.dot(rhs).abs().clamp(0.0, 1.0).acos()
    }

    fn lerp(self, end: Quat, t: f32) -> Quat {
        (self * (1.0f32 - t) + on_side_of(self, end) * t).normalize()
    }
    fn slerp(self, end: Quat, t: f32) -> Quat {
        self.slerp_long(on_side_of(self, end), t)
    }
    fn slerp_long(self, end: Quat, t: f32) -> Quat {
        let cos = self.dot(end);
        if cos.abs() > 1.0 - f32::EPSILON {
            return (self * (1.0f32 - t) + end * t).normalize();
        }
        Quat::from_vec4(along_arc(quat_lanes(self), quat_lanes(end), cos, t))
    }
    fn rotate_towards(self, rhs: Quat, most: f32) -> Quat {
        let is_there = |goal: Quat| self.angle_between(goal) <= 1e-4;
        // Backwards, it heads for the turn that is farthest from `rhs`.
        let goal = if most < 0.0 && !is_there(rhs) {
            (self - rhs * self.dot(rhs)).normalize()
        } else {
            rhs
        };
        if is_there(goal) {
            return goal;
        }
        self.slerp(goal, (most.abs() / self.angle_between(goal)).clamp(0.0, 1.0))
    }

    fn mul_vec3(self, v: Vec3) -> Vec3 {
        rotated(v, self.xyz(), self.w)
    }
    fn mul_vec3a(self, v: Vec3A) -> Vec3A {
        self.mul_vec3(v.to_vec3()).to_vec3a()
    }
    fn mul_quat(self, rhs: Quat) -> Quat {
        let Quat { x, y, z, w } = rhs;
        let first = vec4(x, y, z, w) * self.w + vec4(w, -z, y, -x) * self.x;
        Quat::from_vec4(first + (vec4(z, w, -x, -y) * self.y + vec4(-y, x, w, -z) * self.z))
    }
}

// Of the two quaternions for one turn, that which is nearer to `near`.
fn on_side_of(near: Quat, turn: Quat) -> Quat {
    if near.dot(turn) < 0.0 { -turn } else { turn }
}

impl Arithmetic for Quat {
    const EMPTY_SUM: Quat = zeroed();
    const EMPTY_PRODUCT: Quat = Quat::IDENTITY;
}
impl Default for Quat {
    fn default() -> Quat {
        Quat::IDENTITY
    }
}
impl PartialEq for Quat {
    fn eq(&self, other: &Quat) -> bool {
        quat_lanes(*self) == quat_lanes(*other)
    }
}
impl Neg for Quat {
    type Output = Quat;
    fn neg(self) -> Quat {
        Quat::from_vec4(-quat_lanes(self))
    }
}
impl Add for Quat {
    type Output = Quat;
    fn add(self, rhs: Quat) -> Quat {
        Quat::from_vec4(quat_lanes(self) + quat_lanes(rhs))
    }
}
impl Sub for Quat {
    type Output = Quat;
    fn sub(self, rhs: Quat) -> Quat {
        Quat::from_vec4(quat_lanes(self) - quat_lanes(rhs))
    }
}
impl Mul<f32> for Quat {
    type Output = Quat;
    fn mul(self, rhs: f32) -> Quat {
        Quat::from_vec4(quat_lanes(self) * rhs)
    }
}
impl Div<f32> for Quat {
    type Output = Quat;
    fn div(self, rhs: f32) -> Quat {
        Quat::from_vec4(quat_lanes(self) / rhs)
    }
}
impl Mul for Quat {
    type Output = Quat;
    fn mul(self, rhs: Quat) -> Quat {
        self.mul_quat(rhs)
    }
}
impl Mul<Vec3> for Quat {
    type Output = Vec3;
    fn mul(self, rhs: Vec3) -> Vec3 {
        self.mul_vec3(rhs)
    }
}
impl Mul<Vec3A> for Quat {
    type Output = Vec3A;
    fn mul(self, rhs: Vec3A) -> Vec3A {
        self.mul_vec3a(rhs)
    }
}
impl From<Quat> for Vec4 {
    fn from(q: Quat) -> Self {
        quat_lanes(q)
    }
}
impl From<Quat> for [f32; 4] {
    fn from(q: Quat) -> Self {
        q.to_array()
    }
}
impl From<Quat> for (f32, f32, f32, f32) {
    fn from(q: Quat) -> Self {
        (q.x, q.y, q.z, q.w)
    }
}

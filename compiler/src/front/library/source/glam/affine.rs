//! glam's affine transforms: a matrix, and then a translation.

trait Affine {
    type Linear;
    type Point;
    fn joined(linear: Self::Linear, translation: Self::Point) -> Self;
    fn linear(self) -> Self::Linear;
}

#[repr(C)]
pub struct Affine2 {
    matrix2: Mat2,
    translation: Vec2,
}
impl Affine for Affine2 {
    type Linear = Mat2;
    type Point = Vec2;
    fn joined(matrix2: Mat2, translation: Vec2) -> Affine2 {
        Affine2 { matrix2, translation }
    }
    fn linear(self) -> Mat2 {
        self.matrix2
    }
}

#[repr(C)]
pub struct Affine3 {
    matrix3: Mat3,
    translation: Vec3,
}
impl Affine for Affine3 {
    type Linear = Mat3;
    type Point = Vec3;
    fn joined(matrix3: Mat3, translation: Vec3) -> Affine3 {
        Affine3 { matrix3, translation }
    }
    fn linear(self) -> Mat3 {
        self.matrix3
    }
}

#[repr(C)]
pub struct Affine3A {
    matrix3: Mat3A,
    translation: Vec3A,
}
impl Affine for Affine3A {
    type Linear = Mat3A;
    type Point = Vec3A;
    fn joined(matrix3: Mat3A, translation: Vec3A) -> Affine3A {
        Affine3A { matrix3, translation }
    }
    fn linear(self) -> Mat3A {
        self.matrix3
    }
}

fn transformed<A: Affine>(by: A, point: A::Point) -> A::Point {
    by.linear().times(point) + by.translation
}

impl<A: Affine> A {
    const ZERO: A = zeroed();
    const IDENTITY: A = A::joined(A::Linear::IDENTITY, A::Point::ZERO);
    const NAN: A = A::joined(A::Linear::NAN, A::Point::NAN);
    fn from_cols_slice(slice: &[f32]) -> A {
        let start = A::Linear::SIDE * A::Linear::SIDE;
        let translation = A::Point::from_slice(cut(slice, start, start + A::Linear::SIDE));
        A::joined(A::Linear::from_cols_slice(slice), translation)
    }
    fn write_cols_to_slice(&self, slice: &mut [f32]) {
        let array = self.to_cols_array();
        cut(slice, 0, array.len()).copy_from_slice(&array);
    }
    fn is_finite(&self) -> bool {
        self.linear().is_finite() && self.translation.is_finite()
    }
    fn is_nan(&self) -> bool {
        self.linear().is_nan() || self.translation.is_nan()
    }
    fn abs_diff_eq(&self, rhs: A, tolerance: f32) -> bool {
        self.linear().abs_diff_eq(rhs.linear(), tolerance)
            && self.translation.abs_diff_eq(rhs.translation, tolerance)
    }
    fn inverse(&self) -> A {
        let linear = self.linear().inverse();
        A::joined(linear, -linear.times(self.translation))
    }
}

impl Affine2 {
    fn from_cols(x: Vec2, y: Vec2, by: Vec2) -> Affine2 {
        Affine2::joined(mat2(x, y), by)
    }
    fn from_cols_array(array: &[f32; 6]) -> Affine2 {
        Affine2::from_cols_slice(array)
    }
    fn to_cols_array(&self) -> [f32; 6] {
        let columns = self.to_cols_array_2d();
        from_fn(|index| columns[index / 2][index % 2])
    }
    fn from_cols_array_2d(array: &[[f32; 2]; 3]) -> Affine2 {
        Affine2::from_cols_slice(array.as_flattened())
    }
    fn to_cols_array_2d(&self) -> [[f32; 2]; 3] {
        [self.matrix2.x_axis.lanes(), self.matrix2.y_axis.lanes(), self.translation.lanes()]
    }
    fn from_mat2_translation(m: Mat2, by: Vec2) -> Affine2 {
        Affine2::joined(m, by)
    }
    fn from_mat2(m: Mat2) -> Affine2 {
        Affine2::joined(m, Vec2::ZERO)
    }
    fn from_mat3(m: Mat3) -> Affine2 {
        Affine2::joined(Mat2::from_mat3(m), m.z_axis.truncate())
    }
    fn from_mat3a(m: Mat3A) -> Affine2 {
        Affine2::from_mat3(unaligned(m))
    }
    fn from_scale(scale: Vec2) -> Affine2 {
        Affine2::from_mat2(Mat2::from_diagonal(scale))
    }
    fn from_angle(angle: f32) -> Affine2 {
        Affine2::from_mat2(Mat2::from_angle(angle))
    }
    fn from_translation(by: Vec2) -> Affine2 {
        Affine2::joined(Mat2::IDENTITY, by)
    }
    fn from_angle_translation(angle: f32, by: Vec2) -> Affine2 {
        Affine2::joined(Mat2::from_angle(angle), by)
    }
    fn from_scale_angle_translation(scale: Vec2, angle: f32, by: Vec2) -> Affine2 {
        Affine2::joined(Mat2::from_scale_angle(scale, angle), by)
    }
    fn to_scale_angle_translation(&self) -> (Vec2, f32, Vec2) {
        let up = self.matrix2.y_axis;
        (signed_scale(self.matrix2), (-up.x).atan2(up.y), self.translation)
    }
    fn transform_point2(&self, point: Vec2) -> Vec2 {
        transformed(*self, point)
    }
    fn transform_vector2(&self, v: Vec2) -> Vec2 {
        self.matrix2.times(v)
    }
}

// The lengths of the columns. A mirror image shows in the sign of the first.
fn signed_scale<M: Matrix>(m: M) -> M::Column {
    let lengths = M::Column::from_lanes(|at| m.column(at).length());
    lengths.with_x(lengths.x * m.determinant().signum())
}

impl<A: Affine> A
where
    A::Point: Lanes3,
{
    fn from_cols(x: A::Point, y: A::Point, z: A::Point, by: A::Point) -> A {
        A::joined(A::Linear::from_cols(x, y, z), by)
    }
    fn from_cols_array(array: &[f32; 12]) -> A {
        A::from_cols_slice(array)
    }
    fn to_cols_array(&self) -> [f32; 12] {
        let columns = self.to_cols_array_2d();
        from_fn(|index| columns[index / 3][index % 3])
    }
    fn from_cols_array_2d(array: &[[f32; 3]; 4]) -> A {
        A::from_cols_slice(array.as_flattened())
    }
    fn to_cols_array_2d(&self) -> [[f32; 3]; 4] {
        let m = self.matrix3;
        [m.x_axis.lanes(), m.y_axis.lanes(), m.z_axis.lanes(), self.translation.lanes()]
    }
    fn from_mat3_translation(m: Mat3, by: Vec3) -> A {
        A::joined(cast_matrix(m), cast_lanes(by))
    }
    fn from_mat3(m: Mat3) -> A {
        A::from_mat3_translation(m, Vec3::ZERO)
    }
    fn from_mat4(m: Mat4) -> A {
        A::joined(cast_matrix(m), cast_lanes(m.w_axis))
    }
    fn from_scale(scale: Vec3) -> A {
        A::from_mat3(Mat3::from_diagonal(scale))
    }
    fn from_quat(turn: Quat) -> A {
        A::from_mat3(rotation_matrix(turn))
    }
    fn from_axis_angle(axis: Vec3, angle: f32) -> A {
        A::from_mat3(Mat3::from_axis_angle(axis, angle))
    }
    fn from_rotation_x(angle: f32) -> A {
        A::from_mat3(Mat3::from_rotation_x(angle))
    }
    fn from_rotation_y(angle: f32) -> A {
        A::from_mat3(Mat3::from_rotation_y(angle))
    }
    fn from_rotation_z(angle: f32) -> A {
        A::from_mat3(Mat3::from_rotation_z(angle))
    }
    fn from_translation(by: Vec3) -> A {
        A::from_mat3_translation(Mat3::IDENTITY, by)
    }
    fn from_rotation_translation(turn: Quat, by: Vec3) -> A {
        A::from_mat3_translation(rotation_matrix(turn), by)
    }
    fn from_scale_rotation_translation(scale: Vec3, turn: Quat, by: Vec3) -> A {
        A::from_mat3_translation(rotation_matrix(turn).mul_diagonal_scale(scale), by)
    }
    fn to_scale_rotation_translation(&self) -> (Vec3, Quat, Vec3) {
        let m: Mat3 = cast_matrix(self.matrix3);
        let scale = signed_scale(m);
        (scale, Quat::from_mat3(&m.mul_diagonal_scale(scale.recip())), cast_lanes(self.translation))
    }
    fn transform_point3(&self, point: Vec3) -> Vec3 {
        cast_lanes(transformed(*self, cast_lanes(point)))
    }
    fn transform_vector3(&self, v: Vec3) -> Vec3 {
        cast_lanes(self.matrix3.times(cast_lanes(v)))
    }
}

impl Affine3A {
    fn transform_point3a(&self, point: Vec3A) -> Vec3A {
        transformed(*self, point)
    }
    fn transform_vector3a(&self, v: Vec3A) -> Vec3A {
        self.matrix3.times(v)
    }
}

impl<A: Affine> Arithmetic for A {
    const EMPTY_SUM: A = A::ZERO;
    const EMPTY_PRODUCT: A = A::IDENTITY;
}
impl<A: Affine> Default for A {
    fn default() -> A {
        A::IDENTITY
    }
}
impl<A: Affine> PartialEq for A {
    fn eq(&self, other: &A) -> bool {
        self.linear() == other.linear() && self.translation == other.translation
    }
}
impl<A: Affine> Mul for A {
    type Output = A;
    fn mul(self, rhs: A) -> A {
        A::joined(self.linear() * rhs.linear(), transformed(self, rhs.translation))
    }
}
impl<A: Affine, M: Matrix> Mul<M> for A {
    type Output = M;
    fn mul(self, rhs: M) -> M {
        <M as From<A>>::from(self) * rhs
    }
}
impl<A: Affine, M: Matrix> Mul<A> for M {
    type Output = M;
    fn mul(self, rhs: A) -> M {
        self * <M as From<A>>::from(rhs)
    }
}

impl From<Affine2> for Mat3 {
    fn from(a: Affine2) -> Self {
        Mat3 { z_axis: a.translation.extend(1.0), ..Mat3::from_mat2(a.matrix2) }
    }
}
impl From<Affine2> for Mat3A {
    fn from(a: Affine2) -> Self {
        cast_matrix(<Mat3 as From<Affine2>>::from(a))
    }
}
impl<A: Affine> From<A> for Mat4 {
    fn from(a: A) -> Self {
        Mat4::from_mat3_translation(cast_matrix(a.matrix3), cast_lanes(a.translation))
    }
}
impl From<Affine3> for Affine3A {
    fn from(a: Affine3) -> Self {
        Affine3A::from_mat3_translation(a.matrix3, a.translation)
    }
}
impl From<Affine3A> for Affine3 {
    fn from(a: Affine3A) -> Self {
        Affine3::joined(unaligned(a.matrix3), a.translation.to_vec3())
    }
}

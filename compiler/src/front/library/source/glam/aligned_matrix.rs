//! glam's `Mat3A`: a `Mat3` whose columns are `Vec3A`s.

#[repr(C)]
pub struct Mat3A {
    x_axis: Vec3A,
    y_axis: Vec3A,
    z_axis: Vec3A,
}
pub fn mat3a(x_axis: Vec3A, y_axis: Vec3A, z_axis: Vec3A) -> Mat3A {
    Mat3A { x_axis, y_axis, z_axis }
}

// The top left corner of a matrix, as one of another type.
fn cast_matrix<A: Matrix, B: Matrix>(from: A) -> B {
    B::from_columns(|at| cast_lanes(from.column(at)))
}
fn unaligned(m: Mat3A) -> Mat3 {
    cast_matrix(m)
}

impl Matrix for Mat3A {
    type Column = Vec3A;
    type Diagonal = Vec3;
    const SIDE: usize = 3;
    fn from_columns(f: impl Fn(usize) -> Vec3A) -> Mat3A {
        mat3a(f(0), f(1), f(2))
    }
    fn column(self, index: usize) -> Vec3A {
        [self.x_axis, self.y_axis, self.z_axis][index]
    }
    fn times(self, v: Vec3A) -> Vec3A {
        self.x_axis * v.x + self.y_axis * v.y + self.z_axis * v.z
    }
    fn adjugate(self) -> Mat3A {
        cast_matrix(unaligned(self).adjugate())
    }
}

impl Mat3A {
    fn from_cols(x_axis: Vec3A, y_axis: Vec3A, z_axis: Vec3A) -> Mat3A {
        mat3a(x_axis, y_axis, z_axis)
    }
    fn from_rows(x: Vec3A, y: Vec3A, z: Vec3A) -> Mat3A {
        mat3a(x, y, z).transpose()
    }
    fn from_cols_array(array: &[f32; 9]) -> Mat3A {
        cast_matrix(Mat3::from_cols_array(array))
    }
    fn from_cols_array_2d(array: &[[f32; 3]; 3]) -> Mat3A {
        cast_matrix(Mat3::from_cols_array_2d(array))
    }
    fn from_mat2(m: Mat2) -> Mat3A {
        cast_matrix(Mat3::from_mat2(m))
    }
    fn from_mat4(m: Mat4) -> Mat3A {
        cast_matrix(Mat3::from_mat4(m))
    }
    fn from_angle(angle: f32) -> Mat3A {
        cast_matrix(Mat3::from_angle(angle))
    }
    fn from_scale(scale: Vec2) -> Mat3A {
        cast_matrix(Mat3::from_scale(scale))
    }
    fn from_translation(by: Vec2) -> Mat3A {
        cast_matrix(Mat3::from_translation(by))
    }
    fn from_scale_angle_translation(scale: Vec2, angle: f32, by: Vec2) -> Mat3A {
        cast_matrix(Mat3::from_scale_angle_translation(scale, angle, by))
    }
    fn from_rotation_x(angle: f32) -> Mat3A {
        cast_matrix(Mat3::from_rotation_x(angle))
    }
    fn from_rotation_y(angle: f32) -> Mat3A {
        cast_matrix(Mat3::from_rotation_y(angle))
    }
    fn from_rotation_z(angle: f32) -> Mat3A {
        cast_matrix(Mat3::from_rotation_z(angle))
    }
    fn from_axis_angle(axis: Vec3, angle: f32) -> Mat3A {
        cast_matrix(Mat3::from_axis_angle(axis, angle))
    }
    fn to_cols_array(&self) -> [f32; 9] {
        unaligned(*self).to_cols_array()
    }
    fn to_cols_array_2d(&self) -> [[f32; 3]; 3] {
        unaligned(*self).to_cols_array_2d()
    }
    fn mul_vec3(&self, v: Vec3) -> Vec3 {
        unaligned(*self).times(v)
    }
    fn mul_vec3a(&self, v: Vec3A) -> Vec3A {
        self.times(v)
    }
    fn mul_mat3(&self, rhs: &Mat3A) -> Mat3A {
        *self * *rhs
    }
    fn transpose_mul_vec3a(&self, v: Vec3A) -> Vec3A {
        transposed_times(*self, v)
    }
    fn mul_transpose_vec3a(&self, v: Vec3A) -> Vec3A {
        transposed_times(*self, v)
    }
    fn transform_vector2(&self, v: Vec2) -> Vec2 {
        unaligned(*self).transform_vector2(v)
    }
    fn transform_point2(&self, point: Vec2) -> Vec2 {
        unaligned(*self).transform_point2(point)
    }
}

impl PartialEq for Mat3A {
    fn eq(&self, other: &Mat3A) -> bool {
        unaligned(*self) == unaligned(*other)
    }
}
impl Mul<Vec3> for Mat3A {
    type Output = Vec3;
    fn mul(self, rhs: Vec3) -> Vec3 {
        self.mul_vec3(rhs)
    }
}
impl From<Mat3> for Mat3A {
    fn from(m: Mat3) -> Self {
        cast_matrix(m)
    }
}
impl From<Mat3A> for Mat3 {
    fn from(m: Mat3A) -> Self {
        cast_matrix(m)
    }
}

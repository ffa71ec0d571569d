//! glam's matrices: their columns, with the host's layout.

trait Matrix {
    type Column;
    type Diagonal;
    const SIDE: usize;
    fn from_columns(f: impl Fn(usize) -> Self::Column) -> Self;
    fn column(self, index: usize) -> Self::Column;
    fn times(self, vector: Self::Column) -> Self::Column;
    // The inverse, times the determinant.
    fn adjugate(self) -> Self;
}

// Products that cannot fuse into a sum. Fused, those of a singular matrix would not cancel.
fn rounded_products<V: Vector>(a: V, b: V) -> V {
    V::lanewise(a, b, |a, b| math_fence(a * b))
}

#[derive(PartialEq)]
#[repr(C, align(16))]
pub struct Mat2 {
    x_axis: Vec2,
    y_axis: Vec2,
}
pub fn mat2(x_axis: Vec2, y_axis: Vec2) -> Mat2 {
    Mat2 { x_axis, y_axis }
}

impl Matrix for Mat2 {
    type Column = Vec2;
    type Diagonal = Vec2;
    const SIDE: usize = 2;
    fn from_columns(f: impl Fn(usize) -> Vec2) -> Mat2 {
        mat2(f(0), f(1))
    }
    fn column(self, index: usize) -> Vec2 {
        [self.x_axis, self.y_axis][index]
    }
    fn times(self, v: Vec2) -> Vec2 {
        self.x_axis * v.x + self.y_axis * v.y
    }
    fn adjugate(self) -> Mat2 {
        mat2(vec2(self.y_axis.y, -self.x_axis.y), vec2(-self.y_axis.x, self.x_axis.x))
    }
}

impl Mat2 {
    fn from_cols(x_axis: Vec2, y_axis: Vec2) -> Mat2 {
        mat2(x_axis, y_axis)
    }
    fn from_rows(x: Vec2, y: Vec2) -> Mat2 {
        mat2(x, y).transpose()
    }
    fn from_cols_array(array: &[f32; 4]) -> Mat2 {
        Mat2::from_cols_slice(array)
    }
    fn to_cols_array(&self) -> [f32; 4] {
        from_fn(|index| self.column(index / 2).lanes()[index % 2])
    }
    fn from_cols_array_2d(array: &[[f32; 2]; 2]) -> Mat2 {
        Mat2::from_columns(|index| Vec2::from_array(array[index]))
    }
    fn to_cols_array_2d(&self) -> [[f32; 2]; 2] {
        from_fn(|index| self.column(index).lanes())
    }
    fn mul_vec2(&self, v: Vec2) -> Vec2 {
        self.times(v)
    }
    fn mul_mat2(&self, rhs: &Mat2) -> Mat2 {
        *self * *rhs
    }
    fn from_angle(angle: f32) -> Mat2 {
        let x = Vec2::from_angle(angle);
        mat2(x, x.perp())
    }
    fn from_scale_angle(scale: Vec2, angle: f32) -> Mat2 {
        Mat2::from_angle(angle).mul_diagonal_scale(scale)
    }
    fn from_mat3(m: Mat3) -> Mat2 {
        mat2(m.x_axis.truncate(), m.y_axis.truncate())
    }
}

#[derive(PartialEq)]
#[repr(C)]
pub struct Mat3 {
    x_axis: Vec3,
    y_axis: Vec3,
    z_axis: Vec3,
}
pub fn mat3(x_axis: Vec3, y_axis: Vec3, z_axis: Vec3) -> Mat3 {
    Mat3 { x_axis, y_axis, z_axis }
}

impl Matrix for Mat3 {
    type Column = Vec3;
    type Diagonal = Vec3;
    const SIDE: usize = 3;
    fn from_columns(f: impl Fn(usize) -> Vec3) -> Mat3 {
        mat3(f(0), f(1), f(2))
    }
    fn column(self, index: usize) -> Vec3 {
        [self.x_axis, self.y_axis, self.z_axis][index]
    }
    fn times(self, v: Vec3) -> Vec3 {
        self.x_axis * v.x + self.y_axis * v.y + self.z_axis * v.z
    }
    fn adjugate(self) -> Mat3 {
        let Mat3 { x_axis: a, y_axis: b, z_axis: c } = self;
        let turn = |v: Vec3| vec3(v.y, v.z, v.x);
        let cross =
            |p: Vec3, q: Vec3| turn(rounded_products(p, turn(q)) - rounded_products(q, turn(p)));
        mat3(cross(b, c), cross(c, a), cross(a, b)).transpose()
    }
}

impl Mat3 {
    fn from_cols(x_axis: Vec3, y_axis: Vec3, z_axis: Vec3) -> Mat3 {
        mat3(x_axis, y_axis, z_axis)
    }
    fn from_rows(x: Vec3, y: Vec3, z: Vec3) -> Mat3 {
        mat3(x, y, z).transpose()
    }
    fn from_cols_array(array: &[f32; 9]) -> Mat3 {
        Mat3::from_cols_slice(array)
    }
    fn to_cols_array(&self) -> [f32; 9] {
        from_fn(|index| self.column(index / 3).lanes()[index % 3])
    }
    fn from_cols_array_2d(array: &[[f32; 3]; 3]) -> Mat3 {
        Mat3::from_columns(|index| Vec3::from_array(array[index]))
    }
    fn to_cols_array_2d(&self) -> [[f32; 3]; 3] {
        from_fn(|index| self.column(index).lanes())
    }
    fn mul_vec3(&self, v: Vec3) -> Vec3 {
        self.times(v)
    }
    fn mul_mat3(&self, rhs: &Mat3) -> Mat3 {
        *self * *rhs
    }
    fn from_mat2(m: Mat2) -> Mat3 {
        mat3(m.x_axis.extend(0.0), m.y_axis.extend(0.0), Vec3::Z)
    }
    fn from_mat4(m: Mat4) -> Mat3 {
        mat3(m.x_axis.truncate(), m.y_axis.truncate(), m.z_axis.truncate())
    }
    fn from_angle(angle: f32) -> Mat3 {
        Mat3::from_mat2(Mat2::from_angle(angle))
    }
    fn from_scale(scale: Vec2) -> Mat3 {
        Mat3::from_diagonal(scale.extend(1.0))
    }
    fn from_translation(by: Vec2) -> Mat3 {
        mat3(Vec3::X, Vec3::Y, by.extend(1.0))
    }
    fn from_scale_angle_translation(scale: Vec2, angle: f32, by: Vec2) -> Mat3 {
        Mat3 { z_axis: by.extend(1.0), ..Mat3::from_mat2(Mat2::from_scale_angle(scale, angle)) }
    }
    fn from_rotation_x(angle: f32) -> Mat3 {
        let (sin, cos) = angle.sin_cos();
        mat3(Vec3::X, vec3(0.0, cos, sin), vec3(0.0, -sin, cos))
    }
    fn from_rotation_y(angle: f32) -> Mat3 {
        let (sin, cos) = angle.sin_cos();
        mat3(vec3(cos, 0.0, -sin), Vec3::Y, vec3(sin, 0.0, cos))
    }
    fn from_rotation_z(angle: f32) -> Mat3 {
        Mat3::from_angle(angle)
    }
    fn from_axis_angle(axis: Vec3, angle: f32) -> Mat3 {
        let (s, cos) = (axis * angle.sin(), angle.cos());
        let turn = mat3(vec3(cos, s.z, -s.y), vec3(-s.z, cos, s.x), vec3(s.y, -s.x, cos));
        Mat3::from_columns(|index| axis * axis.lanes()[index] * (1.0f32 - cos)) + turn
    }
    fn mul_vec3a(&self, v: Vec3A) -> Vec3A {
        self.times(v.to_vec3()).to_vec3a()
    }
    fn transform_vector2(&self, v: Vec2) -> Vec2 {
        Mat2::from_mat3(*self).times(v)
    }
    fn transform_point2(&self, point: Vec2) -> Vec2 {
        self.transform_vector2(point) + self.z_axis.truncate()
    }
}

#[derive(PartialEq)]
#[repr(C)]
pub struct Mat4 {
    x_axis: Vec4,
    y_axis: Vec4,
    z_axis: Vec4,
    w_axis: Vec4,
}
pub fn mat4(x_axis: Vec4, y_axis: Vec4, z_axis: Vec4, w_axis: Vec4) -> Mat4 {
    Mat4 { x_axis, y_axis, z_axis, w_axis }
}

impl Matrix for Mat4 {
    type Column = Vec4;
    type Diagonal = Vec4;
    const SIDE: usize = 4;
    fn from_columns(f: impl Fn(usize) -> Vec4) -> Mat4 {
        mat4(f(0), f(1), f(2), f(3))
    }
    fn column(self, index: usize) -> Vec4 {
        [self.x_axis, self.y_axis, self.z_axis, self.w_axis][index]
    }
    fn times(self, v: Vec4) -> Vec4 {
        self.x_axis * v.x + self.y_axis * v.y + self.z_axis * v.z + self.w_axis * v.w
    }
    fn adjugate(self) -> Mat4 {
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = self;
        let rows = (cofactors(y, z, w), cofactors(x, z, w), cofactors(x, y, w), cofactors(x, y, z));
        Mat4::from_rows(rows.0, -rows.1, rows.2, -rows.3)
    }
}

// Those of a column that would stand before these three.
fn cofactors(a: Vec4, b: Vec4, c: Vec4) -> Vec4 {
    // For each row, the first, second and third of the other rows.
    let others = |v: Vec4| (v.yxxx(), v.zzyy(), v.wwwz());
    let (a, b, c) = (others(a), others(b), others(c));
    let sums = rounded_products(a.0, rounded_products(b.1, c.2) - rounded_products(c.1, b.2))
        - rounded_products(a.1, rounded_products(b.0, c.2) - rounded_products(c.0, b.2))
        + rounded_products(a.2, rounded_products(b.0, c.1) - rounded_products(c.0, b.1));
    vec4(sums.x, -sums.y, sums.z, -sums.w)
}

impl Mat4 {
    fn from_cols(x_axis: Vec4, y_axis: Vec4, z_axis: Vec4, w_axis: Vec4) -> Mat4 {
        mat4(x_axis, y_axis, z_axis, w_axis)
    }
    fn from_rows(x: Vec4, y: Vec4, z: Vec4, w: Vec4) -> Mat4 {
        mat4(x, y, z, w).transpose()
    }
    fn from_cols_array(array: &[f32; 16]) -> Mat4 {
        Mat4::from_cols_slice(array)
    }
    fn to_cols_array(&self) -> [f32; 16] {
        from_fn(|index| self.column(index / 4).lanes()[index % 4])
    }
    fn from_cols_array_2d(array: &[[f32; 4]; 4]) -> Mat4 {
        Mat4::from_columns(|index| Vec4::from_array(array[index]))
    }
    fn to_cols_array_2d(&self) -> [[f32; 4]; 4] {
        from_fn(|index| self.column(index).lanes())
    }
    fn mul_vec4(&self, v: Vec4) -> Vec4 {
        self.times(v)
    }
    fn mul_mat4(&self, rhs: &Mat4) -> Mat4 {
        *self * *rhs
    }
    fn from_mat3_translation(m: Mat3, by: Vec3) -> Mat4 {
        mat4(m.x_axis.extend(0.0), m.y_axis.extend(0.0), m.z_axis.extend(0.0), by.extend(1.0))
    }
    fn from_mat3(m: Mat3) -> Mat4 {
        Mat4::from_mat3_translation(m, Vec3::ZERO)
    }
    fn from_translation(by: Vec3) -> Mat4 {
        Mat4::from_mat3_translation(Mat3::IDENTITY, by)
    }
    fn from_scale(scale: Vec3) -> Mat4 {
        Mat4::from_diagonal(scale.extend(1.0))
    }
    fn from_rotation_x(angle: f32) -> Mat4 {
        Mat4::from_mat3(Mat3::from_rotation_x(angle))
    }
    fn from_rotation_y(angle: f32) -> Mat4 {
        Mat4::from_mat3(Mat3::from_rotation_y(angle))
    }
    fn from_rotation_z(angle: f32) -> Mat4 {
        Mat4::from_mat3(Mat3::from_rotation_z(angle))
    }
    fn from_axis_angle(axis: Vec3, angle: f32) -> Mat4 {
        Mat4::from_mat3(Mat3::from_axis_angle(axis, angle))
    }
    fn transform_vector3(&self, v: Vec3) -> Vec3 {
        Mat3::from_mat4(*self).times(v)
    }
    fn transform_point3(&self, point: Vec3) -> Vec3 {
        self.times(point.extend(1.0)).truncate()
    }
    fn project_point3(&self, point: Vec3) -> Vec3 {
        self.times(point.extend(1.0)).project()
    }
    fn transform_vector3a(&self, v: Vec3A) -> Vec3A {
        self.transform_vector3(v.to_vec3()).to_vec3a()
    }
    fn transform_point3a(&self, v: Vec3A) -> Vec3A {
        self.transform_point3(v.to_vec3()).to_vec3a()
    }
    fn project_point3a(&self, v: Vec3A) -> Vec3A {
        self.project_point3(v.to_vec3()).to_vec3a()
    }
}

impl<M: Matrix> M {
    const ZERO: M = zeroed();
    const IDENTITY: M = M::from_diagonal(M::Diagonal::ONE);
    const NAN: M = M::from_columns(|_| M::Column::NAN);
    fn from_diagonal(diagonal: M::Diagonal) -> M {
        M::from_columns(|at| {
            M::Column::from_lanes(|row| if row == at { diagonal.lanes()[at] } else { 0.0 })
        })
    }
    fn from_cols_slice(slice: &[f32]) -> M {
        check_index(M::SIDE * M::SIDE - 1, slice.len());
        M::from_columns(|at| M::Column::from_lanes(|row| slice[at * M::SIDE + row]))
    }
    fn write_cols_to_slice(&self, slice: &mut [f32]) {
        cut(slice, 0, M::SIDE * M::SIDE).copy_from_slice(&self.to_cols_array());
    }
    fn col(&self, index: usize) -> M::Column {
        check_index(index, M::SIDE);
        self.column(index)
    }
    fn row(&self, index: usize) -> M::Column {
        check_index(index, M::SIDE);
        M::Column::from_lanes(|at| self.column(at).lanes()[index])
    }
    fn diagonal(&self) -> M::Column {
        M::Column::from_lanes(|at| self.column(at).lanes()[at])
    }
    fn transpose(&self) -> M {
        M::from_columns(|at| self.row(at))
    }
    fn determinant(&self) -> f32 {
        rounded_products(self.adjugate().row(0), self.x_axis).dot(M::Column::ONE)
    }
    fn inverse(&self) -> M {
        self.adjugate().mul_scalar(1.0 / self.determinant())
    }
    fn try_inverse(&self) -> Option<M> {
        let inverse = self.inverse();
        unless(!inverse.is_finite(), inverse)
    }
    fn inverse_or_zero(&self) -> M {
        self.try_inverse().unwrap_or(M::ZERO)
    }
    fn mul_scalar(&self, rhs: f32) -> M {
        M::from_columns(|at| self.column(at) * rhs)
    }
    fn div_scalar(&self, rhs: f32) -> M {
        M::from_columns(|at| self.column(at) / rhs)
    }
    fn mul_diagonal_scale(&self, scale: M::Diagonal) -> M {
        M::from_columns(|at| self.column(at) * scale.lanes()[at])
    }
    fn abs(&self) -> M {
        M::from_columns(|at| self.column(at).abs())
    }
    fn is_nan(&self) -> bool {
        (0..M::SIDE).any(|at| self.column(at).is_nan())
    }
    fn is_finite(&self) -> bool {
        (0..M::SIDE).all(|at| self.column(at).is_finite())
    }
    fn abs_diff_eq(&self, rhs: M, tolerance: f32) -> bool {
        (0..M::SIDE).all(|at| self.column(at).abs_diff_eq(rhs.column(at), tolerance))
    }
}

impl<M: Matrix> Add for M {
    type Output = M;
    fn add(self, rhs: M) -> M {
        M::from_columns(|at| self.column(at) + rhs.column(at))
    }
}
impl<M: Matrix> Sub for M {
    type Output = M;
    fn sub(self, rhs: M) -> M {
        M::from_columns(|at| self.column(at) - rhs.column(at))
    }
}
impl<M: Matrix> Neg for M {
    type Output = M;
    fn neg(self) -> M {
        M::from_columns(|at| -self.column(at))
    }
}
impl<M: Matrix> Mul for M {
    type Output = M;
    fn mul(self, rhs: M) -> M {
        M::from_columns(|at| self.times(rhs.column(at)))
    }
}
impl<M: Matrix> Mul<M::Column> for M {
    type Output = M::Column;
    fn mul(self, rhs: M::Column) -> M::Column {
        self.times(rhs)
    }
}
impl Mul<Vec3A> for Mat3 {
    type Output = Vec3A;
    fn mul(self, rhs: Vec3A) -> Vec3A {
        self.mul_vec3a(rhs)
    }
}
impl<M: Matrix> Mul<f32> for M {
    type Output = M;
    fn mul(self, rhs: f32) -> M {
        self.mul_scalar(rhs)
    }
}
impl<M: Matrix> Mul<M> for f32 {
    type Output = M;
    fn mul(self, rhs: M) -> M {
        rhs.mul_scalar(self)
    }
}
impl<M: Matrix> Div<f32> for M {
    type Output = M;
    fn div(self, rhs: f32) -> M {
        self.div_scalar(rhs)
    }
}

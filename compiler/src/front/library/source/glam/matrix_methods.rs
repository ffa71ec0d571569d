//! The rarer methods of glam's matrices.

fn transposed_times<M: Matrix>(m: M, v: M::Column) -> M::Column {
    M::Column::from_lanes(|at| m.column(at).dot(v))
}

// `m` without one column and one row.
fn minor<M: Matrix, Smaller: Matrix>(m: M, column: usize, row: usize) -> Smaller {
    check_index(column, M::SIDE);
    check_index(row, M::SIDE);
    Smaller::from_columns(|at| {
        let lanes = if at < column { m.column(at) } else { m.column(at + 1) }.lanes();
        Smaller::Column::from_lanes(|lane| if lane < row { lanes[lane] } else { lanes[lane + 1] })
    })
}

impl<M: Matrix> M {
    fn from_rows_slice(slice: &[f32]) -> M {
        M::from_cols_slice(slice).transpose()
    }
    fn set_row(&mut self, index: usize, row: M::Column) {
        check_index(index, M::SIDE);
        let old = *self;
        *self = M::from_columns(|at| {
            M::Column::from_lanes(|lane| {
                if lane == index { row.lanes()[at] } else { old.column(at).lanes()[lane] }
            })
        });
    }
    fn recip(&self) -> M {
        M::from_columns(|at| self.column(at).recip())
    }
}
impl<M: Matrix> Div<M> for f32 {
    type Output = M;
    fn div(self, rhs: M) -> M {
        M::from_columns(|at| self / rhs.column(at))
    }
}

impl Mat2 {
    fn from_rows_array(array: &[f32; 4]) -> Mat2 {
        Mat2::from_rows_slice(array)
    }
    fn to_rows_array(&self) -> [f32; 4] {
        self.transpose().to_cols_array()
    }
    fn col_mut(&mut self, index: usize) -> &mut Vec2 {
        check_index(index, 2);
        match index {
            0 => &mut self.x_axis,
            _ => &mut self.y_axis,
        }
    }
    fn transpose_mul_vec2(&self, v: Vec2) -> Vec2 {
        transposed_times(*self, v)
    }
    fn mul_transpose_vec2(&self, v: Vec2) -> Vec2 {
        self.transpose_mul_vec2(v)
    }
    fn add_mat2(&self, rhs: &Mat2) -> Mat2 {
        *self + *rhs
    }
    fn sub_mat2(&self, rhs: &Mat2) -> Mat2 {
        *self - *rhs
    }
    fn from_mat3a(m: Mat3A) -> Mat2 {
        cast_matrix(m)
    }
    fn from_mat3_minor(m: Mat3, column: usize, row: usize) -> Mat2 {
        minor(m, column, row)
    }
    fn from_mat3a_minor(m: Mat3A, column: usize, row: usize) -> Mat2 {
        minor(m, column, row)
    }
}

impl<M: Matrix> M
where
    M::Column: Lanes3,
{
    fn from_rows_array(array: &[f32; 9]) -> M {
        M::from_rows_slice(array)
    }
    fn to_rows_array(&self) -> [f32; 9] {
        self.transpose().to_cols_array()
    }
    fn col_mut(&mut self, index: usize) -> &mut M::Column {
        check_index(index, 3);
        match index {
            0 => &mut self.x_axis,
            1 => &mut self.y_axis,
            _ => &mut self.z_axis,
        }
    }
    fn transpose_mul_vec3(&self, v: Vec3) -> Vec3 {
        cast_lanes(transposed_times(*self, cast_lanes(v)))
    }
    fn mul_transpose_vec3(&self, v: Vec3) -> Vec3 {
        self.transpose_mul_vec3(v)
    }
    fn add_mat3(&self, rhs: &M) -> M {
        *self + *rhs
    }
    fn sub_mat3(&self, rhs: &M) -> M {
        *self - *rhs
    }
    fn from_mat4_minor(m: Mat4, column: usize, row: usize) -> M {
        minor(m, column, row)
    }
    fn from_quat(turn: Quat) -> M {
        cast_matrix(rotation_matrix(turn))
    }
    fn from_euler(order: EulerRot, a: f32, b: f32, c: f32) -> M {
        cast_matrix(rotation_matrix(Quat::from_euler(order, a, b, c)))
    }
    fn to_euler(&self, order: EulerRot) -> (f32, f32, f32) {
        euler_angles(cast_matrix(*self), order)
    }
}

impl Mat4 {
    fn from_rows_array(array: &[f32; 16]) -> Mat4 {
        Mat4::from_rows_slice(array)
    }
    fn to_rows_array(&self) -> [f32; 16] {
        self.transpose().to_cols_array()
    }
    fn col_mut(&mut self, index: usize) -> &mut Vec4 {
        check_index(index, 4);
        match index {
            0 => &mut self.x_axis,
            1 => &mut self.y_axis,
            2 => &mut self.z_axis,
            _ => &mut self.w_axis,
        }
    }
    fn transpose_mul_vec4(&self, v: Vec4) -> Vec4 {
        transposed_times(*self, v)
    }
    fn mul_transpose_vec4(&self, v: Vec4) -> Vec4 {
        self.transpose_mul_vec4(v)
    }
    fn add_mat4(&self, rhs: &Mat4) -> Mat4 {
        *self + *rhs
    }
    fn sub_mat4(&self, rhs: &Mat4) -> Mat4 {
        *self - *rhs
    }
    fn from_mat3a(m: Mat3A) -> Mat4 {
        Mat4::from_mat3(unaligned(m))
    }
    fn from_quat(turn: Quat) -> Mat4 {
        Mat4::from_mat3(rotation_matrix(turn))
    }
    fn from_euler(order: EulerRot, a: f32, b: f32, c: f32) -> Mat4 {
        Mat4::from_quat(Quat::from_euler(order, a, b, c))
    }
    fn to_euler(&self, order: EulerRot) -> (f32, f32, f32) {
        euler_angles(cast_matrix(*self), order)
    }
    fn from_rotation_translation(turn: Quat, by: Vec3) -> Mat4 {
        Mat4::from_mat3_translation(rotation_matrix(turn), by)
    }
    fn from_scale_rotation_translation(scale: Vec3, turn: Quat, by: Vec3) -> Mat4 {
        Mat4::from_mat3_translation(rotation_matrix(turn).mul_diagonal_scale(scale), by)
    }
    fn to_scale_rotation_translation(&self) -> (Vec3, Quat, Vec3) {
        Affine3::from_mat4(*self).to_scale_rotation_translation()
    }
}

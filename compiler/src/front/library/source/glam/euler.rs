//! Euler angles: three turns about the axes that an `EulerRot` names.

pub enum EulerRot {
    ZYX,
    ZXY,
    YXZ,
    YZX,
    XYZ,
    XZY,
    ZYZ,
    ZXZ,
    YXY,
    YZY,
    XYX,
    XZX,
    ZYXEx,
    ZXYEx,
    YXZEx,
    YZXEx,
    XYZEx,
    XZYEx,
    ZYZEx,
    ZXZEx,
    YXYEx,
    YZYEx,
    XYXEx,
    XZXEx,
}

impl Clone for EulerRot {
    fn clone(&self) -> EulerRot {
        *self
    }
}
impl Default for EulerRot {
    fn default() -> EulerRot {
        EulerRot::YXZ
    }
}
impl PartialEq for EulerRot {
    fn eq(&self, other: &EulerRot) -> bool {
        variant_rank(self) == variant_rank(other)
    }
}

// The axes from the leftmost factor of the product on, and whether the angles come in reverse.
fn euler_axes(order: EulerRot) -> (usize, usize, usize, bool) {
    let (first, second, third): (usize, usize, usize) = match order as u32 % 12 {
        0 => (2, 1, 0),
        1 => (2, 0, 1),
        2 => (1, 0, 2),
        3 => (1, 2, 0),
        4 => (0, 1, 2),
        5 => (0, 2, 1),
        6 => (2, 1, 2),
        7 => (2, 0, 2),
        8 => (1, 0, 1),
        9 => (1, 2, 1),
        10 => (0, 1, 0),
        _ => (0, 2, 0),
    };
    if order as u32 >= 12 { (third, second, first, true) } else { (first, second, third, false) }
}

fn euler_angles(m: Mat3, order: EulerRot) -> (f32, f32, f32) {
    let (i, j, last, is_reversed) = euler_axes(order);
    let (k, columns) = (3 - i - j, m.to_cols_array_2d());
    let at = |row: usize, column: usize| columns[column][row];
    // The sine or cosine of the middle angle, and the two arguments of each `atan2`.
    let (room, left, middle, right) = if last == i {
        let sin = vec2(at(j, i), at(k, i)).length();
        (sin, vec2(at(k, i), at(j, i)), vec2(at(i, i), sin), vec2(-at(i, k), at(i, j)))
    } else {
        let cos = vec2(at(i, i), at(i, j)).length();
        (cos, vec2(at(k, k), at(j, k)), vec2(cos, -at(i, k)), vec2(at(i, i), at(i, j)))
    };
    // Where the outer axes line up, one angle does the work of both.
    let is_free = room > 16.0 * f32::EPSILON;
    let (left, right) = if is_free { (left, right) } else { (vec2(at(j, j), -at(k, j)), Vec2::X) };
    let sign: f32 = if j == (i + 1) % 3 { -1.0 } else { 1.0 };
    let turns = vec3(left.to_angle(), middle.to_angle(), right.to_angle()) * sign;
    if is_reversed { (turns.z, turns.y, turns.x) } else { (turns.x, turns.y, turns.z) }
}

impl Quat {
    fn from_euler(order: EulerRot, a: f32, b: f32, c: f32) -> Quat {
        let (first, second, third, is_reversed) = euler_axes(order);
        let (left, right) = if is_reversed { (c, a) } else { (a, c) };
        let turn = |axis: usize, angle: f32| {
            Quat::from_axis_angle(
                Vec3::from_lanes(|lane| if lane == axis { 1.0 } else { 0.0 }),
                angle,
            )
        };
        turn(first, left) * turn(second, b) * turn(third, right)
    }
    fn to_euler(self, order: EulerRot) -> (f32, f32, f32) {
        euler_angles(rotation_matrix(self), order)
    }
}

//! glam's quaternions, affine transforms, `f64` vectors and rarer methods give glam's results.

use super::expect;
use crate::oracle::{agree, random_pairs};
use kernelgraph::glam::{
    Affine2, Affine3, Affine3A, DVec2, DVec3, DVec4, EulerRot, FloatExt, Mat3A, Quat, dvec3,
};
use kernelgraph::prelude::*;

#[gpu]
fn weigh<const N: usize>(lanes: [f32; N]) -> f32 {
    lanes.iter().enumerate().map(|(i, lane)| lane * (i + 1) as f32).sum()
}

#[gpu]
fn turn(lanes: [f32; 4]) -> Quat {
    Quat::from_array(lanes).normalize()
}

#[gpu]
fn point(lanes: [f32; 4]) -> Vec3 {
    Vec3::from_slice(&lanes)
}

/// Numbers from -2 to 2, so that little is lost to cancellation.
fn small() -> Vec<([f32; 4], [f32; 4])> {
    let shrink = |lanes: [f32; 4]| lanes.map(|lane| lane % 2.0);
    random_pairs().into_iter().take(200).map(|(a, b)| (shrink(a), shrink(b))).collect()
}

/// Tests expressions that give an array of floats.
macro_rules! agree_on_lanes {
    ($name:ident($a:ident, $b:ident) $(in $inputs:expr)? => { $($lanes:expr;)* }) => {
        agree!($name($a: [f32; 4], $b: [f32; 4]) -> f32,
            in [$($inputs,)? small()].concat(), within 2e-3 => { $(weigh($lanes);)* });
    };
}

agree_on_lanes!(quaternions(a, b) => {
    (turn(a) * turn(b)).to_array(); (turn(a) * point(b)).to_array();
    (turn(a).inverse() * Vec3A::from(point(b))).to_array();
    ((turn(a) + turn(b) * 2.0 - Quat::default()) / 4.0).to_array(); Vec4::from(-turn(a)).to_array();
    [turn(a), turn(b)].iter().product::<Quat>().to_array();
    { let mut q = turn(a); q *= Quat::from_rotation_x(b[0]); q.w += 1.0; <[f32; 4]>::from(q) };
    (Quat::from_rotation_y(a[0]) * Quat::from_rotation_z(a[1])).to_array();
    Quat::from_scaled_axis(point(a)).to_array(); turn(a).to_scaled_axis().to_array();
    Quat::from_mat3(&Mat3::from_quat(turn(a))).to_array();
    Quat::from_rotation_arc_colinear(point(a).normalize(), point(b).normalize()).to_array();
    Quat::from_rotation_arc_2d(point(a).xy().normalize(), point(b).xy().normalize()).to_array();
    [turn(a).dot(turn(b)), turn(a).angle_between(turn(b)), f32::from(turn(a) == turn(b))];
});

/// Pairs that are parallel, and opposite.
fn aligned() -> Vec<([f32; 4], [f32; 4])> {
    vec![
        ([0.0, 1.0, 0.0, 0.0], [0.0, 2.0, 0.0, 0.0]),
        ([1.0, 0.0, 0.0, 0.0], [-2.0, 0.0, 0.0, 0.0]),
    ]
}

agree_on_lanes!(interpolation(a, b) in aligned() => {
    turn(a).lerp(turn(b), 0.3).to_array(); turn(a).slerp(turn(b), 0.3).to_array();
    turn(a).rotate_towards(turn(b), a[3]).to_array();
    Quat::from_rotation_arc(point(a).normalize(), point(b).normalize()).to_array();
    point(a).slerp(point(b), 0.3).to_array(); point(a).rotate_towards(point(b), a[3]).to_array();
    point(a).xy().rotate_towards(point(b).xy(), a[3]).to_array();
    [point(a).angle_to(point(b).zxy(), Vec3::Z).abs()];
    point(a).rotate_axis(point(b).normalize(), a[3]).to_array();
    point(a).normalize().any_orthonormal_pair().0.lerp_monotonic(point(b), 0.3).to_array();
    [a[0].lerp(b[0], 0.3), a[0].remap(-2.0, 3.0, b[0], b[1]), a[0].smoothstep(-1.0, 1.0)];
    [a[0].fract_gl(), a[0].step(b[0]), a[0].saturate(), a[0].move_towards(b[0], 0.5)];
    [f32::inverse_lerp(3.0, 5.0, a[0]), FloatExt::lerp_monotonic(a[0], b[0], 0.3)];
});

#[gpu]
fn placed(a: [f32; 4], b: [f32; 4]) -> Affine3A {
    Affine3A::from_scale_rotation_translation(vec3(-1.5, 2.0, 0.5), turn(a), point(b))
}

#[gpu]
fn flat(a: [f32; 4]) -> Affine2 {
    Affine2::from_scale_angle_translation(vec2(-1.5, 2.0), a[0], vec2(a[1], a[2]))
}

agree_on_lanes!(affine(a, b) => {
    (placed(a, b) * placed(b, a).inverse()).to_cols_array();
    placed(a, b).transform_point3(point(a)).to_array();
    Affine3::from(placed(a, b)).transform_vector3(point(a)).to_array();
    (Mat4::from_quat(turn(b)) * placed(a, b)).to_cols_array();
    { let (s, q, t) = Mat4::from(placed(a, b)).to_scale_rotation_translation(); (q * s + t).to_array() };
    Affine3A::from_cols_array_2d(&[point(a).into(), [1.0; 3], [2.0; 3], point(b).into()]).to_cols_array();
    Affine3A::from_translation(Vec3::X).transform_point3a(point(a).into()).to_array();
    (flat(a) * flat(b).inverse() * Affine2::default()).to_cols_array();
    (flat(a) * Mat3A::from_angle(b[0])).to_cols_array();
    { let (s, angle, t) = flat(a).to_scale_angle_translation(); flat(b).transform_point2(s * angle + t).to_array() };
});

#[gpu]
fn grid(a: [f32; 4], b: [f32; 4]) -> Mat3A {
    Mat3A::from_cols(point(a).into(), point(b).into(), Vec3A::new(a[3], b[3], 1.0))
}

agree_on_lanes!(matrices(a, b) => {
    (grid(a, b) * grid(b, a) - Mat3A::IDENTITY * 2.0).to_rows_array(); (grid(a, b) * point(a)).to_array();
    (grid(a, b) + Mat3A::IDENTITY * 9.0).inverse().to_cols_array(); [grid(a, b).determinant()];
    Mat3::from(grid(a, b)).transpose_mul_vec3(point(b)).to_array();
    Mat2::from_mat3a_minor(grid(a, b), a[0].abs() as usize, b[0].abs() as usize + 1).to_cols_array();
    Mat3::from_mat4_minor(Mat4::from_mat3a(grid(a, b)), 1, 2).to_cols_array();
    { let mut m = grid(a, b); m.set_row(1, Vec3A::Z); m.col_mut(a[0].abs() as usize).x = 5.0; m.to_cols_array() };
    (2.0 / Mat2::from_rows_array(&a).abs().add_mat2(&Mat2::from_cols_array(&[1.0; 4]))).to_cols_array();
    (Vec4::from((a[0], point(b))) + Vec4::from((point(a).xy(), point(b).xy()))).to_array();
});

agree!(integer_vectors(a: [i32; 2], b: [u32; 2]) -> i64 => {
    IVec2::from(a).checked_add_unsigned(b.into()).map_or(7, |v| v.x ^ v.y);
    IVec2::from(a).saturating_sub_unsigned(b.into()).y; IVec2::from(a).is_negative_bitmask();
    UVec2::from(b).checked_add_signed(a.into()).map_or(7, |v| v.x ^ v.y);
    UVec2::from(b).wrapping_add_signed(a.into()).x;
    UVec2::from(b).checked_manhattan_distance(UVec2::ONE).unwrap_or(7);
});

agree!(doubles(a: [f64; 3], b: [f64; 3]) -> f64, in random_pairs(), within 1e-9 => {
    (DVec3::from(a).cross(b.into()) * 2.0).dot(dvec3(1.0, 2.0, 3.0));
    DVec3::from(a).normalize().lerp(b.into(), 0.25).abs().max_element();
    (1.0 - DVec3::from(a).zx()).perp_dot(DVec2::from_angle(b[0])); a[0].lerp(b[0], 0.25);
    (DVec4::from(DVec3::from(a).extend(1.0).as_vec4()) + IVec4::ONE.as_dvec4()).length();
});

#[kernel]
fn euler(order: EulerRot, #[each] angles: &mut Vec3, #[each] q: &mut Quat) {
    *q = Quat::from_euler(order, angles.x, angles.y, angles.z);
    *angles = Mat3::from_quat(*q).to_euler(order).into();
}

#[test]
fn euler_angles_agree_in_every_order() {
    use EulerRot::*;
    let orders = [
        ZYX, ZXY, YXZ, YZX, XYZ, XZY, ZYZ, ZXZ, YXY, YZY, XYX, XZX, ZYXEx, ZXYEx, YXZEx, YZXEx,
        XYZEx, XZYEx, ZYZEx, ZXZEx, YXYEx, YZYEx, XYXEx, XZXEx,
    ];
    // With no middle turn, an order that repeats an axis is locked.
    let inputs = [vec3(0.3, -0.7, 1.1), vec3(-2.0, 2.5, 0.4), vec3(0.5, 0.0, 0.25)];
    let g = Graph::new(&crate::oracle::DEVICES[1]);
    let reads = orders.map(|order| {
        let (angles, q) = (g.upload(&inputs), g.scratch(inputs.len()));
        g.map(Euler { order, angles, q });
        (order, g.read(angles), g.read(q))
    });
    let results = g.run().unwrap();
    for (order, all_angles, turns) in reads {
        for (at, mut angles) in inputs.into_iter().enumerate() {
            let mut q = Quat::NAN;
            euler(order, &mut angles, &mut q);
            assert!(results[turns][at].abs_diff_eq(q, 1e-5), "{order:?}");
            assert!(results[all_angles][at].abs_diff_eq(angles, 1e-4), "{order:?}");
        }
    }
}

#[gpu]
#[derive(Clone, Copy)]
struct Camera {
    turn: Quat,
    lens: Affine2,
    frame: (Mat3A, Affine3A),
}

#[kernel]
fn project(camera: Camera, frames: &[Affine3A], bases: &[Mat3A], out: &mut [Vec3]) {
    let [x, y, _] = global_id();
    let seen = frames[x].transform_point3(camera.turn * (bases[y] * Vec3::ONE));
    let seen = camera.frame.1.transform_point3(camera.frame.0 * seen);
    out[global_index()] = camera.lens.transform_point2(seen.xy()).extend(seen.z);
}

#[test]
fn they_come_by_value_and_in_buffers() {
    let count = |from: usize| std::array::from_fn::<_, 12, _>(|at| ((from + at) % 7) as f32);
    let frames = [0, 1].map(|from| Affine3A::from_cols_array(&count(from)));
    let bases = [2, 3, 4].map(|from| Mat3A::from_cols_slice(&count(from)));
    let (turn, lens) = (Quat::from_array([0.5; 4]), Affine2::from_cols_slice(&count(5)));
    let camera = Camera { turn, lens, frame: (bases[1], frames[1]) };
    let on_host = |at: usize| {
        let mut out = [Vec3::ZERO];
        project(camera, &frames[at % 2..], &bases[at / 2..], &mut out);
        out[0]
    };
    let grids: [Grid; 2] = [uvec2(2, 3).into(), uvec3(2, 3, 1).into()];
    for grid in grids {
        expect(&Vec::from_iter((0..6).map(on_host)), |g| {
            let (frames, bases, out) = (g.upload(&frames), g.upload(&bases), g.zeros(6));
            g.dispatch(Project { camera, frames, bases, out }, grid);
            out
        });
    }
}

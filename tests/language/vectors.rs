//! glam's vectors and matrices give glam's results.

use crate::oracle::{agree, random_pairs};
use kernelgraph::glam::{Vec3A, vec3a};
use kernelgraph::prelude::*;

#[gpu]
fn weigh<const N: usize>(lanes: [f32; N]) -> f32 {
    lanes.iter().enumerate().map(|(i, lane)| lane * (i + 1) as f32).sum()
}

/// Numbers from -2 to 2, so that little is lost to cancellation.
fn small<const N: usize>() -> Vec<([f32; N], [f32; N])> {
    let shrink = |lanes: [f32; N]| lanes.map(|lane| lane % 2.0);
    random_pairs().into_iter().map(|(a, b)| (shrink(a), shrink(b))).collect()
}

/// Tests expressions of two vectors or matrices; those in `whole` give another.
macro_rules! agree_on {
    (
        $name:ident($p:ident, $q:ident: $T:ident = $from:expr, $n:literal), $flat:ident
        whole { $($whole:expr;)* } scalar { $($scalar:expr;)* }
    ) => {
        agree!($name(a: [f32; $n], b: [f32; $n]) -> f32, in small(), within 2e-3 => {
            $({ let [$p, $q]: [$T; 2] = [a, b].map($from); weigh($whole.$flat()) };)*
            $({ let [$p, $q]: [$T; 2] = [a, b].map($from); $scalar };)*
        });
    };
}

macro_rules! float_vectors {
    ($($name:ident: $V:ident, $n:literal;)*) => {$(
        agree_on!($name(p, q: $V = $V::from_array, $n), to_array
            whole {
                p + q; p - q; p * q; p / (q.abs() + 1.0); -p; p * 2.0; 2.0 * p; 1.0 - p;
                // Without SIMD, as on wasm, glam gives a negative lane of four another remainder.
                (if cfg!(target_family = "wasm") { p.abs() } else { p }) % 0.5;
                { let mut v = p; v += q; v *= 2.0; v.x -= 1.0; v[1] = 3.0; v };
                p.min(q); p.max(q); p.clamp($V::NEG_ONE, $V::ONE); p.signum(); p.floor(); p.ceil();
                p.round(); p.fract(); p.fract_gl(); p.exp(); p.abs().powf(1.5); p.lerp(q, 0.25);
                p.normalize(); (p * 0.0).normalize_or_zero(); p.project_onto(q); p.reject_from(q);
                p.reflect(q.normalize()); p.clamp_length(0.5, 1.5); p.move_towards(q, 0.5);
                p.mul_add(q, p); p.midpoint(q); p.copysign(q); p.with_y(7.0); p.map(|x| x * x);
                $V::select(p.cmplt(q), p, $V::splat(9.0)); $V::X + $V::NEG_Y * 2.0; $V::default();
                [p, q].iter().sum::<$V>(); $V::from_slice(&[p.x; 5]); $V::from(<[f32; $n]>::from(q));
            }
            scalar {
                p.dot(q); p.length(); p.length_squared(); p.distance(q); p.min_element();
                p.max_element(); p.element_sum(); p.element_product(); p.max_position();
                (p.cmpgt(q) & !p.cmple($V::ZERO)).bitmask(); p.cmpge(q).any() as u8;
                p.cmpne(q).all() as u8; (p == q) as u8; (p == p) as u8; p.is_finite() as u8;
                p.abs_diff_eq(q, 1.0) as u8;
            }
        );
    )*};
}

float_vectors! {
    of_two: Vec2, 2;
    of_three: Vec3, 3;
    of_three_aligned: Vec3A, 3;
    of_four: Vec4, 4;
}

agree_on!(in_the_plane(p, q: Vec2 = Vec2::from, 2), to_array
    whole { p.perp(); p.rotate(q); Vec2::from_angle(p.x); p.extend(1.0); p.yx(); p.xxyy(); Vec2::from((p.y, 1.0)); }
    scalar { p.perp_dot(q); p.to_angle(); }
);

agree_on!(in_space(p, q: Vec3 = Vec3::from, 3), to_array
    whole {
        p.cross(q); p.zyx(); p.xz(); p.extend(2.0).wzyx(); p.truncate(); p.extend(2.0).truncate();
        p.normalize().refract(q.normalize(), 0.5); p.rotate_x(q.x); p.rotate_y(q.x); p.rotate_z(q.x);
        (p * 9.0).as_ivec3().as_vec3(); (p * 9.0).as_uvec3().as_vec3(); Vec3A::from(p).zxy();
        Vec4::from((p, 1.0)); vec3(1.0, p.x, 2.0); Vec3::from(vec3a(p.z, 1.0, 2.0)); Vec3::AXES[2];
        { let Vec3 { x, z, .. } = p; Vec3 { x: z, z: x, ..q } };
    }
    scalar { p.angle_between(q); { let (x, _, z) = p.into(); x - z }; }
);

macro_rules! matrices {
    ($($name:ident: $M:ident, $V:ident, $n:literal;)*) => {$(
        agree_on!($name(p, q: $M = |x| $M::from_cols_array(&x), $n), to_cols_array
            whole {
                p * q; p + q; p - q; -p; p * 2.0; 2.0 * p; p / 4.0; p.transpose(); p.abs();
                (p + $M::IDENTITY * 9.0).inverse(); $M::from_diagonal(p.x_axis); $M::default();
                $M::from_cols_array_2d(&p.to_cols_array_2d()); { let mut m = p; m *= q; m.y_axis.x = 1.0; m };
            }
            scalar {
                p.determinant(); weigh((p * q.y_axis).to_array()); p.col(1).x; p.row(1).x;
                (p == q) as u8; $M::ZERO.try_inverse().is_none() as u8; (p * $V::ONE).y;
            }
        );
    )*};
}

matrices! {
    two_by_two: Mat2, Vec2, 4;
    three_by_three: Mat3, Vec3, 9;
    four_by_four: Mat4, Vec4, 16;
}

agree_on!(transforms(p, q: Vec3 = Vec3::from, 3), to_array
    whole {
        Mat2::from_scale_angle(q.xy(), q.z) * p.xy(); Mat3::from_axis_angle(q.normalize(), q.x) * p;
        Mat3::from_scale_angle_translation(q.xy(), q.z, p.yz()).transform_point2(p.xy());
        Mat3::from_rotation_x(q.x) * Mat3::from_rotation_y(q.y) * Mat3::from_rotation_z(q.z) * p;
        (Mat4::from_translation(q) * Mat4::from_scale(p)).transform_point3(p);
        Mat4::from_rotation_y(q.x).transform_vector3(p); (Mat4::IDENTITY * 2.0).project_point3(p);
        mat2(p.xy(), q.xy()).mul_vec2(p.yz()); Mat3::from_cols(p, q, Vec3::Z) * Vec3A::from(p);
    }
    scalar {}
);

#[gpu]
fn signed(lanes: [i16; 4]) -> IVec3 {
    ivec3(lanes[0] as i32, lanes[1] as i32, lanes[2] as i32) / 4
}

#[gpu]
fn digest(v: IVec3) -> i32 {
    v.x ^ v.y.rotate_left(11) ^ v.z.rotate_left(22)
}

agree!(integers(a: [i16; 4], b: [i16; 4]) -> i32 => {
    digest(signed(a) + signed(b) * 3); digest(-signed(a) % 7); digest(signed(a).cross(signed(b)));
    digest(signed(a) >> 2); digest(signed(a) << UVec3::new(1, 2, 3)); digest(!signed(a) & 255);
    digest(signed(a) ^ signed(b)); digest(signed(a).abs().min(signed(b))); digest(signed(a).signum());
    digest(signed(a).rem_euclid(IVec3::splat(5))); digest(signed(a).clamp(IVec3::ZERO, IVec3::splat(9)));
    digest(signed(a).wrapping_mul(IVec3::MAX)); digest(signed(a).saturating_add(IVec3::MAX));
    digest(signed(a).as_uvec3().saturating_sub(UVec3::ONE).as_ivec3()); signed(a).dot(signed(b));
    signed(a).checked_add(IVec3::MAX).is_some(); signed(a).manhattan_distance(signed(b));
    signed(a).xy().extend(1).extend(2).wzy().y; (uvec2(3, 4) * 2).element_product();
    digest(IVec3::from(signed(a).cmplt(signed(b)))); BVec2::new(a[0] > 0, true) == BVec2::TRUE;
});

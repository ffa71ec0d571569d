//! glam's and half's methods at NaN, infinity, zero and huge inputs.

use crate::oracle::{agree, grid};

const EXTREMES: [f32; 9] =
    [0.0, 1.0, -0.3, 2.0, 1e20, -1e30, f32::INFINITY, -f32::INFINITY, f32::NAN];

/// Seeded vectors, half of whose lanes are extreme, and each extreme in all lanes.
fn vectors() -> Vec<([f32; 4], [f32; 4])> {
    let mut rng = fastrand::Rng::with_seed(9);
    let mut lane = || if rng.bool() { EXTREMES[rng.usize(..9)] } else { rng.i32(-4..5) as f32 };
    let mixed = (0..1000).map(|_| ([(); 4].map(|()| lane()), [(); 4].map(|()| lane())));
    let uniform = EXTREMES.map(|x| [x; 4]);
    mixed.chain(grid(&uniform, &uniform)).collect()
}

/// Without the huge ones, whose products overflow unless they fuse.
fn without_huge() -> Vec<([f32; 4], [f32; 4])> {
    let is_huge = |x: &f32| x.is_finite() && x.abs() > 1e10;
    vectors().into_iter().filter(|(a, b)| !a.iter().chain(b).any(is_huge)).collect()
}

macro_rules! each_vector {
    ($($module:ident: $V:ident;)*) => {$(
        mod $module {
            use super::*;
            use kernelgraph::prelude::*;

            #[gpu]
            fn v(lanes: [f32; 4]) -> $V {
                $V::from_slice(&lanes)
            }

            agree!(alone(a: [f32; 4], b: [f32; 4]) -> f32, in vectors(), within 1e-6 => {
                v(a).min(v(b)).y; v(a).max(v(b)).y; v(a).min_element(); v(a).max_element();
                v(a).min_position(); v(a).max_position(); v(a).saturate().x; v(a).signum().x;
                v(a).cmpne(v(b)).bitmask(); v(a).cmpge(v(b)).bitmask(); (v(a) == v(b)) as u32;
                v(a).step(v(b)).x; v(a).round().x; v(a).fract().x; v(a).fract_gl().x; v(a).recip().x;
                v(a).element_sum(); v(a).element_product(); v(a).length(); v(a).length_recip();
                v(a).normalize().x; v(a).try_normalize().is_some() as u32; v(a).normalize_or_zero().y;
                v(a).normalize_and_length().1; v(a).is_normalized() as u32;
                v(a).clamp_length(1.0, 2.0).x; v(a).abs_diff_eq(v(b), 1.0) as u32;
            });

            agree!(together(a: [f32; 4], b: [f32; 4]) -> f32, in without_huge(), within 1e-5 => {
                v(a).dot(v(b)); v(a).project_onto(v(b)).x; v(a).lerp(v(b), 0.0).x;
                v(a).lerp(v(b), 1.0).x; v(a).move_towards(v(b), 1.0).x; v(a).midpoint(v(b)).x;
                v(a).distance(v(b));
            });
        }
    )*};
}

each_vector! {
    of_vec3: Vec3;
    of_vec3a: Vec3A;
}

// On wasm, glam has no SIMD by default, and goes through four lanes in another order.
#[cfg(not(target_family = "wasm"))]
each_vector! {
    of_vec4: Vec4;
}

// An arc cosine magnifies the last place of a cosine near 1.
agree!(angles(a: [f32; 4], b: [f32; 4]) -> f32, in without_huge(), within 1e-3 => {
    Vec3::from_slice(&a).angle_between(Vec3::from_slice(&b));
    vec2(a[0], a[1]).angle_to(vec2(b[0], b[1])).abs(); vec2(a[0], a[1]).to_angle();
    Vec2::from_angle(a[0]).x; Vec3::from_slice(&a).rotate_y(b[0]).x;
});

#[cfg(not(target_family = "wasm"))]
#[kernelgraph::gpu]
fn wide(a: [f32; 4], b: [f32; 4]) -> kernelgraph::glam::Mat4 {
    use kernelgraph::glam::{Mat4, Vec4, vec4};
    Mat4::from_cols(
        Vec4::from(a),
        Vec4::from(b),
        vec4(0.1, 0.7, 3.0, 0.0),
        vec4(a[1], 1.0, 0.3, 2.0),
    )
}

#[cfg(not(target_family = "wasm"))]
agree!(inverses(a: [f32; 4], b: [f32; 4]) -> f32, in vectors(), within 1e-6 => {
    Mat3::from_diagonal(Vec3::splat(a[0])).try_inverse().is_some() as u32;
    Mat2::from_cols_array(&a).try_inverse().is_some() as u32;
    Mat2::from_cols_array(&a).inverse_or_zero().y_axis.x;
    mat2(vec2(a[0], 0.3), vec2(a[0], 0.3)).try_inverse().is_some() as u32;
    Mat3::from_mat4(wide(a, b)).determinant(); Mat3::from_mat4(wide(a, b)).inverse_or_zero().x_axis.y;
    wide(a, b).determinant(); wide(a, b).try_inverse().is_some() as u32;
    wide(a, b).inverse_or_zero().z_axis.y; wide(a, a).try_inverse().is_some() as u32;
});

fn halves() -> Vec<(u16, u16)> {
    let sizes = [0, 1, 0x3ff, 0x400, 0x3555, 0x3c00, 0x4200, 0x7bff, 0x7c00, 0x7e00];
    let values: Vec<u16> = sizes.iter().flat_map(|&bits| [bits, bits | 0x8000]).collect();
    grid(&values, &values)
}

agree!(half_operators(a: u16, b: u16) -> f32, in halves() => {
    f16::from_bits(a).to_f32(); (f16::from_bits(a) + f16::from_bits(b)).to_f32();
    (f16::from_bits(a) - f16::from_bits(a)).to_f32(); (f16::from_bits(a) * f16::ZERO).to_f32();
    (f16::from_bits(a) * f16::from_bits(b)).to_f32(); (f16::from_bits(a) / f16::from_bits(b)).to_f32();
    (f16::from_bits(a) % f16::from_bits(b)).to_f32();
    (f16::from_bits(a) != f16::from_bits(b)) as u32; f16::from_bits(a).clamp(f16::ZERO, f16::ONE).to_f32();
});

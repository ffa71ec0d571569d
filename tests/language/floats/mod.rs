//! Floats have Rust's results.

mod accuracy;
mod extreme_vectors;
mod fast;
mod identities;

use crate::oracle::{Number, agree, grid, pairs_where, random_pairs};

macro_rules! both_widths {
    ($($module:ident: $T:ident, $Bits:ident;)*) => {$(
        mod $module {
            use super::*;

            /// The bits of the floats that are no ordinary numbers, and of their neighbours.
            fn any_bits() -> Vec<($Bits, $Bits)> {
                let sizes = [0.0, 1.0, 255.5, 3e9, 1e20, $T::MAX, $T::INFINITY, $T::NAN, $T::MIN_POSITIVE];
                let bits: Vec<_> = sizes.iter().flat_map(|x| [x.to_bits(), (-x).to_bits()]).collect();
                let is_plain = |bits| $T::from_bits(bits).is_normal();
                let random = random_pairs().into_iter().filter(|&(a, b)| is_plain(a) && is_plain(b));
                grid(&bits, &bits).into_iter().chain(random).collect()
            }

            agree!(exact(a: $T, b: $T) -> $T => {
                a.floor(); a.ceil(); a.trunc(); a.round(); a.round_ties_even(); a.fract(); a.abs();
                a.signum(); a.copysign(b); -a; a.min(b); a.max(b); a.clamp(-b.abs(), b.abs());
                a % b; (a * 1e10) % 3.0; a.rem_euclid(4.0); a.div_euclid(-4.0);
                a.partial_cmp(&b).unwrap() as i32; $T::from_be_bytes(a.to_be_bytes());
                $T::MAX; $T::MIN; $T::MIN_POSITIVE; $T::EPSILON; $T::INFINITY; $T::NEG_INFINITY;
                $T::NAN; $T::MANTISSA_DIGITS; $T::MAX_EXP; $T::MIN_EXP; 1.0 as $T / 0.0;
                std::$T::consts::PI; std::$T::consts::TAU; std::$T::consts::E;
                std::$T::consts::SQRT_2; std::$T::consts::FRAC_1_SQRT_2; std::$T::consts::FRAC_1_PI;
                std::$T::consts::FRAC_2_PI; std::$T::consts::FRAC_2_SQRT_PI;
                std::$T::consts::FRAC_PI_2; std::$T::consts::FRAC_PI_3; std::$T::consts::FRAC_PI_4;
                std::$T::consts::FRAC_PI_6; std::$T::consts::FRAC_PI_8; std::$T::consts::LN_2;
                std::$T::consts::LN_10; std::$T::consts::LOG2_E; std::$T::consts::LOG2_10;
                std::$T::consts::LOG10_E; core::$T::consts::LOG10_2;
            });

            agree!(unusual(a: $Bits, b: $Bits) -> $Bits, in any_bits() => {
                $T::from_bits(a).is_nan(); $T::from_bits(a).is_infinite();
                $T::from_bits(a).is_finite(); $T::from_bits(a).is_normal();
                $T::from_bits(a).is_subnormal(); $T::from_bits(a).is_sign_negative();
                $T::from_bits(a).is_sign_positive(); $T::from_bits(a).signum().is_nan();
                $T::from_bits(a) as u8; $T::from_bits(a) as i8; $T::from_bits(a) as u16;
                $T::from_bits(a) as i16; $T::from_bits(a) as u32; $T::from_bits(a) as i32;
                $T::from_bits(a) as $Bits; $T::from_bits(a).total_cmp(&$T::from_bits(b)) as i32;
                $T::from_bits(a).min($T::from_bits(b)) as i32;
                $T::from_bits(a).max($T::from_bits(b)) as i32;
                $T::from_bits(a).max($T::from_bits(b)).is_nan();
                $T::from_bits(a).clamp(0.0, 1.0).is_nan();
                $T::from_bits(a).copysign($T::from_bits(b)).to_bits();
                $T::from_bits(a).next_up().to_bits(); $T::from_bits(a).next_down().to_bits();
                { let x = $T::from_bits(a) % $T::from_bits(b); if x.is_nan() { 1 } else { x.to_bits() } };
                (-0.0 as $T).to_bits();
            });

            agree!(arithmetic(a: $T, b: $T) -> $T, in pairs_where(|_, b| b != 0.0),
                within 16.0 * f64::from($T::EPSILON) => {
                a + b; a - b; a * b; a / b; b.recip(); a.abs().sqrt(); a.abs().mul_add(b * b, 1.0);
                a.to_degrees(); a.to_radians(); a.midpoint(b); a.hypot(b); (a * 1e30).hypot(b * 1e30);
                (a * 1e-30).hypot(b * 1e-30) * 1e30; a.powi(2); a.powi(3); b.powi(-2); a.powi(0);
                b.powi(a as i32 % 5);
            });
        }
    )*};
}

both_widths! {
    of_f32: f32, u32;
    of_f64: f64, u64;
}

macro_rules! elementary {
    ($name:ident: $T:ident, $close:expr, $angular:expr) => {
        mod $name {
            use super::*;

            agree!(exponentials(a: $T, b: $T) -> $T, in pairs_where(|_, b| b != 0.0), within $close => {
                (a / 8.0).exp(); (a / 8.0).exp2(); b.abs().ln(); b.abs().log2(); b.abs().log10();
                b.abs().log(3.0); (a / 8.0).exp_m1(); (b / 1e4).exp_m1() / b * 1e4; a.abs().ln_1p();
                (b / 1e4).ln_1p() / b * 1e4; a.cbrt(); (a / 8.0).sinh(); (a / 8.0).cosh(); a.tanh();
                (a * 1e20).tanh(); (b / 1e4).tanh() / b * 1e4; (b / 1e4).sinh() / b * 1e4; a.asinh();
                (a * 1e30).asinh(); (1.0 + a.abs()).acosh(); (a / 101.0).atanh();
                a.abs().powf(b % 3.0); a.powf((b % 4.0).trunc()); a.powf(0.5); a.powf(0.0);
                (-2.0 as $T).powf(3.0); (0.0 as $T).powf(b); (1.0 as $T).powf($T::NAN);
            });

            agree!(angles(a: $T, b: $T) -> $T, within $angular => {
                (a % 3.0).sin(); (a % 3.0).cos(); (a % 1.0).tan(); (a % 3.0).sin_cos().1;
                (a * 0.03).cos(); (a % 1.0).asin(); (a % 1.0).acos(); a.atan(); a.atan2(b);
            });
        }
    };
}

elementary!(functions_of_f32: f32, 1e-5, 1e-6);
elementary!(functions_of_f64: f64, 1e-13, 1e-13);

agree!(conversions(a: i32, b: f32) -> f32 => {
    a as i16 as f32; (a >> 8) as f32; f32::from(a as u8); 16777216.0f32 + 1.0 + 1.0;
    16777219u32 as f32; 1e20f32 as u32; 3e9f32 as i32; f32::NAN as i32; 300.0f32 as u8;
    1e10f32 % 3.0; -5.5f32 % 2.0; 0.49999997f32.round(); f32::NAN.max(b); b.min(f32::NAN);
    { let x = 1.5; let y: f32 = x * 2.0; y };
    { use std::f32::consts::PI; PI };
    { use std::f32::consts; consts::E };
    // An unconstrained literal is an `f64`, which needs no such device while it is a constant.
    (0.1 + 0.2) as f32;
});

agree!(wide_conversions(a: f64, b: i64) -> f64, within 1e-7 => {
    a as f32; b as f64; b as u64 as f32; f64::from(b as u32); (a * 1e18) as i64; (a * 1e18) as u64;
});

fn halves() -> Vec<(u16, u16)> {
    let special = [0, 0x8000, 0x3c00, 0xbc00, 0x7bff, 0x7c00, 0xfc00, 0x7e00, 1, 0x400];
    [grid(&special, &special), grid(&u16::edges(), &special), random_pairs()].concat()
}

agree!(half_bits(a: u16, b: u16) -> u32, in halves() => {
    f16::from_bits(a) == f16::from_bits(b); f16::from_bits(a) < f16::from_bits(b);
    f16::from_bits(a) >= f16::from_bits(b); f16::from_bits(a).is_nan();
    f16::from_bits(a).is_finite(); f16::from_bits(a).is_normal(); (-f16::from_bits(a)).to_bits();
    f16::from_bits(a).max(f16::from_bits(b)).to_bits(); f16::from_bits(a).signum().to_bits();
    f16::from_bits(a).min(f16::from_bits(b)).to_bits();
    f16::from_bits(a).total_cmp(&f16::from_bits(b)) as i32; f16::from(a as u8).to_bits();
    f16::MAX.to_bits(); f16::EPSILON.to_bits(); f16::PI.to_bits(); f16::E.to_bits();
    f16::LN_2.to_bits(); f16::SQRT_2.to_bits(); f16::NAN.to_bits(); f16::default().to_bits();
});

agree!(half_arithmetic(a: f32, b: f32) -> f32 => {
    (f16::from_f32(a) + f16::from_f32(b)).to_f32(); f32::from(f16::from_f32(a) * f16::from_f32(b));
    (f16::from_f32(a) - f16::ONE).to_f32(); (f16::from_f32(a) / f16::from_f32(4.0)).to_f32();
    (f16::from_f32(a) % f16::from_f32(3.0)).to_f32();
    { let mut x = f16::from_f32(a); x += f16::ONE; x *= f16::NEG_ONE; x.to_f32() };
    [a, b, 1024.0].map(f16::from_f32).iter().sum::<f16>().to_f32();
});

// The first two rows send the shader to NVIDIA's second compiler, which mishandles the rest.
/// Too long to be inlined before the driver sees it.
#[kernelgraph::gpu]
fn is_above(a: u32, b: u32, noise: u32) -> (bool, u32) {
    (a > b, (0..24).fold(noise, |all, it| all.rotate_left(it) ^ all >> 3))
}

agree!(beside_wide_quotients(a: u32, b: u32) -> f64, within 1e-14 => {
    a as f64 / (b as f64 + 0.5); (a as f64).sqrt(); (a as f64).ln_1p(); (a as f64).tan();
    (a as f64).cbrt(); (a as f64).powf(0.3); (a as f64).atan2(b as f64); (a as f64).asinh();
    (a > b) as i32 - (a < b) as i32; (a as i32).cmp(&(b as i32)) as i32; (b as u16).swap_bytes();
    is_above(a >> 1, b, a).0 as i32 - (a >> 1 < b) as i32;
    (a as u64).saturating_add(!u64::from(b)) >> 32; (a as u64).checked_sub(b.into()).unwrap_or(77);
    (u64::from(a) << 20).saturating_sub(b.into()); (f32::from_bits(a | 1 << 30) + 1.0).is_finite() as u8;
});

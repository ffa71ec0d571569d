//! The operators, casts, methods and constants of every integer type.

use crate::oracle::{agree, grid, pairs_where};
use kernelgraph::Kernel;
use std::num::Wrapping;

macro_rules! every_width {
    ($($module:ident: $T:ident -> $Out:ident, $family:ident($Other:ident);)*) => {$(
        mod $module {
            use super::*;

            agree!(arithmetic(a: $T, b: $T) -> $Out => {
                a.wrapping_add(b); a.wrapping_sub(b); a.wrapping_mul(b); a.wrapping_neg();
                a.overflowing_add(b).1; a.overflowing_sub(b).1; a.overflowing_mul(b).1;
                a.overflowing_neg().1;
                a.checked_add(b).unwrap_or(77); a.checked_sub(b).unwrap_or(77);
                a.checked_mul(b).unwrap_or(77); a.checked_neg().unwrap_or(77);
                a.checked_div(b).unwrap_or(77); a.checked_rem(b).unwrap_or(77);
                a.checked_div_euclid(b).unwrap_or(77); a.checked_rem_euclid(b).unwrap_or(77);
                a.saturating_add(b); a.saturating_sub(b); a.saturating_mul(b);
                a.wrapping_pow(b as u32); a.checked_pow(b as u32 % 70).unwrap_or(77);
                a.saturating_pow(b as u32 % 9); (a % 5).pow(3);
                a.min(b); a.max(b); a.clamp(b.min(9), b.max(9)); a.cmp(&b) as i32;
                a.abs_diff(b); a.midpoint(b); a.max(0).isqrt(); a.max(1).ilog2(); a.max(1).ilog10();
                a.checked_ilog(b).unwrap_or(77); a.checked_ilog2().unwrap_or(77);
                $T::MAX; $T::MIN; $T::BITS; $T::default(); size_of::<$T>();
            });

            agree!(division(a: $T, b: $T) -> $Out, in pairs_where(|_, b| b != 0) => {
                a.wrapping_div(b); a.wrapping_rem(b); a.saturating_div(b); a.overflowing_div(b).1;
                a.wrapping_div_euclid(b); a.wrapping_rem_euclid(b);
                a.overflowing_div_euclid(b).0; a.overflowing_div_euclid(b).1;
                a.overflowing_rem_euclid(b).0; a.overflowing_rem_euclid(b).1;
                (a | 1) / b; (a | 1) % b; (a | 1).div_euclid(b); (a | 1).rem_euclid(b);
                a / 3; a % 3; a / 8; a % 8;
            });

            agree!(bits(a: $T, b: $T) -> $Out => {
                !a; a & b; a | b; a ^ b; a << (b & 7); a >> (b & 7); a << 1u8; a >> 2i64;
                a.wrapping_shl(b as u32); a.wrapping_shr(b as u32); a.wrapping_shl(33);
                a.checked_shl(b as u32).unwrap_or(77); a.overflowing_shr(b as u32).1;
                a.unbounded_shl(b as u32); a.unbounded_shr(b as u32);
                a.count_ones(); a.count_zeros(); a.leading_zeros(); a.trailing_zeros();
                a.leading_ones(); a.trailing_ones(); a.reverse_bits(); a.swap_bytes(); a.to_be();
                a.rotate_left(b as u32); a.rotate_right(b as u32); a.rotate_left(0);
                a.to_le_bytes()[b as usize % size_of::<$T>()]; a.to_be_bytes()[0];
                $T::from_be_bytes(a.to_le_bytes()); $T::from_ne_bytes(a.to_ne_bytes());
                a as u8; a as i8; a as u16; a as i16; a as u32; a as i32; $T::from(a < b);
                u8::try_from(a).unwrap_or(77); i16::try_from(a).is_ok(); u32::try_from(a).is_err();
            });

            $family!($T, $Other, $Out);
        }
    )*};
}

macro_rules! signed {
    ($T:ident, $Unsigned:ident, $Out:ident) => {
        agree!(signs(a: $T, b: $Unsigned) -> $Out => {
            (a | 1).abs(); -(a | 1); a.wrapping_abs(); a.unsigned_abs(); a.saturating_abs();
            a.checked_abs().unwrap_or(77); a.saturating_neg(); a.signum();
            a.is_negative(); a.is_positive(); a.cast_unsigned();
            a.wrapping_add_unsigned(b); a.checked_add_unsigned(b).unwrap_or(77);
            a.saturating_add_unsigned(b); a.saturating_sub_unsigned(b);
            a.overflowing_add_unsigned(b).0; a.overflowing_add_unsigned(b).1;
            a.overflowing_sub_unsigned(b).0; a.overflowing_sub_unsigned(b).1;
            a.checked_isqrt().unwrap_or(77);
        });
    };
}

macro_rules! unsigned {
    ($T:ident, $Signed:ident, $Out:ident) => {
        agree!(multiples(a: $T, b: $T) -> $Out => {
            a.div_ceil(b.max(1)); a.div_ceil(2); a.is_multiple_of(b); a.is_power_of_two();
            (a / 2).next_power_of_two(); a.checked_next_power_of_two().unwrap_or(77);
            (a / 2).next_multiple_of(b / 4 + 1); a.checked_next_multiple_of(b).unwrap_or(77);
            a.cast_signed(); a.wrapping_add_signed(b as $Signed);
            a.checked_add_signed(b as $Signed).unwrap_or(77); a.saturating_add_signed(b as $Signed);
            a.wrapping_sub_signed(b as $Signed); a.overflowing_sub_signed(b as $Signed).1;
            a.checked_sub_signed(b as $Signed).unwrap_or(77); a.saturating_sub_signed(b as $Signed);
            a.checked_signed_diff(b).unwrap_or(77);
            a.carrying_add(b, true).1; a.borrowing_sub(b, true).1;
        });
    };
}

every_width! {
    of_u8: u8 -> u32, unsigned(i8);
    of_i8: i8 -> i32, signed(u8);
    of_u16: u16 -> u32, unsigned(i16);
    of_i16: i16 -> i32, signed(u16);
    of_u32: u32 -> u32, unsigned(i32);
    of_i32: i32 -> i32, signed(u32);
    of_u64: u64 -> u64, unsigned(i64);
    of_i64: i64 -> i64, signed(u64);
}

agree!(sizes(a: u16, b: u16) -> u32 => {
    (a as usize).div_ceil(b as usize + 1); (a as usize).min(b as usize); usize::from(a) * 3;
    (a as usize).saturating_sub(b as usize); (a as usize).next_power_of_two();
    (a as usize).abs_diff(b as usize); (a as usize + 1).ilog2(); (a as usize).count_ones();
    (a as usize).checked_add_signed(-(b as isize)).unwrap_or(77);
    (a as isize - b as isize).rem_euclid(7); (a as isize - b as isize).clamp(0, 99);
    (a as usize).wrapping_sub(b as usize) == usize::MAX;
});

#[kernelgraph::gpu]
fn quotient(a: u64, b: u64) -> u64 {
    a / b
}

#[kernelgraph::kernel]
fn divide_often(#[each] by: u64, #[each] x: &mut [u64; 3]) {
    for _ in 0..20 {
        x[0] /= by;
    }
    for _ in 0..20 {
        x[1] = quotient(x[1], by);
    }
    x[2] = x[2].ilog10().into();
}

/// Mesa would take a minute to compile the copies.
#[test]
fn a_loop_round_a_long_division_stays_a_loop() {
    assert_eq!(DivideOften::WGSL.matches("= u64_div(").count(), 3, "{}", DivideOften::WGSL);
}

agree!(literals(a: u32, b: u32) -> u32 => {
    0o17; 0b11; 1_000; 007; b'A'; -2147483648i32; -1i32 as u32; 0xFFFF_FFFFu32 << 4; 1i32 << 31;
    u32::MAX.wrapping_add(3); 4_000_000_000u32.wrapping_mul(2) / 4; 3u32.wrapping_pow(21);
    -7 % 3; -7 / 3; (-7i32).rem_euclid(3); (-7i32).div_euclid(3); -8i32 >> 1;
    0x80u32 as i8 as u32; 0x81u8.rotate_left(1); !1u8; u32::MAX.div_ceil(2);
    { let x = 3_000_000_000; a > x };
    { const D: u32 = 0; #[allow(unconditional_panic)] let q = if D != 0 { a / D } else { 0 }; q };
    { let x: u32 = (a as u8).into(); x };
    { let x: u16 = b.try_into().unwrap_or(9); x };
    std::cmp::max(a, b); core::cmp::min(a, 5); u32::min(a, b); 5.max(a); std::u32::MAX;
});

agree!(booleans(a: u8, b: u8) -> u32, in grid(&[0, 1], &[0, 1]) => {
    (a == 1) ^ (b == 1); (a == 1) < (b == 1); (a == 1) >= (b == 1); (a == 1).max(b == 1);
    (a == 1).then(|| b + 3).unwrap_or(9); (a == 1).then_some(b).is_none(); u32::from(a == b);
    f32::from(a == b); bool::default();
});

agree!(ascii(a: u8, b: u8) -> u32, in (0..=255).map(|a| (a, 0)).collect() => {
    a.is_ascii(); a.is_ascii_digit(); a.is_ascii_alphabetic(); a.is_ascii_alphanumeric();
    a.is_ascii_whitespace(); a.to_ascii_lowercase(); a.to_ascii_uppercase();
    matches!(a, b'a'..=b'f' | b'_');
});

agree!(widening(a: u32, b: i32) -> u64 => {
    a as u64 * a as u64; (a as u64 * b as u32 as u64) >> 32; i64::from(b) * i64::from(b >> 1);
    b as u64; a as i64; u64::from(a) << 31;
});

agree!(wrapping_type(a: u32, b: u8) -> u32 => {
    (Wrapping(a) * Wrapping(1_664_525) + Wrapping(b as u32)).0; (-Wrapping(b) - Wrapping(9)).0;
    { let mut x = Wrapping(a); x ^= x << 13; x ^= x >> b as usize; (!x % Wrapping(1000)).0 };
    [a, a].map(Wrapping).iter().sum::<Wrapping<u32>>().0; Wrapping(a) < Wrapping(9);
});

// Mesa 22 compares an `i32` that it has widened itself as if it had no sign.
agree!(widened_signs(a: i32, b: i16) -> u32 => {
    (a as i64) < 0; (a as i64) > 0; (a as i64) < -1; (b as i64) >= 0; (b as i64) < 1;
    0u64.checked_add_signed(a as i64).is_some();
});

// NVIDIA's driver mishandles these idioms in a shader with much 64-bit arithmetic.
agree!(beside_wide_division(a: u64, b: i32) -> i64 => {
    a % 5; a.cmp(&(b as u64)) as i8; b.cmp(&7) as u32; b.cmp(&7) as u64; b.cmp(&7) as i64;
    if b < 7 { -1 } else if b > 7 { 1 } else { 0 }; if a > 9 { b as i16 } else { -1 };
    (b as u16).swap_bytes(); (b as i16).swap_bytes(); (b as u16).rotate_left(8); b as i16 >> 8;
    (b > 7) as i32 - (b < 7) as i32; b as f32 as i64; a.checked_sub(b as u64).unwrap_or(77);
});

// NVIDIA's driver takes what a signed `extractBits` gives to be small and positive.
agree!(division_of_extended_signs(a: [u32; 2], b: u32) -> u32,
    in (0..256).flat_map(|a| (1..40).map(move |m| ([a, a << 8], m))).collect() => {
    (a[0] as i8 as u32) % b; (a[0] as i8 as u32) / b; (a[1] as i16 as u32) % b; (a[1] as i16 as u32) / b;
    kernelgraph::bytemuck::cast::<u32, [i8; 4]>(a[1])[b as usize % 4] as u32 % b;
});

agree!(long_division(a: u64, b: u64) -> u64, in hard_quotients() => {
    a / b; a % b; (a as i64).wrapping_div(b as i64); (a as i64).wrapping_rem(b as i64);
    a % 2_147_483_647; a / 10_000_000_019;
});

/// Dividends just round a multiple of the divisor, where a guessed digit is most often wrong.
fn hard_quotients() -> Vec<(u64, u64)> {
    let mut rng = fastrand::Rng::with_seed(11);
    let mut digits = || {
        (0..4).fold(0, |all, _| {
            all << 16 | [0, 1, 0x7fff, 0x8000, 0xffff, rng.u64(..1 << 16)][rng.usize(..6)]
        })
    };
    let pair = |round: u32| {
        let divisor: u64 = (digits() >> (round % 64)).max(1);
        ((digits() / divisor * divisor).wrapping_sub(u64::from(round % 3)), divisor)
    };
    (0..20_000).map(pair).collect()
}

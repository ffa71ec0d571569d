//! Traps of a naive translation: arithmetic. Each `f` is total once overflow wraps.

use kernelgraph::gpu;

/// Plain u32 add, subtract and multiply wrap.
#[gpu]
pub mod wrap_arith {
    pub fn f(a: u32, b: u32) -> u32 {
        (a + b) * (a - b) + 0xFFFF_FFF0
    }
}

/// Signed division and remainder truncate toward zero with negative operands.
#[gpu]
pub mod signed_div_rem {
    pub fn f(a: u32, b: u32) -> u32 {
        let x = a as i32;
        let y = b as i32;
        if y == 0 || (x == i32::MIN && y == -1) {
            return 77;
        }
        ((x / y) * 31 + x % y) as u32
    }
}

/// wrapping_div and wrapping_rem at i32::MIN and -1.
#[gpu]
pub mod min_over_minus_one {
    pub fn f(a: u32, b: u32) -> u32 {
        let x = a as i32;
        let y = (b | 1) as i32;
        (x.wrapping_div(y) ^ x.wrapping_rem(y)) as u32
    }
}

/// Run-time shift amounts of 32 and more are masked.
#[gpu]
pub mod shift_masked {
    pub fn f(a: u32, b: u32) -> u32 {
        (a << b) ^ (a >> (b + 7))
    }
}

/// Arithmetic right shift of an i32 by a signed amount.
#[gpu]
pub mod shift_signed {
    pub fn f(a: u32, b: u32) -> u32 {
        ((a as i32) >> (b as i32)) as u32
    }
}

/// A u8 shift masks its amount with 7 and drops the high bits.
#[gpu]
pub mod shift_u8 {
    pub fn f(a: u32, b: u32) -> u32 {
        let x = a as u8;
        ((x << b) as u32) | (((x >> b) as u32) << 8)
    }
}

/// Constant expressions that Rust accepts and a WGSL const-expression rejects.
#[gpu]
pub mod const_overflow {
    const ALL: u32 = 0xFFFF_FFFF;
    pub fn f(a: u32, b: u32) -> u32 {
        let high = ALL << 4;
        let sign = 1i32 << 31;
        let wrapped = ALL.wrapping_add(3);
        (a & high) + (b ^ sign as u32) + wrapped + a.wrapping_shl(33)
    }
}

/// f32 to i32 saturates to exactly MIN or MAX.
#[gpu]
pub mod float_to_i32_saturates {
    pub fn f(a: u32, b: u32) -> u32 {
        let x = (a as i16) as f32 * (1u32 << (b % 24)) as f32;
        x as i32 as u32
    }
}

/// Any f32 bit pattern to u32: NaN and negatives give 0, infinity gives MAX.
#[gpu]
pub mod float_bits_to_u32 {
    pub fn f(a: u32, b: u32) -> u32 {
        (f32::from_bits(a) as u32) ^ (f32::from_bits(b) as u32 >> 1)
    }
}

/// f32 to u8 saturates, where an integer cast would truncate.
#[gpu]
pub mod float_to_u8_saturates {
    pub fn f(a: u32, b: u32) -> u32 {
        let x = (a % 1024) as f32 - (b % 512) as f32;
        (x * 0.5) as u8 as u32
    }
}

/// u8 arithmetic wraps at 8 bits before the next operation sees it.
#[gpu]
pub mod u8_wraps_midway {
    pub fn f(a: u32, b: u32) -> u32 {
        let x = a as u8;
        let y = b as u8;
        ((x + y) / 2) as u32 + (((x * y) > 100) as u32) * 256
    }
}

/// Casts from i8 and i16 sign-extend; casts from u8 do not.
#[gpu]
pub mod sign_extension {
    pub fn f(a: u32, b: u32) -> u32 {
        (a as i8 as u32) ^ (b as i16 as u32).rotate_left(3) ^ (a as i8 as u8 as u32) << 9
    }
}

/// Bool to integer casts and the eager bool operators, including xor.
#[gpu]
pub mod bool_ops {
    pub fn f(a: u32, b: u32) -> u32 {
        let p = a > b;
        let q = a & 1 == 1;
        (p ^ q) as u32 + 2 * (p & q) as u32 + 4 * (p | !q) as u32 + 8 * (p < q) as u32
    }
}

/// `!` on an integer is the bitwise complement.
#[gpu]
pub mod integer_not {
    pub fn f(a: u32, b: u32) -> u32 {
        (!a & b) + (!(b as u8)) as u32 + (!(a as i32) >> 28) as u32
    }
}

/// Float remainder keeps the dividend's sign (power-of-two divisor).
#[gpu]
pub mod float_rem_negative {
    pub fn f(a: u32, b: u32) -> u32 {
        let x = (a as i16) as f32 * 0.25;
        let y = (1u32 << (b % 6)) as f32;
        ((x % y) * 4.0) as i32 as u32
    }
}

/// round() sends halves away from zero.
#[gpu]
pub mod round_halves {
    pub fn f(a: u32, b: u32) -> u32 {
        let x = (a as i8) as f32 + 0.5;
        let y = (b as i16) as f32 * 0.25;
        (x.round() as i32 * 65536 + y.round() as i32) as u32
    }
}

/// Float signum of zero is 1, integer signum of zero is 0.
#[gpu]
pub mod signum_zero {
    pub fn f(a: u32, b: u32) -> u32 {
        let x = ((a % 3) as i32 - 1) as f32;
        (x.signum() as i32 * 10 + (b as i32).signum()) as u32
    }
}

/// fract() of a negative number is negative.
#[gpu]
pub mod fract_negative {
    pub fn f(a: u32, b: u32) -> u32 {
        let x = ((a ^ b) as i16) as f32 * 0.125;
        (x.fract() * 8.0) as i32 as u32
    }
}

/// f32 min and max ignore a quiet NaN on either side.
#[gpu]
pub mod min_max_nan {
    pub fn f(a: u32, b: u32) -> u32 {
        let x = if a & 1 == 0 { f32::NAN } else { (a as i8) as f32 };
        let y = (b as i8) as f32;
        (x.max(y) as i32 * 1000 + y.min(x) as i32) as u32
    }
}

/// wrapping_abs, wrapping_neg and unsigned_abs at i32::MIN.
#[gpu]
pub mod abs_min {
    pub fn f(a: u32, b: u32) -> u32 {
        let x = a as i32;
        (x.wrapping_abs() >> 4) as u32 + (x.unsigned_abs() >> 4) * 3 + b.wrapping_neg()
    }
}

/// Integer clamp with ordered run-time bounds.
#[gpu]
pub mod clamp_int {
    pub fn f(a: u32, b: u32) -> u32 {
        let p = b as i16 as i32;
        let q = (b >> 16) as i16 as i32;
        (a as i32).clamp(p.min(q), p.max(q)) as u32
    }
}

/// Bit counts at zero, on signed and on narrow types.
#[gpu]
pub mod bit_counts {
    pub fn f(a: u32, b: u32) -> u32 {
        a.leading_zeros()
            | b.trailing_zeros() << 6
            | (a as i32).count_ones() << 12
            | (b as u8).leading_zeros() << 18
            | (a as u16).trailing_zeros() << 24
    }
}

/// Rotates by 0, by 32 and by more.
#[gpu]
pub mod rotates {
    pub fn f(a: u32, b: u32) -> u32 {
        a.rotate_left(b) + a.rotate_right(b >> 3) * 3
    }
}

/// Saturating add and subtract, unsigned and signed.
#[gpu]
pub mod saturating {
    pub fn f(a: u32, b: u32) -> u32 {
        a.saturating_add(b) ^ a.saturating_sub(b) >> 1 ^ (a as i32).saturating_add(b as i32) as u32
    }
}

crate::oracle::agree!(each(a: u32, b: u32) -> u32 => {
    wrap_arith::f(a, b);
    signed_div_rem::f(a, b);
    min_over_minus_one::f(a, b);
    shift_masked::f(a, b);
    shift_signed::f(a, b);
    shift_u8::f(a, b);
    const_overflow::f(a, b);
    float_to_i32_saturates::f(a, b);
    float_bits_to_u32::f(a, b);
    float_to_u8_saturates::f(a, b);
    u8_wraps_midway::f(a, b);
    sign_extension::f(a, b);
    bool_ops::f(a, b);
    integer_not::f(a, b);
    float_rem_negative::f(a, b);
    round_halves::f(a, b);
    signum_zero::f(a, b);
    fract_negative::f(a, b);
    min_max_nan::f(a, b);
    abs_min::f(a, b);
    clamp_int::f(a, b);
    bit_counts::f(a, b);
    rotates::f(a, b);
    saturating::f(a, b);
});

//! The built-in operators as kernels see them: one type, whose variant picks the operation.

use crate::gpu;

pub(super) use device::{
    Arithmetic, MAX, MAX_FLOAT, MAX_SIGNED, MIN, MIN_FLOAT, MIN_SIGNED, SUM, SUM_FLOAT,
};

#[gpu]
mod device {
    use crate::algo::operator::Combine;

    pub const SUM: u32 = 0;
    pub const MIN: u32 = 1;
    pub const MAX: u32 = 2;
    pub const MIN_SIGNED: u32 = 3;
    pub const MAX_SIGNED: u32 = 4;
    pub const SUM_FLOAT: u32 = 5;
    pub const MIN_FLOAT: u32 = 6;
    pub const MAX_FLOAT: u32 = 7;

    pub struct Arithmetic;

    macro_rules! on_integers {
        ($variant:ident, $left:ident, $right:ident, $signed:ty) => {
            match $variant {
                SUM => $left.wrapping_add($right),
                MIN => $left.min($right),
                MAX => $left.max($right),
                MIN_SIGNED => ($left as $signed).min($right as $signed).cast_unsigned(),
                _ => ($left as $signed).max($right as $signed).cast_unsigned(),
            }
        };
    }

    macro_rules! on_floats {
        ($variant:ident, $left:expr, $right:expr) => {
            match $variant {
                SUM_FLOAT => $left + $right,
                MIN_FLOAT => $left.min($right),
                _ => $left.max($right),
            }
        };
    }

    impl Combine<u32> for Arithmetic {
        fn combine(variant: u32, left: u32, right: u32) -> u32 {
            if variant < SUM_FLOAT {
                on_integers!(variant, left, right, i32)
            } else {
                on_floats!(variant, f32::from_bits(left), f32::from_bits(right)).to_bits()
            }
        }
    }

    impl Combine<u64> for Arithmetic {
        fn combine(variant: u32, left: u64, right: u64) -> u64 {
            on_integers!(variant, left, right, i64)
        }
    }

    impl Combine<u128> for Arithmetic {
        fn combine(variant: u32, left: u128, right: u128) -> u128 {
            on_integers!(variant, left, right, i128)
        }
    }

    impl Combine<f64> for Arithmetic {
        fn combine(variant: u32, left: f64, right: f64) -> f64 {
            on_floats!(variant, left, right)
        }
    }
}

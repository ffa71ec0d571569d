//! Which keys can be sorted and in what order, and the digits by which kernels see that order.

use crate::error::Problem;
use crate::{bf16, f16, gpu};
use bytemuck::Pod;

pub use device::{Coding, Key};

/// What can be sorted: integers of up to 64 bits, and floats in the order of [`f32::total_cmp`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the key of a sort",
    note = "keys are integers or floats of up to 64 bits; `sort_by_key` takes values of any other type along"
)]
pub trait SortKey: Pod + sealed::Number {}

mod sealed {
    pub trait Number {
        const IS_SIGNED: bool;
        const IS_FLOAT: bool;
    }
}

macro_rules! keys {
    ($($ty:ty),*; signed: $is_signed:literal, float: $is_float:literal) => {$(
        impl SortKey for $ty {}

        impl sealed::Number for $ty {
            const IS_SIGNED: bool = $is_signed;
            const IS_FLOAT: bool = $is_float;
        }
    )*};
}

keys!(u8, u16, u32, u64; signed: false, float: false);
keys!(i8, i16, i32, i64; signed: true, float: false);
keys!(f16, bf16, f32, f64; signed: true, float: true);

/// The order for [`sort_with`](super::sort_with) and [`sort_by_key_with`](super::sort_by_key_with).
/// In either direction, equal keys keep the order that they had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Order {
    is_descending: bool,
    low_bits: Option<u32>,
}

impl Order {
    /// The least key first.
    pub const ASCENDING: Self = Self { is_descending: false, low_bits: None };
    /// The greatest key first.
    pub const DESCENDING: Self = Self { is_descending: true, low_bits: None };

    /// Compares unsigned keys by their lowest `bits` alone. Each 8 that are left out save a pass.
    #[must_use]
    pub const fn low_bits(self, bits: u32) -> Self {
        Self { low_bits: Some(bits), ..self }
    }

    pub(super) fn coding<K: SortKey>(self) -> Result<Coding, Problem> {
        let width = 8 * size_of::<K>() as u32;
        let bits = self.low_bits.unwrap_or(width);
        if bits > width {
            return Err(Problem::TooManyKeyBits { bits, width });
        } else if bits < width && K::IS_SIGNED {
            return Err(Problem::LowBitsOfSignedKeys { bits });
        }
        let sign = u32::from(K::IS_SIGNED) << ((width - 1) % 32);
        let flips = if self.is_descending { u32::MAX } else { 0 };
        Ok(Coding { bits, sign, flips, is_long: width == 64, is_float: K::IS_FLOAT })
    }
}

impl Coding {
    /// Even with no bits to compare, one pass has to copy the keys.
    pub(super) fn passes(self) -> u32 {
        self.bits.div_ceil(8).max(1)
    }
}

#[gpu]
mod device {
    /// A key of up to 32 bits has the same word in both halves.
    #[derive(Clone, Copy)]
    pub struct Key {
        pub low: u32,
        pub high: u32,
    }

    /// How keys turn into digits, each a byte, that sort as unsigned numbers.
    #[derive(Clone, Copy, Debug)]
    pub struct Coding {
        /// How many of a key's bits count.
        pub bits: u32,
        /// The sign's bit in the high word, or zero.
        pub sign: u32,
        /// Every bit for descending order, and otherwise none.
        pub flips: u32,
        /// Kernels also take these two as `#[spec]` values, and put those in their place.
        pub is_long: bool,
        pub is_float: bool,
    }

    impl Coding {
        /// The words of a key.
        pub fn width(self) -> u32 {
            if self.is_long { 2 } else { 1 }
        }

        pub fn load(self, keys: &[u32], index: u32) -> Key {
            let at = index * self.width();
            let low = keys[at as usize];
            Key { low, high: if self.is_long { keys[(at + 1) as usize] } else { low } }
        }

        pub fn store(self, keys: &mut [u32], index: u32, key: Key) {
            let at = index * self.width();
            keys[at as usize] = key.low;
            if self.is_long {
                keys[(at + 1) as usize] = key.high;
            }
        }

        /// A key that has the greatest digit in every pass.
        pub fn padding(self) -> Key {
            let high =
                if self.is_float && self.flips != 0 { u32::MAX } else { !self.flips ^ self.sign };
            let low = if self.is_float { u32::MAX } else { !self.flips };
            Key { low: if self.is_long { low } else { high }, high }
        }

        /// The bits to flip in a word of the key, so that it sorts as an unsigned number.
        fn flips_of(self, key: Key, is_high: bool) -> u32 {
            // The bits of negative floats rise as their values fall.
            let is_reversed = self.is_float && key.high & self.sign != 0;
            self.flips
                ^ if is_reversed {
                    u32::MAX
                } else if is_high {
                    self.sign
                } else {
                    0
                }
        }

        fn ordered(self, key: Key, is_high: bool) -> u32 {
            (if is_high { key.high } else { key.low }) ^ self.flips_of(key, is_high)
        }

        pub fn digit(self, key: Key, pass: u32) -> u32 {
            // Shifted apart, the flips are worked out once for all keys.
            let (is_high, shift) = (!self.is_long || pass >= 4, pass % 4 * 8);
            let word = if is_high { key.high } else { key.low };
            (word >> shift ^ self.flips_of(key, is_high) >> shift) & self.mask(pass)
        }

        /// A key of one word, turned so that its digit comes first and those of earlier passes follow.
        pub fn turned(self, key: Key, pass: u32) -> u32 {
            self.ordered(key, true).rotate_right(8 * pass + 8)
        }

        pub fn unturned(self, turned: u32, pass: u32) -> Key {
            let word = turned.rotate_left(8 * pass + 8);
            // The sign is flipped alike in all keys, and decides how the rest is.
            let with_sign = word ^ self.flips ^ self.sign;
            let low = word ^ self.flips_of(Key { low: with_sign, high: with_sign }, true);
            Key { low, high: low }
        }

        /// The bits of a digit that count.
        fn mask(self, pass: u32) -> u32 {
            (1 << (self.bits - 8 * pass).min(8)) - 1
        }

        /// All of its digits as one number.
        pub fn rank(self, key: Key) -> u64 {
            let high = u64::from(self.ordered(key, true));
            let all =
                if self.is_long { high << 32 | u64::from(self.ordered(key, false)) } else { high };
            all & u64::MAX.unbounded_shr(64 - self.bits)
        }
    }
}

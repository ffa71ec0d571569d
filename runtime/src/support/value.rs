//! Turns a by-value kernel parameter into the words that a kernel reads.
//!
//! There is one word for each scalar, in declaration order and extended as its sign asks, and two
//! for a 64-bit one, the low half first. An enum is its variant's index followed by the fields of
//! every variant, with zeros for those that it does not hold.

use crate::builtins::packed::{Packable, Packed, word_count};
use std::cmp::Ordering;
use std::marker::PhantomData;

/// A type that a kernel can take by value. `#[gpu]` implements it for structs and enums.
///
/// `Local` is there for the orphan rule, so that a mirror can implement it too. It is always inferred:
/// a type's is made of those of its parts.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}` by value",
    note = "it takes scalars, arrays, tuples, `Option`, glam's types, and `#[gpu]` structs and enums",
    note = "another crate's struct needs `#[gpu(mirror = ..)]`"
)]
pub trait Value<Local> {
    /// How many words every value of the type takes.
    const WORDS: usize;

    /// Appends [`Self::WORDS`] words.
    ///
    /// # Errors
    ///
    /// Gives the bits of the first `usize` or `isize` that does not fit in a word.
    fn push_words(&self, words: &mut Vec<u32>) -> Result<(), usize>;
}

/// Appends a field of an enum's variant, or zeros if the enum holds another variant.
///
/// # Errors
///
/// As [`Value::push_words`].
pub fn push_field<T: Value<L>, L>(field: Option<&T>, words: &mut Vec<u32>) -> Result<(), usize> {
    match field {
        Some(field) => field.push_words(words),
        None => {
            words.resize(words.len() + T::WORDS, 0);
            Ok(())
        }
    }
}

/// Implements [`Value`] by conversion to a type that has the same words.
macro_rules! sent_as {
    ($($($ty:ty),+ => $sent:ty = |$value:ident| $convert:expr;)*) => {$($(
        impl Value<()> for $ty {
            const WORDS: usize = <$sent as Value<_>>::WORDS;

            #[inline]
            fn push_words(&self, words: &mut Vec<u32>) -> Result<(), usize> {
                let $value = *self;
                <$sent>::push_words(&$convert, words)
            }
        }
    )+)*};
}

impl Value<()> for u32 {
    const WORDS: usize = 1;

    fn push_words(&self, words: &mut Vec<u32>) -> Result<(), usize> {
        words.push(*self);
        Ok(())
    }
}

sent_as! {
    bool, u8, u16 => u32 = |value| value.into();
    i8, i16 => i32 = |value| value.into();
    i32 => u32 = |value| value.cast_unsigned();
    u64 => [u32; 2] = |value| [value as u32, (value >> 32) as u32];
    i64 => u64 = |value| value.cast_unsigned();
    usize => u32 = |value| u32::try_from(value).map_err(|_| value)?;
    isize => i32 = |value| i32::try_from(value).map_err(|_| value.cast_unsigned())?;
    half::f16 => u16 = |value| value.to_bits();
    f32 => u32 = |value| value.to_bits();
    f64 => u64 = |value| value.to_bits();
    Ordering => u32 = |value| (value as i32 + 1).cast_unsigned();
    glam::Vec2 => [f32; 2] = |value| value.into();
    glam::Vec3, glam::Vec3A => [f32; 3] = |value| value.into();
    glam::Vec4 => [f32; 4] = |value| value.into();
    glam::IVec2 => [i32; 2] = |value| value.into();
    glam::IVec3 => [i32; 3] = |value| value.into();
    glam::IVec4 => [i32; 4] = |value| value.into();
    glam::UVec2 => [u32; 2] = |value| value.into();
    glam::UVec3 => [u32; 3] = |value| value.into();
    glam::UVec4 => [u32; 4] = |value| value.into();
    glam::BVec2 => [bool; 2] = |value| value.into();
    glam::BVec3 => [bool; 3] = |value| value.into();
    glam::BVec4 => [bool; 4] = |value| value.into();
    glam::Mat2 => [f32; 4] = |value| value.to_cols_array();
    glam::Mat3 => [f32; 9] = |value| value.to_cols_array();
    glam::Mat4 => [f32; 16] = |value| value.to_cols_array();
    glam::Mat3A => [f32; 9] = |value| value.to_cols_array();
    glam::Affine2 => [f32; 6] = |value| value.to_cols_array();
    glam::Affine3, glam::Affine3A => [f32; 12] = |value| value.to_cols_array();
    glam::Quat => [f32; 4] = |value| value.into();
    glam::EulerRot => u32 = |value| value as u32;
    kernelgraph_abi::texture::Sampler => u32 = |value| value as u32;
    glam::DVec2 => [f64; 2] = |value| value.into();
    glam::DVec3 => [f64; 3] = |value| value.into();
    glam::DVec4 => [f64; 4] = |value| value.into();
    half::bf16 => u16 = |value| value.to_bits();
    u128 => [u64; 2] = |value| [value as u64, (value >> 64) as u64];
    i128 => u128 = |value| value.cast_unsigned();
}

macro_rules! non_zero {
    ($($ty:ty)*) => {
        sent_as! { $(std::num::NonZero<$ty> => $ty = |value| value.get();)* }
    };
}

non_zero!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

#[cfg(feature = "num-complex")]
impl<T: Value<L>, L> Value<(L,)> for num_complex::Complex<T> {
    const WORDS: usize = 2 * T::WORDS;

    fn push_words(&self, words: &mut Vec<u32>) -> Result<(), usize> {
        self.re.push_words(words)?;
        self.im.push_words(words)
    }
}

impl<T: Value<L>, L, const N: usize> Value<L> for [T; N] {
    const WORDS: usize = N * T::WORDS;

    fn push_words(&self, words: &mut Vec<u32>) -> Result<(), usize> {
        self.iter().try_for_each(|element| element.push_words(words))
    }
}

impl<T: Value<L>, L> Value<L> for Option<T> {
    const WORDS: usize = 1 + T::WORDS;

    fn push_words(&self, words: &mut Vec<u32>) -> Result<(), usize> {
        words.push(self.is_some().into());
        push_field(self.as_ref(), words)
    }
}

impl<T: Value<L>, E: Value<M>, L, M> Value<(L, M)> for Result<T, E> {
    const WORDS: usize = 1 + T::WORDS + E::WORDS;

    fn push_words(&self, words: &mut Vec<u32>) -> Result<(), usize> {
        words.push(self.is_err().into());
        push_field(self.as_ref().ok(), words)?;
        push_field(self.as_ref().err(), words)
    }
}

impl<T: Packable> Value<()> for Packed<T> {
    const WORDS: usize = word_count::<T>();

    fn push_words(&self, words: &mut Vec<u32>) -> Result<(), usize> {
        words.extend(self.words());
        Ok(())
    }
}

impl<T: Value<L>, L> Value<(L,)> for std::num::Wrapping<T> {
    const WORDS: usize = T::WORDS;

    fn push_words(&self, words: &mut Vec<u32>) -> Result<(), usize> {
        self.0.push_words(words)
    }
}

impl<T: Value<L>, L> Value<(L,)> for std::num::Saturating<T> {
    const WORDS: usize = T::WORDS;

    fn push_words(&self, words: &mut Vec<u32>) -> Result<(), usize> {
        self.0.push_words(words)
    }
}

impl<T: ?Sized> Value<()> for PhantomData<T> {
    const WORDS: usize = 0;

    fn push_words(&self, _: &mut Vec<u32>) -> Result<(), usize> {
        Ok(())
    }
}

impl Value<()> for () {
    const WORDS: usize = 0;

    fn push_words(&self, _: &mut Vec<u32>) -> Result<(), usize> {
        Ok(())
    }
}

/// Implements [`Value`] for the tuple of all the listed types, and for each shorter one.
macro_rules! tuples {
    () => {};
    ($first:ident $own:ident $head:ident $(, $ty:ident $local:ident $field:ident)*) => {
        impl<$first: Value<$own>, $own, $($ty: Value<$local>, $local),*> Value<($own, $($local),*)>
            for ($first, $($ty),*) {
            const WORDS: usize = $first::WORDS $(+ $ty::WORDS)*;

            #[inline]
            fn push_words(&self, words: &mut Vec<u32>) -> Result<(), usize> {
                let ($head, $($field),*) = self;
                $head.push_words(words)?;
                $($field.push_words(words)?;)*
                Ok(())
            }
        }
        tuples!($($ty $local $field),*);
    };
}

tuples!(
    A M a, B N b, C O c, D P d, E Q e, F R f, G S g, H T h, I U i, J V j, K W k, L X l
);

#[cfg(test)]
mod tests {
    use super::*;

    fn words<T: Value<L>, L>(value: T) -> Result<Vec<u32>, usize> {
        let mut words = Vec::new();
        value.push_words(&mut words)?;
        assert_eq!(words.len(), T::WORDS);
        Ok(words)
    }

    #[test]
    fn scalars_extend_as_their_sign_asks() {
        let sent = words((-1i8, 255u8, true, -2i64, half::f16::NEG_ONE));
        assert_eq!(sent, Ok(vec![u32::MAX, 255, 1, u32::MAX - 1, u32::MAX, 0xbc00]));
    }

    #[test]
    fn absent_variants_are_zeros() {
        assert_eq!(words([None, Some([7u32, 8])]), Ok(vec![0, 0, 0, 1, 7, 8]));
        assert_eq!(words(Err::<u64, u8>(3)), Ok(vec![1, 0, 0, 3]));
    }

    #[test]
    fn matrices_go_column_by_column() {
        let matrix = glam::mat2(glam::vec2(1.0, 2.0), glam::vec2(3.0, 4.0));
        assert_eq!(words(matrix), words([1.0f32, 2.0, 3.0, 4.0]));
    }

    #[test]
    #[cfg(target_pointer_width = "64")]
    fn a_wide_usize_is_refused() {
        assert_eq!(words((1usize, 1usize << 32)), Err(1 << 32));
    }
}

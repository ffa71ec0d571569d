//! A form in words for any value, so that a buffer can hold it. Any words give a valid value.
//!
//! Scalars lie in order, in a word each or, if they may have 64 bits, in two. An enum is its
//! variant's index and then that variant's fields, with zeros up to the length of the longest.

use bytemuck::{Pod, Zeroable};
use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;

/// A `Pod` form of a value that has none: an enum, a `bool`, a tuple, or a struct that holds one.
///
/// Each scalar takes 4 bytes, or 8 if it is a `usize`, an `isize` or has 64 bits. An enum takes 4
/// more than its largest variant. Any bits give some valid `T`, and zeros give an enum's first variant.
///
/// ```
/// use kernelgraph::prelude::*;
///
/// #[gpu]
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// enum Shape {
///     Square(f32),
///     Rectangle { sides: Vec2 },
/// }
///
/// #[kernel]
/// fn stretch(#[each] shape: &mut Packed<Shape>) {
///     if let Shape::Square(side) = shape.get() {
///         *shape = Packed::new(Shape::Rectangle { sides: vec2(2.0 * side, side) });
///     }
/// }
///
/// fn main() -> kernelgraph::Result<()> {
///     let g = Graph::new(&Device::cpu());
///     let shape = g.upload(&[Packed::new(Shape::Square(3.0))]);
///     g.map(Stretch { shape });
///     let shape = g.read(shape);
///     assert_eq!(g.run()?[shape][0].get(), Shape::Rectangle { sides: vec2(6.0, 3.0) });
///     Ok(())
/// }
/// ```
#[repr(transparent)]
pub struct Packed<T: Packable> {
    words: T::Words,
}

impl<T: Packable> Packed<T> {
    /// Packs a value.
    #[must_use]
    pub fn new(value: T) -> Self {
        let mut packed = Self::zeroed();
        value.pack(packed.words_mut());
        packed
    }

    /// The value that it holds.
    #[must_use]
    pub fn get(&self) -> T {
        T::unpack(self.words())
    }

    pub(crate) fn words(&self) -> &[u32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    fn words_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }
}

impl<T: Packable> Clone for Packed<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Packable> Copy for Packed<T> {}

/// Shows the words, as a kernel does.
impl<T: Packable> fmt::Debug for Packed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Packed").field("words", &self.words()).finish()
    }
}

// SAFETY: `Packable` promises that the one field is laid out as an array of `u32`.
unsafe impl<T: Packable> Zeroable for Packed<T> {}

// SAFETY: as above.
unsafe impl<T: Packable> Pod for Packed<T> {}

/// What a [`Packed`] can hold: whatever a kernel takes by value. `#[gpu]` implements it.
///
/// # Safety
///
/// `Words` has the size and the alignment of an array of `u32`, no padding, and no invalid bits.
/// Nothing but `#[gpu]` should implement this trait.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be packed",
    note = "`Packed` holds scalars, arrays, tuples, `Option`, glam's types, and `#[gpu]` structs and enums"
)]
pub unsafe trait Packable: Sized + 'static {
    #[doc(hidden)]
    type Words: Copy + Send + Sync + 'static;

    /// `words` are zeros, and exactly as many as it takes.
    #[doc(hidden)]
    fn pack(&self, words: &mut [u32]);

    #[doc(hidden)]
    fn unpack(words: &[u32]) -> Self;
}

/// The words of one part, and then those of another.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Both<A, B>(A, B);

/// Room for the words of either of two variants.
#[repr(C)]
#[derive(Clone, Copy)]
pub union Either<A: Copy, B: Copy> {
    first: A,
    second: B,
}

pub const fn word_count<T: Packable>() -> usize {
    size_of::<T::Words>() / size_of::<u32>()
}

/// Packs a part at the front of `words`, and steps past it.
pub fn put<T: Packable>(part: &T, words: &mut &mut [u32]) {
    let (own, rest) = std::mem::take(words).split_at_mut(word_count::<T>());
    part.pack(own);
    *words = rest;
}

/// Unpacks a part from the front of `words`, and steps past it.
pub fn take<T: Packable>(words: &mut &[u32]) -> T {
    let (own, rest) = words.split_at(word_count::<T>());
    *words = rest;
    T::unpack(own)
}

// SAFETY: it is one word.
unsafe impl Packable for u32 {
    type Words = Self;

    fn pack(&self, words: &mut [u32]) {
        words[0] = *self;
    }

    fn unpack(words: &[u32]) -> Self {
        words[0]
    }
}

/// Implements [`Packable`] by conversion to and from a type that has the same words.
macro_rules! packed_as {
    ($($($ty:ty),+ => $form:ty = |$value:ident| $to:expr, |$bits:ident| $from:expr;)*) => {$($(
        // SAFETY: the words are another `Packable`'s.
        unsafe impl Packable for $ty {
            type Words = <$form as Packable>::Words;

            #[inline]
            fn pack(&self, words: &mut [u32]) {
                let $value = *self;
                <$form>::pack(&$to, words);
            }

            #[inline]
            fn unpack(words: &[u32]) -> Self {
                let $bits = <$form>::unpack(words);
                $from
            }
        }
    )+)*};
}

packed_as! {
    () => [u32; 0] = |_unit| [], |_none| ();
    bool => u32 = |value| value.into(), |bits| bits != 0;
    u8, u16 => u32 = |value| value.into(), |bits| bits as Self;
    i8, i16, i32 => u32 = |value| value as u32, |bits| bits as Self;
    u64 => [u32; 2] = |value| [value as u32, (value >> 32) as u32],
        |bits| Self::from(bits[0]) | Self::from(bits[1]) << 32;
    i64, usize, isize => u64 = |value| value as u64, |bits| bits as Self;
    u128 => [u64; 2] = |value| [value as u64, (value >> 64) as u64],
        |bits| Self::from(bits[0]) | Self::from(bits[1]) << 64;
    i128 => u128 = |value| value as u128, |bits| bits as Self;
    half::f16, half::bf16 => u16 = |value| value.to_bits(), |bits| Self::from_bits(bits);
    f32 => u32 = |value| value.to_bits(), |bits| Self::from_bits(bits);
    f64 => u64 = |value| value.to_bits(), |bits| Self::from_bits(bits);
    Ordering => u32 = |value| (value as i32 + 1).cast_unsigned(), |variant| variant.cmp(&1);
    glam::Vec2 => [f32; 2] = |value| value.into(), |lanes| lanes.into();
    glam::Vec3, glam::Vec3A => [f32; 3] = |value| value.into(), |lanes| lanes.into();
    glam::Vec4 => [f32; 4] = |value| value.into(), |lanes| lanes.into();
    glam::IVec2 => [i32; 2] = |value| value.into(), |lanes| lanes.into();
    glam::IVec3 => [i32; 3] = |value| value.into(), |lanes| lanes.into();
    glam::IVec4 => [i32; 4] = |value| value.into(), |lanes| lanes.into();
    glam::UVec2 => [u32; 2] = |value| value.into(), |lanes| lanes.into();
    glam::UVec3 => [u32; 3] = |value| value.into(), |lanes| lanes.into();
    glam::UVec4 => [u32; 4] = |value| value.into(), |lanes| lanes.into();
    glam::BVec2 => [bool; 2] = |value| value.into(), |lanes| lanes.into();
    glam::BVec3 => [bool; 3] = |value| value.into(), |lanes| lanes.into();
    glam::BVec4 => [bool; 4] = |value| value.into(), |lanes| lanes.into();
    glam::Mat2 => [f32; 4] = |value| value.to_cols_array(), |all| Self::from_cols_array(&all);
    glam::Mat3, glam::Mat3A => [f32; 9] = |value| value.to_cols_array(),
        |all| Self::from_cols_array(&all);
    glam::Mat4 => [f32; 16] = |value| value.to_cols_array(), |all| Self::from_cols_array(&all);
    glam::Affine2 => [f32; 6] = |value| value.to_cols_array(), |all| Self::from_cols_array(&all);
    glam::Affine3, glam::Affine3A => [f32; 12] = |value| value.to_cols_array(),
        |all| Self::from_cols_array(&all);
    glam::Quat => [f32; 4] = |value| value.into(), |lanes| Self::from_array(lanes);
    glam::DVec2 => [f64; 2] = |value| value.into(), |lanes| lanes.into();
    glam::DVec3 => [f64; 3] = |value| value.into(), |lanes| lanes.into();
    glam::DVec4 => [f64; 4] = |value| value.into(), |lanes| lanes.into();
}

macro_rules! non_zero {
    ($($ty:ty)*) => {packed_as! {$(
        std::num::NonZero<$ty> => $ty = |value| value.get(),
            |bits| Self::new(bits).unwrap_or(const { Self::new(1).unwrap() });
    )*}};
}

non_zero!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

// SAFETY: the words are another `Packable`'s.
#[cfg(feature = "num-complex")]
unsafe impl<T: Packable> Packable for num_complex::Complex<T> {
    type Words = [T::Words; 2];

    fn pack(&self, mut words: &mut [u32]) {
        put(&self.re, &mut words);
        put(&self.im, &mut words);
    }

    fn unpack(mut words: &[u32]) -> Self {
        Self::new(take(&mut words), take(&mut words))
    }
}

// SAFETY: an array of runs of words is a run of words.
unsafe impl<T: Packable, const N: usize> Packable for [T; N] {
    type Words = [T::Words; N];

    fn pack(&self, mut words: &mut [u32]) {
        self.iter().for_each(|element| put(element, &mut words));
    }

    fn unpack(mut words: &[u32]) -> Self {
        std::array::from_fn(|_| take(&mut words))
    }
}

// SAFETY: `Both` puts no padding between runs of words.
unsafe impl<T: Packable> Packable for Option<T> {
    type Words = Both<u32, T::Words>;

    fn pack(&self, words: &mut [u32]) {
        if let Some(value) = self {
            words[0] = 1;
            value.pack(&mut words[1..]);
        }
    }

    fn unpack(words: &[u32]) -> Self {
        (words[0] != 0).then(|| T::unpack(&words[1..]))
    }
}

// SAFETY: as for `Option`, and every byte of an `Either` belongs to the longer of its runs.
unsafe impl<T: Packable, E: Packable> Packable for Result<T, E> {
    type Words = Both<u32, Either<T::Words, E::Words>>;

    fn pack(&self, mut words: &mut [u32]) {
        put(&self.is_err(), &mut words);
        match self {
            Ok(value) => put(value, &mut words),
            Err(error) => put(error, &mut words),
        }
    }

    fn unpack(mut words: &[u32]) -> Self {
        if take(&mut words) { Err(take(&mut words)) } else { Ok(take(&mut words)) }
    }
}

// SAFETY: the words are another `Packable`'s.
unsafe impl<T: Packable> Packable for Packed<T> {
    type Words = T::Words;

    fn pack(&self, words: &mut [u32]) {
        words.copy_from_slice(self.words());
    }

    fn unpack(words: &[u32]) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(words))
    }
}

// SAFETY: the words are another `Packable`'s.
unsafe impl<T: Packable> Packable for std::num::Wrapping<T> {
    type Words = T::Words;

    fn pack(&self, words: &mut [u32]) {
        self.0.pack(words);
    }

    fn unpack(words: &[u32]) -> Self {
        Self(T::unpack(words))
    }
}

// SAFETY: the words are another `Packable`'s.
unsafe impl<T: Packable> Packable for std::num::Saturating<T> {
    type Words = T::Words;

    fn pack(&self, words: &mut [u32]) {
        self.0.pack(words);
    }

    fn unpack(words: &[u32]) -> Self {
        Self(T::unpack(words))
    }
}

// SAFETY: it is no words.
unsafe impl<T: ?Sized + 'static> Packable for PhantomData<T> {
    type Words = [u32; 0];

    fn pack(&self, _: &mut [u32]) {}

    fn unpack(_: &[u32]) -> Self {
        Self
    }
}

/// Implements [`Packable`] for the tuple of all the listed types, and for each shorter one.
macro_rules! tuples {
    () => {};
    ($first:ident $head:ident $(, $ty:ident $field:ident)*) => {
        // SAFETY: `Both` puts no padding between runs of words.
        unsafe impl<$first: Packable, $($ty: Packable),*> Packable for ($first, $($ty),*) {
            type Words = Both<$first::Words, <($($ty,)*) as Packable>::Words>;

            #[inline]
            fn pack(&self, mut words: &mut [u32]) {
                let ($head, $($field),*) = self;
                put($head, &mut words);
                $(put($field, &mut words);)*
            }

            #[inline]
            fn unpack(mut words: &[u32]) -> Self {
                (take::<$first>(&mut words), $(take::<$ty>(&mut words)),*)
            }
        }
        tuples!($($ty $field),*);
    };
}

tuples!(A a, B b, C c, D d, E e, F f, G g, H h, I i, J j, K k, L l);

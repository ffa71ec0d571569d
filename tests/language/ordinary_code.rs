//! Code as people write it for the CPU, with nothing added but `#[gpu]`.

use crate::oracle::agree;
use kernelgraph::prelude::*;

#[gpu]
mod checksums {
    use core::hash::Hasher;

    const fn make_table(polynomial: u32) -> [u32; 256] {
        let mut table = [0; 256];
        let mut n = 0;
        while n < table.len() {
            let (mut c, mut k) = (n as u32, 0);
            while k < u8::BITS {
                c = (c >> 1) ^ (polynomial & (c & 1).wrapping_neg());
                k += 1;
            }
            table[n] = c;
            n += 1;
        }
        table
    }

    pub struct Crc<const POLYNOMIAL: u32>(u32);

    impl<const POLYNOMIAL: u32> Crc<POLYNOMIAL> {
        const TABLE: &'static [u32; 256] = &make_table(POLYNOMIAL);

        pub fn checksum<D: AsRef<[u8]>>(data: D) -> u32 {
            let mut crc = Self(!0);
            crc.write(data.as_ref());
            u32::try_from(crc.finish()).expect("a CRC has 32 bits")
        }
    }

    impl<const POLYNOMIAL: u32> Hasher for Crc<POLYNOMIAL> {
        fn write(&mut self, bytes: &[u8]) {
            for b in bytes {
                self.0 = Self::TABLE[usize::from(self.0 as u8 ^ b)] ^ (self.0 >> 8);
            }
        }

        fn finish(&self) -> u64 {
            u64::from(!self.0)
        }
    }

    pub type Ieee = Crc<0xedb8_8320>;

    pub fn mix(mut input: &[u8], seed: u64) -> u64 {
        let mut acc = seed.wrapping_add(input.len() as u64);
        while let Some((word, rest)) = input.split_first_chunk() {
            let wide =
                u128::from(acc ^ u64::from(u32::from_le_bytes(*word))) * 0x9e37_79b9_7f4a_7c15;
            (acc, input) = (wide as u64 ^ (wide >> 64) as u64, rest);
        }
        let mut tail = [0u8; size_of::<u32>()];
        tail[..input.len()].copy_from_slice(input);
        match input {
            [] => acc,
            [only] => acc ^ *only as u64,
            [_, ..] => acc.carrying_mul_add(3, u32::from_be_bytes(tail).into(), 1).0,
        }
    }
}

agree!(checksums_agree(a: u32, b: u32) -> u32 => {
    checksums::Ieee::checksum("123456789") ^ checksums::Ieee::checksum(a.to_be_bytes());
    checksums::mix(&[a.to_le_bytes(), b.to_le_bytes()].as_flattened()[b as usize % 8..], a.into());
});

#[gpu]
mod fixed {
    use core::fmt;
    use core::iter::Sum;
    use core::num::TryFromIntError;
    use core::ops::{Add, AddAssign, Mul, Neg};

    macro_rules! fixed {
        ($(#[$meta:meta])* $vis:vis struct $name:ident($raw:ty, $wide:ty, $bits:expr);) => {
            $(#[$meta])*
            #[doc = concat!("It is kept as a `", stringify!($raw), "`.")]
            #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
            $vis struct $name($raw);

            impl $name {
                pub const NAME: &'static str = stringify!($name);
                pub const FRACTION: u32 = $bits;
                pub const ONE: Self = Self(1 << Self::FRACTION);
                const FITS: () = assert!($bits < <$raw>::BITS, concat!(stringify!($name), " is too fine"));

                #[inline]
                #[must_use]
                pub const fn from_bits(bits: $raw) -> Self {
                    let () = Self::FITS;
                    Self(bits)
                }

                pub const fn to_bits(self) -> $raw {
                    self.0
                }

                pub fn checked_mul(self, rhs: Self) -> Result<Self, TryFromIntError> {
                    let product = <$wide>::from(self.0).strict_mul(rhs.0.into()) >> $bits;
                    product.try_into().map(Self)
                }
            }

            impl Add for $name {
                type Output = Self;
                fn add(self, rhs: Self) -> Self::Output {
                    Self(self.0.saturating_add(rhs.0))
                }
            }
            impl AddAssign<&$name> for $name {
                fn add_assign(&mut self, rhs: &$name) {
                    *self = *self + *rhs;
                }
            }
            impl Neg for $name {
                type Output = Self;
                fn neg(self) -> Self {
                    Self(self.0.checked_neg().unwrap_or(<$raw>::MAX))
                }
            }
            impl<T: Into<$name>> Mul<T> for $name {
                type Output = Self;
                fn mul(self, rhs: T) -> Self {
                    self.checked_mul(rhs.into()).unwrap_or_else(|_| -Self::ONE)
                }
            }
            impl From<f32> for $name {
                fn from(x: f32) -> Self {
                    Self((x * Self::ONE.0 as f32).round() as _)
                }
            }
            impl<'a> Sum<&'a Self> for $name {
                fn sum<I: Iterator<Item = &'a Self>>(iter: I) -> Self {
                    iter.fold(Self::default(), |mut total, x| {
                        total += x;
                        total
                    })
                }
            }
            impl fmt::Debug for $name {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    write!(f, "{}({})", Self::NAME, self.0)
                }
            }
        };
    }

    fixed! {
        /// Sixteen bits on each side of the point.
        pub struct Q16(i32, i64, 8 + 8);
    }
}
use fixed::Q16;

agree!(fixed_point_agrees(a: i32, b: i32) -> i32 => {
    (Q16::from_bits(a) * Q16::from_bits(b) * 0.25f32).to_bits();
    [a, b].map(Q16::from_bits).iter().sum::<Q16>().clamp(-Q16::ONE, Q16::ONE).to_bits();
});

#[gpu]
mod generators {
    use std::ops::{Bound, RangeBounds};

    pub trait Generator {
        fn next_u32(&mut self) -> u32;

        fn fill_bytes(&mut self, dest: &mut [u8]) {
            let mut chunks = dest.chunks_exact_mut(4);
            for chunk in &mut chunks {
                chunk.copy_from_slice(&self.next_u32().to_le_bytes());
            }
            let rest = chunks.into_remainder();
            let n = rest.len();
            rest.copy_from_slice(&self.next_u32().to_le_bytes()[..n]);
        }

        fn within(&mut self, range: impl RangeBounds<u32>) -> u32 {
            let low = match range.start_bound() {
                Bound::Unbounded => 0,
                Bound::Included(&x) => x,
                Bound::Excluded(&x) => x + 1,
            };
            let high = match range.end_bound().cloned() {
                Bound::Unbounded => u32::MAX,
                Bound::Included(x) => x,
                Bound::Excluded(x) => x - 1,
            };
            debug_assert!(range.contains(&low), "empty range");
            low + ((u64::from(self.next_u32()) * (u64::from(high - low) + 1)) >> 32) as u32
        }

        fn shuffle<T>(&mut self, items: &mut [T]) {
            for i in (1..items.len()).rev() {
                items.swap(i, self.within(..=i as u32) as usize);
            }
        }
    }

    impl<G: Generator + ?Sized> Generator for &mut G {
        fn next_u32(&mut self) -> u32 {
            (**self).next_u32()
        }
    }

    pub trait Seedable: Sized {
        type Seed: Default + AsMut<[u8]>;

        fn from_seed(seed: Self::Seed) -> Self;

        fn from_generator(mut other: impl Generator) -> Self {
            let mut seed = Self::Seed::default();
            other.fill_bytes(seed.as_mut());
            Self::from_seed(seed)
        }
    }

    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Xorshift(pub core::num::Wrapping<u32>);

    impl Generator for Xorshift {
        fn next_u32(&mut self) -> u32 {
            let Self(x) = self;
            *x ^= *x << 13;
            *x ^= *x >> 17;
            *x += 1;
            x.0
        }
    }

    impl Seedable for Xorshift {
        type Seed = [u8; 6];

        fn from_seed(seed: Self::Seed) -> Self {
            Self(core::num::Wrapping(u32::from_le_bytes(seed[2..].try_into().unwrap())))
        }
    }

    pub fn play(a: u32, b: u32) -> u32 {
        let mut first = Xorshift(core::num::Wrapping(a));
        let mut second = Xorshift::from_generator(&mut first);
        let mut deck: [u8; 4] = core::array::from_fn(|i| i as _);
        second.shuffle(&mut deck);
        let (low, high) =
            deck.iter().fold((0, 0), |(low, high), &x| (high, low * 4 + u32::from(x)));
        first.within(b..) ^ second.within(low..low + high + 1)
    }
}

agree!(generators_agree(a: u32, b: u32) -> u32 => { generators::play(a, b); });

#[gpu]
mod marching {
    use core::ops::ControlFlow;
    use kernelgraph::glam::{Vec3, Vec3Swizzles};

    pub trait Field: Copy {
        fn distance(&self, p: Vec3) -> f32;

        fn moved(self, by: impl Into<Vec3>) -> impl Field {
            let by = by.into();
            move |p: Vec3| self.distance(p - by)
        }

        fn union<Other: Field>(self, other: Other) -> Union<Self, Other> {
            Union(self, other)
        }
    }

    impl<F: Fn(Vec3) -> f32 + Copy> Field for F {
        fn distance(&self, p: Vec3) -> f32 {
            self(p)
        }
    }

    #[derive(Clone, Copy)]
    pub struct Union<A, B>(A, B);

    impl<A: Field, B: Field> Field for Union<A, B> {
        fn distance(&self, p: Vec3) -> f32 {
            f32::min(Field::distance(&self.0, p), Field::distance(&self.1, p))
        }
    }

    #[derive(Clone, Copy)]
    pub struct Column {
        pub radius: f32,
    }

    impl Field for Column {
        fn distance(&self, p: Vec3) -> f32 {
            p.xz().abs().max_element() - self.radius
        }
    }

    pub fn march(x: f32, y: f32) -> f32 {
        let scene = Column { radius: 0.5 }.moved([0.0, 0.0, 4.0]).union(|p: Vec3| p.y + 1.0);
        let outcome = (0..8).try_fold(0.0f32, |t, _| match scene.distance(Vec3::new(x, y, t)) {
            ..1e-3 => ControlFlow::Break(t),
            d => ControlFlow::Continue(t + d),
        });
        outcome.break_value().unwrap_or(-1.0)
    }
}

agree!(marching_agrees(a: f32, b: f32) -> f32 => { marching::march(a, b); });

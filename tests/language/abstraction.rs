//! Methods, operators, traits, generics, closures and constants, all resolved at build.

use crate::oracle::agree;
use kernelgraph::prelude::*;

#[gpu]
mod complex {
    use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg};

    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Complex<T> {
        pub re: T,
        pub im: T,
    }

    impl<T> Complex<T> {
        pub const fn new(re: T, im: T) -> Self {
            Self { re, im }
        }
    }

    impl<T: Add<Output = T>> Add for Complex<T> {
        type Output = Self;
        fn add(self, rhs: Self) -> Self {
            Self::new(self.re + rhs.re, self.im.add(rhs.im))
        }
    }

    impl<T: AddAssign> AddAssign for Complex<T> {
        fn add_assign(&mut self, rhs: Self) {
            self.re += rhs.re;
            self.im += rhs.im;
        }
    }

    impl Mul for Complex<i32> {
        type Output = Self;
        fn mul(self, rhs: Self) -> Self {
            Self::new(self.re * rhs.re - self.im * rhs.im, self.re * rhs.im + self.im * rhs.re)
        }
    }

    impl Mul<Complex<i32>> for i32 {
        type Output = Complex<i32>;
        fn mul(self, rhs: Complex<i32>) -> Complex<i32> {
            Complex::new(self * rhs.re, self * rhs.im)
        }
    }

    impl Neg for &Complex<i32> {
        type Output = Complex<i32>;
        fn neg(self) -> Complex<i32> {
            Complex::new(-self.re, -self.im)
        }
    }

    impl From<i8> for Complex<i32> {
        fn from(re: i8) -> Self {
            Self::new(re.into(), 0)
        }
    }

    pub struct Ring<const N: usize>(pub [i32; N]);

    impl<const N: usize> Index<i32> for Ring<N> {
        type Output = i32;
        fn index(&self, at: i32) -> &i32 {
            &self.0[at.rem_euclid(N as i32) as usize]
        }
    }

    impl<const N: usize> IndexMut<i32> for Ring<N> {
        fn index_mut(&mut self, at: i32) -> &mut i32 {
            &mut self.0[at.rem_euclid(N as i32) as usize]
        }
    }
}
use complex::{Complex, Ring};

agree!(operators(a: i8, b: i8) -> i32 => {
    (Complex::new(a as i32, 1) * Complex::new(2, b as i32) + Complex::from(b)).re;
    (Complex::new(a as f32, 1.0) + Complex::default()).re; (3 * Complex::new(a as i32, 1)).re;
    (-&Complex::new(a as i32, 1)).re; Complex::new(a, b) == Complex::new(b, a);
    { let mut z: Complex<i32> = a.into(); z += Complex::new(1, b as i32); z.re * z.im };
    { let mut ring = Ring([1, 2, 3]); ring[a as i32] += 10; ring[b as i32] };
});

#[gpu]
mod monoid {
    pub trait Monoid {
        type Value: Copy;
        const IDENTITY: Self::Value;

        fn combine(a: Self::Value, b: Self::Value) -> Self::Value;

        fn all(items: &[Self::Value]) -> Self::Value {
            items.iter().fold(Self::IDENTITY, |total, &item| Self::combine(total, item))
        }
    }

    pub struct Largest;
    pub struct Total;

    impl Monoid for Largest {
        type Value = i8;
        const IDENTITY: i8 = i8::MIN;
        fn combine(a: i8, b: i8) -> i8 {
            a.max(b)
        }
    }

    impl Monoid for Total {
        type Value = f32;
        const IDENTITY: f32 = 0.0;
        fn combine(a: f32, b: f32) -> f32 {
            a + b
        }
    }

    /// `u8` has no `abs` of its own, and `i8`'s own comes first.
    pub trait Magnitude {
        fn abs(self) -> i32;
    }

    impl Magnitude for u8 {
        fn abs(self) -> i32 {
            1000
        }
    }

    impl Magnitude for i8 {
        fn abs(self) -> i32 {
            2000
        }
    }

    pub fn twice<M: Monoid>(x: M::Value) -> M::Value {
        M::combine(x, x)
    }

    pub fn magnitude<T: Magnitude>(x: T) -> i32 {
        x.abs()
    }
}
use monoid::{Largest, Magnitude, Monoid, Total, magnitude, twice};

#[gpu]
fn dot<T, const N: usize>(a: [T; N], b: [T; N]) -> T
where
    T: Copy + Default + std::ops::Add<Output = T> + std::ops::Mul<Output = T>,
{
    (0..N).fold(T::default(), |sum, i| sum + a[i] * b[i])
}

#[gpu]
fn pick<const FIRST: bool, T: PartialOrd>(a: T, b: T) -> T {
    if (a < b) == FIRST { a } else { b }
}

agree!(generics(a: i8, b: i8) -> i32 => {
    Largest::all(&[a, b, -9]); <Total as Monoid>::all(&[a as f32, 0.5, 0.5]); twice::<Total>(b as f32);
    (a as u8).abs(); (a | 1).abs(); Magnitude::abs(a); magnitude(a);
    dot([a as i32, 2], [3, b as i32]); dot([a as f32; 3], [2.0; 3]);
    pick::<true, _>(a, b); pick::<false, _>((a, 1), (b, 2)).1;
});

#[gpu]
fn apply_twice(f: impl Fn(i32) -> i32, x: i32) -> i32 {
    f(f(x))
}

#[gpu]
fn repeat<F: FnMut(usize)>(count: usize, mut f: F) {
    for i in 0..count {
        f(i);
    }
}

#[gpu]
fn adder(by: i32) -> impl Fn(i32) -> i32 {
    move |x| x + by
}

#[gpu]
fn evens(below: i32) -> impl Iterator<Item = i32> {
    (0..below).filter(|i| i % 2 == 0)
}

#[gpu]
fn negate(x: i32) -> i32 {
    -x - 1
}

agree!(closures(a: i8, b: i8) -> i32 => {
    apply_twice(|x| x * 2 + b as i32, a as i32); apply_twice(negate, a as i32);
    apply_twice(i32::abs, a as i32); apply_twice(adder(b as i32), a as i32); evens(a as i32).sum::<i32>();
    { let mut total = 0; repeat(a as u8 as usize % 9, |i| total += i); total };
    { let mut x = a as i32; let get = move || x; x += 1; get() * 1000 + x };
    { let mut n = 0; let mut tick = || { n += 1; n }; tick(); tick() * 10 + n };
    { let f = |x: i32| x + a as i32; apply_twice(&f, 1) + f(2) };
    { let outer = |x: i32| { let inner = |y| x * y; inner(2) + inner(b as i32) }; outer(a as i32) };
});

#[gpu]
mod constants {
    pub const fn fibonacci(n: u32) -> u32 {
        let (mut a, mut b, mut i) = (0, 1, 0);
        while i < n {
            (a, b) = (b, a + b);
            i += 1;
        }
        a
    }

    pub const SIDE: usize = fibonacci(5) as usize + 1;
    pub const SQUARES: [u32; SIDE] = {
        let (mut table, mut i) = ([0; SIDE], 0);
        while i < SIDE {
            table[i] = (i * i) as u32;
            i += 1;
        }
        table
    };
    pub const WEIGHTS: &[f32] = &[0.25, 0.5, 0.25];
    pub const SHIFT: u32 = 256usize.ilog2();

    #[cfg(target_endian = "little")]
    pub const ENDIAN: u32 = 1;
    #[cfg(not(target_endian = "little"))]
    pub const ENDIAN: u32 = 2;
}
use constants::*;

agree!(constants_are_evaluated(a: u8, b: u8) -> u32 => {
    fibonacci(a as u32 % 30); SQUARES[a as usize % SIDE]; [b; SIDE * 2].len(); SHIFT; ENDIAN;
    WEIGHTS.iter().map(|w| w * a as f32).sum::<f32>(); const { fibonacci(20) };
    cfg!(debug_assertions);
    { #[cfg(any())] let a = Vec::new(); a };
    { const LOCAL: u32 = 9; fn inner(x: u32) -> u32 { x + LOCAL } inner(b as u32) };
});

#[gpu]
mod namesakes {
    pub trait Scaled {
        fn pow(&self, n: u32) -> u32;
        fn max(&self, n: u32) -> u32;
    }

    impl Scaled for u32 {
        fn pow(&self, n: u32) -> u32 {
            self / 2 + n
        }
        fn max(&self, n: u32) -> u32 {
            self ^ n
        }
    }

    pub fn by_value<T: Scaled>(x: T) -> u32 {
        x.pow(1) ^ x.max(5).rotate_left(9)
    }

    pub fn by_unique_reference<T: Scaled>(x: &mut T) -> u32 {
        x.pow(1)
    }
}

agree!(a_bound_wins_over_the_arguments_own_method(a: u32, b: u32) -> u32 => {
    namesakes::by_value(a); namesakes::by_unique_reference(&mut { b }); a.pow(1);
});

#[gpu]
fn hypotenuse_squared<T: Into<u32>>(x: T, y: impl Into<u32>) -> u32 {
    x.into().pow(2) + y.into().pow(2)
}

agree!(a_bound_decides_a_conversion(a: u8, b: u8) -> u32 => {
    hypotenuse_squared(a, b); hypotenuse_squared(a > b, u16::from(b));
});

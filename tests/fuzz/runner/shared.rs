//! The types and functions that random kernels use. `generator/types.rs` describes the structs.
//!
//! None of this overflows, since it is also built with checks.

use kernelgraph::gpu;

#[gpu]
pub mod shapes {
    #[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
    pub struct Point {
        pub x: i16,
        pub y: u32,
    }

    impl core::ops::Add for Point {
        type Output = Self;

        #[expect(clippy::suspicious_arithmetic_impl, reason = "swapped operands must show")]
        fn add(self, other: Self) -> Self {
            Self { x: self.x.wrapping_add(other.x), y: self.y.rotate_left(3) ^ other.y }
        }
    }

    #[derive(Clone, Copy, PartialEq, PartialOrd)]
    pub enum Shape {
        Empty,
        Dot(u8),
        Line { to: Point, width: u8 },
    }

    impl Shape {
        pub const fn of(bits: u32) -> Self {
            match bits % 3 {
                0 => Self::Empty,
                1 => Self::Dot((bits >> 2) as u8),
                _ => Self::Line { to: Point { x: bits as i16, y: bits >> 5 }, width: bits as u8 },
            }
        }

        pub fn digest(self) -> u32 {
            match self {
                Self::Empty => 1,
                Self::Dot(size) => u32::from(size) + 2,
                Self::Line { to, width } => ((to.x as u32) << 9) ^ to.y ^ u32::from(width),
            }
        }
    }

    pub fn choose<T>(first: bool, a: T, b: T) -> T {
        if first { a } else { b }
    }
}

#[gpu]
pub mod spans {
    #[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
    pub struct Span {
        pub start: usize,
        pub step: isize,
    }
}

#[gpu]
pub mod elements {
    use kernelgraph::bytemuck::{Pod, Zeroable};

    #[repr(C)]
    #[derive(Clone, Copy, Default, PartialEq, PartialOrd, Pod, Zeroable)]
    pub struct Texel {
        pub red: u8,
        pub tilt: i8,
        pub depth: u16,
    }

    #[repr(C)]
    #[derive(Clone, Copy, Default, PartialEq, PartialOrd, Pod, Zeroable)]
    pub struct Entry {
        pub key: u32,
        pub low: i16,
        pub high: u16,
        pub value: i32,
    }
}

#[gpu]
pub mod reals {
    #[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
    pub struct Sample {
        pub value: f32,
        pub count: u8,
    }

    /// Replaces a value near zero, and stirs the last bit of any other, so that a product that
    /// passes through here neither flushes nor fuses.
    pub fn settle_f32(x: f32) -> f32 {
        let bits = if x.abs() < 1e-30 { 0.75f32.to_bits() } else { x.to_bits() };
        f32::from_bits(bits ^ ((bits >> 1) & 1))
    }

    /// As `settle_f32`.
    pub fn settle_f64(x: f64) -> f64 {
        let bits = if x.abs() < 1e-290 { 0.75f64.to_bits() } else { x.to_bits() };
        f64::from_bits(bits ^ ((bits >> 1) & 1))
    }

    /// The bits of `x`, but for those that a device may choose in a NaN or a zero.
    pub fn digest_f32(x: f32) -> u32 {
        match x.to_bits() << 1 {
            0 => 0,
            0xff00_0001.. => 1,
            _ => x.to_bits(),
        }
    }

    /// As `digest_f32`.
    pub fn digest_f64(x: f64) -> u32 {
        match x.to_bits() << 1 {
            0 => 0,
            0xffe0_0000_0000_0001.. => 1,
            _ => (x.to_bits() >> 32) as u32 ^ (x.to_bits() as u32).wrapping_mul(3),
        }
    }
}

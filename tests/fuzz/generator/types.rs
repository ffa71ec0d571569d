//! The types of the random kernels, with their literals.

use crate::Generator;
use std::fmt;

#[derive(Clone, PartialEq)]
pub enum Ty {
    Integer {
        signed: bool,
        bits: u32,
    },
    Bool,
    Array(Box<Ty>),
    Tuple(Box<Ty>, Box<Ty>),
    Option(Box<Ty>),
    /// The struct of that name in `shared`.
    Point,
    /// The enum of that name in `shared`.
    Shape,
}

impl Ty {
    pub const U8: Self = Self::Integer { signed: false, bits: 8 };
    pub const I16: Self = Self::Integer { signed: true, bits: 16 };
    pub const U32: Self = Self::Integer { signed: false, bits: 32 };

    /// A `u32` expression that depends on all of `value`.
    pub fn digest(&self, value: &str) -> String {
        match self {
            Self::Integer { bits: 64, .. } => format!("(({value} >> 29) ^ {value}) as u32"),
            Self::Integer { .. } | Self::Bool => format!("{value} as u32"),
            Self::Array(element) => {
                format!("{value}.iter().fold(0u32, |sum, &it| sum * 7 + {})", element.digest("it"))
            }
            Self::Tuple(a, b) => format!(
                "({} * 3 + {})",
                a.digest(&format!("({value}).0")),
                b.digest(&format!("({value}).1"))
            ),
            Self::Option(inner) => format!("{value}.map_or(5, |it| {})", inner.digest("it")),
            Self::Point | Self::Shape => format!("{value}.digest()"),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer { signed, bits } => {
                write!(f, "{}{bits}", if *signed { 'i' } else { 'u' })
            }
            Self::Bool => write!(f, "bool"),
            Self::Array(element) => write!(f, "[{element}; 4]"),
            Self::Tuple(a, b) => write!(f, "({a}, {b})"),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Point => write!(f, "Point"),
            Self::Shape => write!(f, "Shape"),
        }
    }
}

impl Generator {
    pub fn integer(&mut self) -> Ty {
        Ty::Integer {
            signed: self.rng.u32(..5) < 2,
            bits: self.pick(&[8, 8, 16, 32, 32, 32, 32, 64]),
        }
    }

    pub fn ty(&mut self, depth: u32) -> Ty {
        match self.rng.u32(..if depth == 0 { 7 } else { 13 }) {
            0..=5 => self.integer(),
            6 => Ty::Bool,
            7 | 8 => Ty::Array(self.ty(depth - 1).into()),
            9 => Ty::Tuple(self.ty(depth - 1).into(), self.ty(0).into()),
            10 => Ty::Option(self.ty(depth - 1).into()),
            11 => Ty::Point,
            _ => Ty::Shape,
        }
    }

    /// Digits that fit the integer type, often from its edges.
    pub fn number(&mut self, ty: &Ty) -> i128 {
        let Ty::Integer { signed, bits } = *ty else { return 0 };
        let (least, most) =
            if signed { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) };
        match self.rng.u32(..6) {
            0 => self.pick(&[least, most, most - 1, least + 1, most / 2 + 1]),
            1 => self.rng.i128(least..=most),
            2 => 1 << self.rng.u32(..bits - 1),
            _ => self.rng.i128(-3..34).max(least),
        }
    }
}

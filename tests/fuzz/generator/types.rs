//! The types of the random kernels, with their literals and digests.

use crate::scope::Generator;
use std::fmt;

#[derive(Clone, PartialEq)]
pub enum Ty {
    Integer(Integer),
    Float {
        bits: u32,
    },
    Bool,
    Array(Box<Ty>, usize),
    Tuple(Box<Ty>, Box<Ty>),
    Option(Box<Ty>),
    Struct(&'static Struct),
    /// The enum of that name in `runner/shared.rs`.
    Shape,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Integer {
    pub signed: bool,
    pub bits: u32,
    /// `usize` or `isize`.
    pub is_size: bool,
}

/// One of the structs in `runner/shared.rs`.
#[derive(PartialEq)]
pub struct Struct {
    pub name: &'static str,
    pub fields: &'static [(&'static str, Ty)],
}

pub static POINT: Struct = Struct { name: "Point", fields: &[("x", Ty::I16), ("y", Ty::U32)] };
static SPAN: Struct = Struct { name: "Span", fields: &[("start", Ty::USIZE), ("step", Ty::ISIZE)] };
static SAMPLE: Struct = Struct { name: "Sample", fields: &[("value", Ty::F32), ("count", Ty::U8)] };
static TEXEL: Struct =
    Struct { name: "Texel", fields: &[("red", Ty::U8), ("tilt", Ty::I8), ("depth", Ty::U16)] };
static ENTRY: Struct = Struct {
    name: "Entry",
    fields: &[("key", Ty::U32), ("low", Ty::I16), ("high", Ty::U16), ("value", Ty::I32)],
};

impl Integer {
    pub fn least(self) -> i128 {
        if self.signed { -1 << (self.bits - 1) } else { 0 }
    }

    pub fn most(self) -> i128 {
        (1 << (self.bits - u32::from(self.signed))) - 1
    }
}

impl Ty {
    pub const U8: Self = Self::integer(false, 8);
    pub const I8: Self = Self::integer(true, 8);
    pub const U16: Self = Self::integer(false, 16);
    pub const I16: Self = Self::integer(true, 16);
    pub const U32: Self = Self::integer(false, 32);
    pub const I32: Self = Self::integer(true, 32);
    pub const USIZE: Self = Self::Integer(Integer { signed: false, bits: 64, is_size: true });
    pub const ISIZE: Self = Self::Integer(Integer { signed: true, bits: 64, is_size: true });
    pub const F32: Self = Self::Float { bits: 32 };

    pub const fn integer(signed: bool, bits: u32) -> Self {
        Self::Integer(Integer { signed, bits, is_size: false })
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Integer(_))
    }

    /// A `u32` expression that depends on all of the place `value`.
    pub fn digest(&self, value: &str) -> String {
        match self {
            Self::Integer(Integer { bits: 64, .. }) => {
                format!("(({value} >> 32) as u32 ^ ({value} as u32).wrapping_mul(3))")
            }
            Self::Integer(_) | Self::Bool => format!("({value} as u32)"),
            Self::Float { .. } => format!("digest_{self}({value})"),
            Self::Array(element, _) => format!(
                "{value}.iter().fold(0u32, |sum, &it| {})",
                mix(["sum".into(), element.digest("it")])
            ),
            Self::Tuple(a, b) => {
                mix([a.digest(&format!("({value}).0")), b.digest(&format!("({value}).1"))])
            }
            Self::Option(inner) => format!("{value}.map_or(5u32, |it| {})", inner.digest("it")),
            Self::Struct(it) => {
                mix(it.fields.iter().map(|(name, ty)| ty.digest(&format!("{value}.{name}"))))
            }
            Self::Shape => format!("{value}.digest()"),
        }
    }

    /// A value that depends on the `u32` variable `word`. It is a constant expression if `word` is.
    pub fn spread(&self, word: &str) -> String {
        let turned = |turn: usize| format!("({word} >> {})", 3 * turn + 1);
        match self {
            Self::Integer(Integer { bits: 64, .. }) => {
                format!("(({word} as {self}) << 27 ^ {word} as {self})")
            }
            Self::Integer(_) | Self::Float { .. } => format!("({word} as {self})"),
            Self::Bool => format!("({word} & 4 == 0)"),
            Self::Array(element, len) => {
                let elements: Vec<_> = (0..*len).map(|at| element.spread(&turned(at))).collect();
                format!("[{}]", elements.join(", "))
            }
            Self::Tuple(a, b) => format!("({}, {})", a.spread(word), b.spread(&turned(1))),
            Self::Option(inner) => {
                format!("(if {word} % 3 == 0 {{ None }} else {{ Some({}) }})", inner.spread(word))
            }
            Self::Struct(it) => {
                let mut fields = String::new();
                for (at, (name, ty)) in it.fields.iter().enumerate() {
                    fields += &format!("{name}: {}, ", ty.spread(&turned(at)));
                }
                format!("({} {{ {fields}}})", it.name)
            }
            Self::Shape => format!("Shape::of({word})"),
        }
    }
}

/// One `u32` expression that depends on each of several.
pub fn mix(words: impl IntoIterator<Item = String>) -> String {
    let add = |sum, word| format!("{sum}.wrapping_mul(31).wrapping_add({word})");
    words.into_iter().reduce(add).unwrap_or_else(|| "0u32".into())
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(Integer { signed, bits, is_size }) => {
                let sign = if *signed { 'i' } else { 'u' };
                if *is_size { write!(f, "{sign}size") } else { write!(f, "{sign}{bits}") }
            }
            Self::Float { bits } => write!(f, "f{bits}"),
            Self::Bool => write!(f, "bool"),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Tuple(a, b) => write!(f, "({a}, {b})"),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Struct(it) => write!(f, "{}", it.name),
            Self::Shape => write!(f, "Shape"),
        }
    }
}

impl Generator {
    fn fixed_width_integer(&mut self) -> Ty {
        let is_wide = self.style.has_wide_integers && self.one_in(3);
        let bits = if is_wide { 64 } else { self.pick(&[8, 8, 16, 32, 32, 32]) };
        Ty::integer(self.rng.u32(..5) < 2, bits)
    }

    pub fn integer(&mut self) -> Ty {
        if self.style.has_sizes && self.rng.u32(..5) < 3 {
            return self.pick(&[Ty::USIZE, Ty::USIZE, Ty::ISIZE]);
        }
        self.fixed_width_integer()
    }

    pub fn float(&mut self) -> Ty {
        Ty::Float { bits: if self.style.has_doubles && self.rng.bool() { 64 } else { 32 } }
    }

    pub fn ty(&mut self, depth: u32) -> Ty {
        match self.rng.u32(..if depth == 0 { 7 } else { 13 }) {
            0..=4 if self.style.has_floats => self.float(),
            0..=5 => self.integer(),
            6 => Ty::Bool,
            7 | 8 => Ty::Array(self.ty(depth - 1).into(), 4),
            9 => Ty::Tuple(self.ty(depth - 1).into(), self.ty(0).into()),
            10 => Ty::Option(self.ty(depth - 1).into()),
            11 if self.style.has_floats => Ty::Struct(&SAMPLE),
            11 if self.style.has_sizes => Ty::Struct(&SPAN),
            11 => Ty::Struct(&POINT),
            _ => Ty::Shape,
        }
    }

    /// A type that a buffer can hold, and that any bytes are a value of.
    pub fn element(&mut self) -> Ty {
        if !self.style.has_buffers {
            return Ty::U32;
        }
        match self.rng.u32(..8) {
            0..=4 => self.fixed_width_integer(),
            5 | 6 => Ty::Array(self.fixed_width_integer().into(), self.pick(&[2, 3, 3, 4, 5])),
            _ => Ty::Struct(self.pick(&[&TEXEL, &ENTRY])),
        }
    }

    /// Digits that fit the integer type, often from its edges.
    pub fn number(&mut self, ty: &Ty) -> i128 {
        let Ty::Integer(mut integer) = *ty else { return 0 };
        // The compiler keeps a size in 32 bits where it can, so that edge matters more.
        if integer.is_size && !self.one_in(3) {
            integer.bits = 32;
        }
        let (least, most) = (integer.least(), integer.most());
        match self.rng.u32(..7) {
            0 => self.pick(&[least, most, most - 1, least + 1, most / 2 + 1]),
            1 => self.rng.i128(least..=most),
            2 => 1 << self.rng.u32(..integer.bits - 1),
            3 => most.min(self.pick(&[0x7f, 0xff, 0xffff, 0x7fff_ffff, 0xffff_ffff, 1 << 32])),
            _ => self.rng.i128(-3..34).max(least),
        }
    }
}

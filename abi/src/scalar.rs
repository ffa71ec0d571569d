//! The scalar types of a kernel.

/// `Usize` and `Isize` have 64 bits, as on the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    U8,
    U16,
    U32,
    U64,
    Usize,
    I8,
    I16,
    I32,
    I64,
    Isize,
    /// Storage only: it is moved, cast and bitcast, never computed with.
    F16,
    F32,
    F64,
}

impl Scalar {
    pub const ALL: [Self; 14] = {
        use Scalar::*;
        [Bool, U8, U16, U32, U64, Usize, I8, I16, I32, I64, Isize, F16, F32, F64]
    };

    /// The name that Rust gives it.
    pub fn name(self) -> &'static str {
        [
            "bool", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f16",
            "f32", "f64",
        ][self as usize]
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::U8 | Self::I8 => 8,
            Self::U16 | Self::I16 | Self::F16 => 16,
            Self::U32 | Self::I32 | Self::F32 => 32,
            Self::U64 | Self::I64 | Self::F64 | Self::Usize | Self::Isize => 64,
        }
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64 | Self::Usize)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::Isize)
    }

    pub fn is_integer(self) -> bool {
        self.is_unsigned() || self.is_signed()
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub fn is_pointer_sized(self) -> bool {
        matches!(self, Self::Usize | Self::Isize)
    }

    /// How many words it takes in a report, the low one first.
    pub fn word_count(self) -> usize {
        if self.bits() == 64 { 2 } else { 1 }
    }

    /// The same as a parameter. A `usize` or an `isize` takes one, and a wider value is an error.
    pub fn launch_word_count(self) -> usize {
        if self.is_pointer_sized() { 1 } else { self.word_count() }
    }
}

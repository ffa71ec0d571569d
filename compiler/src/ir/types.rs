//! The IR's types and constants. Equal types compare equal, whichever function made them.

use std::rc::Rc;

/// `Usize` and `Isize` are 32 bits wide on a GPU and 64 in the CPU twin and in constants, so
/// whatever folds them must know its target.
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

/// The width of `usize` and `isize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Gpu,
    Host,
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

    pub fn bits(self, target: Target) -> u32 {
        match self {
            Self::Bool => 1,
            Self::U8 | Self::I8 => 8,
            Self::U16 | Self::I16 | Self::F16 => 16,
            Self::U32 | Self::I32 | Self::F32 => 32,
            Self::Usize | Self::Isize if target == Target::Gpu => 32,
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
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Scalar(Scalar),
    /// Found only in buffers and shared memory.
    Atomic(Scalar),
    /// The length may be zero.
    Array(Rc<Type>, u32),
    /// Structs, tuples and glam's types; also enums, as a `u32` variant index followed by the
    /// fields of every variant.
    Struct(Rc<Struct>),
    /// A cooperative matrix: held in values, locals and local arrays only.
    Matrix(Matrix),
}

impl Type {
    pub fn as_scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) => Some(*scalar),
            _ => None,
        }
    }

    /// The size and alignment in bytes that `#[repr(C)]` gives it on the host.
    pub fn layout(&self) -> Layout {
        match self {
            Self::Scalar(scalar) | Self::Atomic(scalar) => {
                let size = u64::from(scalar.bits(Target::Host).div_ceil(8));
                Layout { size, align: size }
            }
            Self::Array(element, len) => {
                let Layout { size, align } = element.layout();
                Layout { size: size.saturating_mul(u64::from(*len)), align }
            }
            Self::Struct(fields) => fields.layout,
            Self::Matrix(matrix) => {
                Self::Array(Rc::new(Self::Scalar(matrix.scalar)), matrix.side * matrix.side)
                    .layout()
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

/// It may have no fields.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Struct {
    pub name: String,
    pub fields: Vec<Field>,
    pub layout: Layout,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    /// In bytes, as on the host.
    pub offset: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Matrix {
    pub scalar: Scalar,
    /// 8 or 16.
    pub side: u32,
    pub role: MatrixRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatrixRole {
    Left,
    Right,
    Accumulator,
}

/// A scalar's bits, zero-extended from its width on the host. A GPU keeps the low half of a
/// `usize` or `isize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    pub scalar: Scalar,
    pub bits: u64,
}

impl Literal {
    /// `value`, wrapped to the type.
    pub fn integer(scalar: Scalar, value: i128) -> Self {
        Self { scalar, bits: value as u64 & u64::MAX >> (64 - scalar.bits(Target::Host)) }
    }

    pub fn bool(value: bool) -> Self {
        Self::integer(Scalar::Bool, value.into())
    }

    /// The number that an integer or a `bool` stands for.
    pub fn to_integer(self, target: Target) -> i128 {
        let unused = 64 - self.scalar.bits(target);
        if self.scalar.is_signed() {
            i128::from((self.bits << unused).cast_signed() >> unused)
        } else {
            i128::from(self.bits << unused >> unused)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Scalar(Literal),
    /// A struct's fields or an array's elements.
    Composite(Vec<Constant>),
}

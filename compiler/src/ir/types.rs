//! The IR's types and constants. Equal types compare equal, whichever function made them.

use std::rc::Rc;

pub use kernelgraph_abi::Scalar;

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

    /// Whether it is a float or holds one. A cooperative matrix does not count.
    pub fn has_floats(&self) -> bool {
        match self {
            Self::Scalar(scalar) | Self::Atomic(scalar) => scalar.is_float(),
            Self::Array(element, _) => element.has_floats(),
            Self::Struct(fields) => fields.fields.iter().any(|field| field.ty.has_floats()),
            Self::Matrix(_) => false,
        }
    }

    /// How many words the host sends for it by value.
    pub fn launch_word_count(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.launch_word_count(),
            _ => self.launch_words_before(self.part_count().unwrap_or(0)),
        }
    }

    /// How many of those precede this field or element.
    pub fn launch_words_before(&self, index: u32) -> usize {
        match self {
            Self::Array(element, _) => element.launch_word_count().saturating_mul(index as usize),
            Self::Struct(it) => {
                it.fields[..index as usize].iter().map(|it| it.ty.launch_word_count()).sum()
            }
            Self::Scalar(_) | Self::Atomic(_) | Self::Matrix(_) => 0,
        }
    }

    /// The size and alignment in bytes that `#[repr(C)]` gives it on the host.
    pub fn layout(&self) -> Layout {
        match self {
            Self::Scalar(scalar) | Self::Atomic(scalar) => {
                let size = u64::from(scalar.bits().div_ceil(8));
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

impl Struct {
    /// Lays the fields out as `#[repr(C, align(..))]` does, unless the size would pass 64 bits.
    pub fn in_order(name: String, parts: Vec<(String, Type)>, mut align: u64) -> Option<Self> {
        let (mut fields, mut end) = (Vec::new(), 0_u64);
        for (name, ty) in parts {
            let layout = ty.layout();
            let offset = end.checked_next_multiple_of(layout.align)?;
            (end, align) = (offset.checked_add(layout.size)?, align.max(layout.align));
            fields.push(Field { name, ty, offset });
        }
        let layout = Layout { size: end.checked_next_multiple_of(align)?, align };
        Some(Self { name, fields, layout })
    }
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

/// A scalar's bits, zero-extended from its width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal {
    pub scalar: Scalar,
    pub bits: u64,
}

impl Literal {
    /// `value`, wrapped to the type.
    pub fn integer(scalar: Scalar, value: i128) -> Self {
        Self { scalar, bits: value as u64 & u64::MAX >> (64 - scalar.bits()) }
    }

    pub fn bool(value: bool) -> Self {
        Self::integer(Scalar::Bool, value.into())
    }

    /// The number that an integer or a `bool` stands for.
    pub fn to_integer(self) -> i128 {
        let unused = 64 - self.scalar.bits();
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
    /// A struct's fields or an array's elements. Copies of a table share them.
    Composite(Rc<Vec<Constant>>),
}

impl Constant {
    /// A scalar has none.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Scalar(_) => &[],
            Self::Composite(parts) => parts,
        }
    }
}

impl FromIterator<Constant> for Constant {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        Self::Composite(Rc::new(parts.into_iter().collect()))
    }
}

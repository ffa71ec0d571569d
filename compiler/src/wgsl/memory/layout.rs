//! Where the bytes of a place lie.

use crate::ir::{Operand, Scalar, Step, Target, Type};
use crate::wgsl::text::Code;
use std::rc::Rc;

/// The widest access, in bytes.
pub const WIDEST: u64 = 16;

/// A type with more scalars than this is moved in a loop.
const MOST_UNROLLED: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Rust's, byte for byte.
    Host,
    /// A word for each scalar, extended as its sign asks, and two for a 64-bit one.
    Words,
}

impl Layout {
    pub fn size(self, ty: &Type) -> u64 {
        match (self, ty) {
            (Self::Host, _) | (_, Type::Matrix(_)) => ty.layout().size,
            (_, Type::Scalar(scalar) | Type::Atomic(scalar)) => {
                u64::from(scalar.bits(Target::Gpu).max(32) / 8)
            }
            (_, Type::Array(element, len)) => self.size(element).saturating_mul((*len).into()),
            (_, Type::Struct(fields)) => {
                fields.fields.iter().map(|field| self.size(&field.ty)).fold(0, u64::saturating_add)
            }
        }
    }

    /// Of a field or an element.
    pub fn offset(self, ty: &Type, index: u32) -> u64 {
        match (self, ty) {
            (Self::Host, Type::Struct(fields)) => fields.fields[index as usize].offset,
            (Self::Words, Type::Struct(fields)) => {
                fields.fields[..index as usize].iter().map(|field| self.size(&field.ty)).sum()
            }
            _ => ty.part(index).map_or(0, |element| self.size(element) * u64::from(index)),
        }
    }
}

pub fn is_large(ty: &Type) -> bool {
    ty.leaf_count() > MOST_UNROLLED
}

/// Whether some scalar or atomic of `ty` passes `test`.
pub fn any_leaf(ty: &Type, test: &impl Fn(&Type) -> bool) -> bool {
    match ty {
        Type::Array(element, _) => any_leaf(element, test),
        Type::Struct(fields) => fields.fields.iter().any(|field| any_leaf(&field.ty, test)),
        _ => test(ty),
    }
}

pub fn array(element: Scalar, len: u64) -> Type {
    Type::Array(Rc::new(Type::Scalar(element)), len as u32)
}

/// The byte `rows * WIDEST + index * scale + offset` of some memory.
#[derive(Clone, Debug, Default)]
pub struct Address {
    /// Kept apart from `index`, so that drivers see which accesses to a vector's lanes share a base.
    rows: Option<Code>,
    index: Option<Code>,
    pub scale: u64,
    pub offset: u64,
    /// What lies past the first byte may lie past the end of the binding.
    pub overhangs: bool,
}

impl Address {
    /// Follows `path` through `ty`, and gives the type that it ends at. `code` writes an index.
    pub fn walk(
        mut self,
        layout: Layout,
        ty: &Type,
        path: &[Step],
        mut code: impl FnMut(Operand) -> Code,
    ) -> (Self, Type) {
        let mut ty = ty.clone();
        for step in path {
            let field = if let Step::Field(field) = step { *field } else { 0 };
            let Some(part) = ty.part(field).cloned() else { break };
            let part = match *step {
                Step::Run { count, .. } => Type::Array(Rc::new(part), count),
                _ => part,
            };
            self = match *step {
                Step::Field(_) => self.plus(layout.offset(&ty, field)),
                Step::Element { index, .. } | Step::Run { index, .. } => match index {
                    Operand::Literal(index) => {
                        self.plus(layout.size(&part).wrapping_mul(index.bits as u32 as u64))
                    }
                    Operand::Value(_) => self.indexed(&code(index), layout.size(&part)),
                },
            };
            ty = part;
        }
        (self, ty)
    }

    pub fn plus(&self, bytes: u64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self.clone() }
    }

    /// Replaces the parts that are worked out at run time.
    pub fn map(&self, mut change: impl FnMut(Code) -> Code) -> Self {
        let [rows, index] = [&self.rows, &self.index].map(|code| code.clone().map(&mut change));
        Self { rows, index, ..*self }
    }

    pub fn indexed(&self, index: &Code, stride: u64) -> Self {
        let starts_row = self.rows.is_none()
            && self.scale.is_multiple_of(WIDEST)
            && !stride.is_multiple_of(WIDEST);
        let (index, scale) = match &self.index {
            _ if stride == 0 => return self.clone(),
            Some(outer) if starts_row => {
                let rows = Some(outer.by("*", self.scale / WIDEST));
                return Self { rows, index: Some(index.clone()), scale: stride, ..*self };
            }
            None => (index.clone(), stride),
            Some(outer) => {
                let scale = gcd(self.scale, stride);
                (
                    outer.by("*", self.scale / scale).binary("+", &index.by("*", stride / scale)),
                    scale,
                )
            }
        };
        Self { index: Some(index), scale, ..self.clone() }
    }

    /// The size of the largest unit within which this byte's place is known now.
    pub fn alignment(&self) -> u64 {
        if self.index.is_some() { gcd(self.scale, WIDEST) } else { WIDEST }
    }

    /// The number of the unit that holds this byte.
    pub fn count(&self, unit: u64) -> Code {
        let Some(index) = &self.index else { return Code::number(self.offset / unit) };
        let grain = gcd(self.scale, unit);
        let rest =
            index.by("*", self.scale / grain).by("+", self.offset / grain).by("/", unit / grain);
        match &self.rows {
            Some(rows) => rows.by("*", WIDEST / unit).binary("+", &rest),
            None => rest,
        }
    }

    /// The number, within its unit, of the part that holds this byte.
    pub fn within(&self, unit: u64, part: u64) -> Result<u64, Code> {
        if self.alignment() >= unit {
            Ok(self.offset % unit / part)
        } else {
            Err(Self { rows: None, ..self.clone() }
                .count(part)
                .binary("%", &Code::number(unit / part)))
        }
    }
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

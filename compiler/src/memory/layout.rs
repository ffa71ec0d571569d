//! Where the bytes of a value lie.

use crate::ir::{Operand, Param, ParamKind, Scalar, Step, Type};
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
                u64::from(scalar.bits().max(32) / 8)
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

    /// Follows `path` through `ty`: how far each step goes, and the type that it ends at.
    pub fn follow(self, ty: &Type, path: &[Step]) -> (Vec<Move>, Type) {
        let (mut moves, mut ty) = (Vec::with_capacity(path.len()), ty.clone());
        for step in path {
            let field = if let Step::Field(field) = step { *field } else { 0 };
            let Some(mut part) = ty.part(field).cloned() else { break };
            if let Step::Run { count, .. } = *step {
                part = Type::Array(Rc::new(part), count);
            }
            moves.push(match *step {
                Step::Field(_) => Move::Bytes(self.offset(&ty, field)),
                Step::Element { index, .. } | Step::Run { index, .. } => match index {
                    Operand::Literal(index) => {
                        Move::Bytes(self.size(&part).wrapping_mul(index.bits as u32 as u64))
                    }
                    Operand::Value(_) => Move::Strides { count: index, stride: self.size(&part) },
                },
            });
            ty = part;
        }
        (moves, ty)
    }
}

/// How far one step of a path goes.
#[derive(Clone, Copy, Debug)]
pub enum Move {
    Bytes(u64),
    /// A number of elements that is known only at run time, each of `stride` bytes.
    Strides {
        count: Operand,
        stride: u64,
    },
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

/// An element's bytes, as the widest integers that they fill.
pub fn raw_type(size: u64) -> Type {
    let width = gcd(size, 4);
    array([Scalar::U8, Scalar::U16, Scalar::U32][width as usize / 2], size / width)
}

/// What a path from this parameter starts at.
pub fn root_type(param: &Param) -> Type {
    match param.kind {
        ParamKind::Slice(_) => Type::Array(Rc::new(param.ty.clone()), 0),
        _ => param.ty.clone(),
    }
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

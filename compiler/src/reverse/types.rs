//! Which parts of a type have a slope, and of what type that is.
//!
//! The IR holds a `bf16` as a struct of one `u16`. So a `u16` may have a slope too.

use crate::ir::{Literal, Operand, Scalar, Struct, Type};
use kernelgraph_abi::reverse::Precision;
use std::rc::Rc;

pub fn is_brain(ty: &Type) -> bool {
    let is_bits =
        |it: &Struct| matches!(&it.fields[..], [one] if one.ty == Type::Scalar(Scalar::U16));
    matches!(ty, Type::Struct(it) if it.name == "bf16" && is_bits(it))
}

/// The types of its floats, each once.
pub fn precisions(ty: &Type) -> Vec<Precision> {
    match ty {
        Type::Scalar(Scalar::F16) => vec![Precision::F16],
        Type::Scalar(Scalar::F32) | Type::Atomic(Scalar::F32) => vec![Precision::F32],
        Type::Scalar(Scalar::F64) => vec![Precision::F64],
        Type::Array(element, 1..) => precisions(element),
        Type::Struct(_) if is_brain(ty) => vec![Precision::Bf16],
        Type::Struct(it) => {
            let mut all: Vec<_> =
                it.fields.iter().flat_map(|field| precisions(&field.ty)).collect();
            all.sort_by_key(|precision| *precision as u8);
            all.dedup();
            all
        }
        _ => Vec::new(),
    }
}

pub fn can_have_slope(ty: &Type) -> bool {
    *ty == Type::Scalar(Scalar::U16) || !precisions(ty).is_empty()
}

/// Whether it holds an integer, counting the bits of a `bf16` as one.
pub fn has_integers(ty: &Type) -> bool {
    match ty {
        Type::Scalar(scalar) | Type::Atomic(scalar) => scalar.is_integer(),
        Type::Array(element, _) => has_integers(element),
        Type::Struct(it) => it.fields.iter().any(|field| has_integers(&field.ty)),
        Type::Matrix(_) => false,
    }
}

/// The same, leaving out the bits of a `bf16`.
pub fn has_plain_integers(ty: &Type) -> bool {
    match ty {
        Type::Array(element, _) => has_plain_integers(element),
        Type::Struct(it) => !is_brain(ty) && it.fields.iter().any(|it| has_plain_integers(&it.ty)),
        _ => has_integers(ty),
    }
}

/// Slopes of 16-bit floats are summed in `f32`.
pub fn slope_scalar(scalar: Scalar) -> Scalar {
    if matches!(scalar, Scalar::F16 | Scalar::U16) { Scalar::F32 } else { scalar }
}

pub fn slope_type(ty: &Type) -> Type {
    match ty {
        Type::Scalar(scalar) => Type::Scalar(slope_scalar(*scalar)),
        Type::Array(element, len) => Type::Array(slope_type(element).into(), *len),
        Type::Struct(it) => {
            let fields = it.fields.iter().map(|field| (field.name.clone(), slope_type(&field.ty)));
            let fields: Vec<_> = fields.collect();
            if fields.iter().zip(&it.fields).all(|(new, old)| new.1 == old.ty) {
                return ty.clone();
            }
            let wider = Struct::in_order(format!("{}Slope", it.name), fields, 1);
            Type::Struct(Rc::new(wider.expect("no variable is near 2^64 bytes")))
        }
        Type::Atomic(_) | Type::Matrix(_) => ty.clone(),
    }
}

/// The same layout, with plain numbers in place of atomics.
pub fn without_atomics(ty: &Type) -> Type {
    match ty {
        Type::Atomic(scalar) => Type::Scalar(*scalar),
        Type::Array(element, len) => Type::Array(without_atomics(element).into(), *len),
        _ => ty.clone(),
    }
}

/// `scalar` is `f32` or `f64`.
pub fn float(scalar: Scalar, value: f64) -> Operand {
    let bits =
        if scalar == Scalar::F64 { value.to_bits() } else { (value as f32).to_bits().into() };
    Operand::Literal(Literal { scalar, bits })
}

pub fn usize_of(value: u32) -> Operand {
    Operand::Literal(Literal::integer(Scalar::Usize, value.into()))
}

//! How values of each IR type are held in WGSL.
//!
//! A narrow integer is a 32-bit one, extended as its sign asks; an `f16` is its bits in a `u32`. An
//! array of those that fills whole words is packed into words. What is empty in Rust holds one
//! unused element. This is not the layout of memory, which `memory` keeps.

use super::text::{Code, Namer, Reads};
use super::wide;
use super::writer::{Feature, StructNames, Writer};
use crate::ir::{Constant, Literal, MatrixRole, Scalar, Struct, Type};
use kernelgraph_abi::{launch, markup::Choice};
use std::fmt::Write;
use std::rc::Rc;

/// A value, which need not be put together if it is only taken apart again.
#[derive(Clone, Debug)]
pub enum Value {
    Whole(Code),
    /// The fields of a struct, or the elements of an array as WGSL holds them.
    Parts(Vec<Value>),
}

impl Value {
    pub fn reads(&self) -> Reads {
        match self {
            Self::Whole(code) => code.reads,
            Self::Parts(parts) => parts.iter().map(Self::reads).fold(Reads::NOTHING, Reads::and),
        }
    }

    /// The weight of its heaviest part.
    pub fn weight(&self) -> u32 {
        match self {
            Self::Whole(code) => code.weight,
            Self::Parts(parts) => parts.iter().map(Self::weight).max().unwrap_or(0),
        }
    }
}

pub fn bits(scalar: Scalar) -> u32 {
    scalar.bits()
}

pub fn is_narrow(scalar: Scalar) -> bool {
    matches!(bits(scalar), 8 | 16)
}

/// The scalar of WGSL that holds it.
pub fn holder(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::U8 | Scalar::U16 | Scalar::F16 => Scalar::U32,
        Scalar::I8 | Scalar::I16 => Scalar::I32,
        _ => scalar,
    }
}

/// The element of a packed array, how many of them share a word, and the number of words.
pub fn packing(ty: &Type) -> Option<(Scalar, u32, u32)> {
    let Type::Array(element, len @ 1..) = ty else { return None };
    let scalar = element.as_scalar().filter(|&scalar| is_narrow(scalar))?;
    let per_word = 32 / bits(scalar);
    len.is_multiple_of(per_word).then_some((scalar, per_word, len / per_word))
}

/// The type of a [`Value::Parts`] entry.
pub fn held_part(ty: &Type, index: u32) -> Type {
    let part = ty.part(index).filter(|_| packing(ty).is_none());
    part.cloned().unwrap_or(Type::Scalar(Scalar::U32))
}

fn low_mask(scalar: Scalar) -> u32 {
    u32::MAX >> (32 - bits(scalar).max(8))
}

/// The narrow scalar or `bool` that starts `shift` bits into a word.
pub fn unpack(word: &Code, shift: &Code, scalar: Scalar) -> Code {
    let width = Code::number(bits(scalar).max(8).into());
    let field = match shift.is_number() {
        true => Code::call("extractBits", &[word.clone(), shift.clone(), width]),
        // `extractBits` must cope with any shift, which takes NVIDIA's driver a dozen instructions.
        false => word.binary(">>", shift).binary("&", &Code::mask(low_mask(scalar))),
    };
    match scalar {
        Scalar::Bool => field.binary("!=", &Code::number(0)),
        _ if scalar.is_signed() => sign_extend(&field.apply("i32"), scalar),
        _ => field,
    }
}

/// The `i8` or `i16` in the low bits of an `i32`. A signed `extractBits` would be shorter, but
/// NVIDIA's driver then takes the result to be small and positive, and divides it wrongly.
fn sign_extend(word: &Code, scalar: Scalar) -> Code {
    let unused = u64::from(32 - bits(scalar));
    word.by("<<", unused).by(">>", unused)
}

/// A narrow scalar or a `bool` as a `u32` with no other bits set.
pub fn low_bits(code: &Code, scalar: Scalar) -> Code {
    match code.literal {
        Some(literal) => Code::number(literal.bits),
        None if scalar == Scalar::Bool => code.clone().apply("u32"),
        None if scalar.is_signed() => {
            code.clone().apply("u32").binary("&", &Code::mask(low_mask(scalar)))
        }
        None => code.clone(),
    }
}

/// Narrow scalars, each at a shift in bits, as one word; and the mask of the bits that they take.
pub fn pack(fields: &[(u32, Scalar, Code)]) -> (Code, u32) {
    let (mut fixed, mut mask, mut word) = (0, 0, None::<Code>);
    for (shift, scalar, code) in fields {
        mask |= low_mask(*scalar) << shift;
        if let Some(literal) = code.literal {
            fixed |= (literal.bits as u32) << shift;
        } else {
            let field = low_bits(code, *scalar).by("<<", (*shift).into());
            word = Some(word.map_or(field.clone(), |word| word.binary("|", &field)));
        }
    }
    let mut constant = Code::mask(fixed);
    constant.literal = Some(Literal::integer(Scalar::U32, fixed.into()));
    (word.map_or(constant, |word| word.by("|", fixed.into())), mask)
}

impl Writer {
    pub fn scalar_name(&mut self, scalar: Scalar) -> &'static str {
        if wide::is_wide(scalar) {
            return self.wide_type(scalar);
        } else if scalar == Scalar::F64 {
            self.features.insert(Feature::F64);
        }
        holder(scalar).name()
    }

    pub fn type_name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) | Type::Atomic(scalar) => self.scalar_name(*scalar).into(),
            Type::Array(element, len) => match packing(ty) {
                Some((.., words)) => format!("array<u32, {words}>"),
                None => format!("array<{}, {}>", self.type_name(element), len.max(&1)),
            },
            Type::Struct(fields) => self.struct_names(fields).name.clone(),
            Type::Matrix(matrix) => {
                self.features.insert(Feature::Matrices);
                self.features.extend((matrix.scalar == Scalar::F16).then_some(Feature::F16));
                let role = match matrix.role {
                    MatrixRole::Left => 'A',
                    MatrixRole::Right => 'B',
                    MatrixRole::Accumulator => 'C',
                };
                format!("coop_mat{0}x{0}<{1}, {role}>", matrix.side, matrix.scalar.name())
            }
        }
    }

    /// Declares the struct on first use.
    pub fn struct_names(&mut self, ty: &Rc<Struct>) -> Rc<StructNames> {
        if let Some(names) = self.structs.get(ty) {
            return names.clone();
        }
        let mut namer = Namer::default();
        let fields: Vec<_> = ty.fields.iter().map(|field| namer.local(&field.name)).collect();
        let mut body = if fields.is_empty() { "    empty: u32,\n".into() } else { String::new() };
        for (name, field) in fields.iter().zip(&ty.fields) {
            let _ = writeln!(body, "    {name}: {},", self.type_name(&field.ty));
        }
        let is_tuple = !ty.name.starts_with(char::is_alphabetic);
        let name =
            self.names.global(&format!("{}{}", if is_tuple { "Tuple" } else { "" }, ty.name));
        let _ = writeln!(self.declarations, "struct {name} {{\n{body}}}\n");
        self.structs.entry(ty.clone()).or_insert(Rc::new(StructNames { name, fields })).clone()
    }

    pub fn literal(&mut self, literal: Literal) -> Code {
        // Naming the type asks for the feature that it needs.
        self.scalar_name(literal.scalar);
        let number = || literal.to_integer();
        let mut code = Code::atom(match holder(literal.scalar) {
            Scalar::Bool => (literal.bits != 0).to_string(),
            // The least integer has no literal: its digits are out of range before the minus.
            Scalar::I32 if number() == i32::MIN.into() => "i32(-2147483648)".into(),
            Scalar::I32 => format!("{}i", number()),
            Scalar::I64 | Scalar::U64 => wide::literal(literal),
            Scalar::F32 | Scalar::F64 if !is_finite(literal) => self.non_finite(literal),
            Scalar::F32 if is_negative_zero(literal) => {
                let hidden = format!("bitcast<f32>(0x80000000u + {})", launch::RUN_TIME_ZERO);
                Choice::Browser.either(&hidden, "-0.0f")
            }
            Scalar::F32 => f32_text(f32::from_bits(literal.bits as u32)),
            Scalar::F64 => format!("{:?}lf", f64::from_bits(literal.bits)),
            _ => format!("{}u", number()),
        });
        code.literal = Some(literal);
        code
    }

    pub fn integer(&mut self, scalar: Scalar, value: i128) -> Code {
        self.literal(Literal::integer(scalar, value))
    }

    pub fn constant(&mut self, constant: &Constant, ty: &Type) -> Value {
        match constant {
            Constant::Scalar(literal) => Value::Whole(self.literal(*literal)),
            Constant::Composite(parts) => {
                let typed =
                    (0..).zip(parts.iter()).filter_map(|(at, part)| Some((part, ty.part(at)?)));
                let parts = typed.map(|(part, ty)| self.constant(part, ty)).collect();
                self.construct(parts, ty)
            }
        }
    }

    /// A struct from its fields, or an array from its elements.
    pub fn construct(&mut self, parts: Vec<Value>, ty: &Type) -> Value {
        let Some((scalar, per_word, _)) = packing(ty) else { return Value::Parts(parts) };
        let element = Type::Scalar(scalar);
        let mut fields = Vec::with_capacity(parts.len());
        for (at, part) in (0..).zip(parts) {
            fields.push((at % per_word * bits(scalar), scalar, self.whole(part, &element)));
        }
        Value::Parts(fields.chunks(per_word as usize).map(|f| Value::Whole(pack(f).0)).collect())
    }

    pub fn whole(&mut self, value: Value, ty: &Type) -> Code {
        match value {
            Value::Whole(code) => code,
            Value::Parts(parts) => {
                let parts = (0..).zip(parts).map(|(at, part)| self.whole(part, &held_part(ty, at)));
                let parts: Vec<_> = parts.collect();
                Code::call(&self.type_name(ty), &parts)
            }
        }
    }

    /// A field, or an element as WGSL holds it.
    pub fn held(&mut self, value: &Value, ty: &Type, index: u32) -> Value {
        match (value, ty) {
            // What holds no scalar may have been given no parts.
            (Value::Parts(parts), _) => parts.get(index as usize).unwrap_or(value).clone(),
            (Value::Whole(code), Type::Struct(fields)) => {
                Value::Whole(code.member(&self.struct_names(fields).fields[index as usize]))
            }
            (Value::Whole(code), _) => Value::Whole(code.index(&Code::number(index.into()))),
        }
    }

    /// A field or an element.
    pub fn extract(&mut self, value: &Value, ty: &Type, index: u32) -> Value {
        let Some((scalar, per_word, _)) = packing(ty) else { return self.held(value, ty, index) };
        let word = self.held(value, ty, index / per_word);
        let word = self.whole(word, &Type::Scalar(Scalar::U32));
        let shift = index % per_word * bits(scalar);
        Value::Whole(match word.literal {
            Some(word) => self.integer(scalar, (word.bits >> shift).into()),
            None => unpack(&word, &Code::number(shift.into()), scalar),
        })
    }
}

pub fn is_finite(literal: Literal) -> bool {
    crate::ir::fold::to_float(literal).is_none_or(f64::is_finite)
}

/// WGSL lets a constant zero lose its sign, and in Chromium it does. So a browser sees no such constant.
pub fn is_negative_zero(literal: Literal) -> bool {
    literal.scalar == Scalar::F32 && literal.bits == 1 << 31
}

/// The shortest digits, unless reading them as an `f64` first, as Chrome does, changes the value.
fn f32_text(value: f32) -> String {
    let shortest = format!("{value:?}");
    let wide: f64 = shortest.parse().unwrap_or(f64::NAN);
    if wide as f32 == value && wide.abs() <= f32::MAX.into() && !value.is_subnormal() {
        shortest + "f"
    } else {
        format!("{:?}f", f64::from(value))
    }
}

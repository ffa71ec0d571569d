//! Turns a value into the words of its `Packed`, and back, exactly as the runtime's `Packable` does.
//!
//! Scalars lie in order, in a word each or in two. An enum is its variant's index and then that
//! variant's fields, with zeros up to the length of the longest.

use super::Lowerer;
use super::builder::word;
use super::intrinsics::Call;
use super::value::Value;
use crate::front::ty::Ty;
use crate::ir::{BinaryOp, Expr, MathFn, Operand, Scalar, Type};
use std::ops::Range;

impl Lowerer<'_> {
    /// The type of the one field of a `Packed<T>`.
    pub(super) fn packed_words(&mut self, of: &Ty) -> Ty {
        let len = self.word_count(of).map_or(Ty::Error, |count| Ty::Const(count as i128));
        Ty::Array(Ty::Scalar(Scalar::U32).into(), len.into())
    }

    pub(super) fn pack_value(&mut self, call: &Call) -> Option<Value> {
        let (ty, packed) = (&call.typed.params[0], self.stored(&call.typed.result, call.span)?);
        let plain = self.stored(ty, call.span)?;
        self.afford_parts(&plain, call.span)?;
        let mut words = Vec::new();
        self.append_words(&call.args[0], ty, &mut words)?;
        let array = self.array_of(packed.part(0)?.clone(), words);
        Some(Value::Fields([Value::Data(array)].into()))
    }

    pub(super) fn unpack_value(&mut self, call: &Call) -> Option<Value> {
        let (ty, packed) = (&call.typed.result, self.stored(&call.typed.params[0], call.span)?);
        let (plain, array_type) = (self.stored(ty, call.span)?, packed.part(0)?);
        self.afford_parts(&plain, call.span)?;
        let array = self.pack(&call.args[0].field(0), array_type);
        let word_at = |at| self.builder.scalar(Scalar::U32, Expr::Extract(array, at));
        let words: Vec<_> = (0..array_type.part_count()?).map(word_at).collect();
        self.take_words(&mut &words[..], ty)
    }

    /// For each variant of an enum, where its fields are among all the fields.
    fn variant_fields(&self, ty: &Ty) -> Option<Vec<Range<usize>>> {
        let adt = self.adt_of(ty).filter(|adt| adt.is_enum)?;
        let mut end = 1;
        let ranges = adt.variants.iter().map(|variant| {
            let start = end;
            end += variant.fields.len();
            start..end
        });
        Some(ranges.collect())
    }

    fn word_count(&mut self, ty: &Ty) -> Option<usize> {
        self.deeper(None, |this| match ty {
            Ty::Scalar(scalar) => Some(if is_two_words(*scalar) { 2 } else { 1 }),
            Ty::Array(element, _) => {
                Some(this.word_count(element)?.saturating_mul(ty.array_len()? as usize))
            }
            Ty::Tuple(_) | Ty::Adt(..) if this.builtin_type(ty).is_none() => {
                let fields = this.fields(ty);
                let counts: Vec<_> =
                    fields.iter().map(|ty| this.word_count(ty)).collect::<Option<_>>()?;
                let sum = |fields: Range<usize>| {
                    counts[fields].iter().copied().fold(0, usize::saturating_add)
                };
                Some(match this.variant_fields(ty) {
                    Some(variants) => {
                        variants.into_iter().map(sum).max().unwrap_or(0).saturating_add(1)
                    }
                    None => sum(0..counts.len()),
                })
            }
            _ => this.ill_typed(this.current, "only plain data can be packed"),
        })
    }

    fn append_words(&mut self, value: &Value, ty: &Ty, words: &mut Vec<Operand>) -> Option<()> {
        match ty {
            Ty::Scalar(scalar) => {
                let number = self.scalar(value, *scalar);
                let bits = self.builder.bitcast(number, bits_of(*scalar));
                words.push(self.builder.cast(bits, Scalar::U32));
                if is_two_words(*scalar) {
                    let whole = self.builder.cast(bits, Scalar::U64);
                    let high = self.builder.binary(BinaryOp::Shr, whole, word(32));
                    words.push(self.builder.cast(high, Scalar::U32));
                }
            }
            Ty::Array(element, _) => {
                let plain = self.plain(ty)?;
                let array = self.pack(value, &plain);
                for at in 0..plain.part_count()? {
                    let part =
                        self.builder.define(plain.part(0)?.clone(), Expr::Extract(array, at));
                    let part = self.unpack(part);
                    self.append_words(&part, element, words)?;
                }
            }
            _ => {
                let fields = self.fields(ty);
                let append = |this: &mut Self, mut range: Range<usize>, words: &mut Vec<_>| {
                    range.try_for_each(|at| this.append_words(&value.field(at), &fields[at], words))
                };
                let Some(variants) = self.variant_fields(ty) else {
                    return append(self, 0..fields.len(), words);
                };
                let held = self.scalar(&value.field(0), Scalar::U32);
                words.push(held);
                let start = words.len();
                for (variant, range) in variants.into_iter().enumerate() {
                    let mut payload = Vec::new();
                    append(self, range, &mut payload)?;
                    words.resize(words.len().max(start + payload.len()), word(0));
                    let is_held = self.builder.binary(BinaryOp::Eq, held, word(variant));
                    for (so_far, own) in words[start..].iter_mut().zip(payload) {
                        *so_far = self.builder.select(is_held, own, *so_far);
                    }
                }
            }
        }
        Some(())
    }

    fn take_words(&mut self, words: &mut &[Operand], ty: &Ty) -> Option<Value> {
        match ty {
            Ty::Scalar(scalar) => self.take_scalar(words, *scalar).map(Value::Data),
            Ty::Array(element, _) => {
                let (plain, mut parts) = (self.plain(ty)?, Vec::new());
                for _ in 0..plain.part_count()? {
                    let part = self.take_words(words, element)?;
                    parts.push(self.pack(&part, plain.part(0)?));
                }
                Some(Value::Data(self.array_of(plain, parts)))
            }
            _ => {
                let fields = self.fields(ty);
                let Some(variants) = self.variant_fields(ty) else {
                    let values = fields.iter().map(|ty| self.take_words(words, ty));
                    let value = Value::Fields(values.collect::<Option<_>>()?);
                    if self.cx.builtin_name(ty) != Some("NonZero") {
                        return Some(value);
                    }
                    let types = [ty.clone()].into();
                    return self.call_builtin("Unpacked", "made_valid", types, vec![value], None);
                };
                let bounded = vec![*words.split_off_first()?, word(variants.len().checked_sub(1)?)];
                let mut values =
                    vec![Value::Data(self.builder.math(MathFn::Min, bounded, Scalar::U32))];
                let payload = *words;
                for range in variants {
                    let mut rest = payload;
                    for ty in &fields[range] {
                        values.push(self.take_words(&mut rest, ty)?);
                    }
                    if rest.len() < words.len() {
                        *words = rest;
                    }
                }
                Some(Value::Fields(values.into()))
            }
        }
    }

    pub(super) fn array_of(&mut self, ty: Type, parts: Vec<Operand>) -> Operand {
        self.builder.define(ty, if parts.is_empty() { Expr::Zero } else { Expr::Construct(parts) })
    }

    fn take_scalar(&mut self, words: &mut &[Operand], scalar: Scalar) -> Option<Operand> {
        let mut bits = *words.split_off_first()?;
        if scalar == Scalar::Bool {
            return Some(self.builder.binary(BinaryOp::Ne, bits, word(0)));
        }
        if is_two_words(scalar) {
            let [low, high] =
                [bits, *words.split_off_first()?].map(|half| self.builder.cast(half, Scalar::U64));
            let high = self.builder.binary(BinaryOp::Shl, high, word(32));
            bits = self.builder.binary(BinaryOp::Or, low, high);
        }
        let bits = self.builder.cast(bits, bits_of(scalar));
        Some(self.builder.bitcast(bits, scalar))
    }
}

fn is_two_words(scalar: Scalar) -> bool {
    scalar.is_pointer_sized() || scalar.bits() == 64
}

/// The integer that holds a float's bits. Any other scalar is its own.
fn bits_of(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::F16 => Scalar::U16,
        Scalar::F32 => Scalar::U32,
        Scalar::F64 => Scalar::U64,
        _ => scalar,
    }
}

//! `bytemuck::cast`: the same bytes as another type, rebuilt scalar by scalar in the host's layout.

use super::Lowerer;
use super::builder::{Builder, integer, word};
use super::shapes::has_leaf;
use super::value::Value;
use crate::front::ast::Span;
use crate::front::ty::Ty;
use crate::ir::{BinaryOp, Expr, Operand, Scalar, Type};
use std::ops::Range;

/// One scalar of the source, as an unsigned integer, with the bytes that it fills.
struct Leaf {
    bytes: Range<u64>,
    bits: Operand,
}

impl Lowerer<'_> {
    pub(super) fn cast_bytes(
        &mut self,
        value: &Value,
        [from, to]: [&Ty; 2],
        span: Span,
    ) -> Option<Value> {
        if let Some(why) = self.unknown_layout(from).or_else(|| self.unknown_layout(to)) {
            return self.refuse(span, format!("a kernel cannot cast these bytes: {why}"));
        }
        let (source, target) = (self.stored(from, span)?, self.stored(to, span)?);
        let is_not_pod = |leaf: &Type| matches!(leaf, Type::Scalar(Scalar::Bool) | Type::Atomic(_));
        if has_leaf(&source, &is_not_pod) || has_leaf(&target, &is_not_pod) {
            return self.ill_typed(span, "`cast` takes and gives only `Pod` types");
        }
        let (given, needed) = (source.layout().size, target.layout().size);
        if given != needed {
            let (from, to) = (self.cx.describe(from), self.cx.describe(to));
            let sizes = format!("`{from}` has {given} bytes and `{to}` has {needed}");
            return self.refuse(span, format!("`cast` needs types of one size, but {sizes}"));
        }
        self.afford_parts(&source, span)?;
        self.afford_parts(&target, span)?;
        let (whole, mut leaves) = (self.pack(value, &source), Vec::new());
        self.builder.take_apart(whole, &source, 0, &mut leaves);
        let result = self.builder.put_together(&target, 0, &leaves);
        Some(self.unpack(result))
    }
}

fn unsigned(bytes: u64) -> Scalar {
    match bytes {
        1 => Scalar::U8,
        2 => Scalar::U16,
        4 => Scalar::U32,
        _ => Scalar::U64,
    }
}

/// The fields or elements of `ty`, each with its offset.
fn parts(ty: &Type) -> Vec<(u64, &Type)> {
    match ty {
        Type::Struct(plain) => plain.fields.iter().map(|it| (it.offset, &it.ty)).collect(),
        Type::Array(element, len) => {
            (0..u64::from(*len)).map(|i| (i * element.layout().size, &**element)).collect()
        }
        _ => Vec::new(),
    }
}

impl Builder {
    fn take_apart(&mut self, value: Operand, ty: &Type, start: u64, leaves: &mut Vec<Leaf>) {
        if let Type::Scalar(_) = ty {
            let size = ty.layout().size;
            let bits = self.bitcast(value, unsigned(size));
            leaves.push(Leaf { bytes: start..start + size, bits });
        }
        for (position, (offset, ty)) in (0..).zip(parts(ty)) {
            let part = self.define(ty.clone(), Expr::Extract(value, position));
            self.take_apart(part, ty, start + offset, leaves);
        }
    }

    fn put_together(&mut self, ty: &Type, start: u64, leaves: &[Leaf]) -> Operand {
        if let Type::Scalar(scalar) = ty {
            let bits = self.bits_at(start..start + ty.layout().size, leaves);
            return self.bitcast(bits, *scalar);
        }
        let part = |(offset, ty)| self.put_together(ty, start + offset, leaves);
        match parts(ty).into_iter().map(part).collect::<Vec<_>>() {
            parts if parts.is_empty() => self.zero(ty),
            parts => self.define(ty.clone(), Expr::Construct(parts)),
        }
    }

    /// The unsigned integer that fills `bytes`. Padding reads as zero.
    fn bits_at(&mut self, bytes: Range<u64>, leaves: &[Leaf]) -> Operand {
        let scalar = unsigned(bytes.end - bytes.start);
        let first = leaves.partition_point(|leaf| leaf.bytes.end <= bytes.start);
        let distance = |from: u64, to: u64| word(8 * to.saturating_sub(from) as usize);
        let mut all = integer(scalar, 0);
        for leaf in leaves[first..].iter().take_while(|leaf| leaf.bytes.start < bytes.end) {
            let low =
                self.binary(BinaryOp::Shr, leaf.bits, distance(leaf.bytes.start, bytes.start));
            let low = self.cast(low, scalar);
            let placed = self.binary(BinaryOp::Shl, low, distance(bytes.start, leaf.bytes.start));
            all = self.binary(BinaryOp::Or, all, placed);
        }
        all
    }
}

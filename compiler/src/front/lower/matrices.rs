//! The intrinsics of cooperative matrices.
//!
//! A GPU does anything at all with a matrix whose start or stride is not aligned. Such a matrix is
//! a fault in every build, and is aimed out of range, where it touches nothing.

use super::Lowerer;
use super::builder::{boolean, index, word};
use super::intrinsics::Call;
use super::value::{Address, Place, Value};
use crate::ir::{
    self, BinaryOp, Expr, Operand, ParamKind, Root, Scalar, SiteKind, Step, Stmt, Type,
};
use kernelgraph_abi::launch::MATRIX_ALIGNMENT;

impl Lowerer<'_> {
    pub(super) fn matrix(&mut self, call: &Call) -> Option<Value> {
        let mut matrices = Vec::new();
        for (arg, ty) in call.args.iter().zip(&call.typed.params) {
            matrices.extend(self.builtin_type(ty).map(|ty| self.pack(arg, &ty)));
        }
        let (result, span) = (self.builtin_type(&call.typed.result), self.locate(call.span));
        if let [a, b, c] = matrices[..] {
            let product = Expr::MatrixMulAdd { a, b, c, span };
            return Some(Value::Data(self.builder.define(result?, product)));
        }
        let tile = Box::new(self.tile(call, matrices.len())?);
        let Some(&value) = matrices.first() else {
            return Some(Value::Data(self.builder.define(result?, Expr::MatrixLoad(tile))));
        };
        self.builder.push(Stmt::MatrixStore { tile, value });
        Some(Value::unit())
    }

    /// Where the matrix of a load or a store lies. `slice` says which argument holds it.
    fn tile(&mut self, call: &Call, slice: usize) -> Option<ir::Tile> {
        let [start, stride, row_major] = call.scalars[..] else { return None };
        if matches!(call.pointee(slice), Place::Memory(it) if !it.regrouping.is_none()) {
            let message = "a cooperative matrix cannot move through `as_chunks` or \
                           `as_flattened`; give the parameter the elements that it needs";
            return self.refuse(call.span, message);
        }
        let first = self.element(&call.pointee(slice), start);
        let Some(mut first) = self.in_param(&first, |kind| !matches!(kind, ParamKind::Each(_)))
        else {
            let message = "a cooperative matrix moves to and from one buffer or `#[shared]` \
                           parameter; stage it there";
            return self.refuse(call.span, message);
        };
        if matches!(first.root, Root::Param(param) if !self.params[param.index()].len.is_empty()) {
            let message = "a cooperative matrix needs shared memory of a fixed size; use an array";
            return self.refuse(call.span, message);
        }
        if call.name == "matrix_store" {
            self.require_writable(&first, call.span)?;
        }
        self.require_matrix_source(&first.ty, call.span)?;
        let first_byte = self.byte_offset(&first)?;
        let row_bytes = self.bytes_of(stride, &first.ty);
        let [start_is_aligned, stride_is_aligned] = [first_byte, row_bytes].map(|bytes| {
            let excess = self.builder.binary(BinaryOp::Rem, bytes, word(MATRIX_ALIGNMENT as usize));
            self.builder.binary(BinaryOp::Eq, excess, word(0))
        });
        let is_aligned = self.builder.binary(BinaryOp::And, start_is_aligned, stride_is_aligned);
        let message = format!(
            "a cooperative matrix starts at byte {{}} and has a stride of {{}} bytes, but both \
             must be multiples of {MATRIX_ALIGNMENT}"
        );
        self.check(is_aligned, SiteKind::Alignment, &message, &[first_byte, row_bytes], call.span);

        if let Some(Step::Element { index: at, .. }) = first.path.last_mut() {
            *at = self.builder.select(is_aligned, start, index(u32::MAX as usize));
        }
        Some(ir::Tile {
            first: self.ir_place(&first, call.span),
            stride: self.builder.select(is_aligned, stride, index(0)),
            row_major: row_major == boolean(true),
        })
    }

    /// The bytes from the start of a parameter to an address in it, as a `u32` that wraps.
    fn byte_offset(&mut self, address: &Address) -> Option<Operand> {
        let Root::Param(param) = address.root else { return None };
        let param = &self.params[param.index()];
        let mut ty = match param.kind {
            ParamKind::Slice(_) => Type::Array(param.ty.clone().into(), 0),
            _ => param.ty.clone(),
        };
        let mut total = word(0);
        for step in &address.path {
            let (bytes, part) = match (*step, &ty) {
                (Step::Field(field), Type::Struct(layout)) => {
                    let field = &layout.fields[field as usize];
                    (word(field.offset as usize), &field.ty)
                }
                (Step::Element { index, window }, Type::Array(element, _)) => {
                    if let Some(window) = window {
                        let skipped = self.bytes_of(window.start, element);
                        total = self.builder.binary(BinaryOp::Add, total, skipped);
                    }
                    (self.bytes_of(index, element), &**element)
                }
                _ => return None,
            };
            total = self.builder.binary(BinaryOp::Add, total, bytes);
            ty = part.clone();
        }
        Some(total)
    }

    /// The size of `count` elements, as a `u32` that wraps.
    fn bytes_of(&mut self, count: Operand, element: &Type) -> Operand {
        let count = self.builder.cast(count, Scalar::U32);
        self.builder.binary(BinaryOp::Mul, count, word(element.layout().size as usize))
    }
}

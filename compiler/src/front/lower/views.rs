//! The intrinsics of views. An element is reached through a window on its row, so a store that
//! strays on any axis is dropped.
//!
//! They write no loops and no locals, so that the analyses read an index as if it were by hand.

use super::Lowerer;
use super::builder::{boolean, index};
use super::intrinsics::Call;
use super::value::Value;
use crate::ir::{BinaryOp, Expr, Operand, Scalar, SiteKind};

impl Lowerer<'_> {
    pub(super) fn view_contains(&mut self, call: &Call) -> Option<Operand> {
        let (shape, at) = (self.axes(call, 0)?, self.axes(call, 1)?);
        Some(self.all_below(&at, &shape))
    }

    pub(super) fn view_check(&mut self, call: &Call) -> Option<Operand> {
        let (shape, at) = (self.axes(call, 0)?, self.axes(call, 1)?);
        let holds = self.all_below(&at, &shape);
        self.check_index(holds, &shape, &at, call);
        Some(holds)
    }

    fn check_index(&mut self, holds: Operand, shape: &[Operand], at: &[Operand], call: &Call) {
        let list = vec!["{}"; shape.len()].join(", ");
        let message =
            format!("index out of bounds: the shape is [{list}] but the index is [{list}]");
        self.check(holds, SiteKind::Bounds, &message, &[shape, at].concat(), call.span);
    }

    pub(super) fn view_element(&mut self, call: &Call) -> Option<Value> {
        let (shape, at) = (self.axes(call, 1)?, self.axes(call, 2)?);
        let ((&width, outer_sides), (&x, outer)) = (shape.split_first()?, at.split_first()?);
        let (has_row, has_column) =
            (self.all_below(outer, outer_sides), self.builder.binary(BinaryOp::Lt, x, width));
        let holds = self.builder.binary(BinaryOp::And, has_column, has_row);
        self.check_index(holds, &shape, &at, call);

        let mut start = None;
        for (&position, &inner_side) in outer.iter().zip(&shape).rev() {
            let sum =
                start.map_or(position, |start| self.builder.binary(BinaryOp::Add, start, position));
            start = Some(self.builder.binary(BinaryOp::Mul, sum, inner_side));
        }
        let len = self.builder.select(has_row, width, index(0));
        let row = self.sub_slice(&call.pointee(0), start.unwrap_or(index(0)), len);
        Some(Value::reference(self.element(&row, x)))
    }

    /// The numbers in an argument that is an array of `usize`.
    fn axes(&mut self, call: &Call, arg: usize) -> Option<Vec<Operand>> {
        let ty = self.stored(&call.typed.params[arg], call.span)?;
        self.afford_parts(&ty, call.span)?;
        let array = self.pack(&call.args[arg], &ty);
        let axis = |axis| self.builder.scalar(Scalar::Usize, Expr::Extract(array, axis));
        Some((0..ty.part_count()?).map(axis).collect())
    }

    fn all_below(&mut self, at: &[Operand], shape: &[Operand]) -> Operand {
        at.iter().zip(shape).fold(boolean(true), |all, (&position, &side)| {
            let is_below = self.builder.binary(BinaryOp::Lt, position, side);
            self.builder.binary(BinaryOp::And, all, is_below)
        })
    }
}

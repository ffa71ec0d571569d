//! The derivatives of the subgroup operations, each of which is again one that all lanes make.

use super::Reverser;
use super::types::float;
use crate::ir::{BinaryOp, Expr, Operand, Scalar, SubgroupOp, ThreadValue, Type};
use crate::passes::edit::word;
use proc_macro2::Span;

impl Reverser<'_> {
    pub(super) fn back_through_subgroup(
        &mut self,
        op: SubgroupOp,
        (given, lane): (Operand, Option<Operand>),
        [result, slope]: [Operand; 2],
        span: Span,
    ) {
        use SubgroupOp::*;
        if self.source.body.scalar(given) != Scalar::F32
            || matches!(op, Mul | InclusiveMul | ExclusiveMul)
        {
            return self.refuse(span, "this has no derivative; use `ops::group_reduce`");
        }
        let outer = std::mem::replace(&mut self.out.span, span);
        let (me, lane) =
            (self.lane_value(ThreadValue::SubgroupLane), lane.map(|it| self.operand(it)));
        let total = self.across(Add, slope, None);
        let owed = match (op, lane) {
            (InclusiveAdd | ExclusiveAdd, _) => {
                // The same scan from the other end. A difference from the total would cancel.
                let last = self.across(Max, me, None);
                let opposite = Some(self.out.binary(BinaryOp::Sub, last, me));
                let turned = self.across(Shuffle, slope, opposite);
                let sums = self.across(op, turned, None);
                self.across(Shuffle, sums, opposite)
            }
            (BroadcastFirst, _) => {
                let first = self.across(BroadcastFirst, me, None);
                self.if_equal(me, first, total)
            }
            (Min | Max, _) => {
                let is_extreme = self.out.binary(BinaryOp::Eq, self.operand(given), result);
                let candidate = self.select(is_extreme, me, word(u32::MAX));
                let first = self.across(Min, candidate, None);
                self.if_equal(me, first, total)
            }
            (ShuffleXor, _) => self.across(ShuffleXor, slope, lane),
            (ShuffleUp | ShuffleDown, Some(distance)) => {
                let step = if op == ShuffleUp { BinaryOp::Sub } else { BinaryOp::Add };
                let source = self.out.binary(step, me, distance);
                self.gather_readers(me, source, slope)
            }
            (_, Some(source)) => self.gather_readers(me, source, slope),
            (_, None) => total,
        };
        self.owe(given, |_| owed);
        self.out.span = outer;
    }

    fn lane_value(&mut self, value: ThreadValue) -> Operand {
        let value = self.out.bind(Expr::Thread(value), Type::Scalar(Scalar::Usize));
        self.out.cast(value, Scalar::U32)
    }

    fn across(&mut self, op: SubgroupOp, value: Operand, lane: Option<Operand>) -> Operand {
        let (ty, span) = (self.out.function.type_of(value), self.out.span);
        self.out.bind(Expr::Subgroup { op, value, lane, span }, ty)
    }

    fn if_equal(&mut self, a: Operand, b: Operand, slope: Operand) -> Operand {
        let are_equal = self.out.binary(BinaryOp::Eq, a, b);
        self.select(are_equal, slope, float(Scalar::F32, 0.0))
    }

    /// The sum of the slopes of the lanes whose `source` is this one.
    fn gather_readers(&mut self, me: Operand, source: Operand, slope: Operand) -> Operand {
        let sum = self.out.local(Some("slope"), Type::Scalar(Scalar::F32));
        self.out.set(sum, float(Scalar::F32, 0.0));
        let lanes = self.lane_value(ThreadValue::SubgroupSize);
        self.count([word(0), lanes], |this, lane| {
            let theirs = this.if_equal(source, lane, slope);
            let total = this.across(SubgroupOp::Add, theirs, None);
            let is_mine = this.out.binary(BinaryOp::Eq, me, lane);
            this.when(is_mine, |this| this.out.set(sum, total));
        });
        self.out.get(sum)
    }
}

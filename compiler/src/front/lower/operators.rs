//! Lowers operators and casts. In the user's code, each that can panic gets a check before it.

use super::Lowerer;
use super::builder::{integer, word};
use super::value::{Place, Value};
use crate::front::ast::*;
use crate::front::context::Referent;
use crate::front::ty::{Instance, Ty};
use crate::ir::{BinaryOp, Operand, Scalar, SiteKind, UnaryOp};

impl Lowerer<'_> {
    /// The operand as a `wanted`, without the references that the operator sees through.
    fn seen_through(&mut self, expr: &Expr, wanted: Option<&Ty>) -> Option<Place> {
        let (mut place, mut ty) = (self.place(expr, false)?, self.type_of(expr));
        let depth = |ty: &Ty| {
            std::iter::successors(Some(ty), |ty| matches!(ty, Ty::Ref(..)).then(|| ty.inner()))
                .count()
        };
        for _ in wanted.map_or(1, depth)..depth(&ty) {
            place = self.load(&place, &ty, expr.span)?.pointee();
            ty = ty.inner().clone();
        }
        Some(place)
    }

    pub(super) fn by_value(&mut self, expr: &Expr, wanted: &Ty) -> Option<Value> {
        let place = self.seen_through(expr, Some(wanted))?;
        self.load(&place, wanted, expr.span)
    }

    /// `Value::Data`; or `Value::Absent`, if it panics and so has no type to give a value of.
    fn primitive(&mut self, expr: &Expr) -> Option<Value> {
        let mut ty = self.type_of(expr);
        while let Ty::Ref(_, to) = ty {
            ty = (*to).clone();
        }
        let value = self.by_value(expr, &ty)?;
        match ty {
            Ty::Scalar(scalar) => Some(Value::Data(self.scalar(&value, scalar))),
            Ty::Never | Ty::Error => Some(Value::Absent),
            _ => self.ill_typed(expr.span, "kernelgraph cannot infer the type of this operand"),
        }
    }

    fn overloaded(&self, expr: &Expr) -> Option<Instance> {
        match self.target_of(expr)? {
            Referent::Item(instance, _) => Some(instance),
            _ => None,
        }
    }

    pub(super) fn unary(&mut self, expr: &Expr, op: UnaryOp, operand: &Expr) -> Option<Value> {
        if let Some(method) = self.overloaded(expr) {
            let value = self.by_value(operand, &method.args[0])?;
            return self.call(&method, vec![value], expr.span);
        }
        if self.has_wide_operand(&[operand]) {
            return self.wide_unary(op, operand, expr.span);
        }
        let Value::Data(value) = self.primitive(operand)? else { return Some(Value::Absent) };
        let scalar = self.builder.scalar_of(value);
        self.require_unary(op, scalar, expr.span)?;
        if op == UnaryOp::Neg && scalar.is_integer() && self.checks() {
            let overflows = self.builder.overflows(BinaryOp::Sub, integer(scalar, 0), value);
            self.forbid(
                overflows,
                SiteKind::Overflow,
                "attempt to negate with overflow: -({})",
                &[value],
                expr.span,
            );
        }
        Some(Value::Data(self.builder.unary(op, value)))
    }

    pub(super) fn binary(
        &mut self,
        expr: &Expr,
        op: BinaryOp,
        left: &Expr,
        right: &Expr,
    ) -> Option<Value> {
        let Some(method) = self.overloaded(expr) else {
            if self.has_wide_operand(&[left, right]) {
                return self.wide_binary(op, [left, right], expr.span);
            }
            let (a, b) = (self.primitive(left)?, self.primitive(right)?);
            return self.arithmetic(op, a, b, expr.span);
        };
        let side = |(side, ty): (&Expr, &Ty)| {
            if op.is_comparison() {
                self.seen_through(side, Some(ty)).map(Value::reference)
            } else {
                self.by_value(side, ty)
            }
        };
        let args = [left, right].into_iter().zip(&*method.args).map(side).collect::<Option<_>>()?;
        self.call(&method, args, expr.span)
    }

    /// Between primitives the right side goes first; otherwise it is a call, from left to right.
    pub(super) fn compound_assign(
        &mut self,
        expr: &Expr,
        op: BinaryOp,
        target: &Expr,
        value: &Expr,
    ) -> Option<Value> {
        if let Some(method) = self.overloaded(expr) {
            let args = vec![
                Value::reference(self.place(target, true)?),
                self.by_value(value, &method.args[1])?,
            ];
            return self.call(&method, args, expr.span);
        }
        if self.has_wide_operand(&[target, value]) {
            return self.wide_assign(expr, op, [target, value]);
        }
        let (place, b) = self.assignment_sides(expr, target, |this| this.primitive(value))?;
        let ty = self.type_of(target);
        let Some(scalar) = ty.as_scalar() else {
            return self.ill_typed(expr.span, "this needs a `*` before it");
        };
        let a = self.load(&place, &ty, target.span)?;
        let result = self.arithmetic(op, Value::Data(self.scalar(&a, scalar)), b, expr.span)?;
        self.store(&place, result, target.span).map(|()| Value::unit())
    }

    /// Evaluates the target and the `value` of a compound assignment of numbers, in rustc's order.
    pub(super) fn assignment_sides<T>(
        &mut self,
        assignment: &Expr,
        target: &Expr,
        value: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(Place, T)> {
        if self.frame.typed.assigning_calls.contains(&assignment.id) {
            return Some((self.place(target, true)?, value(self)?));
        }
        let value = value(self)?;
        Some((self.place(target, true)?, value))
    }

    pub(super) fn equals(&mut self, a: &Place, b: &Place, ty: &Ty, span: Span) -> Option<Operand> {
        let Some(scalar) = ty.as_primitive() else {
            let args = vec![Value::reference(a.clone()), Value::reference(b.clone())];
            let equal =
                self.call_builtin("PartialEq", "eq", [ty.clone(), ty.clone()].into(), args, span)?;
            return Some(self.scalar(&equal, Scalar::Bool));
        };
        let (a, b) = (self.load(a, ty, span)?, self.load(b, ty, span)?);
        Some(self.builder.binary(BinaryOp::Eq, self.scalar(&a, scalar), self.scalar(&b, scalar)))
    }

    fn arithmetic(&mut self, op: BinaryOp, a: Value, b: Value, span: Span) -> Option<Value> {
        let (Value::Data(a), Value::Data(b)) = (a, b) else { return Some(Value::Absent) };
        let scalar = self.builder.scalar_of(a);
        self.require_binary(op, [scalar, self.builder.scalar_of(b)], span)?;
        if op == BinaryOp::Rem && scalar.is_float() {
            let Def::Function(function) = self.cx.def(self.cx.builtin("float_rem")) else {
                return None;
            };
            let instance =
                Instance { function: function.clone(), args: [Ty::Scalar(scalar)].into() };
            return self.call(&instance, vec![Value::Data(a), Value::Data(b)], span);
        }
        if scalar.is_integer() && self.checks() {
            self.check_arithmetic(op, a, b, span);
        }
        let b = if matches!(op, BinaryOp::Shl | BinaryOp::Shr) {
            self.builder.cast(b, Scalar::U32)
        } else {
            b
        };
        Some(Value::Data(self.builder.binary(op, a, b)))
    }

    fn check_arithmetic(&mut self, op: BinaryOp, a: Operand, b: Operand, span: Span) {
        let scalar = self.builder.scalar_of(a);
        let forbid = |this: &mut Self, condition, kind, what: &str| {
            this.forbid(
                condition,
                kind,
                &format!("attempt to {what}: {{}} {} {{}}", op.symbol()),
                &[a, b],
                span,
            );
        };
        let verb = match op {
            BinaryOp::Add => "add",
            BinaryOp::Sub => "subtract",
            BinaryOp::Mul => "multiply",
            BinaryOp::Div => "divide",
            BinaryOp::Rem => "calculate the remainder",
            BinaryOp::Shl => "shift left",
            BinaryOp::Shr => "shift right",
            _ => return,
        };
        let (overflows, kind) = match op {
            BinaryOp::Div | BinaryOp::Rem => {
                let is_zero = self.builder.binary(BinaryOp::Eq, b, integer(scalar, 0));
                let what = if op == BinaryOp::Div {
                    "divide by zero"
                } else {
                    "calculate the remainder with a divisor of zero"
                };
                forbid(self, is_zero, SiteKind::Division, what);
                if !scalar.is_signed() {
                    return;
                }
                let is_minus_one = self.builder.binary(BinaryOp::Eq, b, integer(scalar, -1));
                let is_least = self.builder.overflows(BinaryOp::Sub, integer(scalar, 0), a);
                (self.builder.binary(BinaryOp::And, is_minus_one, is_least), SiteKind::Division)
            }
            BinaryOp::Shl | BinaryOp::Shr => (self.exceeds_width(b, scalar), SiteKind::Overflow),
            _ => (self.builder.overflows(op, a, b), SiteKind::Overflow),
        };
        forbid(self, overflows, kind, &format!("{verb} with overflow"));
    }

    /// Whether `count` is negative, or no less than the width of `shifted`.
    fn exceeds_width(&mut self, count: Operand, shifted: Scalar) -> Operand {
        let unsigned = match self.builder.scalar_of(count) {
            Scalar::U64 | Scalar::I64 => Scalar::U64,
            Scalar::Usize | Scalar::Isize => Scalar::Usize,
            _ => Scalar::U32,
        };
        let count = self.builder.cast(count, unsigned);
        self.builder.binary(BinaryOp::Ge, count, integer(unsigned, shifted.bits().into()))
    }

    pub(super) fn cast(&mut self, operand: &Expr, to: &Ty) -> Option<Value> {
        let (value, from) = (self.expr(operand)?, self.type_of(operand));
        if from.is_wide() || to.is_wide() {
            return self.wide_cast(value, &from, to, operand.span);
        }
        self.require_cast(&from, to, operand.span)?;
        match (&from, to.as_scalar()) {
            (Ty::Never, _) => Some(Value::Absent),
            (Ty::Adt(..), Some(to)) => {
                self.discriminant(&Place::Fixed(value), &from, to).map(Value::Data)
            }
            (Ty::Scalar(from), Some(to)) => {
                Some(Value::Data(self.builder.cast(self.scalar(&value, *from), to)))
            }
            (Ty::Ref(..) | Ty::Function(_), Some(_)) => {
                self.refuse(operand.span, "a kernel has no addresses; use an index")
            }
            _ => Some(value),
        }
    }

    /// An enum's discriminant as a `to`.
    pub(super) fn discriminant(&mut self, place: &Place, ty: &Ty, to: Scalar) -> Option<Operand> {
        let numbers = self.discriminants(self.adt_of(ty)?)?;
        self.by_variant(place, numbers, to)
    }

    /// How many variants of an enum have a lower discriminant; 0 for anything else.
    pub(super) fn variant_rank(&mut self, place: &Place, ty: &Ty) -> Option<Operand> {
        let Some(adt) = self.adt_of(ty).filter(|adt| adt.is_enum) else { return Some(word(0)) };
        let numbers = self.discriminants(adt)?;
        let mut sorted = numbers.clone();
        sorted.sort_unstable();
        let ranks = numbers.iter().map(|number| sorted.partition_point(|it| it < number) as i128);
        self.by_variant(place, ranks.collect(), Scalar::U32)
    }

    fn by_variant(&mut self, place: &Place, numbers: Vec<i128>, to: Scalar) -> Option<Operand> {
        let tag = self.load(&place.field(0), &Ty::Scalar(Scalar::U32), None)?;
        let tag = self.scalar(&tag, Scalar::U32);
        if numbers.iter().copied().eq(0..numbers.len() as i128) {
            return Some(self.builder.cast(tag, to));
        }
        let numbers: Vec<_> = numbers.into_iter().map(|number| integer(to, number)).collect();
        self.builder.pick(tag, &numbers).or(Some(word(0)))
    }
}

//! Lowers `u128` and `i128`, which are primitives to inference and pairs of `u64`s to the IR.
//!
//! Each operation is a call into `library/source/wide.rs`. In the user's code it goes through the
//! operator's trait, whose `impl` raises Rust's faults.

use super::Lowerer;
use super::builder::{boolean, integer};
use super::value::{Place, Value};
use crate::front::ast::*;
use crate::front::context::Typed;
use crate::front::ty::{Instance, Ty};
use crate::ir::{BinaryOp, Operand, Scalar, UnaryOp};

pub fn wide_literal(bits: i128) -> Value {
    let half = |bits: i128| Value::Data(integer(Scalar::U64, (bits as u64).into()));
    Value::Fields([half(bits), half(bits >> 64)].into())
}

impl Lowerer<'_> {
    /// The type of an operand, without the references that an operator sees through.
    fn operand_type(&self, expr: &Expr) -> Ty {
        let mut ty = self.type_of(expr);
        while let Ty::Ref(_, to) = ty {
            ty = (*to).clone();
        }
        ty
    }

    pub(super) fn has_wide_operand(&self, operands: &[&Expr]) -> bool {
        operands.iter().any(|operand| self.operand_type(operand).is_wide())
    }

    fn typed_operand(&mut self, expr: &Expr) -> Option<(Value, Ty)> {
        let ty = self.operand_type(expr);
        Some((self.by_value(expr, &ty)?, ty))
    }

    fn call_wide(
        &mut self,
        name: &str,
        types: &[&Ty],
        args: Vec<Value>,
        span: Span,
    ) -> Option<Value> {
        let Def::Function(function) = self.cx.def(self.cx.builtin(&format!("wide_{name}"))) else {
            return None;
        };
        let types = types.iter().copied().cloned().collect();
        self.call(&Instance { function: function.clone(), args: types }, args, span)
    }

    pub(super) fn wide_unary(&mut self, op: UnaryOp, operand: &Expr, span: Span) -> Option<Value> {
        let (value, ty) = self.typed_operand(operand)?;
        match op {
            UnaryOp::Not => self.call_wide("not", &[&ty], vec![value], span),
            UnaryOp::Neg if !self.checks() => self.call_wide("neg", &[&ty], vec![value], span),
            UnaryOp::Neg => self.call_builtin("Neg", "neg", [ty].into(), vec![value], span),
        }
    }

    pub(super) fn wide_binary(
        &mut self,
        op: BinaryOp,
        [left, right]: [&Expr; 2],
        span: Span,
    ) -> Option<Value> {
        let (a, b) = (self.typed_operand(left)?, self.typed_operand(right)?);
        self.wide_arithmetic(op, a, b, span)
    }

    pub(super) fn wide_assign(
        &mut self,
        expr: &Expr,
        op: BinaryOp,
        [target, value]: [&Expr; 2],
    ) -> Option<Value> {
        let (place, b) = self.assignment_sides(expr, target, |this| this.typed_operand(value))?;
        let (ty, span) = (self.type_of(target), expr.span);
        if matches!(ty, Ty::Ref(..)) {
            return self.ill_typed(span, "this needs a `*` before it");
        }
        let a = (self.load(&place, &ty, target.span)?, ty);
        let result = self.wide_arithmetic(op, a, b, span)?;
        self.store(&place, result, target.span).map(|()| Value::unit())
    }

    fn wide_arithmetic(
        &mut self,
        op: BinaryOp,
        (a, left): (Value, Ty),
        (mut b, right): (Value, Ty),
        span: Span,
    ) -> Option<Value> {
        use BinaryOp::*;
        if [&left, &right].iter().any(|ty| matches!(ty, Ty::Never | Ty::Error)) {
            return Some(Value::Absent);
        }
        let is_integer = |ty: &Ty| ty.is_wide() || ty.as_scalar().is_some_and(Scalar::is_integer);
        let is_shift = matches!(op, Shl | Shr);
        if !(is_integer(&left) && is_integer(&right) && (is_shift || left == right)) {
            return self.ill_typed(span, "these types do not have this operator");
        }
        let name = format!("{op:?}");
        let method = name.to_lowercase();
        if self.checks() && matches!(op, Add | Sub | Mul | Div | Rem | Shl | Shr) {
            return self.call_builtin(&name, &method, [left, right].into(), vec![a, b], span);
        }
        if is_shift {
            b = self.wide_cast(b, &right, &Ty::Scalar(Scalar::U32), span)?;
        }
        match left.as_scalar() {
            // Only the count was wide.
            Some(scalar) => {
                let (a, count) = (self.scalar(&a, scalar), self.scalar(&b, Scalar::U32));
                Some(Value::Data(self.builder.binary(op, a, count)))
            }
            None => self.call_wide(&method, &[&left], vec![a, b], span),
        }
    }

    pub(super) fn wide_cast(
        &mut self,
        value: Value,
        from: &Ty,
        to: &Ty,
        span: Span,
    ) -> Option<Value> {
        let is_number = |scalar| !matches!(scalar, Scalar::Bool | Scalar::F16);
        let (name, types) = match (from.as_scalar(), to.as_scalar()) {
            _ if matches!(from, Ty::Never | Ty::Error) => return Some(Value::Absent),
            _ if from.is_wide() && to.is_wide() => return Some(value),
            (Some(from), Some(to)) => {
                return Some(Value::Data(self.builder.cast(self.scalar(&value, from), to)));
            }
            (Some(Scalar::F32 | Scalar::F64), _) => ("from_float", [to, from]),
            (Some(Scalar::Bool), _) => {
                let bit = self.builder.cast(self.scalar(&value, Scalar::Bool), Scalar::U64);
                return self.wide_cast(Value::Data(bit), &Ty::Scalar(Scalar::U64), to, span);
            }
            (Some(scalar), _) if is_number(scalar) => ("from_integer", [to, from]),
            (_, Some(Scalar::F32 | Scalar::F64)) => ("to_float", [from, to]),
            (_, Some(scalar)) if is_number(scalar) => ("to_integer", [from, to]),
            _ => return self.enum_as_wide(value, from, to, span),
        };
        self.call_wide(name, &types, vec![value], span)
    }

    fn enum_as_wide(&mut self, value: Value, from: &Ty, to: &Ty, span: Span) -> Option<Value> {
        let Some(adt) = self.adt_of(from).filter(|adt| adt.is_enum) else {
            let (from, to) = (self.cx.describe(from), self.cx.describe(to));
            return self.ill_typed(span, &format!("`{from}` cannot be cast to `{to}`"));
        };
        if adt.repr.is_wide {
            return self.refuse(span, "a kernel has no discriminants of 128 bits; use `match`");
        }
        let scalar = adt.repr.discriminant.unwrap_or(Scalar::I64);
        let number = self.discriminant(&Place::Fixed(value), from, scalar)?;
        self.wide_cast(Value::Data(number), &Ty::Scalar(scalar), to, span)
    }

    /// Whether `value` passes each comparison of a range pattern.
    pub(super) fn wide_within(
        &mut self,
        (value, ty): (Value, &Ty),
        bounds: [(BinaryOp, &Option<Box<Expr>>); 2],
        span: Span,
    ) -> Option<Operand> {
        let mut within = boolean(true);
        for (op, bound) in bounds {
            let Some(bound) = bound else { continue };
            let bound = self.typed_operand(bound)?;
            let holds = self.wide_arithmetic(op, (value.clone(), ty.clone()), bound, span)?;
            within = self.builder.binary(BinaryOp::And, within, self.scalar(&holds, Scalar::Bool));
        }
        Some(within)
    }

    /// It counts the passes in a `u64`, as no run could make more.
    pub(super) fn wide_for(&mut self, range: &ForRange, span: Span) -> Option<Value> {
        let ((start, ty), (end, other)) =
            (self.typed_operand(&range.start)?, self.typed_operand(&range.end)?);
        if ty != other {
            return Some(Value::unit());
        }
        let passes = self.call_wide("passes", &[&ty], vec![start.clone(), end], span)?;
        let [first, step] = [0, 1].map(|number| integer(Scalar::U64, number));
        self.count([first, self.scalar(&passes, Scalar::U64), step], span, |this, exit, pass| {
            this.frame.exits[range.target] = Some(exit.clone());
            this.call_wide("offset", &[&ty], vec![start.clone(), Value::Data(pass)], span)
                .and_then(|counter| this.bind_value(&range.pattern, counter))
                .and_then(|()| this.expr(&range.body));
        });
        Some(Value::unit())
    }

    /// The library's function that does an intrinsic's work, if that is on a wide integer.
    pub(super) fn wide_intrinsic(typed: &Typed) -> Option<&str> {
        let name = &*typed.instance.function.name;
        let is_arithmetic = matches!(name, "bit_width" | "count_by" | "math_min" | "math_max")
            || name.ends_with("_overflows");
        (is_arithmetic && typed.instance.args.first()?.is_wide()).then_some(name)
    }

    pub(super) fn call_wide_intrinsic(
        &mut self,
        name: &str,
        typed: &Typed,
        args: &[Value],
        span: Span,
    ) -> Option<Value> {
        let types: Vec<_> = typed.instance.args.iter().collect();
        self.call_wide(name, &types, args.to_vec(), span)
    }
}

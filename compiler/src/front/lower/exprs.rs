//! Lowers the expressions that make values and places, in Rust's order of evaluation.

use super::Lowerer;
use super::builder::{boolean, integer, word};
use super::value::{Callable, Place, Value};
use super::wide::wide_literal;
use crate::front::ast::*;
use crate::front::context::Referent;
use crate::front::infer;
use crate::front::ty::Ty;
use crate::ir::{self, BinaryOp, Operand, Scalar, SiteKind};
use std::rc::Rc;

impl Lowerer<'_> {
    pub(super) fn type_of(&self, expr: &Expr) -> Ty {
        self.frame.typed.types[expr.id].clone()
    }

    pub(super) fn target_of(&self, expr: &Expr) -> Option<Referent> {
        self.frame.typed.targets.get(&expr.id).cloned()
    }

    pub(super) fn is_adjusted(&self, expr: &Expr) -> bool {
        self.frame.typed.adjustments.contains_key(&expr.id)
    }

    /// `None` if control does not get past it, or after an error.
    pub(super) fn expr(&mut self, expr: &Expr) -> Option<Value> {
        let adjustment = self.frame.typed.adjustments.get(&expr.id).copied();
        let Some(adjustment) = adjustment.filter(|it| it.derefs > 0 || it.borrow.is_some()) else {
            return self.unadjusted(expr);
        };
        let (mut ty, mutable) = (self.type_of(expr), adjustment.borrow == Some(true));
        let is_reborrowed = adjustment.derefs > 0 && matches!(ty, Ty::Ref(..));
        let mut place = self.place(expr, mutable && !is_reborrowed)?;
        for _ in 0..adjustment.derefs {
            (place, ty) = self.deref(place, &ty, mutable, expr.span)?;
        }
        if adjustment.borrow.is_some() {
            Some(Value::reference(place))
        } else {
            self.load(&place, &ty, expr.span)
        }
    }

    pub(super) fn exprs(&mut self, exprs: &[Expr]) -> Option<Vec<Value>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    /// The value of an expression of a scalar type.
    pub(super) fn operand(&mut self, expr: &Expr) -> Option<Operand> {
        let value = self.expr(expr)?;
        // The type is `!` if the expression diverges, and then any scalar will do.
        Some(self.scalar(&value, self.type_of(expr).as_scalar().unwrap_or(Scalar::Bool)))
    }

    pub(super) fn scalar(&self, value: &Value, scalar: Scalar) -> Operand {
        if let Value::Data(operand) = value { *operand } else { integer(scalar, 0) }
    }

    fn unadjusted(&mut self, expr: &Expr) -> Option<Value> {
        let ty = self.type_of(expr);
        if self.frame.typed.broken && ty.has_error() {
            return Some(Value::Absent);
        }
        self.deeper(expr.span, |this| this.compute(expr, &ty))
    }

    fn compute(&mut self, expr: &Expr, ty: &Ty) -> Option<Value> {
        match &expr.kind {
            _ if expr.is_place() => {
                let place = self.place(expr, false)?;
                self.load(&place, ty, expr.span)
            }
            ExprKind::Literal(literal) => self.literal(literal, ty, expr.span),
            ExprKind::Path(_) => self.path(expr, ty),
            ExprKind::Tuple(parts) => Some(Value::Fields(self.exprs(parts)?.into())),
            ExprKind::Array(elements) => self.array(elements, ty, expr.span, ir::Expr::Construct),
            ExprKind::Repeat(element, _) => {
                self.array(std::slice::from_ref(element), ty, expr.span, |it| {
                    ir::Expr::Repeat(it[0])
                })
            }
            ExprKind::Struct(_, fields, rest) => {
                self.struct_literal(expr, fields, rest.as_deref(), ty)
            }
            ExprKind::Borrow { mutable, place } => {
                self.place(place, *mutable).map(Value::reference)
            }
            ExprKind::Unary(op, operand) => self.unary(expr, *op, operand),
            ExprKind::Binary(op, left, right) => self.binary(expr, *op, left, right),
            ExprKind::CompoundAssign(op, place, value) => {
                self.compound_assign(expr, *op, place, value)
            }
            ExprKind::Cast(value, _) => self.cast(value, ty),
            ExprKind::Assign(target, value) => {
                let (value, place) = (self.expr(value)?, self.place(target, true)?);
                self.store(&place, value, target.span).map(|()| Value::unit())
            }
            ExprKind::Call(callee, args) => {
                let (place, ty) = self.dereferenced(callee, false)?;
                let (callee, args) = (self.load(&place, &ty, callee.span)?, self.exprs(args)?);
                self.call_value(&callee, args, expr.span)
            }
            ExprKind::MethodCall { args, .. } => {
                let args = self.exprs(args)?;
                self.call_target(expr, args)
            }
            ExprKind::Closure(closure) => self.closure(closure, expr.span),
            _ => self.control(expr, ty),
        }
    }

    /// Where the expression's value is. A temporary gets memory of its own if `writable`.
    pub(super) fn place(&mut self, expr: &Expr, writable: bool) -> Option<Place> {
        match &expr.kind {
            ExprKind::Variable(variable) => {
                Some(self.frame.variables[*variable].clone().unwrap_or(Place::Fixed(Value::Absent)))
            }
            ExprKind::Deref(pointer) => {
                let ty = self.type_of(pointer);
                // To write through a `&mut`, Rust reaches the place that holds it mutably too.
                let passes_on = match ty {
                    Ty::Ref(mutable, _) => mutable && pointer.is_place(),
                    _ => true,
                };
                let place = self.place(pointer, writable && passes_on)?;
                Some(self.deref(place, &ty, writable, pointer.span)?.0)
            }
            ExprKind::Field(base, name) => {
                let (place, ty) = self.dereferenced(base, writable)?;
                let position =
                    self.adt_of(&ty).map_or(name.parse().ok(), |adt| adt.variants[0].field(name));
                Some(place.field(position?))
            }
            ExprKind::Index(base, by) => {
                self.deeper(expr.span, |this| this.index(expr, base, by, writable))
            }
            _ => {
                let (value, ty) = (self.unadjusted(expr)?, self.type_of(expr));
                if writable && !matches!(value, Value::Callable(_)) {
                    return self.variable(None, value, &ty, expr.span);
                }
                Some(self.settle(None, value))
            }
        }
    }

    /// What the value in `place` points to, and its type.
    fn deref(&mut self, place: Place, ty: &Ty, mutable: bool, span: Span) -> Option<(Place, Ty)> {
        let Ty::Adt(..) = ty else {
            return Some((self.load(&place, ty, span)?.pointee(), ty.inner().clone()));
        };
        let (of, method) = if mutable { ("DerefMut", "deref_mut") } else { ("Deref", "deref") };
        let args = vec![Value::reference(place)];
        let target = self.call_builtin(of, method, [ty.clone()].into(), args, span)?;
        Some((target.pointee(), infer::deref_target(self.cx, ty)?))
    }

    /// The place behind all the references of `expr`, and its type.
    fn dereferenced(&mut self, expr: &Expr, writable: bool) -> Option<(Place, Ty)> {
        let mut ty = self.type_of(expr);
        // Indexing may lie beneath, and must then be mutable; a reference itself needs no memory.
        let mut place =
            self.place(expr, writable && (expr.is_place() || !matches!(ty, Ty::Ref(..))))?;
        for _ in 0..self.frame.typed.adjustments.get(&expr.id).map_or(0, |it| it.derefs) {
            (place, ty) = self.deref(place, &ty, writable, expr.span)?;
        }
        while let Ty::Ref(_, to) = &ty {
            place = self.load(&place, &ty, expr.span)?.pointee();
            ty = (**to).clone();
        }
        Some((place, ty))
    }

    fn index(&mut self, expr: &Expr, base: &Expr, by: &Expr, writable: bool) -> Option<Place> {
        let (place, _) = self.dereferenced(base, writable)?;
        let position = self.expr(by)?;
        if let Some(Referent::Item(instance, _)) = self.target_of(expr) {
            let args = vec![Value::reference(place), position];
            // The library's references can all be written through.
            let is_users = matches!(instance.args[0], Ty::Adt(DefId::User(_), _))
                || instance.args[1].has_marked_type();
            let element = if writable && is_users {
                self.call_builtin("IndexMut", "index_mut", instance.args, args, expr.span)
            } else {
                self.call(&instance, args, expr.span)
            };
            return element.map(Value::pointee);
        }
        let position = self.scalar(&position, Scalar::Usize);
        if self.checks() {
            let len = self.len(&place);
            let holds = self.builder.binary(BinaryOp::Lt, position, len);
            self.check(
                holds,
                SiteKind::Bounds,
                "index out of bounds: the length is {} but the index is {}",
                &[len, position],
                expr.span,
            );
        }
        Some(self.element(&place, position))
    }

    fn literal(&mut self, literal: &Literal, ty: &Ty, span: Span) -> Option<Value> {
        let bits = match (literal, ty.as_scalar()) {
            (Literal::Text(text), _) => return Some(Value::Text(text.clone())),
            (Literal::Bool(value), _) => return Some(Value::Data(boolean(*value))),
            (Literal::Integer(bits, _) | Literal::Wide(bits, _), _) if ty.is_wide() => {
                return Some(wide_literal(*bits));
            }
            (Literal::Integer(value, _), Some(scalar)) => {
                return Some(Value::Data(integer(scalar, *value)));
            }
            (Literal::Float(digits, _), Some(Scalar::F32)) => {
                digits.parse().ok().map(|it: f32| it.to_bits().into())
            }
            (Literal::Float(digits, _), Some(Scalar::F64)) => digits.parse().ok().map(f64::to_bits),
            _ => None,
        };
        match bits.zip(ty.as_scalar()) {
            Some((bits, scalar)) => {
                Some(Value::Data(Operand::Literal(ir::Literal { scalar, bits })))
            }
            None => self.ill_typed(span, "a kernel has no such literal"),
        }
    }

    fn path(&mut self, expr: &Expr, ty: &Ty) -> Option<Value> {
        let callable = match (self.target_of(expr)?, ty) {
            (Referent::Number(value), _) if ty.is_wide() => {
                return Some(wide_literal(value.as_const()?));
            }
            (Referent::Number(value), _) => {
                return Some(Value::Data(integer(ty.as_scalar()?, value.as_const()?)));
            }
            (Referent::Item(instance, _), _) if instance.function.is_const_item => {
                return self.constant(&instance, ty, expr.span);
            }
            (Referent::Item(instance, _), _) => Callable::Function(instance),
            (Referent::Variant(variant), Ty::Function(parts)) => {
                Callable::Constructor(parts.last()?.clone(), variant)
            }
            (Referent::Variant(variant), _) => return self.construct(ty, variant, Vec::new()),
        };
        Some(Value::Callable(Rc::new(callable)))
    }

    pub(super) fn construct(
        &mut self,
        ty: &Ty,
        variant: usize,
        values: Vec<Value>,
    ) -> Option<Value> {
        let adt = self.adt_of(ty)?;
        let mut fields = vec![Value::Absent; adt.first_field(adt.variants.len())];
        if adt.is_enum {
            fields[0] = Value::Data(word(variant));
        }
        fields
            .iter_mut()
            .skip(adt.first_field(variant))
            .zip(values)
            .for_each(|(field, value)| *field = value);
        Some(Value::Fields(fields.into()))
    }

    fn struct_literal(
        &mut self,
        expr: &Expr,
        fields: &[(Name, Expr)],
        rest: Option<&Expr>,
        ty: &Ty,
    ) -> Option<Value> {
        let Referent::Variant(variant) = self.target_of(expr)? else { return None };
        let declared = &self.adt_of(ty)?.variants[variant];
        let mut values = vec![None; declared.fields.len()];
        for (name, value) in fields {
            values[declared.field(name)?] = Some(self.expr(value)?);
        }
        let rest = rest.map_or(Some(Value::Absent), |rest| self.expr(rest))?;
        let values = values
            .into_iter()
            .enumerate()
            .map(|(at, value)| value.unwrap_or_else(|| rest.field(at)));
        self.construct(ty, variant, values.collect())
    }

    fn array(
        &mut self,
        elements: &[Expr],
        ty: &Ty,
        span: Span,
        make: fn(Vec<Operand>) -> ir::Expr,
    ) -> Option<Value> {
        let (array, mut operands) = (self.local_type(ty, span)?, Vec::new());
        for element in elements {
            let value = self.expr(element)?;
            operands.push(self.pack(&value, array.part(0)?));
        }
        let is_empty = ty.array_len() == Some(0);
        Some(Value::Data(
            self.builder.define(array, if is_empty { ir::Expr::Zero } else { make(operands) }),
        ))
    }

    fn closure(&mut self, closure: &Rc<Closure>, span: Span) -> Option<Value> {
        let mut frame = self.frame.clone();
        for &variable in closure.captured.iter().filter(|_| closure.is_move) {
            if let Some(place) = &frame.variables[variable] {
                let copy = self.load(place, &frame.typed.variables[variable], span)?;
                frame.variables[variable] = Some(self.settle(None, copy));
            }
        }
        Some(Value::Callable(Rc::new(Callable::Closure(closure.clone(), frame))))
    }
}

//! Infers expressions and statements in source order, tracking where control cannot reach.

use super::Inference;
use super::goal::{Env, Operator};
use super::table::VarKind;
use crate::front::ast::*;
use crate::front::context::Decision;
use crate::front::ty::Ty;
use crate::ir::SiteKind;

const NO_DEREF: &str =
    "a kernel knows no `Deref` for this; if you wrote its `impl`, mark that `#[gpu]`";

impl Inference<'_> {
    /// Infers `expr` where a value of type `wanted` is needed.
    pub(super) fn expect(&mut self, expr: &Expr, wanted: &Ty) {
        let found = self.infer(expr, Some(wanted));
        self.coerce(expr, &found, wanted);
    }

    /// `hint` is the type to which the value is about to be coerced.
    pub(super) fn infer(&mut self, expr: &Expr, hint: Option<&Ty>) -> Ty {
        let ty = self.in_expr(expr.span, |this| this.infer_kind(expr, hint));
        let ty = self.if_small(ty, expr.span);
        let shape = self.table.shallow(&ty);
        self.diverges |= shape == Ty::Never;
        self.tainted |= shape == Ty::Error;
        self.types[expr.id] = ty.clone();
        if shape == Ty::Never { shape } else { ty }
    }

    fn infer_kind(&mut self, expr: &Expr, hint: Option<&Ty>) -> Ty {
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Variable(variable) => self.variables[*variable].clone(),
            ExprKind::Path(path) => self.value_path(expr, path),
            ExprKind::Tuple(parts) => self.tuple(parts, hint),
            ExprKind::Array(elements) => {
                self.array(elements, Ty::Const(elements.len() as i128), hint)
            }
            ExprKind::Repeat(element, len) => {
                let len = self.constant(len, &Ty::USIZE, self.env);
                self.array(std::slice::from_ref(element), len, hint)
            }
            ExprKind::Struct(path, fields, rest) => {
                self.struct_literal(expr, path, fields, rest.as_deref(), hint)
            }
            ExprKind::Field(base, name) => self.field(expr, base, name),
            ExprKind::Index(base, index) => self.index(expr, base, index),
            ExprKind::Deref(pointer) => self.deref(expr, pointer),
            ExprKind::Borrow { mutable, place } => {
                Ty::reference(*mutable, self.borrowed(place, hint))
            }
            ExprKind::Unary(op, operand) => self.operator(expr, Operator::Unary(*op), &[operand]),
            ExprKind::Binary(op, left, right) => {
                self.operator(expr, Operator::Binary(*op), &[left, right])
            }
            ExprKind::CompoundAssign(op, left, right) => {
                self.operator(expr, Operator::Assigning(*op), &[left, right])
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                self.expect(left, &Ty::BOOL);
                self.perhaps(|this| this.expect(right, &Ty::BOOL));
                Ty::BOOL
            }
            ExprKind::Cast(value, ty) => self.cast(value, ty),
            ExprKind::Assign(place, value) => {
                let ty = self.infer(place, None);
                self.expect(value, &ty);
                Ty::unit()
            }
            ExprKind::Call(callee, args) => self.call(expr, callee, args, hint),
            ExprKind::MethodCall { name, generics, args } => {
                self.method_call(expr, name, generics, args)
            }
            ExprKind::Closure(closure) => self.closure(closure, hint),
            ExprKind::Block(..)
            | ExprKind::If(..)
            | ExprKind::Let(..)
            | ExprKind::Match(..)
            | ExprKind::Scope(..)
            | ExprKind::Loop(..)
            | ExprKind::ForRange(_)
            | ExprKind::Break(..)
            | ExprKind::Continue(_)
            | ExprKind::Report(..)
            | ExprKind::Unsupported(_)
            | ExprKind::Refused(_) => self.control(expr, hint),
        }
    }

    fn control(&mut self, expr: &Expr, hint: Option<&Ty>) -> Ty {
        match &expr.kind {
            ExprKind::Block(statements, tail) => self.block(statements, tail.as_deref(), hint),
            ExprKind::If(condition, then, None) => {
                self.expect(condition, &Ty::BOOL);
                self.perhaps(|this| this.expect(then, &Ty::unit()));
                Ty::unit()
            }
            ExprKind::If(condition, then, Some(otherwise)) => {
                self.expect(condition, &Ty::BOOL);
                let result = self.joined(hint);
                let ends = [then, otherwise]
                    .map(|branch| self.perhaps(|this| this.expect(branch, &result)));
                if ends == [true; 2] { Ty::Never } else { result }
            }
            ExprKind::Let(pattern, value) => {
                let ty = self.infer(value, None);
                self.pattern(pattern, &ty);
                Ty::BOOL
            }
            ExprKind::Match(scrutinee, arms) => self.arms(scrutinee, arms, hint),
            ExprKind::Scope(target, body) => {
                let result = self.joined(hint);
                self.exits[*target].0 = result.clone();
                let ends = self.perhaps(|this| this.expect(body, &result));
                if ends && !self.exits[*target].1 { Ty::Never } else { result }
            }
            ExprKind::Loop(target, body) => {
                self.exits[*target].0 = self.joined(hint);
                self.perhaps(|this| this.expect(body, &Ty::unit()));
                let (result, is_left) = self.exits[*target].clone();
                if is_left { result } else { Ty::Never }
            }
            ExprKind::ForRange(range) => self.for_range(range),
            ExprKind::Break(target, value) => {
                self.exits[*target].1 = true;
                let wanted = self.exits[*target].0.clone();
                match value {
                    Some(value) => self.expect(value, &wanted),
                    None => self.equate(expr.span, &wanted, &Ty::unit()),
                }
                Ty::Never
            }
            ExprKind::Report(kind, format) => {
                for arg in &format.args {
                    self.infer(arg, None);
                }
                if matches!(kind, SiteKind::Stdout | SiteKind::Stderr) {
                    Ty::unit()
                } else {
                    Ty::Never
                }
            }
            ExprKind::Refused(why) => self.refuse_outright(expr.span, why),
            ExprKind::Continue(_) | ExprKind::Unsupported(_) => Ty::Never,
            _ => unreachable!("`infer_kind` has inferred every other kind"),
        }
    }

    /// Checks code that may not run, and returns whether control never comes out of it.
    fn perhaps(&mut self, check: impl FnOnce(&mut Self)) -> bool {
        let outer = std::mem::take(&mut self.diverges);
        check(self);
        std::mem::replace(&mut self.diverges, outer)
    }

    /// The type in which several branches meet.
    fn joined(&mut self, hint: Option<&Ty>) -> Ty {
        hint.cloned().unwrap_or_else(|| self.fresh())
    }

    fn literal(&mut self, literal: &Literal) -> Ty {
        match literal {
            Literal::Bool(_) => Ty::BOOL,
            Literal::Text(_) => Ty::reference(false, Ty::Text),
            Literal::Integer(_, Some(suffix)) | Literal::Float(_, Some(suffix)) => {
                Ty::Scalar(*suffix)
            }
            Literal::Wide(_, def) => Ty::Adt(*def, [].into()),
            Literal::Integer(..) => self.table.fresh(VarKind::Integer),
            Literal::Float(..) => self.table.fresh(VarKind::Float),
        }
    }

    fn tuple(&mut self, parts: &[Expr], hint: Option<&Ty>) -> Ty {
        let types = match hint.map(|hint| self.table.shallow(hint)) {
            Some(Ty::Tuple(types)) if types.len() == parts.len() => types,
            _ => parts.iter().map(|_| self.fresh()).collect(),
        };
        parts.iter().zip(&*types).for_each(|(part, ty)| self.expect(part, ty));
        Ty::Tuple(types)
    }

    fn array(&mut self, elements: &[Expr], len: Ty, hint: Option<&Ty>) -> Ty {
        let element = match hint.map(|hint| self.table.shallow(hint)) {
            Some(Ty::Array(element, _) | Ty::Slice(element)) => element,
            _ => self.fresh().into(),
        };
        elements.iter().for_each(|it| self.expect(it, &element));
        Ty::Array(element, len.into())
    }

    fn struct_literal(
        &mut self,
        expr: &Expr,
        path: &Path,
        fields: &[(Name, Expr)],
        rest: Option<&Expr>,
        hint: Option<&Ty>,
    ) -> Ty {
        let Some((ty @ Ty::Adt(def, _), variant)) = &self.variant(expr.id, path, expr.span) else {
            fields.iter().for_each(|(_, value)| self.expect(value, &Ty::Error));
            return Ty::Error;
        };
        self.note_construction(ty, expr.span);
        if let Some(hint) = hint {
            self.table.unify(hint, ty);
        }
        let (declared, types) =
            (&self.cx.adt(*def).variants[*variant], self.field_types(ty, *variant));
        for (name, value) in fields {
            let wanted = declared
                .field(name)
                .map_or_else(|| self.no_field(value.span, name), |it| types[it].clone());
            self.expect(value, &wanted);
        }
        if let Some(rest) = rest {
            self.expect(rest, ty);
            self.note_ends(ty, expr.span);
        }
        ty.clone()
    }

    /// Notes that the user's code looks within `owner`, if that is a `Range`.
    pub(super) fn note_ends(&mut self, owner: &Ty, span: Span) {
        if !self.in_library && self.cx.builtin_name(&self.table.shallow(owner)) == Some("Range") {
            self.decide(Decision::Field { span, owner: owner.clone(), name: "start".into() });
        }
    }

    fn no_field(&mut self, span: Span, name: &Name) -> Ty {
        self.ill_typed(
            span,
            format!(
                "a kernel knows no field `{name}` here; if a `Deref` of yours leads to it, mark that `impl`"
            ),
        )
    }

    fn field(&mut self, expr: &Expr, base: &Expr, name: &Name) -> Ty {
        let found = match self.field_owner(base, name) {
            Ty::Error => return Ty::Error,
            Ty::Tuple(parts) => {
                name.parse().ok().and_then(|index: usize| parts.get(index).cloned())
            }
            Ty::Adt(def, args) => {
                let owner = Ty::Adt(def, args.clone());
                self.note_ends(&owner, expr.span);
                if !def.is_library() {
                    self.decide(Decision::Field { span: expr.span, owner, name: name.clone() });
                }
                let adt = self.cx.adt(def);
                match &adt.variants[..] {
                    [only] if !adt.is_enum => only.field(name).map(|index| {
                        self.ty(&only.fields[index].1, Env::new(&adt.generics, &args))
                    }),
                    _ => None,
                }
            }
            _ => None,
        };
        found.unwrap_or_else(|| self.no_field(expr.span, name))
    }

    fn deref(&mut self, expr: &Expr, pointer: &Expr) -> Ty {
        let ty = self.infer(pointer, None);
        match self.known(pointer.span, &ty) {
            Ty::Ref(_, to) => (*to).clone(),
            Ty::Error => Ty::Error,
            _ if let Some(target) = self.overloaded_deref(&ty, expr.span) => target,
            _ => self.ill_typed(expr.span, NO_DEREF),
        }
    }

    fn borrowed(&mut self, place: &Expr, hint: Option<&Ty>) -> Ty {
        // Other kinds would take the hint as their type, though `&&T` may stand for `&T`.
        let takes_hint =
            matches!(place.kind, ExprKind::Array(_) | ExprKind::Repeat(..) | ExprKind::Closure(_));
        let inner = match hint.map(|hint| self.table.shallow(hint)) {
            Some(Ty::Ref(_, to)) => Some((*to).clone()),
            other => other,
        };
        self.infer(place, if takes_hint { inner.as_ref() } else { None })
    }

    fn cast(&mut self, value: &Expr, ty: &Type) -> Ty {
        let (from, to) = (self.infer(value, None), self.written(ty));
        if matches!(self.table.shallow(&to), Ty::Ref(..) | Ty::Function(_)) {
            self.coerce(value, &from, &to);
        } else if is_bare_literal(value) {
            // As in rustc, `3_000_000_000 as u32` makes the literal a `u32`.
            self.table.unify(&from, &to);
        }
        to
    }

    fn block(&mut self, statements: &[Stmt], tail: Option<&Expr>, hint: Option<&Ty>) -> Ty {
        let outer = std::mem::take(&mut self.diverges);
        for statement in statements {
            match statement {
                Stmt::Let(binding) => self.binding(binding),
                Stmt::Expr(expr) => _ = self.infer(expr, None),
            }
        }
        let ty = match (tail, hint) {
            (Some(tail), Some(hint)) => {
                self.expect(tail, hint);
                if self.diverges { Ty::Never } else { hint.clone() }
            }
            (Some(tail), None) => self.infer(tail, None),
            (None, _) if self.diverges => Ty::Never,
            (None, _) => Ty::unit(),
        };
        self.diverges |= outer;
        ty
    }

    fn binding(&mut self, binding: &Let) {
        let ty = binding.ty.as_ref().map(|ty| self.written(ty));
        let ty = self.joined(ty.as_ref());
        if let Some(value) = &binding.value {
            self.expect(value, &ty);
        }
        self.pattern(&binding.pattern, &ty);
        if let Some(otherwise) = &binding.otherwise {
            self.perhaps(|this| _ = this.infer(otherwise, None));
        }
    }

    fn arms(&mut self, scrutinee: &Expr, arms: &[Arm], hint: Option<&Ty>) -> Ty {
        let matched = self.infer(scrutinee, None);
        arms.iter().for_each(|arm| self.pattern(&arm.pattern, &matched));
        let (result, mut all_end) = (self.joined(hint), true);
        for arm in arms {
            if let Some(guard) = &arm.guard {
                self.perhaps(|this| this.expect(guard, &Ty::BOOL));
            }
            all_end &= self.perhaps(|this| this.expect(&arm.body, &result));
        }
        if all_end { Ty::Never } else { result }
    }

    fn for_range(&mut self, range: &ForRange) -> Ty {
        let counter = self.fresh();
        self.expect(&range.start, &counter);
        self.expect(&range.end, &counter);
        self.pattern(&range.pattern, &counter);
        self.exits[range.target].0 = Ty::unit();
        self.perhaps(|this| this.expect(&range.body, &Ty::unit()));
        Ty::unit()
    }
}

fn is_bare_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Unary(_, inner) | ExprKind::Block(_, Some(inner)) | ExprKind::Scope(_, inner) => {
            is_bare_literal(inner)
        }
        kind => matches!(kind, ExprKind::Literal(_)),
    }
}

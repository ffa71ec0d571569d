//! Infers calls and closures, and applies the coercions that Rust makes unasked.

use super::Inference;
use super::deref::MOST_DEREFS;
use super::table::VarKind;
use crate::front::ast::*;
use crate::front::context::Adjustment;
use crate::front::ty::Ty;

impl Inference<'_> {
    pub(super) fn call(
        &mut self,
        expr: &Expr,
        callee: &Expr,
        args: &[Expr],
        hint: Option<&Ty>,
    ) -> Ty {
        let signature = self.infer_through_references(callee);
        self.apply_signature(expr, &signature, 0, args, hint)
    }

    pub(super) fn method_call(
        &mut self,
        expr: &Expr,
        name: &Name,
        generics: &[Type],
        args: &[Expr],
    ) -> Ty {
        let signature = self.method(expr, name, generics, &args[0]);
        self.apply_signature(expr, &signature, 1, &args[1..], None)
    }

    /// `args` are for the parameters after the first `given`.
    fn apply_signature(
        &mut self,
        expr: &Expr,
        signature: &Ty,
        given: usize,
        args: &[Expr],
        hint: Option<&Ty>,
    ) -> Ty {
        let parts = match signature {
            Ty::Function(parts) if parts.len() == given + args.len() + 1 => &parts[given..],
            _ => {
                args.iter().for_each(|arg| self.expect(arg, &Ty::Error));
                return if *signature == Ty::Error {
                    Ty::Error
                } else {
                    self.ill_typed(expr.span, "this call does not fit its function")
                };
            }
        };
        let result = parts[args.len()].clone();
        // What the result is wanted for decides how `Some(&array)` coerces its argument.
        if let (Some(hint), Ty::Adt(..)) = (hint, &result) {
            self.table.unify(hint, &result);
        }
        // Closures go last, when the other arguments have told what they take.
        for closures in [false, true] {
            for (arg, param) in args
                .iter()
                .zip(parts)
                .filter(|(arg, _)| matches!(arg.kind, ExprKind::Closure(_)) == closures)
            {
                if closures
                    || self.table.unknown(param).is_some()
                        && matches!(arg.kind, ExprKind::Borrow { .. })
                {
                    self.solve();
                }
                self.expect(arg, param);
            }
        }
        result
    }

    pub(super) fn closure(&mut self, closure: &Closure, hint: Option<&Ty>) -> Ty {
        let written = closure.params.iter().map(|(_, ty)| ty).chain([&closure.result]);
        let parts: Vec<_> = written.map(|ty| self.written(ty)).collect();
        let signature = Ty::Function(parts.clone().into());
        if let Some(hint) = hint {
            self.table.unify(hint, &signature);
        }
        for ((pattern, _), ty) in closure.params.iter().zip(&parts) {
            self.pattern(pattern, ty);
        }
        let diverges = std::mem::take(&mut self.diverges);
        self.expect(&closure.body, &parts[closure.params.len()]);
        self.diverges = diverges;
        signature
    }

    /// The type of `expr` once every reference is taken off it.
    pub(super) fn infer_through_references(&mut self, expr: &Expr) -> Ty {
        let mut ty = self.infer(expr, None);
        loop {
            match self.known(expr.span, &ty) {
                Ty::Ref(_, to) => ty = (*to).clone(),
                other => return other,
            }
        }
    }

    /// Lets `expr`, of type `from`, stand where a `to` is wanted.
    pub(super) fn coerce(&mut self, expr: &Expr, from: &Ty, to: &Ty) {
        if self.table.unknown(from) == Some(VarKind::Any)
            && matches!(self.table.shallow(to), Ty::Ref(..))
        {
            self.solve();
        }
        if self.unknown_loan(from).is_some() {
            self.assume_bounds();
        }
        let (mut target, wanted, borrow) = match (self.table.shallow(from), self.table.shallow(to))
        {
            (Ty::Never, _) => return,
            (Ty::Ref(_, target), Ty::Ref(mutable, wanted)) => {
                (target, (*wanted).clone(), Some(mutable))
            }
            // A reference to a closure is called as the closure is.
            (Ty::Ref(_, target), wanted @ Ty::Function(_)) => (target, wanted, None),
            _ => return self.equate(expr.span, to, from),
        };
        for derefs in 1..MOST_DEREFS {
            let shape = self.table.shallow(&target);
            let fits = match (&shape, self.table.shallow(&wanted)) {
                (Ty::Array(element, _), Ty::Slice(wanted)) => self.table.unify(element, &wanted),
                _ => self.table.unify(&target, &wanted),
            };
            if fits {
                if derefs > 1 || borrow.is_none() {
                    self.adjustments.insert(expr.id, Adjustment { derefs, borrow });
                }
                return;
            }
            target = match shape {
                Ty::Ref(_, next) => next,
                _ if let Some(next) = self.overloaded_deref(&target, expr.span) => next.into(),
                _ => break,
            };
        }
        self.equate(expr.span, to, from);
    }
}

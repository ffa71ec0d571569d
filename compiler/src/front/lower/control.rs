//! Lowers blocks, conditions, `match`, loops and jumps.

use super::Lowerer;
use super::builder::{boolean, integer, known};
use super::value::{Exit, Place, Value};
use crate::front::ast::*;
use crate::front::ty::Ty;
use crate::ir::{self, BinaryOp, Operand, Root, Scalar};
use std::rc::Rc;

type Then<'t, L> = &'t mut dyn FnMut(&mut L) -> Option<()>;

impl Lowerer<'_> {
    pub(super) fn control(&mut self, expr: &Expr, ty: &Ty) -> Option<Value> {
        match &expr.kind {
            ExprKind::Block(statements, tail) => {
                for statement in statements {
                    // After a mistake the rest is still lowered, for the sake of its own.
                    let errors = self.cx.error_count();
                    if self.statement(statement).is_none() && self.cx.error_count() == errors {
                        return None;
                    }
                }
                match tail {
                    Some(tail) => self.expr(tail),
                    None if *ty == Ty::Never => Some(Value::Absent),
                    None => Some(Value::unit()),
                }
            }
            ExprKind::If(condition, then, None) => self
                .provided(condition, &mut |this| this.expr(then).map(drop))
                .map(|()| Value::unit()),
            ExprKind::If(condition, then, Some(otherwise)) => {
                self.either(condition, then, otherwise, ty)
            }
            ExprKind::And(left, right) => {
                self.short_circuit(BinaryOp::And, left, right).map(Value::Data)
            }
            ExprKind::Or(left, right) => {
                self.short_circuit(BinaryOp::Or, left, right).map(Value::Data)
            }
            ExprKind::Match(scrutinee, arms) => self.arms(scrutinee, arms, ty),
            ExprKind::Scope(target, body) => self.scope(ty, |this, exit| {
                this.frame.exits[*target] = Some(exit.clone());
                this.expr(body)
            }),
            ExprKind::Loop(target, body) => self.repeat(*target, body, ty, expr.span),
            ExprKind::ForRange(range) => self.for_range(range, expr.span),
            ExprKind::Break(target, value) => {
                let value = value.as_ref().map_or(Some(Value::unit()), |value| self.expr(value))?;
                self.leave(&self.frame.exits[*target].clone()?, value)
            }
            ExprKind::Continue(target) => {
                let exit = self.frame.exits[*target].clone()?;
                self.builder.push(ir::Stmt::Continue(exit.label?));
                exit.continues.set(exit.continues.get() + 1);
                None
            }
            ExprKind::Report(kind, format) => self.report(*kind, format, expr.span),
            ExprKind::Unsupported(why) => self.refuse(expr.span, why),
            _ => self.ill_typed(expr.span, "this cannot stand here"),
        }
    }

    fn statement(&mut self, statement: &Stmt) -> Option<()> {
        let Let { pattern, value, otherwise, .. } = match statement {
            Stmt::Expr(expr) => return self.expr(expr).map(drop),
            Stmt::Let(binding) => &**binding,
        };
        let Some(value) = value else { return self.declare(pattern) };
        if otherwise.is_none() && (!value.is_place() || self.is_adjusted(value)) {
            let value = self.expr(value)?;
            return self.bind_value(pattern, value);
        }
        let place = self.scrutinee(value, [pattern])?;
        if let Some(otherwise) = otherwise {
            let matches = self.test(pattern, &place)?;
            let fails = self.builder.not(matches);
            self.when(fails, pattern.span, |this| this.expr(otherwise).map(drop))?;
        }
        self.bind(pattern, &place)
    }

    /// Runs `then` if the condition, which may hold `let`s, is true.
    fn provided(&mut self, condition: &Expr, then: Then<Self>) -> Option<()> {
        match &condition.kind {
            ExprKind::And(left, right) => {
                self.provided(left, &mut |this| this.provided(right, then))
            }
            ExprKind::Let(pattern, value) => {
                let place = self.scrutinee(value, [&**pattern])?;
                let matches = self.test(pattern, &place)?;
                self.when(matches, condition.span, |this| {
                    this.bind(pattern, &place).and_then(|()| then(this))
                })
            }
            _ => {
                let holds = self.operand(condition)?;
                self.when(holds, condition.span, then)
            }
        }
    }

    fn either(
        &mut self,
        condition: &Expr,
        then: &Expr,
        otherwise: &Expr,
        ty: &Ty,
    ) -> Option<Value> {
        if let ExprKind::Let(pattern, value) = &condition.kind {
            let place = self.scrutinee(value, [&**pattern])?;
            let matches = self.test(pattern, &place)?;
            let then = |this: &mut Self| this.bind(pattern, &place).and_then(|()| this.expr(then));
            return self.branch(matches, condition.span, ty, then, |this| this.expr(otherwise));
        }
        if !condition.binds() {
            let holds = self.operand(condition)?;
            return self.branch(
                holds,
                condition.span,
                ty,
                |this| this.expr(then),
                |this| this.expr(otherwise),
            );
        }
        self.scope(ty, |this, exit| {
            this.provided(condition, &mut |this| this.leave_with(exit, then))?;
            this.expr(otherwise)
        })
    }

    fn leave_with(&mut self, exit: &Rc<Exit>, value: &Expr) -> Option<()> {
        let value = self.expr(value)?;
        self.leave(exit, value)
    }

    fn short_circuit(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Option<Operand> {
        let first = self.operand(left)?;
        self.lazily(op, first, left.span, |this| this.operand(right))
    }

    /// `first && second` or `first || second`. A second side that only computes needs no branch.
    pub(super) fn lazily(
        &mut self,
        op: BinaryOp,
        first: Operand,
        span: Span,
        second: impl FnOnce(&mut Self) -> Option<Operand>,
    ) -> Option<Operand> {
        let decisive = op == BinaryOp::Or;
        if let Some(value) = known(first) {
            return if value == decisive { Some(first) } else { second(self) };
        }
        let (block, second) = self.nested(second);
        let goes_on = if decisive { self.builder.not(first) } else { first };
        let Some(second) = second.filter(|_| block.iter().all(is_harmless)) else {
            let then = |this: &mut Self| {
                this.builder.block = block;
                second.map(Value::Data)
            };
            let result = self
                .branch(goes_on, span, &Ty::BOOL, then, |_| Some(Value::Data(boolean(decisive))))?;
            return Some(self.scalar(&result, Scalar::Bool));
        };
        for mut statement in block {
            if let ir::Stmt::Check { holds, .. } = &mut statement {
                let skipped = self.builder.not(goes_on);
                *holds = self.builder.binary(BinaryOp::Or, skipped, *holds);
            }
            self.builder.push(statement);
        }
        Some(self.builder.binary(op, first, second))
    }

    fn arms(&mut self, scrutinee: &Expr, arms: &[Arm], ty: &Ty) -> Option<Value> {
        let place = self.scrutinee(scrutinee, arms.iter().map(|arm| &arm.pattern))?;
        self.scope(ty, |this, exit| {
            let Some((last, earlier)) = arms.split_last() else { return Some(Value::Absent) };
            for arm in earlier {
                this.arm(arm, &place, exit, scrutinee.span)?;
            }
            // rustc has checked that the arms cover everything.
            this.bind(&last.pattern, &place)?;
            this.expr(&last.body)
        })
    }

    fn arm(&mut self, arm: &Arm, place: &Place, exit: &Rc<Exit>, span: Span) -> Option<()> {
        // A guard is tried for each case that matches, as each may bind differently.
        let cases = match &arm.pattern.kind {
            PatKind::Or(cases) if arm.guard.is_some() => &cases[..],
            _ => std::slice::from_ref(&arm.pattern),
        };
        for case in cases {
            let mut has_choice = false;
            case.walk(&mut |part| {
                has_choice |= matches!(part.kind, PatKind::Or(_)) && !part.variables().is_empty()
            });
            if has_choice && arm.guard.is_some() {
                return self.refuse(case.span, "under a guard, a kernel takes a `|` that binds only at the top of the pattern; write `A(x) | B(x)`");
            }
            let matches = self.test(case, place)?;
            self.when(matches, span, |this| {
                this.bind(case, place)?;
                match &arm.guard {
                    Some(guard) => {
                        this.provided(guard, &mut |this| this.leave_with(exit, &arm.body))
                    }
                    None => this.leave_with(exit, &arm.body),
                }
            })?;
        }
        Some(())
    }

    fn repeat(&mut self, target: TargetId, body: &Expr, ty: &Ty, span: Span) -> Option<Value> {
        let jumps_out = |this: &Self| {
            this.builder.exits.iter().map(|it| it.breaks.get() + it.continues.get()).sum::<usize>()
        };
        let (label, before, errors) =
            (self.builder.label(), jumps_out(self), self.cx.error_count());
        let (exit, body) = self.with_exit(Some(label), ty, |this, exit| {
            this.frame.exits[target] = Some(exit.clone());
            this.loop_body(|this| _ = this.expr(body))
        });
        if exit.breaks.get() == 0 && jumps_out(self) == before && self.cx.error_count() == errors {
            return self.refuse(
                span,
                "this loop has no way out, and would hang the GPU; give it a `break` or a `return`",
            );
        }
        self.builder.push(ir::Stmt::Loop { label, body, span: self.locate(span) });
        self.joined(&exit.result.borrow())
    }

    fn for_range(&mut self, range: &ForRange, span: Span) -> Option<Value> {
        if self.has_wide_operand(&[&range.start, &range.end]) {
            return self.wide_for(range, span);
        }
        let (start, end) = (self.operand(&range.start)?, self.operand(&range.end)?);
        if [&range.start, &range.end].iter().any(|bound| self.type_of(bound) == Ty::Never) {
            // It has panicked, and left no number to count from or to.
            return Some(Value::unit());
        }
        let counter = self.builder.scalar_of(start);
        if !counter.is_integer() {
            return self.ill_typed(span, "only a range of integers can be counted through");
        }
        self.count([start, end, integer(counter, 1)], span, |this, exit, counter| {
            this.frame.exits[range.target] = Some(exit.clone());
            this.bind_value(&range.pattern, Value::Data(counter))
                .and_then(|()| this.expr(&range.body));
        });
        Some(Value::unit())
    }
}

/// Whether running it needlessly changes nothing, once its check is made conditional.
fn is_harmless(statement: &ir::Stmt) -> bool {
    use ir::Expr::*;
    match statement {
        ir::Stmt::Check { .. } => true,
        ir::Stmt::Let(_, Load(place)) => {
            place.path.is_empty() && matches!(place.root, Root::Local(_))
        }
        ir::Stmt::Let(_, expr) => {
            matches!(
                expr,
                Unary(..)
                    | Binary(..)
                    | Overflows(..)
                    | Cast(_)
                    | Bitcast(_)
                    | Math(..)
                    | Select { .. }
                    | Extract(..)
                    | Len(_)
                    | Thread(_)
            )
        }
        _ => false,
    }
}

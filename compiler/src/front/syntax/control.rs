//! Converts blocks, branches, loops, closures and jumps. Every jump names its target by number.

use super::exprs::{NO_ASYNC, NO_UNSAFE};
use super::{Converter, make_type, name_of};
use crate::front::ast::*;
use proc_macro2::Span as TokenSpan;
use std::rc::Rc;
use syn::spanned::Spanned;

/// A loop or a labelled block around the code being read.
pub struct Enclosing {
    label: Option<Name>,
    end: TargetId,
    next: Next,
}

/// What `continue` does.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    /// A block has no next pass, and an unlabelled jump passes it by.
    Nothing,
    Continue,
    /// The loop's body is a closure, and this scope is all of it.
    Leave(TargetId),
}

impl Converter<'_> {
    pub(super) fn control(&mut self, expr: &syn::Expr) -> (TokenSpan, ExprKind) {
        let refused = |span, why: &str| (span, ExprKind::Refused(why.into()));
        match expr {
            syn::Expr::Block(it) => (it.block.brace_token.span.open(), self.labelled_block(it)),
            syn::Expr::Const(it) => (it.const_token.span, self.block(&it.block).kind),
            syn::Expr::If(it) => (it.if_token.span, self.branch(it)),
            syn::Expr::Let(it) => {
                let value = self.child(&it.expr);
                (it.let_token.span, ExprKind::Let(Box::new(self.pattern(&it.pat)), value))
            }
            syn::Expr::Match(it) => {
                let scrutinee = self.child(&it.expr);
                let arms =
                    it.arms.iter().map(|arm| self.arm(&arm.pat, |this| this.expr(&arm.body)));
                (it.match_token.span, ExprKind::Match(scrutinee, arms.collect()))
            }
            syn::Expr::Loop(it) => {
                let end = self.target();
                let body = self
                    .enclosed(it.label.as_ref(), end, Next::Continue, |this| this.block(&it.body));
                (it.loop_token.span, ExprKind::Loop(end, Box::new(body)))
            }
            syn::Expr::While(it) => (it.while_token.span, self.while_loop(it)),
            syn::Expr::ForLoop(it) => (it.for_token.span, self.for_loop(it)),
            syn::Expr::Break(it) => {
                let value = it.expr.as_ref().map(|value| self.child(value));
                (
                    it.break_token.span,
                    self.jump(it.label.as_ref(), |to| ExprKind::Break(to.end, value)),
                )
            }
            syn::Expr::Continue(it) => {
                let next = |to: &Enclosing| match to.next {
                    Next::Leave(body) => ExprKind::Break(body, None),
                    _ => ExprKind::Continue(to.end),
                };
                (it.continue_token.span, self.jump(it.label.as_ref(), next))
            }
            syn::Expr::Return(it) => {
                let value = it.expr.as_ref().map(|value| self.child(value));
                (it.return_token.span, ExprKind::Break(self.body.returns_to, value))
            }
            syn::Expr::Try(it) => (it.question_token.span, self.question_mark(it)),
            syn::Expr::Closure(it) if it.asyncness.is_none() => {
                (it.inputs_begin.span, self.closure(it))
            }
            syn::Expr::Unsafe(it) => refused(it.unsafe_token.span, NO_UNSAFE),
            syn::Expr::Await(it) => refused(it.await_token.span, NO_ASYNC),
            syn::Expr::Async(_) | syn::Expr::Closure(_) => refused(expr.span(), NO_ASYNC),
            syn::Expr::RawAddr(it) => {
                refused(it.raw.span, "a kernel has no raw pointers; use a reference or an index")
            }
            _ => refused(expr.span(), "a kernel cannot hold this kind of expression"),
        }
    }

    pub(super) fn block(&mut self, block: &syn::Block) -> Expr {
        let outer = self.user;
        if let Some(user) = &mut self.user {
            user.scope = user.program.scope_of(user.scope, block);
        }
        let kind = self.scoped(|this| this.statements(&block.stmts));
        self.user = outer;
        self.make(self.span(block.brace_token.span.open()), kind)
    }

    fn statements(&mut self, source: &[syn::Stmt]) -> ExprKind {
        let (mut statements, mut tail) = (Vec::new(), None);
        for statement in source {
            // Linking has already gathered the items.
            if !matches!(statement, syn::Stmt::Item(_)) {
                statements.extend(tail.take().map(Stmt::Expr));
            }
            match statement {
                syn::Stmt::Item(_) => {}
                syn::Stmt::Local(local) => statements.push(self.local(local)),
                syn::Stmt::Expr(expr, None) => tail = Some(self.expr(expr)),
                syn::Stmt::Expr(expr, Some(_)) => statements.push(Stmt::Expr(self.expr(expr))),
                syn::Stmt::Macro(it) if it.semi_token.is_none() => {
                    tail = Some(self.macro_call(&it.mac))
                }
                syn::Stmt::Macro(it) => statements.push(Stmt::Expr(self.macro_call(&it.mac))),
            }
        }
        ExprKind::Block(statements, tail.map(Box::new))
    }

    fn local(&mut self, local: &syn::Local) -> Stmt {
        let value = local.init.as_ref().map(|init| self.expr(&init.expr));
        let otherwise =
            local.init.as_ref().and_then(|init| init.diverge.as_ref()).map(|(_, it)| self.expr(it));
        let (pattern, ty) = self.typed_pattern(&local.pat);
        Stmt::Let(Box::new(Let { pattern, ty, value, otherwise }))
    }

    fn typed_pattern(&mut self, pattern: &syn::Pat) -> (Pat, Option<Type>) {
        match pattern {
            syn::Pat::Type(it) => (self.pattern(&it.pat), Some(self.ty(&it.ty))),
            _ => (self.pattern(pattern), None),
        }
    }

    fn labelled_block(&mut self, block: &syn::ExprBlock) -> ExprKind {
        let Some(label) = &block.label else { return self.block(&block.block).kind };
        let end = self.target();
        let body = self.enclosed(Some(label), end, Next::Nothing, |this| this.block(&block.block));
        ExprKind::Scope(end, Box::new(body))
    }

    fn branch(&mut self, branch: &syn::ExprIf) -> ExprKind {
        let (condition, then) =
            self.scoped(|this| (this.child(&branch.cond), this.block(&branch.then_branch)));
        let otherwise = branch.else_branch.as_ref().map(|(_, it)| self.child(it));
        ExprKind::If(condition, Box::new(then), otherwise)
    }

    pub(super) fn arm(&mut self, pattern: &syn::Pat, body: impl FnOnce(&mut Self) -> Expr) -> Arm {
        self.scoped(|this| {
            let (pattern, guard) = match pattern {
                syn::Pat::Guard(it) => (this.pattern(&it.pat), Some(this.expr(&it.guard))),
                _ => (this.pattern(pattern), None),
            };
            Arm { pattern, guard, body: body(this) }
        })
    }

    fn enclosed<T>(
        &mut self,
        label: Option<&syn::Label>,
        end: TargetId,
        next: Next,
        convert: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.body.loops.push(Enclosing {
            label: label.map(|it| name_of(&it.name.ident)),
            end,
            next,
        });
        let converted = self.scoped(convert);
        self.body.loops.pop();
        converted
    }

    fn jump(
        &self,
        label: Option<&syn::Lifetime>,
        make: impl FnOnce(&Enclosing) -> ExprKind,
    ) -> ExprKind {
        let label = label.map(|it| name_of(&it.ident));
        let is_meant = |it: &&Enclosing| {
            if label.is_some() { it.label == label } else { it.next != Next::Nothing }
        };
        // rustc reports a jump with nowhere to go.
        self.body
            .loops
            .iter()
            .rev()
            .find(is_meant)
            .map_or(ExprKind::Break(self.body.returns_to, None), make)
    }

    fn while_loop(&mut self, source: &syn::ExprWhile) -> ExprKind {
        let (end, span) = (self.target(), self.span(source.while_token.span));
        let (condition, body) = self.enclosed(source.label.as_ref(), end, Next::Continue, |this| {
            (this.child(&source.cond), this.block(&source.body))
        });
        let leave = Some(self.boxed(span, ExprKind::Break(end, None)));
        let pass = if condition.binds() {
            ExprKind::If(condition, Box::new(body), leave)
        } else {
            let test =
                ExprKind::If(condition, self.boxed(span, ExprKind::Tuple(Vec::new())), leave);
            ExprKind::Block(vec![Stmt::Expr(self.make(span, test)), Stmt::Expr(body)], None)
        };
        ExprKind::Loop(end, self.boxed(span, pass))
    }

    /// A loop over `a..b` is a form of its own. Any other iterator is handed the body as a closure.
    fn for_loop(&mut self, source: &syn::ExprForLoop) -> ExprKind {
        let (end, span) = (self.target(), self.span(source.for_token.span));
        let pass = |this: &mut Self, next| {
            this.enclosed(source.label.as_ref(), end, next, |this| {
                (this.pattern(&source.pat), this.block(&source.body))
            })
        };
        if let syn::Expr::Range(range) = &*source.expr
            && let (Some(first), syn::RangeLimits::HalfOpen(_), Some(last)) =
                (&range.start, range.limits, &range.end)
        {
            let (start, stop) = (self.expr(first), self.expr(last));
            let (pattern, body) = pass(self, Next::Continue);
            return ExprKind::ForRange(Box::new(ForRange {
                target: end,
                pattern,
                start,
                end: stop,
                body,
            }));
        }
        let iterable = self.expr(&source.expr);
        let at = iterable.span;
        let iterator = self.call_member(at, "IntoIterator", "into_iter", vec![iterable]);
        let next = self.target();
        let (pattern, body) = pass(self, Next::Leave(next));
        let closure = Closure {
            params: vec![(pattern, make_type(span, TypeKind::Infer))],
            result: make_type(span, TypeKind::Tuple(Vec::new())),
            body: self.make(span, ExprKind::Scope(next, Box::new(body))),
            captured: Vec::new(),
            is_move: false,
        };
        let closure = self.make(span, ExprKind::Closure(Rc::new(closure)));
        ExprKind::Scope(
            end,
            Box::new(self.call_member(at, "Iterator", "__for_each", vec![iterator, closure])),
        )
    }

    fn call_member(&mut self, span: Span, item: &str, member: &str, args: Vec<Expr>) -> Expr {
        let callee = self.boxed(span, ExprKind::Path(self.library_path(span, item, Some(member))));
        self.make(span, ExprKind::Call(callee, args))
    }

    /// `match Try::branch(value) { Ok(v) => v, Err(e) => return Try::from_failure(e) }`.
    fn question_mark(&mut self, source: &syn::ExprTry) -> ExprKind {
        let span = self.span(source.question_token.span);
        let operand = self.expr(&source.expr);
        let scrutinee = self.call_member(span, "Try", "branch", vec![operand]);
        let arms = ["Ok", "Err"].map(|variant| {
            let (variable, binding) = self.temporary(span);
            let fields = Sequence { before: vec![binding], rest: None, after: Vec::new() };
            let pattern =
                PatKind::Positional(self.library_path(span, "Result", Some(variant)), fields);
            let mut body = self.make(span, ExprKind::Variable(variable));
            if variant == "Err" {
                let failure = self.call_member(span, "FromFailure", "from_failure", vec![body]);
                body =
                    self.make(span, ExprKind::Break(self.body.returns_to, Some(Box::new(failure))));
            }
            Arm { pattern: self.make_pattern(span, pattern), guard: None, body }
        });
        ExprKind::Match(Box::new(scrutinee), arms.into())
    }

    fn closure(&mut self, source: &syn::ExprClosure) -> ExprKind {
        let span = self.span(source.inputs_begin.span);
        let (outer_variables, earlier_uses) = (self.body.variables.len(), self.body.uses.len());
        let end = self.target();
        let returns_to = std::mem::replace(&mut self.body.returns_to, end);
        let infer = || make_type(span, TypeKind::Infer);
        let (params, body) = self.scoped(|this| {
            let params = source.inputs.iter().map(|input| this.typed_pattern(input));
            let params = params.map(|(pattern, ty)| (pattern, ty.unwrap_or_else(infer))).collect();
            (params, this.child(&source.body))
        });
        self.body.returns_to = returns_to;
        let result = match &source.output {
            syn::ReturnType::Default => infer(),
            syn::ReturnType::Type(_, ty) => self.ty(ty),
        };
        let mut captured = self.body.uses[earlier_uses..].to_vec();
        captured.retain(|&it| it < outer_variables);
        captured.sort_unstable();
        captured.dedup();
        let is_move = source.capture.is_some();
        let body = self.make(span, ExprKind::Scope(end, body));
        ExprKind::Closure(Rc::new(Closure { params, result, body, captured, is_move }))
    }
}

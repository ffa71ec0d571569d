//! Builds the IR's branches, scopes and loops, and carries values out of them.
//!
//! A branch on a constant leaves only the side that runs, so what is known stays known.

use super::Lowerer;
use super::builder::known;
use super::value::{Exit, Join, Value};
use crate::front::ast::Span;
use crate::front::ty::Ty;
use crate::ir::{self, Operand, Stmt};
use std::cell::RefCell;
use std::rc::Rc;

impl Lowerer<'_> {
    pub(super) fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (ir::Block, T) {
        let outer = std::mem::take(&mut self.builder.block);
        self.builder.block_depth += 1;
        let result = lower(self);
        self.builder.block_depth -= 1;
        (std::mem::replace(&mut self.builder.block, outer), result)
    }

    pub(super) fn arrive(&mut self, join: &mut Join, value: Value) -> Option<()> {
        if join.place.is_none() {
            join.place = Some(self.allocate(None, &join.ty, self.current)?);
        }
        self.store(join.place.as_ref()?, value, self.current)
    }

    /// `None` if no path arrived.
    pub(super) fn joined(&mut self, join: &Join) -> Option<Value> {
        self.load(join.place.as_ref()?, &join.ty, None)
    }

    pub(super) fn when(
        &mut self,
        condition: Operand,
        span: Span,
        then: impl FnOnce(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.branch(
            condition,
            span,
            &Ty::unit(),
            |this| then(this).map(|()| Value::unit()),
            |_| Some(Value::unit()),
        )
        .map(drop)
    }

    pub(super) fn branch(
        &mut self,
        condition: Operand,
        span: Span,
        result: &Ty,
        then: impl FnOnce(&mut Self) -> Option<Value>,
        otherwise: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        if let Some(holds) = known(condition) {
            return if holds { then(self) } else { otherwise(self) };
        }
        let mut join = Join::new(result);
        let (then, _) =
            self.nested(|this| then(this).and_then(|value| this.arrive(&mut join, value)));
        let (otherwise, _) =
            self.nested(|this| otherwise(this).and_then(|value| this.arrive(&mut join, value)));
        if !then.is_empty() || !otherwise.is_empty() {
            self.builder.push(Stmt::If { condition, then, otherwise, span: self.locate(span) });
        }
        self.joined(&join)
    }

    /// Runs `lower` with an exit that it may jump to. With no label, a jump is a `return`.
    pub(super) fn with_exit<T>(
        &mut self,
        label: Option<ir::Label>,
        result: &Ty,
        lower: impl FnOnce(&mut Self, &Rc<Exit>) -> T,
    ) -> (Rc<Exit>, T) {
        let result = RefCell::new(Join::new(result));
        let exit = Rc::new(Exit {
            label,
            depth: self.builder.block_depth,
            result,
            breaks: 0.into(),
            continues: 0.into(),
            certain: None.into(),
        });
        self.builder.exits.push(exit.clone());
        let lowered = lower(self, &exit);
        self.builder.exits.pop();
        (exit, lowered)
    }

    /// Code that can be left early. It takes an IR scope only if some path really does.
    pub(super) fn scope(
        &mut self,
        result: &Ty,
        lower: impl FnOnce(&mut Self, &Rc<Exit>) -> Option<Value>,
    ) -> Option<Value> {
        let (label, start) = (self.builder.label(), self.builder.block.len());
        let (exit, value) = self.with_exit(Some(label), result, lower);
        if exit.breaks.get() == 0 {
            return value.or(exit.certain.take());
        }
        if let Some(value) = value {
            self.arrive(&mut exit.result.borrow_mut(), value);
        }
        let body = self.builder.block.split_off(start);
        self.builder.push(Stmt::Scope { label, body });
        self.joined(&exit.result.borrow())
    }

    /// Jumps to the exit. Control never gets past it, so the result is always `None`.
    pub(super) fn leave<T>(&mut self, exit: &Rc<Exit>, value: Value) -> Option<T> {
        let Some(label) = exit.label else {
            let result = self.builder.function.result.clone().map(|ty| self.pack(&value, &ty));
            self.builder.push(Stmt::Return(result));
            exit.breaks.set(exit.breaks.get() + 1);
            return None;
        };
        let mut inner = self.builder.exits.iter().skip_while(|open| !Rc::ptr_eq(open, exit));
        if exit.depth == self.builder.block_depth && inner.all(|open| open.breaks.get() == 0) {
            exit.certain.replace(Some(value));
            return None;
        }
        self.arrive(&mut exit.result.borrow_mut(), value)?;
        self.builder.push(Stmt::Break(label));
        exit.breaks.set(exit.breaks.get() + 1);
        None
    }

    /// Lowers a loop's body, again and again if a reference that it reads gains a new target in it.
    pub(super) fn loop_body(&mut self, mut lower: impl FnMut(&mut Self)) -> ir::Block {
        let depth = self.builder.loop_depth;
        self.builder.loop_depth += 1;
        let body = loop {
            let (body, ()) = self.nested(&mut lower);
            if self.builder.stale_loop.take_if(|stale| *stale == depth).is_none()
                || self.cx.error_count() > 0
            {
                break body;
            }
        };
        self.builder.loop_depth -= 1;
        body
    }

    /// `lower` is given the loop's exit and its counter.
    pub(super) fn count(
        &mut self,
        [start, end, step]: [Operand; 3],
        span: Span,
        mut lower: impl FnMut(&mut Self, &Rc<Exit>, Operand),
    ) {
        let (label, counter) =
            (self.builder.label(), self.builder.value(self.builder.function.type_of(start)));
        let (_, body) = self.with_exit(Some(label), &Ty::unit(), |this, exit| {
            this.loop_body(|this| lower(this, exit, Operand::Value(counter)))
        });
        let span = self.locate(span);
        self.builder.push(Stmt::For(Box::new(ir::ForLoop {
            label,
            counter,
            start,
            end,
            step,
            body,
            span,
        })));
    }
}

//! Conditions and scopes: what is learnt on the way in, and what survives where paths meet.

use super::{Flow, Rewriter};
use crate::analysis::query::{self, Map};
use crate::ir::{BinaryOp, Block, Expr, Label, LocalId, Operand, Stmt};
use proc_macro2::Span;

/// An `If` whose arms hold at most this many cheap statements becomes `Select`s.
const CHEAP_ARMS: usize = 8;

/// A block that was written apart.
pub(super) struct Arm {
    pub block: Block,
    pub flow: Flow,
    /// The locals that may hold something else at its end.
    changed: Vec<LocalId>,
}

impl<'a> Rewriter<'a> {
    /// Writes a nested block, and takes back all that was learnt in it.
    pub(super) fn apart(&mut self, inside: impl FnOnce(&mut Self) -> Flow) -> Arm {
        let (outer, mark) = (std::mem::take(&mut self.block), self.facts.mark());
        let flow = inside(self);
        Arm {
            block: std::mem::replace(&mut self.block, outer),
            flow,
            changed: self.facts.undo(mark),
        }
    }

    pub(super) fn branch(
        &mut self,
        condition: Operand,
        then: &'a [Stmt],
        otherwise: &'a [Stmt],
        span: Span,
    ) -> Flow {
        if let Some(truth) = query::constant(condition) {
            let (taken, skipped) = if truth != 0 { (then, otherwise) } else { (otherwise, then) };
            self.note_skipped(skipped);
            return self.walk(taken);
        }
        if query::diverges(otherwise) && !query::diverges(then) {
            let negated = self.not(condition);
            return self.choose(negated, span, |this| this.walk(otherwise), |this| this.walk(then));
        }
        self.choose(condition, span, |this| this.walk(then), |this| this.walk(otherwise))
    }

    /// Writes an `If` with no second arm.
    pub(super) fn when(&mut self, condition: Operand, then: impl FnOnce(&mut Self)) {
        let then = |this: &mut Self| {
            then(this);
            Flow::Next
        };
        self.choose(condition, self.span(), then, |_| Flow::Next);
    }

    /// Writes an `If`. When the first arm jumps, the second follows the `If`, with its facts.
    pub(super) fn choose(
        &mut self,
        condition: Operand,
        span: Span,
        then: impl FnOnce(&mut Self) -> Flow,
        otherwise: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        if let Some(truth) = query::constant(condition) {
            return if truth != 0 { then(self) } else { otherwise(self) };
        }
        let then = self.apart(|this| {
            this.facts.assume(condition, true);
            then(this)
        });
        if then.flow == Flow::Left {
            self.push(Stmt::If { condition, then: then.block, otherwise: Vec::new(), span });
            self.facts.assume(condition, false);
            return otherwise(self);
        }
        let otherwise = self.apart(|this| {
            this.facts.assume(condition, false);
            otherwise(this)
        });
        if otherwise.flow == Flow::Next && self.can_flatten(&then.block, &otherwise.block) {
            self.flatten(condition, then.block, otherwise.block);
            return Flow::Next;
        }
        self.facts.forget(&then.changed);
        self.facts.forget(&otherwise.changed);
        if then.block.is_empty() {
            let condition = self.not(condition);
            self.push(Stmt::If { condition, then: otherwise.block, otherwise: then.block, span });
        } else {
            self.push(Stmt::If { condition, then: then.block, otherwise: otherwise.block, span });
        }
        Flow::Next
    }

    /// Whether both arms only do cheap arithmetic, to set scalars whose other value is known.
    fn can_flatten(&self, then: &[Stmt], otherwise: &[Stmt]) -> bool {
        let is_cheap = |stmt: &Stmt, other: &[Stmt]| match stmt {
            Stmt::Let(_, Expr::Binary(op, _, right)) => {
                use BinaryOp::{Div, Rem, Shl, Shr};
                // With any other operand, these may owe their safety to the condition.
                !matches!(op, Div | Rem | Shl | Shr) || right.as_literal().is_some()
            }
            Stmt::Let(_, Expr::Math(_, args)) => self.scalar(args[0]).is_integer(),
            Stmt::Let(_, Expr::Load(place)) => query::whole_local(place).is_some(),
            Stmt::Let(_, expr) => query::is_arithmetic(expr),
            Stmt::Store { place, value } => query::whole_local(place).is_some_and(|local| {
                self.out.scalar_of(*value).is_some()
                    && (self.facts.content(local).is_some()
                        || query::stored_locals(other).contains(&local))
            }),
            _ => false,
        };
        then.len() + otherwise.len() <= CHEAP_ARMS
            && then.iter().chain(otherwise).all(|stmt| stmt.blocks().next().is_none())
            && then.iter().all(|stmt| is_cheap(stmt, otherwise))
            && otherwise.iter().all(|stmt| is_cheap(stmt, then))
    }

    /// Writes both arms again with no condition, since the ranges found under it do not hold here.
    fn flatten(&mut self, condition: Operand, then: Block, otherwise: Block) {
        let mut renamed: Map<Operand, Operand> = Map::default();
        let mut stores: Vec<(LocalId, [Option<Operand>; 2])> = Vec::new();
        for (side, arm) in [then, otherwise].into_iter().enumerate() {
            for mut stmt in arm {
                stmt.for_each_operand_mut(&mut |operand| {
                    *operand = *renamed.get(operand).unwrap_or(operand)
                });
                match stmt {
                    Stmt::Let(value, expr) => {
                        let variable = self.out.values[value.index()].clone();
                        let result = self.expr(expr, variable.ty.clone());
                        self.name(result, &variable);
                        renamed.insert(Operand::Value(value), result);
                    }
                    Stmt::Store { place, value } => {
                        let Some(local) = query::whole_local(&place) else { continue };
                        let position =
                            stores.iter().position(|store| store.0 == local).unwrap_or_else(|| {
                                stores.push((local, [self.facts.content(local); 2]));
                                stores.len() - 1
                            });
                        stores[position].1[side] = Some(value);
                    }
                    _ => {}
                }
            }
        }
        for (local, sides) in stores {
            if let [Some(then), Some(otherwise)] = sides {
                let merged = self.select(condition, then, otherwise);
                self.store_local(local, merged);
            }
        }
    }

    /// Writes `inside` in place, and wraps it in a `Scope` only if a `Break` needs one.
    pub(super) fn scope(&mut self, label: Label, inside: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (start, mark) = (self.block.len(), self.facts.mark());
        let mut flow = inside(self);
        if matches!(self.block[start..].last(), Some(Stmt::Break(last)) if *last == label) {
            self.block.pop();
            self.breaks[label.index()] -= 1;
            flow = Flow::Next;
        }
        if self.breaks[label.index()] == 0 {
            return flow;
        }
        let body = self.block.split_off(start);
        self.facts.undo(mark);
        self.facts.forget(&query::stored_locals(&body));
        self.push(Stmt::Scope { label, body });
        Flow::Next
    }

    pub(super) fn jump_out(&mut self, label: Label) -> Flow {
        self.breaks[label.index()] += 1;
        self.push(Stmt::Break(label));
        Flow::Left
    }
}

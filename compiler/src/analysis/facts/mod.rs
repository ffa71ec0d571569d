//! What is known at one point of a function that is being written.
//!
//! A fact comes from a value's definition, or from a condition or `for` bound that dominates the
//! point: never from a `Check`, a second load or the exit of a loop. Every change is logged, so
//! leaving a block takes back all that was learnt in it.

mod inputs;
mod order;
mod range;

pub use range::{ALL_ZEROS, Range, low_zeros};

use super::query::{constant, integer};
use crate::ir::{BinaryOp, Expr, LocalId, Operand, Scalar, UnaryOp, ValueId};

/// How many definitions deep a condition is taken apart, or a range is worked out afresh.
const DEPTH: u32 = 4;

#[derive(Default)]
pub struct Facts {
    values: Vec<Known>,
    /// What each local holds.
    locals: Vec<Option<Operand>>,
    log: Vec<Change>,
}

struct Known {
    /// Its type, if that is an integer or `bool`.
    scalar: Option<Scalar>,
    /// Its expression, if that is arithmetic.
    definition: Option<Expr>,
    range: Range,
    /// Each `(limit, gap)` says that `value + gap <= limit` as whole numbers.
    limits: Vec<(Operand, i128)>,
    visible: bool,
}

enum Change {
    Defined(ValueId),
    Narrowed(ValueId, Range),
    Limited(ValueId),
    Stored(LocalId, Option<Operand>),
}

/// A point to which [`Facts::undo`] can return.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl Facts {
    pub fn mark(&self) -> Mark {
        Mark(self.log.len())
    }

    /// Gives the locals whose content had changed.
    pub fn undo(&mut self, mark: Mark) -> Vec<LocalId> {
        let mut changed = Vec::new();
        for change in self.log.drain(mark.0..).rev() {
            match change {
                Change::Defined(value) => self.values[value.index()].visible = false,
                Change::Narrowed(value, range) => self.values[value.index()].range = range,
                Change::Limited(value) => drop(self.values[value.index()].limits.pop()),
                Change::Stored(local, content) => {
                    self.locals[local.index()] = content;
                    changed.push(local);
                }
            }
        }
        changed
    }

    /// Introduces the next value.
    pub fn define(&mut self, scalar: Option<Scalar>, definition: Option<Expr>) {
        let scalar = scalar.filter(|scalar| !scalar.is_float());
        let range = scalar.map_or(Range::ANY, Range::of_type);
        self.log.push(Change::Defined(ValueId(self.values.len() as u32)));
        self.values.push(Known { scalar, definition, range, limits: Vec::new(), visible: true });
    }

    pub fn is_visible(&self, value: ValueId) -> bool {
        self.values[value.index()].visible
    }

    pub fn definition(&self, operand: Operand) -> Option<&Expr> {
        self.known(operand)?.definition.as_ref()
    }

    fn known(&self, operand: Operand) -> Option<&Known> {
        match operand {
            Operand::Value(value) => Some(&self.values[value.index()]),
            Operand::Literal(_) => None,
        }
    }

    pub fn content(&self, local: LocalId) -> Option<Operand> {
        Some(self.resolve((*self.locals.get(local.index())?)?))
    }

    pub fn set_content(&mut self, local: LocalId, content: Option<Operand>) {
        if self.locals.len() <= local.index() {
            self.locals.resize(local.index() + 1, None);
        }
        let old = std::mem::replace(&mut self.locals[local.index()], content);
        self.log.push(Change::Stored(local, old));
    }

    pub fn forget(&mut self, locals: &[LocalId]) {
        locals.iter().for_each(|&local| self.set_content(local, None));
    }

    /// The operand, as a literal if it can have only one value here.
    pub fn resolve(&self, operand: Operand) -> Operand {
        match self.known(operand) {
            Some(&Known { scalar: Some(scalar), range, .. }) if range.low == range.high => {
                integer(scalar, range.low)
            }
            _ => operand,
        }
    }

    pub fn range(&self, operand: Operand) -> Range {
        match self.known(operand) {
            Some(known) => known.range,
            None => constant(operand).map_or(Range::ANY, Range::exactly),
        }
    }

    pub fn narrow(&mut self, operand: Operand, to: Range) {
        let Operand::Value(value) = operand else { return };
        let known = &mut self.values[value.index()];
        let range = known.range.meet(to);
        if known.scalar.is_some() && range != known.range {
            self.log.push(Change::Narrowed(value, std::mem::replace(&mut known.range, range)));
        }
    }

    /// Works out the range again, with what was learnt of its operands since its definition.
    pub fn refresh(&mut self, operand: Operand) {
        self.narrow(operand, self.fresh_range(operand, DEPTH));
    }

    fn fresh_range(&self, operand: Operand, depth: u32) -> Range {
        match self.known(operand) {
            Some(Known { scalar: Some(scalar), definition: Some(expr), range, .. })
                if depth > 0 =>
            {
                let mut inputs = Vec::new();
                expr.for_each_operand(&mut |&input| {
                    inputs.push((input, self.fresh_range(input, depth - 1)));
                });
                let of = |input| {
                    inputs.iter().find(|pair| pair.0 == input).map_or(Range::ANY, |pair| pair.1)
                };
                range.meet(Range::of_expr(expr, *scalar, &of))
            }
            _ => self.range(operand),
        }
    }

    /// Answers a question on the assumption that `condition` is `truth`.
    pub fn supposing<T>(
        &mut self,
        condition: Operand,
        truth: bool,
        question: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mark = self.mark();
        self.assume(condition, truth);
        let answer = question(self);
        self.undo(mark);
        answer
    }

    pub fn assume(&mut self, condition: Operand, truth: bool) {
        self.assume_within(condition, truth, 2 * DEPTH);
    }

    fn assume_within(&mut self, condition: Operand, truth: bool, depth: u32) {
        if depth == 0 {
            return;
        }
        self.narrow(condition, Range::exactly(truth.into()));
        match self.definition(condition) {
            Some(&Expr::Unary(UnaryOp::Not, inner)) => self.assume_within(inner, !truth, depth - 1),
            Some(&Expr::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b))
                if truth == (op == BinaryOp::And) =>
            {
                self.assume_within(a, truth, depth - 1);
                self.assume_within(b, truth, depth - 1);
            }
            Some(&Expr::Binary(op, a, b)) if self.range(a) != Range::ANY => {
                if let Some(opposite) = opposite(op) {
                    self.assume_comparison(if truth { op } else { opposite }, a, b);
                }
            }
            _ => {}
        }
    }
}

/// The comparison of integers that is true exactly when this one is false.
pub fn opposite(op: BinaryOp) -> Option<BinaryOp> {
    Some(match op {
        BinaryOp::Eq => BinaryOp::Ne,
        BinaryOp::Ne => BinaryOp::Eq,
        BinaryOp::Lt => BinaryOp::Ge,
        BinaryOp::Le => BinaryOp::Gt,
        BinaryOp::Gt => BinaryOp::Le,
        BinaryOp::Ge => BinaryOp::Lt,
        _ => return None,
    })
}

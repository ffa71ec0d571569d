//! Lets the runtime settle that a `usize` is small, where it is made only of what a launch knows.
//!
//! The shader is right whichever way that goes: a premise only ever skips a test that would pass.

use super::Narrower;
use super::ranges::{INT, WORD};
use crate::analysis::facts::Range;
use crate::analysis::query::boolean;
use crate::ir::{BinaryOp, Expr, MathFn, Operand, Scalar, Settlement, ThreadValue};
use kernelgraph_abi::premise::{Premise, Term};
use std::rc::Rc;

/// The runtime works through every premise of every launch.
const MOST_TERMS: usize = 32;
/// A number that is known to be within so few values is not worth taking apart.
const FEW_VALUES: i128 = 1 << 12;

impl Narrower<'_> {
    /// `test`, which passes if the operand is within `range`, and which the runtime may skip.
    pub(super) fn settled(&mut self, test: Operand, operand: Operand, range: Range) -> Operand {
        let mut terms = Vec::new();
        // A helper knows nothing of the launch.
        if self.owner.is_some() || self.describe(operand, &mut terms).is_none() {
            return test;
        }
        let premise = Premise { terms, least: range.low as i64, most: range.high as i64 };
        self.emit(Expr::Settled(Settlement::Premise(Rc::new(premise)), test), Scalar::Bool)
    }

    /// `in_words` where the runtime finds that all the operands fit a word, and otherwise `exact`.
    pub(super) fn in_words_if_settled(
        &mut self,
        operands: &[Operand],
        (exact, ty): (Expr, Scalar),
        in_words: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        let mut condition = boolean(true);
        for &operand in operands {
            if !self.is_word(operand) {
                let fits = self.settled(boolean(false), operand, WORD);
                if fits == boolean(false) {
                    return exact;
                }
                condition = self.emit(Expr::Binary(BinaryOp::And, condition, fits), Scalar::Bool);
            }
        }
        let then = in_words(self);
        Expr::Select { condition, then: self.emit(then, ty), otherwise: self.emit(exact, ty) }
    }

    /// Appends the terms that bound an integer, unless it depends on data that could be large.
    fn describe(&self, operand: Operand, terms: &mut Vec<Term>) -> Option<()> {
        let (range, start) = (self.ranges.of(operand), terms.len());
        if start >= MOST_TERMS {
            return None;
        } else if range.high - range.low >= FEW_VALUES && self.take_apart(operand, terms).is_some()
        {
            return Some(());
        }
        terms.truncate(start);
        let is_modest = range.within(INT) && range.high - range.low <= INT.high;
        is_modest.then(|| terms.push(Term::Between(range.low as i64, range.high as i64)))
    }

    fn take_apart(&self, operand: Operand, terms: &mut Vec<Term>) -> Option<()> {
        if let Some(word) = self.launch_word(operand) {
            terms.push(word);
            return Some(());
        }
        // Narrower arithmetic wraps sooner than the terms would.
        self.pointer_sized(operand)?;
        let (operation, a, b) = match self.ranges.facts.definition(operand) {
            None => {
                let &(start, end) = self.counted.get(&operand.as_value()?)?;
                (Term::Span, start, end)
            }
            Some(&Expr::Binary(op, a, b)) => (operation(op)?, a, b),
            Some(Expr::Math(MathFn::Min, args)) => (Term::Min, args[0], args[1]),
            Some(Expr::Math(MathFn::Max, args)) => (Term::Span, args[0], args[1]),
            Some(&Expr::Select { then, otherwise, .. }) => (Term::Span, then, otherwise),
            Some(&Expr::Cast(a)) if self.source.scalar_of(a).is_some_and(Scalar::is_integer) => {
                return self.describe(a, terms);
            }
            Some(&Expr::Len(param)) => {
                terms.push(Term::Len { field: self.module.kernel.field(param) });
                return Some(());
            }
            Some(&Expr::Thread(value)) => {
                terms.push(of_thread(value)?);
                return Some(());
            }
            Some(_) => return None,
        };
        self.describe(a, terms)?;
        self.describe(b, terms)?;
        terms.push(operation);
        Some(())
    }

    /// The term for an integer of one word that is a by-value parameter, or a part of one.
    fn launch_word(&self, operand: Operand) -> Option<Term> {
        let scalar = self.source.scalar_of(operand)?;
        if !scalar.is_integer() || scalar.launch_word_count() != 1 {
            return None;
        }
        let (mut part, mut word) = (operand, 0);
        loop {
            match *self.ranges.facts.definition(part)? {
                Expr::Param(param) => {
                    let field = self.module.kernel.field(param);
                    return Some(Term::Word { field, word, is_signed: scalar.is_signed() });
                }
                Expr::Extract(whole, index) => {
                    word += self.source.type_of(whole).launch_words_before(index);
                    part = whole;
                }
                _ => return None,
            }
        }
    }
}

fn operation(op: BinaryOp) -> Option<Term> {
    Some(match op {
        BinaryOp::Add => Term::Add,
        BinaryOp::Sub => Term::Sub,
        BinaryOp::Mul => Term::Mul,
        BinaryOp::Div => Term::Div,
        BinaryOp::Rem => Term::Rem,
        BinaryOp::Shl => Term::Shl,
        BinaryOp::Shr => Term::Shr,
        _ => return None,
    })
}

fn of_thread(value: ThreadValue) -> Option<Term> {
    use ThreadValue::*;
    match value {
        GlobalIndex | LocalIndex => Some(Term::Threads(None)),
        GlobalId(axis) | LocalId(axis) | GridSize(axis) => Some(Term::Threads(Some(axis))),
        GroupIndex => Some(Term::Groups(None)),
        GroupId(axis) => Some(Term::Groups(Some(axis))),
        SubgroupSize | SubgroupLane | SubgroupIndex | SubgroupCount => None,
    }
}

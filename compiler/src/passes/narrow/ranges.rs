//! The range of each `usize` and `isize` at the point that is being written.
//!
//! Both are seen as signed numbers here, so that `i.wrapping_sub(1)` lies next to zero, and is not
//! taken to be anything at all.

use crate::analysis::facts::{Facts, Range};
use crate::analysis::query;
use crate::ir::{
    BinaryOp, Expr, Function, Kernel, Literal, MathFn, Operand, Scalar, Stmt, UnaryOp, ValueId,
    visit,
};

pub const WORD: Range = Range::new(0, u32::MAX as i128);
pub const INT: Range = Range::new(i32::MIN as i128, i32::MAX as i128);
pub const EVERY: Range = Range::new(i64::MIN as i128, i64::MAX as i128);

/// How many definitions deep a range is worked out afresh, with what was learnt since.
const DEPTH: u32 = 3;

/// Whether its low word, extended by zeros or by its sign, is the whole of such a value.
pub fn fits_a_word(range: Range) -> bool {
    range.within(WORD) || range.within(INT)
}

/// What the host may pass by value: it refuses anything wider.
pub fn sent(pointer_sized: Scalar) -> Range {
    if pointer_sized.is_signed() { INT } else { WORD }
}

pub fn of_literal(literal: Literal) -> Range {
    Range::exactly(literal.bits.cast_signed().into())
}

/// A range of whole numbers, as their low 64 bits read when they are signed.
fn signed(range: Range) -> Range {
    const TURN: i128 = 1 << 64;
    let turned = Range::new(range.low.saturating_sub(TURN), range.high.saturating_sub(TURN));
    [range, turned].into_iter().find(|range| range.within(EVERY)).unwrap_or(EVERY)
}

pub struct Ranges<'a> {
    function: &'a Function,
    kernel: &'a Kernel,
    /// In each type's own sign.
    pub facts: Facts,
    /// Each value's range where it is defined.
    defined: Vec<Range>,
}

impl<'a> Ranges<'a> {
    pub fn new(function: &'a Function, kernel: &'a Kernel) -> Self {
        let is_exact = |value: ValueId| {
            function.values[value.index()].ty.as_scalar().is_some_and(|scalar| !scalar.is_float())
        };
        let is_part = |expr: &Expr| matches!(expr, Expr::Param(_) | Expr::Extract(..));
        let mut definitions = vec![None; function.values.len()];
        visit::walk(&function.body, &mut |stmt| {
            if let Stmt::Let(value, expr) = stmt
                && (is_exact(*value) || is_part(expr))
                && query::is_arithmetic(expr)
            {
                definitions[value.index()] = Some(expr.clone());
            }
        });
        let mut facts = Facts::default();
        for (variable, definition) in function.values.iter().zip(definitions) {
            facts.define(variable.ty.as_scalar(), definition);
        }
        Self { function, kernel, facts, defined: vec![EVERY; function.values.len()] }
    }

    /// Learns the range of an integer that is neither `usize` nor `isize`.
    pub fn define_other(&mut self, value: ValueId, expr: &Expr, scalar: Scalar) {
        let range = self.facts.range_of(expr, scalar, self.kernel);
        self.facts.narrow(Operand::Value(value), range);
    }

    /// Learns the range of a `usize` or an `isize` that arithmetic gives.
    pub fn define(&mut self, value: ValueId, expr: &Expr, scalar: Scalar) -> Range {
        self.define_other(value, expr, scalar);
        let operand = Operand::Value(value);
        let range = self.known(operand).meet(self.of_expr(expr, DEPTH - 1));
        self.assume(value, range);
        range
    }

    pub fn assume(&mut self, value: ValueId, range: Range) {
        self.defined[value.index()] = range;
        let operand = Operand::Value(value);
        if range.low >= 0 || self.function.scalar_of(operand) == Some(Scalar::Isize) {
            self.facts.narrow(operand, range);
        }
    }

    pub fn of(&self, operand: Operand) -> Range {
        self.fresh(operand, DEPTH)
    }

    fn known(&self, operand: Operand) -> Range {
        let range = signed(self.facts.range(operand));
        operand.as_value().map_or(range, |value| range.meet(self.defined[value.index()]))
    }

    fn fresh(&self, operand: Operand, depth: u32) -> Range {
        let known = self.known(operand);
        let is_pointer_sized =
            || self.function.scalar_of(operand).is_some_and(Scalar::is_pointer_sized);
        match self.facts.definition(operand) {
            Some(expr) if depth > 0 && !known.within(WORD) && is_pointer_sized() => {
                known.meet(self.of_expr(expr, depth - 1))
            }
            _ => known,
        }
    }

    /// For the operations that mean the same whether their operands are read as signed or not.
    fn of_expr(&self, expr: &Expr, depth: u32) -> Range {
        use BinaryOp::{Add, Mul, Sub};
        let of = |operand| self.fresh(operand, depth);
        match *expr {
            Expr::Binary(op @ (Add | Sub | Mul), a, b) => {
                let (left, right) = (of(a), of(b));
                let range = left.unwrapped(op, right).map_or(EVERY, signed);
                if range.within(WORD) || left.low < 0 || right.low < 0 {
                    range
                } else if op == Sub && self.facts.ordered(b, 0, a) {
                    Range::new(i128::from(self.facts.ordered(b, 1, a)), range.high)
                } else if op == Add
                    && let Some(end) = self.end_of_step(a, b).or(self.end_of_step(b, a))
                {
                    range.meet(Range::new(0, end))
                } else {
                    range
                }
            }
            Expr::Unary(UnaryOp::Neg, a) => signed(Range::new(-of(a).high, -of(a).low)),
            Expr::Unary(UnaryOp::Not, a) => Range::new(!of(a).high, !of(a).low),
            Expr::Cast(a) | Expr::Bitcast(a) => match self.function.scalar_of(a) {
                Some(from) if from.is_float() => EVERY,
                Some(from) if from.is_pointer_sized() => of(a),
                _ => signed(self.facts.range(a)),
            },
            Expr::Select { then, otherwise, .. } => of(then).join(of(otherwise)),
            Expr::Math(MathFn::Min | MathFn::Max, ref args) => of(args[0]).join(of(args[1])),
            _ => EVERY,
        }
    }

    /// The most that `start + step` can be, where the step is a share of `end - start`, as in a
    /// binary search.
    fn end_of_step(&self, start: Operand, step: Operand) -> Option<i128> {
        use BinaryOp::{Div, Shr, Sub};
        let &Expr::Binary(Div | Shr, whole, _) = self.facts.definition(step)? else { return None };
        let &Expr::Binary(Sub, end, from) = self.facts.definition(whole)? else { return None };
        let limit = self.known(end);
        if from != start || limit.low < 0 || !self.facts.ordered(start, 0, end) {
            return None;
        }
        let falls_short = self.facts.ordered(step, 1, whole);
        Some(limit.high - i128::from(falls_short))
    }
}

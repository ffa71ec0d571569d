//! Compares `usize`s, and keeps indices from wrapping, with as little 64-bit work as will do.
//!
//! Nearly always one side fits a word, as a length does. The other side's low word then decides,
//! provided that the whole of it is near enough to zero. That leaves so much room that the test can
//! usually be made on one term of a sum, where neighbouring indices share it.

use super::Narrower;
use super::ranges::{EVERY, INT, WORD};
use crate::analysis::facts::Range;
use crate::analysis::query::{self, boolean, constant};
use crate::ir::{BinaryOp, Expr, Operand, Scalar, UnaryOp};

/// How many terms and factors are taken off a value.
const MOST_PEELED: u32 = 8;

/// What a test must pass, and what it may pass. The first lies within the second.
#[derive(Clone, Copy)]
struct Leeway {
    wanted: Range,
    allowed: Range,
}

impl Leeway {
    /// Of all the allowed numbers, only those up to `most` have a low word that is.
    fn up_to(most: i128) -> Self {
        Self { wanted: Range::new(0, most), allowed: Range::new(most - WORD.high, WORD.high) }
    }

    fn new(wanted: Range, allowed: Range) -> Option<Self> {
        (wanted.low <= wanted.high && wanted.within(allowed)).then_some(Self { wanted, allowed })
    }

    /// For what is left of a sum without this term.
    fn without_term(self, term: Range) -> Option<Self> {
        let Self { wanted, allowed } = self;
        Self::new(
            Range::new(wanted.low - term.high, wanted.high - term.low),
            Range::new(allowed.low - term.low, allowed.high - term.high),
        )
    }

    /// For what is left of a product without this positive factor.
    fn without_factor(self, factor: i128) -> Option<Self> {
        let divided = |range: Range| {
            Range::new(-(-range.low).div_euclid(factor), range.high.div_euclid(factor))
        };
        Self::new(divided(self.wanted), divided(self.allowed))
    }

    /// Round bounds if there is room for them, so that tests which differ a little become one.
    fn bounds(self) -> Range {
        let reach = (self.wanted.high + 1).max(-self.wanted.low).max(1);
        let reach = reach.cast_unsigned().next_power_of_two().cast_signed();
        let round = Range::new(-reach, reach - 1);
        if round.within(self.allowed) { round } else { self.wanted }
    }
}

impl Narrower<'_> {
    pub(super) fn compare(&mut self, op: BinaryOp, a: Operand, b: Operand, scalar: Scalar) -> Expr {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
        if let Some(ty) = self.exact_word(&[a, b]) {
            return Expr::Binary(op, self.word(a, ty), self.word(b, ty));
        }
        let both = self.ranges.of(a).join(self.ranges.of(b));
        let low_words_differ = both.high - both.low <= WORD.high;
        // Negative numbers come last in an unsigned order, at either width.
        let keep_order = !scalar.is_signed() && (-WORD.high..=0).contains(&both.low);
        if low_words_differ && (matches!(op, Eq | Ne) || keep_order) {
            return Expr::Binary(op, self.low(a), self.low(b));
        }
        if matches!(op, Eq | Ne) || self.have_unsigned_order(a, b, scalar) {
            if self.is_word(b) {
                return self.compare_with_word(op, a, b);
            } else if self.is_word(a) {
                let mirrored = match op {
                    Lt => Gt,
                    Le => Ge,
                    Gt => Lt,
                    Ge => Le,
                    symmetric => symmetric,
                };
                return self.compare_with_word(mirrored, b, a);
            }
        }
        let exact = Expr::Binary(op, self.full(a), self.full(b));
        self.in_words_if_settled(&[a, b], (exact, Scalar::Bool), |this| {
            Expr::Binary(op, this.low(a), this.low(b))
        })
    }

    pub(super) fn have_unsigned_order(&self, a: Operand, b: Operand, scalar: Scalar) -> bool {
        !scalar.is_signed() || self.ranges.of(a).low >= 0 && self.ranges.of(b).low >= 0
    }

    fn compare_with_word(&mut self, op: BinaryOp, wide: Operand, word: Operand) -> Expr {
        use BinaryOp::{And, Eq, Ge, Le, Lt, Or};
        let most = self.ranges.of(word).high - i128::from(matches!(op, Lt | Ge));
        let (is_near, low) = self.stand_in(wide, most.max(0));
        let by_low_words = Expr::Binary(op, low, self.low(word));
        if is_near == boolean(true) {
            return by_low_words;
        }
        let by_low_words = self.emit(by_low_words, Scalar::Bool);
        if matches!(op, Lt | Le | Eq) {
            Expr::Binary(And, is_near, by_low_words)
        } else {
            let is_far = self.emit(Expr::Unary(UnaryOp::Not, is_near), Scalar::Bool);
            Expr::Binary(Or, is_far, by_low_words)
        }
    }

    pub(super) fn overflows(&mut self, op: BinaryOp, a: Operand, b: Operand, ty: Scalar) -> Expr {
        if op == BinaryOp::Sub && !ty.is_signed() {
            return self.compare(BinaryOp::Lt, a, b, ty);
        }
        let exact = self.ranges.facts.range(a).unwrapped(op, self.ranges.facts.range(b));
        if exact.is_some_and(|exact| exact.within(Range::of_type(ty))) {
            return Expr::Zero;
        }
        Expr::Overflows(op, self.full(a), self.full(b))
    }

    /// A test and a word. The operand, read as unsigned, is at most `most` exactly if the test holds
    /// and the word is at most `most`; and then the word is its value.
    pub(super) fn stand_in(&mut self, operand: Operand, most: i128) -> (Operand, Operand) {
        match self.saturated_float(operand) {
            Some(word) if most < WORD.high => (boolean(true), word),
            _ => (self.is_near(operand, Leeway::up_to(most), MOST_PEELED), self.low(operand)),
        }
    }

    /// The operand if it is at most `most`, and otherwise a word that is no less than `most`.
    pub(super) fn saturated(&mut self, operand: Operand, most: i128) -> Operand {
        let (condition, then) = self.stand_in(operand, most.min(WORD.high - 1));
        if condition == boolean(true) {
            return then;
        }
        self.emit(Expr::Select { condition, then, otherwise: query::index(u32::MAX) }, Scalar::U32)
    }

    /// For `x as usize` of a float, `x as u32`, which is much cheaper than the low word.
    pub(super) fn saturated_float(&mut self, operand: Operand) -> Option<Operand> {
        let &Expr::Cast(x) = self.ranges.facts.definition(operand)? else { return None };
        let is_float = self.source.scalar_of(x).is_some_and(Scalar::is_float);
        let is_unsigned = self.pointer_sized(operand) == Some(Scalar::Usize);
        (is_float && is_unsigned).then(|| self.emit(Expr::Cast(x), Scalar::U32))
    }

    fn is_near(&mut self, operand: Operand, leeway: Leeway, depth: u32) -> Operand {
        let range = self.ranges.of(operand);
        if range.within(leeway.allowed) {
            return boolean(true);
        }
        if depth > 0
            && let Some(test) = self.is_near_by_parts(operand, leeway, depth - 1)
        {
            return test;
        }
        let bounds = leeway.bounds();
        let (least, most) = (bounds.low.max(range.low), bounds.high.min(range.high));
        if least > most {
            return boolean(false);
        }
        let mut number = if range.within(WORD) || range.within(INT) {
            self.low(operand)
        } else {
            let full = self.full(operand);
            self.cast(full, Scalar::U64)
        };
        let ty = self.scalar(number);
        if least != 0 {
            number = self.emit(Expr::Binary(BinaryOp::Sub, number, query::integer(ty, least)), ty);
        }
        let width = query::integer(ty, most - least);
        let test = self.emit(Expr::Binary(BinaryOp::Le, number, width), Scalar::Bool);
        self.settled(test, operand, bounds)
    }

    fn is_near_by_parts(&mut self, whole: Operand, leeway: Leeway, depth: u32) -> Option<Operand> {
        use BinaryOp::{Add, And, Ge, Mul, Shl, Sub};
        let (op, a, b) = match *self.ranges.facts.definition(whole)? {
            Expr::Cast(a) if self.pointer_sized(a).is_some() => {
                return Some(self.is_near(a, leeway, depth));
            }
            Expr::Binary(op @ (Add | Sub | Mul | Shl), a, b) => (op, a, b),
            _ => return None,
        };
        if matches!(op, Mul | Shl) {
            let factor = constant(b).map(|by| if op == Shl { 1 << (by % 64) } else { by })?;
            let product = self.ranges.of(a).unwrapped(Mul, Range::exactly(factor))?;
            if factor <= 0 || !product.within(EVERY) {
                return None;
            }
            return Some(self.is_near(a, leeway.without_factor(factor)?, depth));
        }

        let (left, right) = (self.ranges.of(a), self.ranges.of(b));
        let term = if op == Sub { Range::new(-right.high, -right.low) } else { right };
        if let Some(rest) = leeway.without_term(term) {
            return Some(self.is_near(a, rest, depth));
        } else if op == Add
            && let Some(rest) = leeway.without_term(left)
        {
            return Some(self.is_near(b, rest, depth));
        }
        // Both terms may be large.
        let Leeway { wanted, allowed } = leeway;
        let is_natural_sum =
            op == Add && left.low >= 0 && right.low >= 0 && left.high + right.high <= EVERY.high;
        if is_natural_sum
            && allowed.low <= 0
            && let Some(half) =
                Leeway::new(Range::new(0, wanted.high), Range::new(-allowed.high, allowed.high / 2))
        {
            let [first, second] = [a, b].map(|term| self.is_near(term, half, depth));
            return Some(self.emit(Expr::Binary(And, first, second), Scalar::Bool));
        }
        if left.within(WORD) && right.within(WORD) && wanted.within(WORD) && WORD.within(allowed) {
            // There is no carry, or no borrow.
            let (greater, lesser) = if op == Add { (whole, a) } else { (a, b) };
            let test = Expr::Binary(Ge, self.low(greater), self.low(lesser));
            let test = self.emit(test, Scalar::Bool);
            return Some(self.settled(test, whole, WORD));
        }
        None
    }
}

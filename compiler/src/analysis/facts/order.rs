//! Symbolic order between values, such as `i < x.len()`.
//!
//! Every claim has the form `a + gap <= b` over whole numbers, so none is upset by wrapping. The
//! search is bounded, and "no" only means that it found no proof.

use super::{Change, Facts, Range};
use crate::analysis::query::constant;
use crate::ir::{BinaryOp, Expr, MathFn, Operand};

const SEARCH_DEPTH: u32 = 6;
const SEARCH_STEPS: u32 = 48;

impl Facts {
    pub(super) fn assume_comparison(&mut self, op: BinaryOp, a: Operand, b: Operand) {
        match op {
            BinaryOp::Lt => self.assume_ordered(a, 1, b),
            BinaryOp::Le => self.assume_ordered(a, 0, b),
            BinaryOp::Gt => self.assume_ordered(b, 1, a),
            BinaryOp::Ge => self.assume_ordered(b, 0, a),
            BinaryOp::Eq => {
                self.assume_ordered(a, 0, b);
                self.assume_ordered(b, 0, a);
                self.assume_multiple(a);
            }
            _ if self.ordered(a, 0, b) => self.assume_ordered(a, 1, b),
            _ if self.ordered(b, 0, a) => self.assume_ordered(b, 1, a),
            _ => {}
        }
    }

    /// Learns the low bits of `x` if `rest` is `x % 2ⁿ` or `x & (2ⁿ - 1)` and is known to be zero.
    fn assume_multiple(&mut self, rest: Operand) {
        let (whole, zeros) = match self.definition(rest) {
            _ if constant(self.resolve(rest)) != Some(0) => return,
            Some(&Expr::Binary(BinaryOp::Rem, whole, by)) => {
                (whole, constant(by).filter(|&by| by > 0).map(i128::trailing_zeros))
            }
            Some(&Expr::Binary(BinaryOp::And, whole, mask)) => {
                (whole, constant(mask).filter(|&mask| mask > 0).map(i128::trailing_ones))
            }
            _ => return,
        };
        self.narrow(whole, Range { zeros: zeros.unwrap_or(0), ..Range::ANY });
    }

    /// Learns that `a + gap <= b`.
    pub fn assume_ordered(&mut self, a: Operand, gap: i128, b: Operand) {
        self.record(a, gap, b);
        if let Some(&Expr::Binary(BinaryOp::Add, p, q)) = self.definition(a)
            && self.range(p).high + self.range(q).high <= self.type_range(a).high
        {
            self.record(p, gap + self.range(q).low, b);
            self.record(q, gap + self.range(p).low, b);
        }
        if let Some(&Expr::Binary(BinaryOp::Sub, p, q)) = self.definition(b)
            && Search::new(self).never_underflows(b, p, q)
        {
            self.record(q, gap + self.range(a).low, p);
            self.record(a, gap + self.range(q).low, p);
        }
    }

    fn record(&mut self, a: Operand, gap: i128, b: Operand) {
        self.narrow(a, Range { high: self.range(b).high - gap, ..Range::ANY });
        self.narrow(b, Range { low: self.range(a).low + gap, ..Range::ANY });
        if let (Operand::Value(value), Operand::Value(_)) = (a, b) {
            self.values[value.index()].limits.push((b, gap));
            self.log.push(Change::Limited(value));
        }
    }

    /// Whether `a + gap <= b` is proved.
    pub fn ordered(&self, a: Operand, gap: i128, b: Operand) -> bool {
        Search::new(self).ordered(a, gap, b)
    }

    /// The outcome of a comparison of integers, if it is proved.
    pub fn compare(&self, op: BinaryOp, a: Operand, b: Operand) -> Option<bool> {
        let less = |a, b| match self.ordered(a, 1, b) {
            true => Some(true),
            false => self.ordered(b, 0, a).then_some(false),
        };
        let unequal = || match a == b {
            true => Some(false),
            false => (self.ordered(a, 1, b) || self.ordered(b, 1, a)).then_some(true),
        };
        match op {
            BinaryOp::Lt => less(a, b),
            BinaryOp::Gt => less(b, a),
            BinaryOp::Le => less(b, a).map(|truth| !truth),
            BinaryOp::Ge => less(a, b).map(|truth| !truth),
            BinaryOp::Ne => unequal(),
            BinaryOp::Eq => unequal().map(|truth| !truth),
            _ => None,
        }
    }

    fn type_range(&self, operand: Operand) -> Range {
        self.known(operand).and_then(|known| known.scalar).map_or(Range::ANY, Range::of_type)
    }
}

struct Search<'a> {
    facts: &'a Facts,
    depth: u32,
    steps: u32,
}

impl<'a> Search<'a> {
    fn new(facts: &'a Facts) -> Self {
        Self { facts, depth: 0, steps: 0 }
    }

    fn ordered(&mut self, a: Operand, gap: i128, b: Operand) -> bool {
        let (left, right) = (self.facts.range(a), self.facts.range(b));
        if a == b {
            return gap <= 0;
        } else if left.high + gap <= right.low {
            return true;
        } else if left.low + gap > right.high
            || self.depth == SEARCH_DEPTH
            || self.steps == SEARCH_STEPS
        {
            return false;
        }
        self.steps += 1;
        self.depth += 1;
        let proved = self.limits(a).any(|(limit, slack)| self.ordered(limit, gap - slack, b))
            || self.bound_above(a, gap, b)
            || self.bound_below(a, gap, b);
        self.depth -= 1;
        proved
    }

    /// The latest few, which come from the nearest conditions.
    fn limits(&self, operand: Operand) -> impl Iterator<Item = (Operand, i128)> + use<'a> {
        let limits = self.facts.known(operand).map_or(&[][..], |known| &known.limits);
        limits.iter().rev().take(8).copied()
    }

    fn never_underflows(&mut self, difference: Operand, p: Operand, q: Operand) -> bool {
        let least = self.facts.type_range(difference).low;
        self.ordered(q, least, p)
    }

    /// Tries with something that `a` cannot exceed, by its definition.
    fn bound_above(&mut self, a: Operand, gap: i128, b: Operand) -> bool {
        let facts = self.facts;
        match facts.definition(a) {
            Some(&Expr::Binary(op, p, q)) => {
                self.binary_above(a, (op, p, q), gap, b)
                    || self
                        .ends_of_midpoint(a)
                        .is_some_and(|[_, high]| self.ordered(high, gap - 1, b))
            }
            Some(Expr::Math(MathFn::Min, args)) => args.iter().any(|&p| self.ordered(p, gap, b)),
            Some(Expr::Math(MathFn::Max, args)) => args.iter().all(|&p| self.ordered(p, gap, b)),
            Some(&Expr::Select { then, otherwise, .. }) => {
                self.ordered(then, gap, b) && self.ordered(otherwise, gap, b)
            }
            Some(&Expr::Cast(p)) => {
                facts.range(p).low >= facts.type_range(a).low && self.ordered(p, gap, b)
            }
            _ => false,
        }
    }

    fn binary_above(
        &mut self,
        a: Operand,
        (op, p, q): (BinaryOp, Operand, Operand),
        gap: i128,
        b: Operand,
    ) -> bool {
        let (left, right) = (self.facts.range(p), self.facts.range(q));
        let natural = left.low >= 0 && right.low >= 0;
        match op {
            BinaryOp::Add if left.low + right.low >= self.facts.type_range(a).low => {
                self.ordered(p, gap + right.high, b)
                    || self.ordered(q, gap + left.high, b)
                    || self.offset_in_window(p, q, gap, b)
                    || self.offset_in_window(q, p, gap, b)
            }
            BinaryOp::Sub => self.ordered(p, gap - right.low, b) && self.never_underflows(a, p, q),
            BinaryOp::Mul if natural => self.whole_chunks(p, q, gap, b),
            BinaryOp::Div if natural => {
                self.equal_divisors(p, q, gap, b)
                    || self.ordered(p, gap - i128::from(left.low > 0 && right.low > 1), b)
            }
            BinaryOp::Shr if natural => {
                let narrowest = crate::ir::Scalar::U8.bits().into();
                let shrinks = left.low > 0 && right.low > 0 && right.high < narrowest;
                self.ordered(p, gap - i128::from(shrinks), b)
            }
            BinaryOp::Rem if natural => {
                right.low > 0 && self.ordered(q, gap - 1, b) || self.ordered(p, gap, b)
            }
            BinaryOp::And if natural => self.ordered(p, gap, b) || self.ordered(q, gap, b),
            _ => false,
        }
    }

    /// If it is `low + (high - low) / 2` and `low` is the less, then it lies in `low..high`.
    fn ends_of_midpoint(&mut self, middle: Operand) -> Option<[Operand; 2]> {
        let facts = self.facts;
        let &Expr::Binary(BinaryOp::Add, low, half) = facts.definition(middle)? else {
            return None;
        };
        let &Expr::Binary(op, length, by) = facts.definition(half)? else { return None };
        let &Expr::Binary(BinaryOp::Sub, high, from) = facts.definition(length)? else {
            return None;
        };
        let halves =
            matches!((op, constant(by)), (BinaryOp::Div, Some(2)) | (BinaryOp::Shr, Some(1)));
        (halves && from == low && facts.range(low).low >= 0 && self.ordered(low, 1, high))
            .then_some([low, high])
    }

    /// `part / size`, against `total / size`.
    fn equal_divisors(&mut self, part: Operand, size: Operand, gap: i128, b: Operand) -> bool {
        match (self.facts.definition(b), constant(size).and_then(|size| gap.checked_mul(size))) {
            (Some(&Expr::Binary(BinaryOp::Div, total, by)), Some(gap))
                if by == size && gap.abs() < Range::ANY.high =>
            {
                self.facts.range(total).low >= 0 && self.ordered(part, gap, total)
            }
            _ => false,
        }
    }

    /// `start + i`, where `i` is below `end - start`.
    fn offset_in_window(&mut self, start: Operand, i: Operand, gap: i128, b: Operand) -> bool {
        self.limits(i).any(|(limit, slack)| match self.facts.definition(limit) {
            Some(&Expr::Binary(BinaryOp::Sub, end, from)) if from == start => {
                self.ordered(end, gap - slack, b) && self.never_underflows(limit, end, from)
            }
            _ => false,
        })
    }

    /// `i * size`, where `i` is at most `total / size`.
    fn whole_chunks(&mut self, i: Operand, size: Operand, gap: i128, b: Operand) -> bool {
        let facts = self.facts;
        let least = facts.range(size).low;
        self.limits(i).chain([(i, 0)]).any(|(limit, slack)| match facts.definition(limit) {
            Some(&Expr::Binary(BinaryOp::Div, total, by))
                if by == size && (0..=1).contains(&slack) =>
            {
                facts.range(total).low >= 0 && self.ordered(total, gap - slack * least, b)
            }
            _ => false,
        })
    }

    /// Tries with something that `b` is at least, by its definition.
    fn bound_below(&mut self, a: Operand, gap: i128, b: Operand) -> bool {
        let facts = self.facts;
        let Some(definition) = facts.definition(b) else { return false };
        let most = facts.type_range(b).high;
        match *definition {
            _ if let Some([low, _]) = self.ends_of_midpoint(b) => self.ordered(a, gap, low),
            Expr::Binary(BinaryOp::Add, p, q)
                if facts.range(p).high + facts.range(q).high <= most =>
            {
                self.ordered(a, gap - facts.range(q).low, p)
                    || self.ordered(a, gap - facts.range(p).low, q)
            }
            // Whatever is below another number can take one more.
            Expr::Binary(BinaryOp::Add, p, q)
                if constant(q) == Some(1) && self.ends_of_midpoint(p).is_some() =>
            {
                self.ordered(a, gap - 1, p)
            }
            Expr::Binary(BinaryOp::Sub, p, q)
                if facts.range(p).high - facts.range(q).low <= most =>
            {
                self.ordered(a, gap + facts.range(q).high, p)
            }
            Expr::Math(MathFn::Min, ref args) => args.iter().all(|&p| self.ordered(a, gap, p)),
            Expr::Math(MathFn::Max, ref args) => args.iter().any(|&p| self.ordered(a, gap, p)),
            Expr::Cast(p) => facts.range(p).high <= most && self.ordered(a, gap, p),
            _ => false,
        }
    }
}

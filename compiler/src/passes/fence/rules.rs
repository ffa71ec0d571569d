//! Decides which operands to fence: those through which an identity of real numbers could apply.
//!
//! A total of products is left as it is, so that each step can be one `fma`, unless two of the
//! products share a factor.

use super::origins::{Sights, size};
use super::sight::Sight;
use crate::analysis::query::Map;
use crate::ir::{BinaryOp, Expr, MathFn, Operand, Scalar, ValueId};

/// For each of an operation's operands in order, the key of its fence.
pub type Keys = [Option<u8>; 3];

/// The key of a fence around a literal at its source.
pub const SOURCE_KEY: u8 = 3;

/// The fences that a function needs.
#[derive(Default)]
pub struct Fences {
    pub operands: Map<ValueId, Keys>,
    /// For each value, whether the literals that it copies are fenced.
    pub hidden_in_value: Vec<bool>,
    /// For each of [`Sights::holders`], whether the literals that are stored there are fenced.
    pub hidden_in_holder: Vec<bool>,
}

pub struct Rules<'s, 'f> {
    sights: &'s Sights<'f>,
    pub fences: Fences,
    /// For each running total, the first value of its unbroken chain.
    chains: Map<Operand, Operand>,
    /// The factors so far of each chain, by its first value.
    chain_factors: Map<(Operand, Operand), ()>,
}

impl<'s, 'f> Rules<'s, 'f> {
    pub fn new(sights: &'s Sights<'f>) -> Self {
        let fences = Fences {
            operands: Map::default(),
            hidden_in_value: vec![false; sights.function.values.len()],
            hidden_in_holder: vec![false; sights.holders.len()],
        };
        Self { sights, fences, chains: Map::default(), chain_factors: Map::default() }
    }

    /// Values must come in the order of their definitions.
    pub fn consider(&mut self, value: ValueId, expr: &Expr) {
        let is_float = |a| self.sights.function.scalar_of(a).is_some_and(Scalar::is_float);
        let worked_out = Sight::SUMS | Sight::PRODUCTS;
        let keys = match *expr {
            Expr::Binary(op, a, b) if is_float(a) => {
                let [left, right] = match op {
                    BinaryOp::Mul => {
                        // With one key, the driver fences the two halves of a square once.
                        let [left, right] = [self.factor(a, b), self.factor(b, a)];
                        return self.keep(value, [left.then_some(1), right.then_some(1), None]);
                    }
                    BinaryOp::Add | BinaryOp::Sub => self.sum(value, op, a, b),
                    BinaryOp::Div => [self.shows(a, worked_out), self.shows(b, worked_out)],
                    _ => self.comparison(a, b),
                };
                // With two, it cannot cancel what it knew to be equal.
                [left.then_some(1), right.then_some(2), None]
            }
            Expr::Math(MathFn::MulAdd | MathFn::Residual, ref args) => {
                let (a, b, c) = (args[0], args[1], args[2]);
                let addend = self.shows(c, Sight::SUMS | Sight::PRODUCT);
                [
                    self.factor(a, b).then_some(1),
                    self.factor(b, a).then_some(1),
                    addend.then_some(2),
                ]
            }
            Expr::Math(MathFn::Sqrt, ref args) => {
                [self.shows(args[0], worked_out).then_some(1), None, None]
            }
            // A driver drops a cast and its inverse, and works out a product in the wider type.
            Expr::Cast(a) if is_float(a) => {
                let widens = self.sights.function.scalar_of(Operand::Value(value));
                let seen = match widens {
                    Some(Scalar::F64) => Sight::CONVERTED | worked_out,
                    _ => Sight::CONVERTED,
                };
                [self.shows(a, seen).then_some(MathFn::CAST_KEY), None, None]
            }
            _ => return,
        };
        self.keep(value, keys);
    }

    fn keep(&mut self, value: ValueId, keys: Keys) {
        if keys != Keys::default() {
            self.fences.operands.insert(value, keys);
        }
    }

    fn shows(&self, operand: Operand, any_of: Sight) -> bool {
        self.sights.sight(operand).has_any(any_of)
    }

    /// Against `x * 0`, `x * 1`, `(x * y) * z`, `(x + y) * C` and `(x + 1) * y`.
    fn factor(&mut self, factor: Operand, other: Operand) -> bool {
        if let Some(literal) = factor.as_literal() {
            return size(literal) == 0.0;
        }
        let mut seen = Sight::PRODUCTS | Sight::OPEN_SUM | Sight::BLANK | Sight::FOLDABLE;
        if other.as_literal().is_some() {
            seen = seen | Sight::SUMS;
        }
        let is_fenced = self.shows(factor, seen);
        if !is_fenced {
            self.hide_literals(factor);
        }
        is_fenced
    }

    /// Against `(x + y) - x`, `x - x`, `x - x.floor()`, `x * C + x` and `x * y + x * z`.
    fn sum(&mut self, value: ValueId, op: BinaryOp, a: Operand, b: Operand) -> [bool; 2] {
        let sights = self.sights;
        let unsigned_factors = |term| {
            sights.factors(sights.unsigned(term)).map(|pair| pair.map(|it| sights.unsigned(it)))
        };
        // If only one of two equal products were rounded, they would not cancel.
        if let (Some([p, q]), Some(right)) = (unsigned_factors(a), unsigned_factors(b))
            && [[p, q], [q, p]].contains(&right)
        {
            return [true; 2];
        }
        if let Some([total, product]) = sights.accumulation(op, a, b) {
            let is_fenced = self.total(value, op, total, product);
            return if product == b { [is_fenced, false] } else { [false, is_fenced] };
        }
        let mut fenced = [a, b].map(|term| self.is_worked_out(term, Sight::SUMS));
        if fenced == [false; 2] && self.are_related(a, b) {
            // The driver can take out of a loop the fence of what does not change there.
            let [left, right] = [a, b].map(|term| sights.origin(term).varies_at);
            fenced[usize::from(right < left)] = true;
        }
        fenced
    }

    /// Whether a term is one of `sums`, or anything else that a sum could be taken into. A product
    /// that is made on the spot is not, as it may fuse.
    fn is_worked_out(&self, term: Operand, sums: Sight) -> bool {
        self.sights.factors(self.sights.unsigned(term)).is_none()
            && self.shows(term, sums | Sight::PRODUCTS | Sight::FUNCTION)
    }

    /// Whether the two terms of a sum may have a factor in common.
    fn are_related(&self, a: Operand, b: Operand) -> bool {
        let sights = self.sights;
        let (a, b) = (sights.unsigned(a), sights.unsigned(b));
        match (sights.factors(a), sights.factors(b), a, b) {
            (Some(left), Some(right), ..) => {
                left.iter().any(|&p| right.iter().any(|&q| sights.may_be_equal(p, q)))
            }
            (Some([p, q]), None, _, term) | (None, Some([p, q]), term, _) => {
                let is_multiple =
                    |x, by: Operand| by.as_literal().is_some() && sights.may_be_equal(x, term);
                let is_factor = |x| term.as_value().is_some() && sights.unsigned(x) == term;
                is_factor(p) || is_factor(q) || is_multiple(p, q) || is_multiple(q, p)
            }
            (None, None, ..) => sights.may_be_equal(a, b),
        }
    }

    /// Whether to fence a running total before `product` is added to it or taken from it.
    fn total(&mut self, value: ValueId, op: BinaryOp, total: Operand, product: Operand) -> bool {
        let sights = self.sights;
        let own = if op == BinaryOp::Add { Sight::PLUS_PRODUCT } else { Sight::MINUS_PRODUCT };
        let factors_of = |product| {
            let factors = sights.factors(sights.unsigned(product));
            factors.into_iter().flatten().map(|factor| sights.unsigned(factor))
        };
        let first = self.chains.get(&total).copied();
        let depth = sights.origin(Operand::Value(value)).depth;
        let repeats = |factor| {
            first.is_some_and(|first| self.chain_factors.contains_key(&(first, factor)))
                || sights.origin(factor).varies_at < depth
                    && self.is_carried(first.unwrap_or(total), depth)
        };
        let is_fenced = self.is_worked_out(total, Sight::SUMS.without(own) | Sight::FOLDABLE)
            || factors_of(product).any(repeats)
            || self.are_related(total, product);

        let result = Operand::Value(value);
        let first = match first {
            _ if is_fenced => result,
            Some(first) => first,
            // A total that is loaded may be carried round a loop. Any other start is used once.
            None if self.is_carried(total, depth) => total,
            None => result,
        };
        if !is_fenced && !self.chains.contains_key(&total) {
            if self.shows(total, Sight::LITERAL) {
                self.hide_literals(total);
            }
            let start = factors_of(total).chain([sights.unsigned(total)]);
            self.chain_factors.extend(start.map(|factor| ((first, factor), ())));
        }
        self.chain_factors.extend(factors_of(product).map(|factor| ((first, factor), ())));
        self.chains.insert(result, first);
        is_fenced
    }

    /// Whether it may be the total that the last pass of the loop at `depth` left.
    fn is_carried(&self, total: Operand, depth: u32) -> bool {
        let origin = self.sights.origin(total);
        origin.sight.has_any(Sight::TOTALS)
            && match origin.definition {
                Some(load @ Expr::Load(_)) => self.sights.operands_vary_at(load) < depth,
                Some(Expr::Binary(..)) | None => false,
                Some(_) => true,
            }
    }

    /// Against `x + y == x`. The writer compares an `f32` with a literal on its bits alone.
    fn comparison(&self, a: Operand, b: Operand) -> [bool; 2] {
        let is_bound = |side: Operand| side.as_literal().is_some_and(|it| it.scalar == Scalar::F32);
        let is_on_bits = is_bound(a) || is_bound(b);
        [a, b].map(|side| !is_on_bits && self.shows(side, Sight::SUMS | Sight::FOLDABLE))
    }

    /// Fences the literals that a value may be a copy of, where they are written. That is mostly
    /// outside the loop that uses it.
    fn hide_literals(&mut self, copy: Operand) {
        let (sights, mut copies) = (self.sights, vec![copy]);
        while let Some(copy) = copies.pop() {
            let origin = sights.origin(copy);
            let (Operand::Value(value), Some(expr)) = (copy, origin.definition) else { continue };
            if !origin.sight.has_any(Sight::LITERALS)
                || std::mem::replace(&mut self.fences.hidden_in_value[value.index()], true)
            {
                continue;
            }
            expr.for_each_operand(&mut |&operand| copies.push(operand));
            if let Some(holder) = expr.place().and_then(|place| sights.holder(place.root))
                && !std::mem::replace(&mut self.fences.hidden_in_holder[holder], true)
            {
                copies.extend(&sights.holders[holder].stored);
            }
        }
    }
}

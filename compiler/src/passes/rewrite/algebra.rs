//! Identities of the IR's operations. Each holds for every input, so floats are only ever folded.

use super::Rewriter;
use crate::analysis::facts::{self, Range};
use crate::analysis::query::{self, constant};
use crate::ir::{BinaryOp, Expr, Literal, MathFn, Operand, Scalar, Type, UnaryOp, fold};

impl Rewriter<'_> {
    /// An operand with the expression's value. Failing that, it may leave the expression in a more
    /// usual form.
    pub(super) fn simplify(&mut self, expr: &mut Expr, ty: &Type) -> Option<Operand> {
        if let Some(literal) = ty.as_scalar().and_then(|scalar| folded(expr, scalar)) {
            return Some(Operand::Literal(literal));
        }
        match *expr {
            Expr::Unary(op, a) => self.simplify_unary(op, a),
            Expr::Binary(op, ref mut a, ref mut b) if !self.scalar(*a).is_float() => {
                if commutes(op) && a.as_literal().is_some() {
                    std::mem::swap(a, b);
                }
                if let (BinaryOp::Shl | BinaryOp::Shr, Some(count)) = (op, constant(*b)) {
                    *b = self.number(*b, count % i128::from(self.scalar(*a).bits()));
                }
                self.simplify_binary(op, *a, *b)
            }
            Expr::Overflows(op, a, b) => {
                self.never_overflows(op, a, b).then(|| query::boolean(false))
            }
            Expr::Cast(a) => self.simplify_cast(a, ty.as_scalar()?),
            Expr::Bitcast(a) => match self.facts.definition(a) {
                _ if self.out.type_of(a) == *ty => Some(a),
                Some(&Expr::Bitcast(inner)) if self.out.type_of(inner) == *ty => Some(inner),
                _ => None,
            },
            Expr::Math(function @ (MathFn::Min | MathFn::Max), ref args) => {
                let [lesser, greater] = self.sorted(args[0], args[1])?;
                Some(if function == MathFn::Min { lesser } else { greater })
            }
            Expr::Select { condition, then, otherwise } => {
                self.simplify_select(condition, then, otherwise)
            }
            Expr::Extract(whole, index) => match *self.facts.definition(whole)? {
                Expr::Construct(ref parts) => parts.get(index as usize).copied(),
                Expr::Repeat(part) => Some(part),
                Expr::Zero => Some(self.pure(Expr::Zero, ty.clone())),
                _ => None,
            },
            Expr::Settled(_, test) if test == query::boolean(true) => Some(test),
            Expr::Construct(ref parts) => self.reassembled(parts, ty),
            _ => None,
        }
    }

    fn simplify_unary(&mut self, op: UnaryOp, a: Operand) -> Option<Operand> {
        match *self.facts.definition(a)? {
            Expr::Unary(inner_op, inner) if inner_op == op => Some(inner),
            Expr::Binary(comparison, p, q) if !self.scalar(p).is_float() && self.is_unnamed(a) => {
                Some(self.binary(facts::opposite(comparison)?, p, q))
            }
            _ => None,
        }
    }

    /// Of integers or `bool`s.
    fn simplify_binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Option<Operand> {
        use BinaryOp::*;
        let (left, ones) = (self.facts.range(a), self.number(a, -1));
        let is_bool = self.scalar(a) == Scalar::Bool;
        match (op, constant(b)) {
            (Eq, Some(1)) | (Ne, Some(0)) if is_bool => Some(a),
            (Eq, Some(0)) | (Ne | Xor, Some(1)) if is_bool => Some(self.not(a)),
            _ if op.is_comparison() => self.facts.compare(op, a, b).map(query::boolean),
            (Add | Sub | Or | Xor | Shl | Shr, Some(0)) | (Mul, Some(1)) | (Div, Some(0 | 1)) => {
                Some(a)
            }
            (Div, Some(-1)) => Some(self.pure(Expr::Unary(UnaryOp::Neg, a), self.out.type_of(a))),
            (Rem, Some(-1)) => Some(self.number(a, 0)),
            (And, _) if b == ones || a == b => Some(a),
            (Or, _) if b == ones || a == b => Some(b),
            (Sub | Xor, _) if a == b => Some(self.number(a, 0)),
            (And, Some(mask))
                if (mask + 1).count_ones() == 1 && left.within(Range::new(0, mask)) =>
            {
                Some(a)
            }
            (And, Some(mask)) if mask >> left.zeros == 0 => Some(self.number(a, 0)),
            (And, None) if is_bool => self.simplify_both(a, b),
            (Rem, _) if left.low >= 0 && self.facts.ordered(a, 1, b) => Some(a),
            (Add | Mul, Some(_)) => match *self.facts.definition(a)? {
                Expr::Binary(inner, p, q)
                    if inner == op && q.as_literal().is_some() && self.is_unnamed(a) =>
                {
                    let both = self.binary(op, q, b);
                    Some(self.binary(op, p, both))
                }
                _ => None,
            },
            (Sub, None) => self.simplify_difference(a, b),
            _ => None,
        }
    }

    /// The last two give the lengths of `-r..=r` and `centre - r..=centre + r`.
    fn simplify_difference(&mut self, a: Operand, b: Operand) -> Option<Operand> {
        use BinaryOp::{Add, Sub};
        match (self.facts.definition(a), self.facts.definition(b)) {
            (Some(&Expr::Binary(Add, p, q)), _) if p == b => Some(q),
            (Some(&Expr::Binary(Add, p, q)), _) if q == b => Some(p),
            (_, Some(&Expr::Unary(UnaryOp::Neg, negated))) => Some(self.binary(Add, a, negated)),
            (Some(&Expr::Binary(Add, p, up)), Some(&Expr::Binary(Sub, q, down))) if p == q => {
                Some(self.binary(Add, up, down))
            }
            _ => None,
        }
    }

    /// `a && b`. Neighbouring indices share a test that they fit a word, which is taken out, so that
    /// the last one's comparison can stand for all.
    fn simplify_both(&mut self, a: Operand, b: Operand) -> Option<Operand> {
        use BinaryOp::And;
        match (self.facts.definition(a), self.facts.definition(b)) {
            (Some(&Expr::Binary(And, shared, p)), Some(&Expr::Binary(And, same, q)))
                if shared == same =>
            {
                let rest = self.binary(And, p, q);
                Some(self.binary(And, shared, rest))
            }
            _ => self.implies(b, a).then_some(b),
        }
    }

    fn implies(&mut self, premise: Operand, conclusion: Operand) -> bool {
        match self.facts.definition(conclusion) {
            Some(&Expr::Binary(op, a, b)) if op.is_comparison() && !self.scalar(a).is_float() => {
                self.facts.supposing(premise, true, |facts| facts.compare(op, a, b)) == Some(true)
            }
            _ => false,
        }
    }

    pub(super) fn never_overflows(&self, op: BinaryOp, a: Operand, b: Operand) -> bool {
        let (left, right) = (self.facts.range(a), self.facts.range(b));
        let all = Range::of_type(self.scalar(a));
        left.unwrapped(op, right).is_some_and(|exact| exact.within(all))
            || op == BinaryOp::Sub && right.low >= 0 && self.facts.ordered(b, 0, a)
    }

    fn simplify_cast(&mut self, a: Operand, to: Scalar) -> Option<Operand> {
        let from = self.scalar(a);
        match self.facts.definition(a) {
            _ if from == to => Some(a),
            Some(&Expr::Cast(inner)) if from.is_integer() && self.scalar(inner) == to => {
                self.facts.range(inner).within(Range::of_type(from)).then_some(inner)
            }
            _ => None,
        }
    }

    /// The lesser and the greater of two integers, if their order is proved.
    fn sorted(&self, a: Operand, b: Operand) -> Option<[Operand; 2]> {
        let is_integer = self.scalar(a).is_integer();
        [[a, b], [b, a]].into_iter().find(|&[a, b]| is_integer && self.facts.ordered(a, 0, b))
    }

    fn simplify_select(
        &mut self,
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    ) -> Option<Operand> {
        use BinaryOp::{And, Ge, Gt, Le, Lt, Or};
        let scalar = self.scalar(then);
        if let Some(truth) = constant(condition) {
            return Some(if truth != 0 { then } else { otherwise });
        } else if then == otherwise {
            return Some(then);
        } else if scalar == Scalar::Bool {
            let (op, negated, arm) = match (constant(then), constant(otherwise)) {
                (Some(1), _) => (Or, false, otherwise),
                (_, Some(0)) => (And, false, then),
                (Some(_), _) => (And, true, otherwise),
                (_, Some(_)) => (Or, true, then),
                _ => return None,
            };
            let condition = if negated { self.not(condition) } else { condition };
            return Some(self.binary(op, condition, arm));
        }
        let (lesser, greater) =
            match *self.facts.definition(condition).filter(|_| scalar.is_integer())? {
                Expr::Binary(Lt | Le, a, b) | Expr::Binary(Gt | Ge, b, a) => (a, b),
                _ => return None,
            };
        match (then, otherwise) {
            arms if arms == (lesser, greater) => Some(self.math(MathFn::Min, then, otherwise)),
            arms if arms == (greater, lesser) => Some(self.math(MathFn::Max, then, otherwise)),
            _ => None,
        }
    }

    /// The value that `parts` were all taken from, in order.
    fn reassembled(&self, parts: &[Operand], ty: &Type) -> Option<Operand> {
        let source = |(position, &part): (usize, &Operand)| match *self.facts.definition(part)? {
            Expr::Extract(whole, index) if index as usize == position => Some(whole),
            _ => None,
        };
        let mut sources = parts.iter().enumerate().map(source);
        let whole = sources.next()??;
        (sources.all(|other| other == Some(whole)) && self.out.type_of(whole) == *ty)
            .then_some(whole)
    }

    /// Looking through a value that the user named would lose the name.
    fn is_unnamed(&self, operand: Operand) -> bool {
        operand.as_value().is_none_or(|value| self.out.values[value.index()].name.is_none())
    }
}

fn commutes(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Add | Mul | And | Or | Xor | Eq | Ne)
}

/// The value of an operation on literals alone.
pub fn folded(expr: &Expr, scalar: Scalar) -> Option<Literal> {
    use Operand::Literal as L;
    match *expr {
        Expr::Zero => Some(Literal { scalar, bits: 0 }),
        Expr::Unary(op, L(a)) => fold::unary(op, a),
        Expr::Binary(op, L(a), L(b)) => fold::binary(op, a, b),
        Expr::Overflows(op, L(a), L(b)) => fold::overflows(op, a, b),
        Expr::Cast(L(a)) => fold::cast(a, scalar),
        Expr::Bitcast(L(a)) => fold::bitcast(a, scalar),
        Expr::Math(function, ref args) => {
            let args: Option<Vec<_>> = args.iter().map(|arg| arg.as_literal()).collect();
            fold::math(function, &args?)
        }
        _ => None,
    }
}

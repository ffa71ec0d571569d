//! The derivatives of the IR's arithmetic.
//!
//! A slope of zero stays zero against an infinite derivative, so a branch that was not taken never
//! spoils the one that was. `sqrt` and `abs` have the derivative 0 at 0.

use super::Reverser;
use super::types::{float, slope_scalar};
use crate::ir::BinaryOp::{Add, Div, Eq, Ge, Le, Lt, Mul, Sub};
use crate::ir::{BinaryOp, Expr, MathFn, Operand, Scalar, Type, UnaryOp, ValueId};
use std::f64::consts::{LN_2, LOG2_E};

impl Reverser<'_> {
    pub(super) fn select(
        &mut self,
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    ) -> Operand {
        let ty = self.out.function.type_of(then);
        self.out.bind(Expr::Select { condition, then, otherwise }, ty)
    }

    fn number(&self, like: Operand, value: f64) -> Operand {
        float(self.out.function.scalar(like), value)
    }

    /// Zero if `test` is zero, and otherwise `value`.
    fn unless_zero(&mut self, test: Operand, value: Operand) -> Operand {
        let zero = self.number(value, 0.0);
        let is_zero = self.out.binary(Eq, test, zero);
        self.select(is_zero, zero, value)
    }

    /// `slope * by` or `slope / by`.
    fn scaled(&mut self, slope: Operand, op: BinaryOp, by: Operand) -> Operand {
        let product = self.out.binary(op, slope, by);
        if by.as_literal().is_some() { product } else { self.unless_zero(slope, product) }
    }

    fn times(&mut self, a: Operand, factor: f64) -> Operand {
        self.out.binary(Mul, a, self.number(a, factor))
    }

    fn math(&mut self, function: MathFn, args: &[Operand]) -> Operand {
        self.out.bind(Expr::Math(function, args.to_vec()), Type::Scalar(Scalar::F32))
    }

    /// Gives the slope to `then` or to `otherwise`.
    fn choose(&mut self, condition: Operand, [then, otherwise]: [Operand; 2], slope: Operand) {
        let zero = self.number(slope, 0.0);
        self.owe(then, |this| this.select(condition, slope, zero));
        self.owe(otherwise, |this| this.select(condition, zero, slope));
    }

    pub(super) fn back_through_arithmetic(&mut self, value: ValueId, expr: &Expr, slope: Operand) {
        let result = self.values[&value];
        match *expr {
            Expr::Unary(UnaryOp::Neg, a) => self.owe(a, |this| this.negated(slope)),
            Expr::Binary(op @ (Add | Sub), a, b) => {
                self.owe(a, |_| slope);
                self.owe(b, |this| if op == Add { slope } else { this.negated(slope) });
            }
            Expr::Binary(Mul, a, b) => self.product(a, b, slope),
            Expr::Binary(Div, a, b) => self.quotient([a, b], result, slope),
            Expr::Cast(a) => {
                let scalar = slope_scalar(self.source.body.scalar(a));
                self.owe(a, |this| this.out.cast(slope, scalar));
            }
            Expr::Select { condition, then, otherwise } => {
                self.choose(self.operand(condition), [then, otherwise], slope);
            }
            Expr::Math(function, ref args) => self.back_through_math(function, args, result, slope),
            Expr::Subgroup { op, value: given, lane, span } => {
                self.back_through_subgroup(op, (given, lane), [result, slope], span);
            }
            _ => self.refuse_value(value, "this has no derivative; put it in `ops::detach`"),
        }
    }

    fn product(&mut self, a: Operand, b: Operand, slope: Operand) {
        self.owe(a, |this| this.scaled(slope, Mul, this.operand(b)));
        self.owe(b, |this| this.scaled(slope, Mul, this.operand(a)));
    }

    fn quotient(&mut self, [a, b]: [Operand; 2], result: Operand, slope: Operand) {
        let share = self.scaled(slope, Div, self.operand(b));
        self.owe(a, |_| share);
        self.owe(b, |this| {
            let product = this.scaled(share, Mul, result);
            this.negated(product)
        });
    }

    fn back_through_math(
        &mut self,
        function: MathFn,
        args: &[Operand],
        y: Operand,
        slope: Operand,
    ) {
        let (a, x) = (args[0], self.operand(args[0]));
        let slope = match function {
            MathFn::Min | MathFn::Max => {
                let op = if function == MathFn::Min { Le } else { Ge };
                let is_first = self.out.binary(op, x, self.operand(args[1]));
                return self.choose(is_first, [a, args[1]], slope);
            }
            MathFn::MulAdd | MathFn::Residual => {
                self.product(a, args[1], slope);
                return self.owe(args[2], |_| slope);
            }
            MathFn::FastDiv => return self.quotient([a, args[1]], y, slope),
            MathFn::Pow => return self.power([a, args[1]], y, slope),
            MathFn::Fence(_) => slope,
            MathFn::Abs => {
                let is_negative = self.out.binary(Lt, x, self.number(x, 0.0));
                let negated = self.negated(slope);
                let signed = self.select(is_negative, negated, slope);
                self.unless_zero(x, signed)
            }
            MathFn::Sqrt | MathFn::FastSqrt => {
                let half = self.times(slope, 0.5);
                let quotient = self.scaled(half, Div, y);
                self.unless_zero(y, quotient)
            }
            MathFn::InverseSqrt => {
                let half = self.times(slope, -0.5);
                let ratio = self.out.binary(Div, y, x);
                self.scaled(half, Mul, ratio)
            }
            MathFn::Exp | MathFn::Exp2 => {
                let slope = if function == MathFn::Exp { slope } else { self.times(slope, LN_2) };
                self.scaled(slope, Mul, y)
            }
            MathFn::Ln | MathFn::Log2 => {
                let slope = if function == MathFn::Ln { slope } else { self.times(slope, LOG2_E) };
                self.scaled(slope, Div, x)
            }
            MathFn::Sin => {
                let cosine = self.math(MathFn::Cos, &[x]);
                self.scaled(slope, Mul, cosine)
            }
            MathFn::Cos => {
                let (sine, slope) = (self.math(MathFn::Sin, &[x]), self.negated(slope));
                self.scaled(slope, Mul, sine)
            }
            MathFn::Floor | MathFn::Ceil | MathFn::Trunc | MathFn::RoundTiesEven => return,
            MathFn::CountOnes
            | MathFn::LeadingZeros
            | MathFn::TrailingZeros
            | MathFn::ReverseBits
            | MathFn::Dot4U8
            | MathFn::Dot4I8 => unreachable!("an integer has no slope"),
        };
        self.owe(a, |_| slope);
    }

    fn power(&mut self, [base, exponent]: [Operand; 2], result: Operand, slope: Operand) {
        let (x, share) = (self.operand(base), self.scaled(slope, Mul, result));
        self.owe(base, |this| {
            let (y, one) = (this.operand(exponent), this.number(x, 1.0));
            let (lower, is_linear) = (this.out.binary(Sub, y, one), this.out.binary(Eq, y, one));
            let power = this.math(MathFn::Pow, &[x, lower]);
            let power = this.unless_zero(x, power);
            let power = this.select(is_linear, one, power);
            let factor = this.out.binary(Mul, y, power);
            this.scaled(slope, Mul, factor)
        });
        self.owe(exponent, |this| {
            let logarithm = this.math(MathFn::Ln, &[x]);
            this.scaled(share, Mul, logarithm)
        });
    }
}

//! Appends statements to an IR function, folding operations on literals.

use super::value::{Exit, Place};
use crate::ir::{
    self, BinaryOp, Expr, Literal, MathFn, Operand, Scalar, Stmt, Type, UnaryOp, fold,
};
use std::collections::HashMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Builder {
    pub function: ir::Function,
    pub block: ir::Block,
    pub block_depth: usize,
    pub loop_depth: usize,
    /// Outermost first.
    pub exits: Vec<Rc<Exit>>,
    /// The depth of a loop that must be lowered again; see `Holder::read_in_loop`.
    pub stale_loop: Option<usize>,
    /// The frozen place from which each array value was loaded.
    pub origins: HashMap<ir::ValueId, Place>,
    /// It uses something that only the kernel's own body can hold.
    pub needs_kernel: bool,
    /// How many of the enclosing loops have their bodies written twice.
    pub copied_bodies: usize,
    /// How many of the user's calls led to the innermost `fold`.
    pub folding_at: Option<usize>,
    /// Whether std would be within `try_fold` here, and not `next`. It lasts until the library's
    /// function that set it returns, and not into a call of the user's.
    pub is_searching: bool,
    /// A variable is being given its first value, which so outlives it.
    pub is_initialising: bool,
    /// What is being written will only be looked at, and never run.
    pub is_probing: bool,
    /// For [`ir::Differentiable::spans`].
    pub spans: HashMap<ir::ValueId, proc_macro2::Span>,
    labels: u32,
}

pub fn integer(scalar: Scalar, value: i128) -> Operand {
    Operand::Literal(Literal::integer(scalar, value))
}

pub fn index(value: usize) -> Operand {
    integer(Scalar::Usize, value as i128)
}

pub fn word(value: usize) -> Operand {
    integer(Scalar::U32, value as i128)
}

pub fn boolean(value: bool) -> Operand {
    Operand::Literal(Literal::bool(value))
}

pub fn known(condition: Operand) -> Option<bool> {
    condition.as_literal().map(|literal| literal.bits != 0)
}

/// The result of an operation on literals, if those are all that it has.
fn folded(compute: impl FnOnce() -> Option<Literal>) -> Option<Operand> {
    compute().map(Operand::Literal)
}

impl Builder {
    pub fn push(&mut self, statement: Stmt) {
        self.block.push(statement);
    }

    pub fn label(&mut self) -> ir::Label {
        self.labels += 1;
        ir::Label(self.labels - 1)
    }

    pub fn value(&mut self, ty: Type) -> ir::ValueId {
        self.function.values.push(ir::Variable { name: None, ty });
        ir::ValueId(self.function.values.len() as u32 - 1)
    }

    pub fn local(&mut self, name: Option<&str>, ty: Type) -> ir::LocalId {
        self.function.locals.push(ir::Variable { name: name.map(Into::into), ty });
        ir::LocalId(self.function.locals.len() as u32 - 1)
    }

    pub fn define(&mut self, ty: Type, expr: Expr) -> Operand {
        let value = self.value(ty);
        self.push(Stmt::Let(value, expr));
        Operand::Value(value)
    }

    pub fn scalar(&mut self, scalar: Scalar, expr: Expr) -> Operand {
        self.define(Type::Scalar(scalar), expr)
    }

    /// A program that rustc will refuse can have anything here, and its IR is thrown away.
    pub fn scalar_of(&self, operand: Operand) -> Scalar {
        self.function.scalar_of(operand).unwrap_or(Scalar::U32)
    }

    pub fn zero(&mut self, ty: &Type) -> Operand {
        match ty {
            Type::Scalar(scalar) => integer(*scalar, 0),
            _ => self.define(ty.clone(), Expr::Zero),
        }
    }

    pub fn unary(&mut self, op: UnaryOp, a: Operand) -> Operand {
        folded(|| fold::unary(op, a.as_literal()?))
            .unwrap_or_else(|| self.scalar(self.scalar_of(a), Expr::Unary(op, a)))
    }

    pub fn not(&mut self, a: Operand) -> Operand {
        self.unary(UnaryOp::Not, a)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        if let Some(literal) = folded(|| fold::binary(op, a.as_literal()?, b.as_literal()?)) {
            return literal;
        }
        let scalar = self.scalar_of(a);
        if scalar == Scalar::Bool && matches!(op, BinaryOp::And | BinaryOp::Or) {
            for (constant, other) in [(a, b), (b, a)] {
                if let Some(value) = known(constant) {
                    return if value == (op == BinaryOp::And) { other } else { constant };
                }
            }
        }
        self.scalar(if op.is_comparison() { Scalar::Bool } else { scalar }, Expr::Binary(op, a, b))
    }

    pub fn overflows(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        folded(|| fold::overflows(op, a.as_literal()?, b.as_literal()?))
            .unwrap_or_else(|| self.scalar(Scalar::Bool, Expr::Overflows(op, a, b)))
    }

    pub fn cast(&mut self, a: Operand, to: Scalar) -> Operand {
        if self.scalar_of(a) == to {
            return a;
        }
        folded(|| fold::cast(a.as_literal()?, to)).unwrap_or_else(|| self.scalar(to, Expr::Cast(a)))
    }

    pub fn bitcast(&mut self, a: Operand, to: Scalar) -> Operand {
        if self.scalar_of(a).is_integer() && to.is_integer() || self.scalar_of(a) == to {
            return self.cast(a, to);
        }
        folded(|| fold::bitcast(a.as_literal()?, to))
            .unwrap_or_else(|| self.scalar(to, Expr::Bitcast(a)))
    }

    pub fn math(&mut self, function: MathFn, args: Vec<Operand>, result: Scalar) -> Operand {
        let literals: Option<Vec<_>> = args.iter().map(|arg| arg.as_literal()).collect();
        folded(|| fold::math(function, literals.as_ref()?))
            .unwrap_or_else(|| self.scalar(result, Expr::Math(function, args)))
    }

    pub fn select(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Operand {
        match known(condition) {
            Some(true) => then,
            Some(false) => otherwise,
            None if then == otherwise => then,
            None => self.scalar(self.scalar_of(then), Expr::Select { condition, then, otherwise }),
        }
    }

    /// The one of `options` at the `u32` index `selector`.
    pub fn pick(&mut self, selector: Operand, options: &[Operand]) -> Option<Operand> {
        let (last, earlier) = options.split_last()?;
        Some(earlier.iter().enumerate().fold(*last, |otherwise, (position, option)| {
            let is_chosen = self.binary(BinaryOp::Eq, selector, word(position));
            self.select(is_chosen, *option, otherwise)
        }))
    }
}

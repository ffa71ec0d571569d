//! Adds statements to a function, for the passes that follow the guards.
//!
//! No rewriting comes after those passes, so an operation on literals is folded as it is written.

use super::rewrite::folded;
use crate::analysis::query;
use crate::ir::{
    BinaryOp, Block, Expr, ForLoop, Function, Label, Literal, LocalId, MathFn, Operand, Place,
    Root, Scalar, Stmt, Type, UnaryOp, Variable, visit,
};
use proc_macro2::Span;

pub const BOOL: Type = Type::Scalar(Scalar::Bool);
pub const WORD: Type = Type::Scalar(Scalar::U32);

pub fn word(value: u32) -> Operand {
    query::integer(Scalar::U32, value.into())
}

pub struct Editor<'f> {
    /// Its body is the block that is being written.
    pub function: &'f mut Function,
    /// Where new statements are said to stand.
    pub span: Span,
    next_label: u32,
}

impl<'f> Editor<'f> {
    /// Takes the body out of the function, to be written again.
    pub fn open(function: &'f mut Function, span: Span) -> (Self, Block) {
        let body = std::mem::take(&mut function.body);
        (Self { function, span, next_label: labels_used(&body) }, body)
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.function.body.push(stmt);
    }

    /// Gives what `write` wrote as a block of its own.
    pub fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.function.body);
        write(self);
        std::mem::replace(&mut self.function.body, outer)
    }

    /// The first of `count` labels that nothing has used.
    pub fn labels(&mut self, count: u32) -> Label {
        self.next_label += count;
        Label(self.next_label - count)
    }

    pub fn local(&mut self, name: Option<&str>, ty: Type) -> LocalId {
        self.function.locals.push(Variable { name: name.map(Into::into), ty });
        LocalId(self.function.locals.len() as u32 - 1)
    }

    pub fn whole(&self, local: LocalId) -> Place {
        Place { root: Root::Local(local), path: Vec::new(), span: self.span }
    }

    pub fn get(&mut self, local: LocalId) -> Operand {
        self.bind(Expr::Load(self.whole(local)), self.function.locals[local.index()].ty.clone())
    }

    pub fn set(&mut self, local: LocalId, value: Operand) {
        self.push(Stmt::Store { place: self.whole(local), value });
    }

    pub fn bind(&mut self, expr: Expr, ty: Type) -> Operand {
        match ty.as_scalar().and_then(|scalar| folded(&expr, scalar)) {
            Some(literal) => Operand::Literal(literal),
            None => query::bind(&mut self.function.values, &mut self.function.body, expr, ty),
        }
    }

    /// Unlike any other operation, this one stays even on a literal.
    pub fn fence(&mut self, a: Operand, key: u8) -> Operand {
        let (expr, ty) = (Expr::Math(MathFn::Fence(key), vec![a]), self.function.type_of(a));
        query::bind(&mut self.function.values, &mut self.function.body, expr, ty)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        use BinaryOp::{Add, Mul, Or, Shl, Shr, Sub};
        match (op, query::constant(a), query::constant(b)) {
            (Add | Sub | Or | Shl | Shr, _, Some(0)) | (Mul, _, Some(1)) => a,
            (Add | Or, Some(0), _) => b,
            _ if op.is_comparison() => self.bind(Expr::Binary(op, a, b), BOOL),
            _ => self.bind(Expr::Binary(op, a, b), self.function.type_of(a)),
        }
    }

    pub fn not(&mut self, a: Operand) -> Operand {
        self.bind(Expr::Unary(UnaryOp::Not, a), self.function.type_of(a))
    }

    pub fn cast(&mut self, a: Operand, to: Scalar) -> Operand {
        if self.function.scalar_of(a) == Some(to) {
            return a;
        }
        self.bind(Expr::Cast(a), Type::Scalar(to))
    }

    /// The bits of a scalar, as the unsigned integer of its width.
    pub fn bits_of(&mut self, value: Operand, scalar: Scalar) -> Operand {
        if scalar.is_float() {
            self.bind(Expr::Bitcast(value), Type::Scalar(carrier(scalar)))
        } else {
            self.cast(value, carrier(scalar))
        }
    }

    /// The scalar that the low bits of an unsigned integer stand for.
    pub fn with_bits(&mut self, bits: Operand, scalar: Scalar) -> Operand {
        if scalar.is_integer() {
            return self.cast(bits, scalar);
        }
        let bits = self.cast(bits, carrier(scalar));
        if scalar.is_float() {
            return self.bind(Expr::Bitcast(bits), Type::Scalar(scalar));
        }
        self.binary(BinaryOp::Ne, bits, Operand::Literal(Literal::integer(carrier(scalar), 0)))
    }

    pub fn when(&mut self, condition: Operand, write: impl FnOnce(&mut Self)) {
        let then = self.nested(write);
        self.push(Stmt::If { condition, then, otherwise: Vec::new(), span: self.span });
    }

    /// Writes a loop over the indices `0, step, …` below `end`, which is far from wrapping.
    pub fn count(&mut self, end: u32, step: u32, write: impl FnOnce(&mut Self, Operand)) {
        let [start, end, step] = [0, end, step].map(query::index);
        let ty = self.function.type_of(start);
        let counter = query::add_value(&mut self.function.values, query::temporary(ty));
        let body = self.nested(|this| write(this, Operand::Value(counter)));
        let (label, span) = (self.labels(1), self.span);
        self.push(Stmt::For(Box::new(ForLoop { label, counter, start, end, step, body, span })));
    }
}

/// The unsigned integer that is as wide as the scalar.
fn carrier(scalar: Scalar) -> Scalar {
    match Type::Scalar(scalar).layout().size {
        1 => Scalar::U8,
        2 => Scalar::U16,
        4 => Scalar::U32,
        _ => Scalar::U64,
    }
}

/// One more than the greatest label in the block.
pub fn labels_used(block: &[Stmt]) -> u32 {
    let mut used = 0;
    visit::walk(block, &mut |stmt| {
        used = used.max(query::label(stmt).map_or(0, |label| label.0 + 1));
    });
    used
}

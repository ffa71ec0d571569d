//! Appends statements to the result. An expression is written only if it neither simplifies nor
//! equals a value that is in sight.

use super::memory::Changes;
use super::{Rewriter, Stage};
use crate::analysis::facts::Range;
use crate::analysis::query;
use crate::ir::{
    BinaryOp, Expr, Label, LocalId, MathFn, Operand, Root, Scalar, Settlement, Step, Stmt,
    ThreadValue, Type, UnaryOp, ValueId, Variable,
};

/// Equal keys give equal values.
#[derive(PartialEq, Eq, Hash)]
pub enum Key {
    Unary(UnaryOp, Operand),
    Binary(BinaryOp, Operand, Operand),
    Overflows(BinaryOp, Operand, Operand),
    Cast(Operand, Scalar),
    Bitcast(Operand, Scalar),
    Math(MathFn, Vec<Operand>),
    Select([Operand; 3]),
    Extract(Operand, u32),
    Len(u32),
    Param(u32),
    Thread(ThreadValue),
    Settled(Settlement, Operand),
    /// The number says which state of the memory it saw.
    Load(Root, Vec<Step>, usize),
}

impl Key {
    fn of(expr: &Expr, ty: &Type, changes: &Changes) -> Option<Self> {
        Some(match *expr {
            Expr::Unary(op, a) => Self::Unary(op, a),
            Expr::Binary(op, a, b) => Self::Binary(op, a, b),
            Expr::Overflows(op, a, b) => Self::Overflows(op, a, b),
            Expr::Cast(a) => Self::Cast(a, ty.as_scalar()?),
            Expr::Bitcast(a) => Self::Bitcast(a, ty.as_scalar()?),
            Expr::Math(function, ref args) => Self::Math(function, args.clone()),
            Expr::Select { condition, then, otherwise } => {
                Self::Select([condition, then, otherwise])
            }
            Expr::Extract(whole, index) => Self::Extract(whole, index),
            Expr::Len(param) => Self::Len(param.0),
            Expr::Param(param) => Self::Param(param.0),
            Expr::Thread(value) => Self::Thread(value),
            Expr::Settled(ref settlement, a) => Self::Settled(settlement.clone(), a),
            Expr::Load(ref place) => {
                Self::Load(place.root, place.path.clone(), changes.latest(place.root))
            }
            _ => return None,
        })
    }
}

impl Rewriter<'_> {
    pub(super) fn push(&mut self, stmt: Stmt) {
        self.budget.charge(&stmt, &self.out, self.context.helpers);
        self.changes.note(&stmt);
        self.block.push(stmt);
    }

    pub(super) fn define(&mut self, variable: Variable, definition: Option<Expr>) -> ValueId {
        self.facts.define(variable.ty.as_scalar(), definition);
        query::add_value(&mut self.out.values, variable)
    }

    pub(super) fn new_local(&mut self, variable: Variable) -> LocalId {
        self.out.locals.push(variable);
        LocalId(self.out.locals.len() as u32 - 1)
    }

    pub(super) fn new_label(&mut self) -> Label {
        self.breaks.push(0);
        Label(self.breaks.len() as u32 - 1)
    }

    /// Writes an expression as it is.
    pub(super) fn emit(&mut self, expr: Expr, ty: Type) -> Operand {
        let definition = query::is_arithmetic(&expr).then(|| expr.clone());
        let value = self.define(query::temporary(ty), definition);
        self.push(Stmt::Let(value, expr));
        Operand::Value(value)
    }

    /// The value of arithmetic, or of a load from a table or a parameter.
    pub(super) fn pure(&mut self, mut expr: Expr, ty: Type) -> Operand {
        if let Some(simpler) = self.simplify(&mut expr, &ty) {
            return self.facts.resolve(simpler);
        }
        let integer = ty.as_scalar().filter(|scalar| !scalar.is_float());
        let range = integer
            .map_or(Range::ANY, |scalar| self.facts.range_of(&expr, scalar, self.context.kernel));
        if let Some(scalar) = integer
            && range.low == range.high
        {
            return query::integer(scalar, range.low);
        }
        let key = Key::of(&expr, &ty, &self.changes);
        let earlier = key.as_ref().and_then(|key| self.shared.get(key));
        let result = match earlier.filter(|&&value| self.facts.is_visible(value)) {
            Some(&value) => Operand::Value(value),
            None => {
                let result = self.emit(expr, ty);
                self.shared.extend(key.zip(result.as_value()));
                result
            }
        };
        self.facts.narrow(result, range);
        self.facts.resolve(result)
    }

    /// The type of an operand that the IR's rules make a scalar.
    pub(super) fn scalar(&self, operand: Operand) -> Scalar {
        self.out.scalar_of(operand).expect("arithmetic takes scalars")
    }

    /// A literal index. Those are `usize`s until they are narrowed, ahead of the guards.
    pub(super) fn index(&self, value: u32) -> Operand {
        match self.stage {
            Stage::Simplify => query::integer(Scalar::Usize, value.into()),
            Stage::Guard => query::index(value),
        }
    }

    /// A literal of the same type as `like`.
    pub(super) fn number(&self, like: Operand, value: i128) -> Operand {
        query::integer(self.scalar(like), value)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Operand, b: Operand) -> Operand {
        let scalar = if op.is_comparison() { Scalar::Bool } else { self.scalar(a) };
        self.pure(Expr::Binary(op, a, b), Type::Scalar(scalar))
    }

    pub(super) fn with_number(&mut self, op: BinaryOp, a: Operand, number: i128) -> Operand {
        self.binary(op, a, self.number(a, number))
    }

    pub(super) fn math(&mut self, function: MathFn, a: Operand, b: Operand) -> Operand {
        self.pure(Expr::Math(function, vec![a, b]), self.out.type_of(a))
    }

    pub(super) fn not(&mut self, a: Operand) -> Operand {
        self.pure(Expr::Unary(UnaryOp::Not, a), self.out.type_of(a))
    }

    pub(super) fn cast(&mut self, a: Operand, to: Scalar) -> Operand {
        self.pure(Expr::Cast(a), Type::Scalar(to))
    }

    pub(super) fn select(
        &mut self,
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    ) -> Operand {
        self.pure(Expr::Select { condition, then, otherwise }, self.out.type_of(then))
    }

    pub(super) fn extract(&mut self, whole: Operand, index: u32) -> Option<Operand> {
        let ty = self.out.type_of(whole);
        if index >= ty.part_count()? {
            return None;
        }
        let part = ty.part(index)?;
        Some(self.pure(Expr::Extract(whole, index), part.clone()))
    }
}

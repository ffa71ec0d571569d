//! Works out, for each float of a function, what a driver may see of how it was made.
//!
//! A driver inlines helpers, unrolls loops and follows values through variables, so a copy shows
//! whatever any of its sources shows. A struct or an array shows what any of its floats does.

use super::sight::Sight;
use crate::analysis::query;
use crate::ir::{
    BinaryOp, Expr, Function, Literal, MathFn, Operand, Param, ParamKind, Root, Scalar, Stmt,
    ValueId, fold, visit,
};

/// After this many passes over a function, every variable is taken to show everything.
const MOST_PASSES: usize = 6;

/// What is known of one value.
#[derive(Clone, Copy, Default)]
pub struct Origin<'f> {
    pub definition: Option<&'f Expr>,
    pub sight: Sight,
    /// How often it is used, itself or with another sign.
    uses: u32,
    /// How many loops are around it.
    pub depth: u32,
    /// The depth of the innermost loop from one pass of which to the next it may change.
    pub varies_at: u32,
    /// It is loaded from a parameter, and the driver may trace it to an earlier store.
    pub follows_store: bool,
}

/// A local, or a parameter's memory.
#[derive(Clone, Default)]
pub struct Holder {
    sight: Sight,
    pub stored: Vec<Operand>,
}

pub struct Sights<'f> {
    pub function: &'f Function,
    params: &'f [Param],
    origins: Vec<Origin<'f>>,
    /// The parameters, then the locals.
    pub holders: Vec<Holder>,
    /// The statements that make or store floats, in order.
    flow: Vec<&'f Stmt>,
}

impl<'f> Sights<'f> {
    /// `arguments` is what callers show of each of a helper's parameters.
    pub fn of(function: &'f Function, params: &'f [Param], arguments: &[Sight]) -> Self {
        let mut sights = Self {
            function,
            params,
            origins: vec![Origin::default(); function.values.len()],
            holders: vec![Holder::default(); params.len() + function.locals.len()],
            flow: Vec::new(),
        };
        for (param, &sight) in function.params.iter().zip(arguments) {
            sights.origins[param.index()].sight = sight;
        }
        sights.record(&function.body, 0, &mut vec![false; params.len()]);
        if !(0..MOST_PASSES).any(|_| sights.spread_is_settled()) {
            sights.holders.iter_mut().for_each(|holder| holder.sight = Sight::ANYTHING);
            sights.spread_is_settled();
        }
        sights
    }

    pub fn origin(&self, operand: Operand) -> Origin<'f> {
        match operand {
            Operand::Value(value) => self.origins[value.index()],
            Operand::Literal(_) => Origin { sight: self.sight(operand), ..Origin::default() },
        }
    }

    pub fn sight(&self, operand: Operand) -> Sight {
        match operand {
            Operand::Value(value) => self.origins[value.index()].sight,
            Operand::Literal(literal) if !literal.scalar.is_float() => Sight::default(),
            Operand::Literal(literal) if size(literal) == 0.0 => Sight::ZERO,
            Operand::Literal(_) => Sight::LITERAL,
        }
    }

    pub fn holder(&self, root: Root) -> Option<usize> {
        match root {
            Root::Param(param) => Some(param.index()),
            Root::Local(local) => Some(self.params.len() + local.index()),
            Root::Table(_) => None,
        }
    }

    /// The operand without the negations and `abs`es around it.
    pub fn unsigned(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Literal(literal) => {
                Operand::Literal(fold::float(literal.scalar, size(literal)).unwrap_or(literal))
            }
            Operand::Value(value) => match self.origins[value.index()].definition {
                Some(&Expr::Unary(_, inner)) => self.unsigned(inner),
                Some(Expr::Math(MathFn::Abs, args)) => self.unsigned(args[0]),
                _ => operand,
            },
        }
    }

    /// The factors, if the operand is a product that may fuse into a sum. One that is used twice
    /// may not, since it would then have two values.
    pub fn factors(&self, operand: Operand) -> Option<[Operand; 2]> {
        let origin = &self.origins[operand.as_value()?.index()];
        match origin.definition? {
            &Expr::Binary(BinaryOp::Mul, a, b) if origin.uses == 1 => Some([a, b]),
            _ => None,
        }
    }

    /// The total and the product, if this adds a product to something or takes one from it.
    pub fn accumulation(&self, op: BinaryOp, a: Operand, b: Operand) -> Option<[Operand; 2]> {
        let [total, product] = match (self.factors(a), self.factors(b), op) {
            (_, Some(_), _) => [a, b],
            (Some(_), None, BinaryOp::Add) => [b, a],
            _ => return None,
        };
        total.as_literal().is_none_or(|start| size(start) == 0.0).then_some([total, product])
    }

    /// `is_stored` says, for each parameter, whether a driver could see a store to it from here.
    fn record(&mut self, block: &'f [Stmt], depth: u32, is_stored: &mut [bool]) {
        for stmt in block {
            self.count_uses(stmt);
            match stmt {
                Stmt::Let(value, expr) => self.record_value(stmt, (*value, expr), depth, is_stored),
                Stmt::Store { place, value } if self.function.type_of(*value).has_floats() => {
                    if let Some(holder) = self.holder(place.root) {
                        self.holders[holder].stored.push(*value);
                        self.flow.push(stmt);
                    }
                }
                Stmt::For(header) => {
                    self.origins[header.counter.index()].varies_at = depth + 1;
                }
                _ => {}
            }
            self.note_memory(stmt, is_stored);
            let is_loop = matches!(stmt, Stmt::Loop { .. } | Stmt::For(_));
            for inner in stmt.blocks() {
                let before = is_stored.to_vec();
                let also_before = |is_stored: &mut [bool]| {
                    is_stored.iter_mut().zip(&before).for_each(|(now, before)| *now |= before);
                };
                if is_loop {
                    // A pass can see what the last one left.
                    self.note_block(inner, is_stored);
                    also_before(is_stored);
                }
                self.record(inner, depth + u32::from(is_loop), is_stored);
                also_before(is_stored);
            }
        }
    }

    fn count_uses(&mut self, stmt: &Stmt) {
        if matches!(stmt, Stmt::Let(_, Expr::Unary(..) | Expr::Math(MathFn::Abs, _))) {
            return;
        }
        stmt.for_each_operand(&mut |&operand| {
            if operand.as_value().is_some()
                && let Operand::Value(used) = self.unsigned(operand)
            {
                self.origins[used.index()].uses += 1;
            }
        });
    }

    fn note_block(&self, block: &[Stmt], is_stored: &mut [bool]) {
        for stmt in block {
            self.note_memory(stmt, is_stored);
            for inner in stmt.blocks() {
                visit::walk(inner, &mut |nested| {
                    if !query::is_barrier(nested) {
                        self.note_memory(nested, is_stored);
                    }
                });
            }
        }
    }

    fn note_memory(&self, stmt: &Stmt, is_stored: &mut [bool]) {
        if let Stmt::Store { place, .. } = stmt
            && let Root::Param(param) = place.root
        {
            is_stored[param.index()] = true;
        } else if query::is_barrier(stmt) {
            for (is_stored, param) in is_stored.iter_mut().zip(self.params) {
                *is_stored &= param.kind != ParamKind::Shared;
            }
        }
    }

    fn record_value(
        &mut self,
        stmt: &'f Stmt,
        (value, expr): (ValueId, &'f Expr),
        depth: u32,
        is_stored: &[bool],
    ) {
        let root = expr.place().map(|place| place.root);
        let follows_store = matches!(root, Some(Root::Param(param)) if is_stored[param.index()]);
        let is_steady = match root {
            Some(Root::Param(param)) => {
                !follows_store && self.params[param.index()].kind != ParamKind::Shared
            }
            Some(Root::Local(_)) => false,
            Some(Root::Table(_)) | None => true,
        };
        let varies_at = if is_steady { self.operands_vary_at(expr) } else { depth };
        self.origins[value.index()] =
            Origin { definition: Some(expr), depth, varies_at, follows_store, ..Origin::default() };
        if self.function.values[value.index()].ty.has_floats() {
            self.flow.push(stmt);
        }
    }

    /// For a load, this is where its address varies.
    pub fn operands_vary_at(&self, expr: &Expr) -> u32 {
        let mut innermost = 0;
        expr.for_each_operand(&mut |operand| {
            if let Operand::Value(value) = operand {
                innermost = innermost.max(self.origins[value.index()].varies_at);
            }
        });
        innermost
    }

    /// Makes one pass, and gives whether every variable already showed all that was stored in it.
    fn spread_is_settled(&mut self) -> bool {
        let mut is_settled = true;
        for at in 0..self.flow.len() {
            match self.flow[at] {
                Stmt::Let(value, expr) => {
                    self.origins[value.index()].sight = self.shown_by(*value, expr);
                }
                Stmt::Store { place, value } => {
                    let Some(holder) = self.holder(place.root) else { continue };
                    let sight = self.holders[holder].sight | self.sight(*value);
                    is_settled &= sight == self.holders[holder].sight;
                    self.holders[holder].sight = sight;
                }
                _ => {}
            }
        }
        is_settled
    }

    /// What an expression shows once its own operands are fenced.
    fn shown_by(&self, value: ValueId, expr: &Expr) -> Sight {
        let mut copied = Sight::default();
        expr.for_each_operand(&mut |&operand| copied = copied | self.sight(operand));
        // What is worked out from constants is one too.
        let folded =
            if copied.has_any(Sight::CONSTANTS) { Sight::FOLDABLE } else { Sight::default() };
        match *expr {
            Expr::Zero => Sight::BLANK,
            Expr::Select { .. } | Expr::Construct(_) | Expr::Repeat(_) | Expr::Extract(..) => {
                copied
            }
            Expr::Unary(..) | Expr::Math(MathFn::Abs, _) => {
                copied.replacing(Sight::TOTALS, Sight::SUM)
            }
            Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), a, b) => self.shown_by_sum(op, a, b),
            Expr::Binary(BinaryOp::Mul, ..) => Sight::PRODUCT,
            Expr::Binary(..) | Expr::Math(MathFn::Sqrt, _) => Sight::SUM | Sight::PRODUCT,
            Expr::Math(MathFn::Fence(_) | MathFn::Residual, _) => Sight::INPUT,
            Expr::Math(MathFn::MulAdd, _) => Sight::FUSED,
            Expr::Math(MathFn::Min | MathFn::Max, _) => Sight::FUNCTION,
            Expr::Math(MathFn::Floor | MathFn::Ceil, _) => Sight::FUNCTION | folded,
            Expr::Math(MathFn::Trunc | MathFn::RoundTiesEven, _) => Sight::FUNCTION | folded,
            Expr::Math(..) => Sight::FUNCTION | Sight::PRODUCT,
            Expr::Cast(from) => {
                let to = self.function.scalar_of(Operand::Value(value));
                match (self.function.scalar_of(from), to) {
                    (Some(Scalar::F16), _) => copied,
                    (Some(Scalar::F32), Some(Scalar::F16)) => Sight::INPUT | folded,
                    (Some(Scalar::F32), _) => Sight::INPUT | Sight::CONVERTED | folded,
                    (Some(Scalar::F64), _) => Sight::CONVERTED | folded,
                    _ => Sight::CONVERTED | Sight::FOLDABLE,
                }
            }
            Expr::Load(ref place) => {
                let held = self.holder(place.root).map(|holder| self.holders[holder].sight);
                match (place.root, held) {
                    (Root::Local(_), Some(held)) => held,
                    (_, Some(held)) if self.origins[value.index()].follows_store => {
                        held | Sight::INPUT
                    }
                    (_, Some(_)) => Sight::INPUT,
                    (_, None) => Sight::FOLDABLE,
                }
            }
            Expr::Param(param) if self.params[param.index()].kind == ParamKind::Spec => {
                // It may be infinite, so it is kept from sums too.
                Sight::FOLDABLE | Sight::FUNCTION
            }
            Expr::Param(_) | Expr::Atomic { .. } | Expr::UniformLoad(..) => Sight::INPUT,
            Expr::TextureLoad(_) => Sight::INPUT,
            Expr::Subgroup { .. } => Sight::INPUT | folded,
            // A sum of integers hides any float that went into it.
            Expr::Bitcast(bits)
                if matches!(
                    self.origin(bits).definition,
                    Some(Expr::Binary(BinaryOp::Add, ..))
                ) =>
            {
                Sight::INPUT | Sight::FOLDABLE
            }
            // Other integers are not followed, and they may hold the bits of any float.
            Expr::Bitcast(_) | Expr::Call { .. } => Sight::ANYTHING,
            // These give no float.
            Expr::Overflows(..)
            | Expr::Len(_)
            | Expr::Thread(_)
            | Expr::HasFaulted
            | Expr::Settled(..)
            | Expr::MatrixLoad(_)
            | Expr::MatrixMulAdd { .. } => Sight::default(),
        }
    }

    fn shown_by_sum(&self, op: BinaryOp, a: Operand, b: Operand) -> Sight {
        let mut sight = match (self.accumulation(op, a, b), op) {
            (Some(_), BinaryOp::Add) => Sight::PLUS_PRODUCT,
            (Some(_), _) => Sight::MINUS_PRODUCT,
            (None, _) => Sight::SUM,
        };
        let is_constant = |term| self.sight(term).has_any(Sight::CONSTANTS);
        let is_open = |term: Operand| match term {
            Operand::Literal(literal) => [0.0, 1.0].contains(&size(literal)),
            Operand::Value(_) => is_constant(term),
        };
        if is_open(a) || is_open(b) {
            sight = sight | Sight::OPEN_SUM;
        }
        if is_constant(a) && is_constant(b) {
            sight = sight | Sight::FOLDABLE;
        }
        sight
    }
}

/// The absolute value of a float.
pub fn size(literal: Literal) -> f64 {
    let wide = fold::to_float(literal);
    wide.unwrap_or_else(|| half::f16::from_bits(literal.bits as u16).to_f64()).abs()
}

//! What a driver may be able to see of how each float was made.
//!
//! A driver inlines helpers, unrolls loops and follows values through variables, so a copy shows
//! whatever any of its sources shows. A struct or an array shows what any of its floats does.

use crate::analysis::query;
use crate::ir::{
    BinaryOp, Expr, Function, Literal, MathFn, Operand, Param, ParamKind, Root, Scalar, Stmt,
    ValueId, fold, visit,
};
use std::ops::BitOr;

/// After this many passes over a function, every variable is taken to show everything.
const MOST_PASSES: usize = 6;

/// A set of things that a value may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sight(u16);

impl Sight {
    /// It comes from memory, a launch word or a fence.
    pub const INPUT: Self = Self(1);
    /// A copy of a literal zero of this function.
    pub const ZERO: Self = Self(1 << 1);
    /// A copy of any other literal of this function.
    pub const LITERAL: Self = Self(1 << 2);
    /// Part of an aggregate that was made all zeros.
    pub const BLANK: Self = Self(1 << 3);
    /// A constant that only the driver can work out.
    pub const FOLDABLE: Self = Self(1 << 4);
    /// A running total with a product added to it.
    pub const PLUS_PRODUCT: Self = Self(1 << 5);
    /// A running total with a product taken from it.
    pub const MINUS_PRODUCT: Self = Self(1 << 6);
    /// Any other sum or difference.
    pub const SUM: Self = Self(1 << 7);
    /// A sum with 0 or ±1, which even a product with no constant can be taken into.
    pub const OPEN_SUM: Self = Self(1 << 8);
    pub const PRODUCT: Self = Self(1 << 9);
    /// From `mul_add`.
    pub const FUSED: Self = Self(1 << 10);
    /// From `floor`, `max` or their kin.
    pub const FUNCTION: Self = Self(1 << 11);
    /// From a cast that rounds.
    pub const CONVERTED: Self = Self(1 << 12);

    pub const LITERALS: Self = Self(Self::ZERO.0 | Self::LITERAL.0);
    pub const CONSTANTS: Self = Self(Self::LITERALS.0 | Self::BLANK.0 | Self::FOLDABLE.0);
    pub const TOTALS: Self = Self(Self::PLUS_PRODUCT.0 | Self::MINUS_PRODUCT.0);
    pub const SUMS: Self = Self(Self::TOTALS.0 | Self::SUM.0);
    pub const PRODUCTS: Self = Self(Self::PRODUCT.0 | Self::FUSED.0);
    pub const ANYTHING: Self = Self(((1 << 13) - 1) & !Self::LITERALS.0);

    pub fn has_any(self, of: Self) -> bool {
        self.0 & of.0 != 0
    }

    pub fn without(self, these: Self) -> Self {
        Self(self.0 & !these.0)
    }

    /// With `these` replaced by `by`, if it has any of them.
    pub fn replacing(self, these: Self, by: Self) -> Self {
        if self.has_any(these) { self.without(these) | by } else { self }
    }
}

impl BitOr for Sight {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What is known of one value.
#[derive(Clone, Copy, Default)]
pub struct Origin<'f> {
    pub definition: Option<&'f Expr>,
    pub sight: Sight,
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

    /// The factors, if the operand is made by a multiplication.
    pub fn factors(&self, operand: Operand) -> Option<[Operand; 2]> {
        match self.origins[operand.as_value()?.index()].definition? {
            &Expr::Binary(BinaryOp::Mul, a, b) => Some([a, b]),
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
        let (definition, sight) = (Some(expr), Sight::default());
        self.origins[value.index()] = Origin { definition, sight, depth, varies_at, follows_store };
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
                Sight::FOLDABLE
            }
            Expr::Param(_) | Expr::Atomic { .. } | Expr::UniformLoad(..) => Sight::INPUT,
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
            | Expr::IsRound(..)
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

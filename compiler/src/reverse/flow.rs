//! Finds what depends on the floats in a kernel's buffers, and which integers hold their bits.
//!
//! It ignores the order of statements, so it may find too much, and never too little.

use super::prepare::Prepared;
use super::types::{can_have_slope, has_integers, is_brain, precisions};
use crate::ir::{
    AtomicOp, Derivative, Expr, MathFn, Operand, Param, ParamId, ParamKind, Root, Scalar, Stmt,
    Type, ValueId, visit,
};
use kernelgraph_abi::reverse::Precision;
use std::collections::HashMap;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Flow {
    /// It has a slope.
    pub varies: bool,
    /// Where its integers come from: [`FLOAT_BITS`], and the [`bit_of`] each buffer of integers.
    /// A float that is made of such bits may have a derivative that nothing follows.
    pub bits: u64,
}

/// The bits of a float that has a slope.
pub const FLOAT_BITS: u64 = 1 << 63;

/// The last parameters share one.
pub fn bit_of(param: ParamId) -> u64 {
    1 << param.0.min(62)
}

impl Flow {
    fn with(self, other: Self) -> Self {
        Self { varies: self.varies || other.varies, bits: self.bits | other.bits }
    }

    /// As much of it as a `ty` can hold.
    fn within(self, ty: &Type) -> Self {
        let bits = if self.bits != 0 && has_integers(ty) { self.bits } else { 0 };
        Self { varies: self.varies && can_have_slope(ty), bits }
    }
}

pub struct Flows {
    values: Vec<Flow>,
    /// What the kernel stores in each.
    roots: HashMap<Root, Flow>,
}

impl Flows {
    pub fn of(kernel: &Prepared) -> Self {
        let values = vec![Flow::default(); kernel.body.values.len()];
        let (mut this, mut has_grown) = (Self { values, roots: HashMap::new() }, true);
        while std::mem::take(&mut has_grown) {
            visit::walk(&kernel.body.body, &mut |stmt| has_grown |= this.follow(kernel, stmt));
        }
        this
    }

    pub fn operand(&self, operand: Operand) -> Flow {
        operand.as_value().map_or_else(Flow::default, |value| self.values[value.index()])
    }

    pub fn varies(&self, value: ValueId) -> bool {
        self.values[value.index()].varies
    }

    pub fn stored_in(&self, root: Root) -> Flow {
        self.roots.get(&root).copied().unwrap_or_default()
    }

    /// Says whether it learnt anything.
    fn follow(&mut self, kernel: &Prepared, stmt: &Stmt) -> bool {
        let mut has_grown = false;
        let mut grow = |known: &mut Flow, more: Flow| {
            has_grown |= known.with(more) != *known;
            *known = known.with(more);
        };
        if let Stmt::Let(value, expr) = stmt {
            let ty = &kernel.body.values[value.index()].ty;
            let flow = self.expr(kernel, expr, ty).within(ty);
            grow(&mut self.values[value.index()], flow);
        }
        if let Some((place, value)) = stmt.place().zip(stored_value(stmt)) {
            let flow = self.operand(value);
            grow(self.roots.entry(place.root).or_default(), flow);
        }
        has_grown
    }

    fn expr(&self, kernel: &Prepared, expr: &Expr, ty: &Type) -> Flow {
        if let Some(place) = expr.place() {
            let stored = self.stored_in(place.root);
            let Root::Param(id) = place.root else { return stored };
            return stored.with(first_content(id, &kernel.params[id.index()], ty));
        }
        let mut all = Flow::default();
        expr.for_each_operand(&mut |&operand| all = all.with(self.operand(operand)));
        let is_float = |operand| kernel.body.scalar_of(operand).is_some_and(Scalar::is_float);
        let gives_float = ty.as_scalar().is_some_and(Scalar::is_float);
        let as_bits =
            Flow { varies: false, bits: all.bits | if all.varies { FLOAT_BITS } else { 0 } };
        match *expr {
            Expr::Select { .. } | Expr::Construct(_) | Expr::Repeat(_) | Expr::Subgroup { .. } => {
                all
            }
            Expr::Extract(whole, _) => {
                let is_integer = ty.as_scalar().is_some_and(Scalar::is_integer)
                    && !is_brain(&kernel.body.type_of(whole));
                Flow { varies: all.varies && !is_integer, ..all }
            }
            Expr::Math(MathFn::Floor | MathFn::Ceil | MathFn::Trunc | MathFn::RoundTiesEven, _) => {
                Flow::default()
            }
            Expr::Cast(a) if is_float(a) != gives_float => Flow::default(),
            // It is given a slope so that it is refused if anything depends on it.
            Expr::Bitcast(_) if gives_float => Flow { varies: as_bits.bits != 0, bits: 0 },
            Expr::Call { function, .. } => match kernel.derivatives.get(&function) {
                Some(Derivative::Zero) => Flow::default(),
                Some(Derivative::One) => Flow { varies: as_bits.bits != 0, bits: 0 },
                _ => all,
            },
            _ if gives_float => all,
            _ => as_bits,
        }
    }
}

/// What the statement puts into its place, or combines with it.
pub fn stored_value(stmt: &Stmt) -> Option<Operand> {
    match *stmt {
        Stmt::Store { value, .. } | Stmt::AtomicStore { value, .. } => Some(value),
        Stmt::Let(_, Expr::Atomic { op, .. }) => match op {
            AtomicOp::Load => None,
            AtomicOp::Update(_, value) | AtomicOp::CompareExchange { new: value, .. } => {
                Some(value)
            }
        },
        _ => None,
    }
}

/// The flow of a `loaded` part of a parameter, before the kernel has stored anything there.
fn first_content(id: ParamId, param: &Param, loaded: &Type) -> Flow {
    let is_word = *loaded == Type::Scalar(Scalar::U16) || is_brain(loaded);
    match precisions(&param.ty)[..] {
        _ if param.kind == ParamKind::Shared => Flow::default(),
        [] => Flow { varies: false, bits: bit_of(id) },
        [Precision::Bf16] if is_word || is_all_brains(loaded) => Flow { varies: true, bits: 0 },
        // An integer beside floats could be one of them, seen through a cast of the slot.
        _ => Flow { varies: !precisions(loaded).is_empty(), bits: FLOAT_BITS },
    }
}

fn is_all_brains(ty: &Type) -> bool {
    match ty {
        Type::Array(element, _) => is_all_brains(element),
        Type::Struct(it) => is_brain(ty) || it.fields.iter().all(|field| is_all_brains(&field.ty)),
        _ => false,
    }
}

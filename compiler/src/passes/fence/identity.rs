//! Whether a driver might find two floats to be one, but for their signs.

use super::origins::Sights;
use crate::analysis::query::fixed_step;
use crate::ir::{Expr, MathFn, Operand, Place, Root};
use std::mem::discriminant;

/// Two operations that are alike to this depth are taken to be equal.
const DEEPEST: u32 = 3;

impl Sights<'_> {
    pub fn may_be_equal(&self, a: Operand, b: Operand) -> bool {
        self.are_alike(a, b, DEEPEST)
    }

    fn are_alike(&self, a: Operand, b: Operand, depth: u32) -> bool {
        let (a, b) = (self.unsigned(a), self.unsigned(b));
        if a == b || a.as_literal().is_some() || b.as_literal().is_some() {
            return a == b;
        }
        let (left, right) = (self.origin(a), self.origin(b));
        if !left.sight.has_any(right.sight) {
            return false;
        }
        if let (Some(first), Some(second)) = (self.input(a), self.input(b))
            && first != second
        {
            return false;
        }
        let (Some(left), Some(right), 1..) = (left.definition, right.definition, depth) else {
            return true;
        };
        let alike = |a, b| self.are_alike(a, b, depth - 1);
        match (left, right) {
            (&Expr::Binary(_, p, q), &Expr::Binary(_, r, s)) => {
                alike(p, r) && alike(q, s) || alike(p, s) && alike(q, r)
            }
            (Expr::Math(MathFn::Fence(_), p), Expr::Math(MathFn::Fence(_), q)) => alike(p[0], q[0]),
            // Only the library makes these, and it subtracts none from itself.
            (Expr::Math(MathFn::Residual, _), _) | (_, Expr::Math(MathFn::Residual, _)) => false,
            (&Expr::Cast(p), &Expr::Cast(q)) if self.input(p).is_some() => alike(p, q),
            _ if self.input(a).is_none() || self.input(b).is_none() => true,
            (&Expr::Extract(p, i), &Expr::Extract(q, j))
                if self.function.type_of(p) == self.function.type_of(q) =>
            {
                i == j && alike(p, q)
            }
            (Expr::Load(p), Expr::Load(q)) => !are_apart(p, q),
            _ => true,
        }
    }

    /// The parameter that the operand is read from, if no store can have put it there.
    fn input(&self, operand: Operand) -> Option<Root> {
        let origin = self.origin(operand);
        match *origin.definition? {
            Expr::Extract(whole, _) => self.input(whole),
            Expr::Param(param) => Some(Root::Param(param)),
            Expr::Load(Place { root: root @ Root::Param(_), .. }) if !origin.follows_store => {
                Some(root)
            }
            _ => None,
        }
    }
}

/// Whether two paths from one root take different fields or elements somewhere.
fn are_apart(a: &Place, b: &Place) -> bool {
    a.path.iter().zip(&b.path).any(|(a, b)| {
        discriminant(a) == discriminant(b)
            && matches!((fixed_step(a), fixed_step(b)), (Some(i), Some(j)) if i != j)
    })
}

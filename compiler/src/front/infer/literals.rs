//! Gives a literal its default type only where rustc would.
//!
//! A trait with one impl that fits decides a literal's type. So an impl that we cannot see may make
//! rustc decide where we do not, or keep it from deciding where we do.

use super::Inference;
use super::goal::{Env, TraitGoal};
use crate::front::ast::*;
use crate::front::context::Decision;
use crate::front::ty::Ty;
use crate::ir::Scalar;

/// Generic arguments whose bounds have not been looked at.
pub struct Unchecked {
    pub bounds: UncheckedBounds,
    pub args: Vec<Ty>,
    pub span: Span,
}

pub enum UncheckedBounds {
    /// Those of a struct or an enum. They matter only to a literal that nothing else decides.
    OfType(DefId),
    /// One of a function's, on this unmarked trait.
    Unmarked(Name),
}

impl Inference<'_> {
    /// Lets bounds decide the literals that are still open, or refuses where they might.
    pub(super) fn check_open_literals(&mut self) {
        let cx = self.cx;
        for Unchecked { bounds, args, span } in std::mem::take(&mut self.unchecked) {
            if !self.has_open_literal(&args) {
                continue;
            }
            let unmarked = match &bounds {
                UncheckedBounds::Unmarked(name) => Some(name),
                UncheckedBounds::OfType(def) => {
                    let generics = &cx.adt(*def).generics;
                    self.require_all(generics, Env::new(generics, &args), span);
                    self.solve();
                    generics.unmarked_bound()
                }
            };
            if let Some(name) = unmarked
                && self.has_open_literal(&args)
            {
                let message = format!(
                    "the bound `{name}` is not marked, and may decide the type of a number here; \
                     give the number a suffix, as in `1u32`"
                );
                self.refuse(span, message);
            }
        }
    }

    fn has_open_literal(&self, args: &[Ty]) -> bool {
        let mut unknowns = Vec::new();
        args.iter().for_each(|arg| self.table.unknowns(arg, &mut unknowns));
        unknowns.into_iter().map(Ty::Var).any(|var| self.table.defaulted(&var) != var)
    }

    /// Given an unmarked impl for a literal's default type as well, rustc would choose that one.
    pub(super) fn note_decided_literals(
        &mut self,
        goal: &TraitGoal,
        with_defaults: Vec<Ty>,
        span: Span,
    ) {
        if self.trials > 0 || self.decisions.is_none() {
            return;
        }
        let resolve =
            |args: &[Ty]| args.iter().map(|it| self.table.resolve(it)).collect::<Vec<_>>();
        let chosen = resolve(&goal.args);
        // A type that was still open might have met a literal later on.
        let as_literal = |(before, now): (Ty, &Ty)| match (before, now.as_primitive()) {
            (Ty::Var(_), Some(number)) if number.is_integer() => Ty::Scalar(Scalar::I32),
            (Ty::Var(_), None) if now.is_wide() => Ty::Scalar(Scalar::I32),
            (Ty::Var(_), Some(number)) if number.is_float() => Ty::Scalar(Scalar::F64),
            (before, _) => before,
        };
        let with_defaults: Vec<_> =
            with_defaults.into_iter().zip(&chosen).map(as_literal).collect();
        // The orphan rule keeps the user from adding any other.
        let is_open_to_user = !goal.of.is_library() || chosen.iter().any(Ty::has_marked_type);
        if is_open_to_user && chosen != resolve(&with_defaults) {
            self.decide(Decision::Literal { span, of: goal.of, args: with_defaults });
        }
    }
}

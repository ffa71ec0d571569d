//! Follows the user's `Deref` impls, wherever rustc would.
//!
//! Only a marked impl is followed, so an unmarked one leaves an error and never another meaning.

use super::Inference;
use super::goal::TraitGoal;
use crate::front::ast::*;
use crate::front::context::{Adjustment, Decision};
use crate::front::ty::Ty;

/// A type may dereference to itself. This is rustc's limit.
pub const MOST_DEREFS: usize = 128;

impl Inference<'_> {
    /// What `Deref` makes of a type that is no reference.
    pub(super) fn overloaded_deref(&mut self, ty: &Ty, span: Span) -> Option<Ty> {
        let may_have_impl =
            matches!(self.table.shallow(ty), Ty::Adt(DefId::User(_), _) | Ty::Parameter(_));
        let goal = TraitGoal { of: self.cx.builtin("Deref"), args: vec![ty.clone()] };
        if !may_have_impl || !self.may_hold(&goal) {
            return None;
        }
        // It is no expression's target, but its body has to be checked like one.
        self.call_member(NodeId::MAX - self.targets.len(), &goal, "deref", span);
        Some(self.project(goal, &"Target".into(), span))
    }

    /// Infers `base`, and dereferences it until it `fits` or leads no further.
    pub(super) fn auto_deref(
        &mut self,
        base: &Expr,
        fits: impl Fn(&mut Self, &Ty) -> bool,
    ) -> (Ty, Vec<Ty>) {
        let (mut ty, mut passed) = (self.infer(base, None), Vec::new());
        for derefs in 0..MOST_DEREFS {
            ty = match self.known(base.span, &ty) {
                Ty::Ref(_, to) => (*to).clone(),
                Ty::Error => break,
                _ if !fits(self, &ty)
                    && let Some(target) = self.overloaded_deref(&ty, base.span) =>
                {
                    let adjustment = Adjustment { derefs: derefs + 1, borrow: None };
                    self.adjustments.insert(base.id, adjustment);
                    passed.push(ty);
                    target
                }
                _ => break,
            };
        }
        (self.table.shallow(&ty), passed)
    }

    /// The type whose field `base.name` is. Generic code sees no fields in its parameters.
    pub(super) fn field_owner(&mut self, base: &Expr, name: &Name) -> Ty {
        let has_field = |this: &mut Self, ty: &Ty| match this.table.shallow(ty) {
            _ if this.table.is_generic(ty) && this.is_bound_by(this.cx.builtin("Deref")) => false,
            Ty::Adt(def, _) => {
                let adt = this.cx.adt(def);
                !adt.is_enum && adt.variants.iter().any(|it| it.field(name).is_some())
            }
            _ => false,
        };
        self.auto_deref(base, has_field).0
    }

    /// The type that `base[index]` indexes, and that of the index.
    pub(super) fn indexed(&mut self, base: &Expr, index: &Expr) -> (Ty, Ty) {
        let of = self.cx.builtin("Index");
        let has_index = |this: &mut Self, ty: &Ty| {
            let is_hidden = this.table.is_generic(ty)
                && this.is_bound_by(this.cx.builtin("Deref"))
                && !this.is_bound_by(of);
            let may_deref =
                matches!(this.table.shallow(ty), Ty::Adt(DefId::User(_), _) | Ty::Parameter(_));
            !may_deref
                || !is_hidden && {
                    let args = vec![ty.clone(), this.fresh()];
                    this.may_hold(&TraitGoal { of, args })
                }
        };
        let (indexed, passed) = self.auto_deref(base, has_index);
        let by = self.infer(index, None);
        for owner in passed {
            if !self.table.is_generic(&owner) {
                self.decide(Decision::NoIndex { span: index.span, owner, by: by.clone() });
            }
        }
        (indexed, by)
    }
}

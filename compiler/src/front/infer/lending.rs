//! Decides what `as_ref`, `borrow` and their kin lend a value as.
//!
//! A marked type may have unmarked impls of these as well, and rustc then waits for the result's use
//! to choose. So the only marked impl decides just where nothing else can, as rustc too has no other.

use super::Inference;
use super::goal::{Goal, TraitGoal};
use super::table::VarKind;
use crate::front::ty::Ty;

const LENDERS: [&str; 4] = ["AsRef", "AsMut", "Borrow", "BorrowMut"];

impl Inference<'_> {
    fn lends_unknown(&self, goal: &TraitGoal) -> bool {
        let [_, target] = &goal.args[..] else { return false };
        self.table.unknown(target) == Some(VarKind::Any)
            && goal.of.is_library()
            && self.cx.as_trait(goal.of).is_some_and(|it| LENDERS.contains(&&*it.name))
    }

    pub(super) fn waits_for_use(&self, goal: &TraitGoal) -> bool {
        !self.is_pressed
            && self.trials == 0
            && self.lends_unknown(goal)
            && self.table.resolve(&goal.args[0]).has_marked_type()
    }

    /// What the reference leads to, if that is unknown and one of these traits may yet decide it.
    pub(super) fn unknown_loan(&self, reference: &Ty) -> Option<Ty> {
        let Ty::Ref(_, to) = self.table.shallow(reference) else { return None };
        (self.table.unknown(&to) == Some(VarKind::Any) && self.has_open_loan())
            .then(|| (*to).clone())
    }

    fn has_open_loan(&self) -> bool {
        (self.obligations.iter())
            .any(|it| matches!(&it.goal, Goal::Implements(goal) if self.lends_unknown(goal)))
    }

    /// Lets impls decide what has waited.
    pub(super) fn press_loans(&mut self) {
        if self.has_open_loan() {
            self.obligations.iter_mut().for_each(|it| it.waits_for.clear());
            self.is_pressed = true;
            self.solve();
            self.is_pressed = false;
        }
    }
}

//! Decides when a method such as `lerp` or `hash` is taken for that of a trait that needs an import.
//!
//! Users give their own traits the same names, and a review may not have those in sight yet. So it
//! chooses such a trait only in a file that seems to import it. That is a guess, which rustc then
//! confirms; a call that no review has had confirmed is refused.

use super::Inference;
use crate::front::ast::{Function, Owner, Span};
use crate::front::context::{Decision, MemberDecision};
use crate::front::ty::Ty;

const OF_HASH: &[&str] = &["hash::H", "hash::B", "hash::{", "hash::*"];

/// Each trait, its crate, and what an import of it may look like.
const TRAITS: [(&str, &str, &[&str]); 7] = [
    ("FloatExt", "glam", &["FloatExt", "glam::*", "glam::prelude"]),
    ("Borrow", "std", &["borrow::"]),
    ("BorrowMut", "std", &["borrow::"]),
    ("BuildHasher", "std", OF_HASH),
    ("Hash", "std", OF_HASH),
    ("Hasher", "std", OF_HASH),
    ("RangeBounds", "std", &["RangeBounds", "ops::*"]),
];

impl Inference<'_> {
    fn imported_trait(&self, member: &Function) -> Option<(&str, &str, &[&str])> {
        let Owner::Trait(of) = member.owner else { return None };
        let declared = self.cx.as_trait(of).filter(|_| of.is_library())?;
        TRAITS.into_iter().find(|it| *it.0 == *declared.name)
    }

    pub(super) fn needs_import(&self, member: &Function) -> bool {
        self.imported_trait(member).is_some()
    }

    /// Whether a review should leave the call for a kernel, which may bring another trait.
    pub(super) fn is_unlikely(&self, member: &Function, subject: &Ty, call: Span) -> bool {
        let (true, Some((.., imports))) = (self.is_review, self.imported_trait(member)) else {
            return false;
        };
        let is_assumed = matches!(member.owner, Owner::Trait(of)
        if self.cx.assumptions.borrow().bounds.iter().any(|it| {
            it.of == of && it.args[0] == self.table.resolve(subject)
        }));
        let text = || std::fs::read_to_string(call?.local_file()?).ok();
        !is_assumed && text().is_some_and(|text| !imports.iter().any(|it| text.contains(it)))
    }

    /// A bound needs no import.
    fn is_bound_to_have(&self, member: &MemberDecision) -> bool {
        let Owner::Trait(of) = member.function.owner else { return false };
        member.on_parameter && self.is_implied(of)
    }

    pub(super) fn refuse_unconfirmed_imports(&self) {
        for decision in self.decisions.iter().flatten() {
            if let Decision::Member(member) = decision
                && !member.is_confirmed
                && !self.is_bound_to_have(member)
                && let Some((of, home, _)) = self.imported_trait(&member.function)
            {
                let name = &member.function.name;
                let message = format!(
                    "a kernel cannot tell whose `{name}` this is; if it is {home}'s, write \
                     `{of}::{name}(..)`, and if it is your own trait's, put that in a `#[gpu] mod`"
                );
                self.cx.refuse(member.span, message);
            }
        }
    }
}

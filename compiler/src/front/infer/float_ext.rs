//! Decides when a method such as `lerp` is taken for that of glam's `FloatExt`.
//!
//! Users give their own traits the same names, and a review may not have those in sight yet. So it
//! chooses `FloatExt` only in a file that seems to import it. That is a guess, which rustc then
//! confirms; a call that no review has had confirmed is refused.

use super::Inference;
use crate::front::ast::{Function, Owner, Span};
use crate::front::context::Decision;

const IMPORTS: [&str; 3] = ["FloatExt", "glam::*", "glam::prelude"];

impl Inference<'_> {
    pub(super) fn is_float_ext(&self, member: &Function) -> bool {
        matches!(member.owner, Owner::Trait(of) if of == self.cx.builtin("FloatExt"))
    }

    /// Whether a review should leave the call for a kernel, which may bring another trait.
    pub(super) fn is_unlikely(&self, member: &Function, call: Span) -> bool {
        let text = || std::fs::read_to_string(call?.local_file()?).ok();
        self.is_review
            && self.is_float_ext(member)
            && text().is_some_and(|text| !IMPORTS.iter().any(|import| text.contains(import)))
    }

    pub(super) fn refuse_unconfirmed_float_ext(&self) {
        for decision in self.decisions.iter().flatten() {
            if let Decision::Member(member) = decision
                && !member.is_confirmed
                && self.is_float_ext(&member.function)
            {
                let name = &member.function.name;
                let message = format!(
                    "a kernel cannot tell whose `{name}` this is; if it is glam's, write \
                     `FloatExt::{name}(..)`, and if it is your own trait's, put that in a `#[gpu] mod`"
                );
                self.cx.refuse(member.span, message);
            }
        }
    }
}

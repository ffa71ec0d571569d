//! Holds a member of the user's `impl` to its trait's signature.
//!
//! A call is typed by the trait and lowered by the `impl`, so the two must agree.

use super::Inference;
use super::goal::Env;
use crate::front::ty::{Instance, Ty};

impl Inference<'_> {
    /// Reports it if `found`, which implements `declared`, takes or gives other types.
    pub(super) fn keeps_signature(&mut self, declared: &Instance, found: &Instance) -> bool {
        let (theirs, own) = (&declared.function, &found.function);
        // The library's provided methods need not be declared as std's are.
        let is_provided = theirs.in_library && theirs.body.is_some();
        let is_comparable = !is_provided && !declared.args.iter().any(Ty::has_parameter);
        let mut agrees = own.own.params.len() <= theirs.own.params.len();
        if agrees && is_comparable {
            let [expected, written] = [declared, found].map(|it| self.signature(it));
            self.settle();
            agrees = self.table.unify(&expected, &written);
        }
        if !agrees {
            self.ill_typed(own.span, format!("this `{}` does not fit its trait's", own.name));
        }
        agrees
    }

    fn signature(&mut self, Instance { function, args }: &Instance) -> Ty {
        let written = function.params.iter().map(|(_, ty)| ty).chain([&function.result]);
        Ty::Function(written.map(|ty| self.ty(ty, Env::of(function, args))).collect())
    }
}

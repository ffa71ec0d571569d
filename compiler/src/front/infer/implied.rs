//! Decides whether generic code can have a member that none of its bounds names.
//!
//! An instance knows its arguments, and finds members in them that rustc cannot see. If the bounds
//! lead to no such member, rustc has found an unmarked trait's.

use super::Inference;
use super::generic::IMPLIED;
use crate::front::ast::*;
use crate::front::context::MemberDecision;
use crate::front::ty::Ty;

/// std gives these to every type, or to every one that has some other trait.
const BLANKET: [&str; 7] =
    ["Borrow", "BorrowMut", "From", "Into", "IntoIterator", "TryFrom", "TryInto"];

impl Inference<'_> {
    /// Whether the bounds may give the member to its subject, which is known only by bounds.
    pub(super) fn may_follow(&mut self, member: &MemberDecision) -> bool {
        let is_given = |of| self.is_implied(of) || self.is_blanket(of);
        // Without parameters, the subject is an `impl Trait` that another function has returned.
        self.env.args.is_empty()
            || matches!(member.function.owner, Owner::Trait(of) if is_given(of))
            || self.is_fixed_by_a_bound(&member.subject)
    }

    /// Whether a bound builds on the trait, in any way that Rust or std has.
    pub(super) fn is_implied(&self, wanted: DefId) -> bool {
        let mut open: Vec<_> = self.env.bounds().map(|it| &it.1).collect();
        let (mut traits, mut names) = (Vec::new(), Vec::new());
        while let Some(bound) = open.pop() {
            match bound {
                Bound::Trait(of) if !traits.contains(&of.def) => {
                    traits.push(of.def);
                    let Some(declared) = self.cx.as_trait(of.def) else { continue };
                    names.extend(of.def.is_library().then_some(&*declared.name));
                    open.extend(declared.generics.bounds.iter().map(|it| &it.1));
                    open.extend(declared.type_bounds.iter().map(|it| &it.1));
                }
                Bound::Unknown(name) => names.push(name),
                Bound::Trait(_) | Bound::Callable(_) => {}
            }
        }
        for (name, implied) in IMPLIED {
            if names.contains(&name) {
                names.push(implied);
                traits.push(self.cx.builtin(implied));
            }
        }
        traits.contains(&wanted)
    }

    fn is_blanket(&self, of: DefId) -> bool {
        if of.is_library() {
            return self.cx.as_trait(of).is_some_and(|it| BLANKET.contains(&&*it.name));
        }
        self.cx.user.impls(of).iter().any(|it| matches!(*it.self_type.kind, TypeKind::Generic(_)))
    }

    /// Whether a binding such as `Item = f32` names the type.
    fn is_fixed_by_a_bound(&mut self, subject: &Ty) -> bool {
        fn names(written: &Ty, subject: &Ty) -> bool {
            written == subject || written.parts().any(|part| names(part, subject))
        }
        let (env, subject) = (self.env, self.table.resolve(subject));
        let traits = env.bounds().filter_map(|(_, bound)| match bound {
            Bound::Trait(of) => Some(of),
            Bound::Callable(_) | Bound::Unknown(_) => None,
        });
        let bindings = traits.flat_map(|of| &of.bindings).map(|it| &it.1);
        bindings.filter(|ty| !matches!(*ty.kind, TypeKind::Generic(_))).any(|written| {
            let ty = self.ty(written, env);
            names(&self.table.resolve(&ty), &subject)
        })
    }
}

//! Finds the user's own methods that std would call from within, where the library would not.
//!
//! Which of an iterator's methods std's adapters call, and with what, depends on the whole chain.
//! The library only ever steps one, so a call that could reach an override in std is refused.

use super::solve::might_be;
use crate::front::ast::{Def, DefId, Impl, TypeKind};
use crate::front::context::Context;
use crate::front::ty::{Instance, Ty};

/// Each method of the library's `Iterator`, with the overrides that std may call in its place.
const REACHED: &[(&str, &[&str])] = &[
    ("nth", &["nth"]),
    ("skip", &["nth"]),
    ("step_by", &["nth"]),
    ("count", &["count"]),
    ("last", &["last"]),
    ("filter", &["find"]),
    ("skip_while", &["find"]),
    ("filter_map", &["find_map"]),
    ("reduce", &["fold"]),
    ("__fold", &["fold"]),
    ("__flattened", &["fold", "count", "last"]),
];

/// Why a kernel cannot make this call of a member of the trait `of`.
pub(super) fn objection(cx: &Context, of: DefId, call: &Instance) -> Option<String> {
    let (name, subject) = (&*call.function.name, call.args.first()?);
    if of != cx.builtin("Iterator") || !subject.has_marked_type() {
        return None;
    }
    let own_name = [name];
    let reached = match REACHED.iter().find(|it| it.0 == name) {
        // These take `self` in the library, so not even a direct call fits the user's.
        _ if call.function.hints.consumes => &own_name[..],
        Some((_, reached))
            if !(matches!(subject, Ty::Adt(DefId::User(_), _)) && *reached == own_name) =>
        {
            reached
        }
        _ => return None,
    };
    let method = reached.iter().find(|method| is_overridden(cx, subject, method))?;
    Some(format!(
        "std may call this iterator's own `{method}` here, which a kernel cannot do in the same \
         way; remove `{method}` from its `impl Iterator`, or step it with `for` or `next`"
    ))
}

/// Whether an iterator of the user's has its own `method`, here or under the library's adapters.
fn is_overridden(cx: &Context, ty: &Ty, method: &str) -> bool {
    match ty {
        Ty::Adt(DefId::User(_), _) => has_impl(cx, "Iterator", ty, |it| {
            it.item.is_some() && it.members.iter().any(|member| *member.name == *method)
        }),
        _ => ty.parts().any(|part| is_overridden(cx, part, method)),
    }
}

/// Whether cloning a value could run the user's code.
pub fn has_own_clone(cx: &Context, ty: &Ty) -> bool {
    match ty {
        Ty::Ref(..) | Ty::Function(_) => false,
        Ty::Adt(id @ DefId::User(_), args) => {
            let Def::Adt(adt) = cx.def(*id) else { return false };
            let is_derived = has_impl(cx, "Clone", ty, |it| {
                it.item.is_none()
                    && matches!(&*it.self_type.kind, TypeKind::Def(def, _) if def == id)
            });
            let fields = adt.variants.iter().flat_map(|it| &it.fields).map(|it| &it.1);
            !is_derived
                || super::substitute(cx, fields, &adt.generics, args)
                    .iter()
                    .any(|it| has_own_clone(cx, it))
        }
        _ => ty.parts().any(|part| has_own_clone(cx, part)),
    }
}

fn has_impl(cx: &Context, of: &str, ty: &Ty, wanted: impl Fn(&Impl) -> bool) -> bool {
    cx.impls(cx.builtin(of)).any(|it| might_be(cx, &it.self_type, ty) && wanted(it))
}

//! Refuses a kernel that could see how an adapter has advanced a range that starts after its end.
//!
//! Such a range has no items. std's `next` leaves it alone, and `nth` moves one end to the other.
//! The library's adapters give std's items, but need not ask for them by std's calls.

use super::context::{Context, Decision, Referent, Typed};
use super::ty::{Instance, Ty};

const REFUSAL: &str = "a kernel cannot tell where this leaves the ends of a borrowed range, \
                       and this one also reads a range's ends; call `nth` on the range itself, \
                       or use `next`";

/// It follows lowering, which finds the library's functions that a kernel needs.
pub fn refuse_seen_jumps(cx: &Context) {
    let all: Vec<_> = cx.typed.borrow().values().flatten().cloned().collect();
    let users = all.iter().filter(|typed| !typed.instance.function.in_library);
    let mut spans = Vec::new();
    for target in users.flat_map(|typed| typed.targets.values()) {
        if let Referent::Item(call, span) = target
            && jumped_ranges(cx, call).iter().any(|range| all.iter().any(|it| reads(it, range)))
        {
            spans.push(*span);
        }
    }
    spans.sort_by_key(|span| span.map(|it| it.start()));
    spans.into_iter().for_each(|span| cx.refuse(span, REFUSAL));
}

/// The types of the borrowed ranges in which this call may make an adapter jump.
fn jumped_ranges<'t>(cx: &Context, call: &'t Instance) -> Vec<&'t Ty> {
    let Some(subject) = call.args.first().filter(|_| call.function.in_library) else {
        return Vec::new();
    };
    let is = |ty: &Ty, name| cx.builtin_name(ty) == Some(name);
    let may_jump = match &*call.function.name {
        "skip" | "step_by" => true,
        "nth" => !is(referent(subject), "Range"),
        "rev" | "next_back" | "rfold" | "rfind" | "rposition" => {
            within(subject).into_iter().any(|ty| is(ty, "Take"))
        }
        _ => false,
    };
    if !may_jump {
        return Vec::new();
    }
    let borrowed = within(subject).into_iter().filter(|ty| matches!(ty, Ty::Ref(true, _)));
    borrowed.map(Ty::inner).filter(|ty| is(ty, "Range")).collect()
}

/// Whether the function's result can depend on the ends of an empty range of this type.
fn reads(typed: &Typed, range: &Ty) -> bool {
    let name = &*typed.instance.function.name;
    matches!(name, "eq" | "start_bound" | "end_bound" | "fits")
        && typed.params.first().map(referent) == Some(range)
        || (typed.decisions.iter())
            .any(|it| matches!(it, Decision::Field { owner, .. } if owner == range))
}

fn referent(ty: &Ty) -> &Ty {
    if let Ty::Ref(_, to) = ty { referent(to) } else { ty }
}

/// The type and all its parts.
fn within(ty: &Ty) -> Vec<&Ty> {
    std::iter::once(ty).chain(ty.parts().flat_map(within)).collect()
}

//! Words the errors for a member or an `impl` that a kernel cannot find.
//!
//! None tells a user outright to mark what may be another crate's.

use super::Inference;
use super::goal::TraitGoal;
use crate::front::ast::{Name, Span};
use crate::front::ty::Ty;
use crate::program::route::{Route, spelling};
use crate::program::{Namespace, Provenance, Resolution};

const ALLOCATING: [&str; 3] = ["to_vec", "to_owned", "to_string"];

impl Inference<'_> {
    pub(super) fn no_member(&mut self, span: Span, name: &Name, owner: &Ty) -> Ty {
        let owner = self.table.resolve(owner);
        if owner.has_error() {
            return Ty::Error;
        }
        let advice = if let Some(advice) = self.about_unknown_trait(name, &owner) {
            advice
        } else if ALLOCATING.contains(&&**name) {
            "it cannot allocate, so use an array, `array::from_fn` or a buffer".into()
        } else if self.cx.is_users_own(&owner) {
            format!(
                "if you wrote it, add the line `#[gpu]` above the `impl` that has `{name}`, and \
                 above its trait if that is yours; if not, write it as a `#[gpu]` helper"
            )
        } else {
            format!(
                "write it as a `#[gpu]` helper or, if it is a `#[gpu]` trait's, name the trait: `Trait::{name}(..)`"
            )
        };
        let owner = self.cx.describe(&owner);
        self.refuse(span, format!("a kernel knows no `{name}` for `{owner}`; {advice}"))
    }

    /// For a member of a marked impl whose trait is neither marked nor built in.
    fn about_unknown_trait(&self, name: &str, owner: &Ty) -> Option<String> {
        let (program, owner) = (self.cx.program(), self.cx.describe(owner));
        let (scope, path) = self.cx.impls_of_unknown_traits.iter().find_map(|item| {
            let item = &program.items[item.0 as usize];
            let syn::Item::Impl(block) = &item.syntax else { return None };
            let syn::Type::Path(subject) = &*block.self_ty else { return None };
            let is_named = |member: &syn::ImplItem| match member {
                syn::ImplItem::Fn(it) => spelling(&it.sig.ident) == name,
                syn::ImplItem::Const(it) => spelling(&it.ident) == name,
                _ => false,
            };
            let fits = owner.split('<').next()? == spelling(&subject.path.segments.last()?.ident)
                && block.items.iter().any(is_named);
            fits.then_some((item.scope, Route::of(&block.trait_.as_ref()?.0, usize::MAX)))
        })?;
        let written: Vec<_> = path.text().split("::").map(str::to_owned).collect();
        let Resolution::Unmarked(full) = program.resolve(scope, &written, Namespace::Type) else {
            return None;
        };
        const MARK: &str = "put `#[gpu]` on that trait";
        const MOVE: &str =
            "move the body to a `#[gpu]` function or an inherent method, and call that";
        let advice = match program.provenance_of(&full, path.span()) {
            Provenance::ThisCrate => format!("which is not marked, so {MARK}"),
            Provenance::AnotherCrate => format!("which is another crate's, so {MOVE}"),
            Provenance::Unknown => {
                format!("which is not marked: if it is yours, {MARK}; if not, {MOVE}")
            }
        };
        Some(format!("it belongs to `{}`, {advice}", path.text()))
    }

    pub(super) fn missing_impl(&mut self, goal: &TraitGoal, span: Span) {
        if goal.args.iter().any(|arg| self.table.resolve(arg).has_error()) {
            self.tainted = true;
            return;
        }
        let name = self.cx.as_trait(goal.of).map_or("", |it| &it.name);
        let args: Vec<_> = goal.args.iter().map(|arg| self.describe(arg)).collect();
        let of =
            if args.len() > 1 { format!("{name}<{}>", args[1..].join(", ")) } else { name.into() };
        let is_users = |ty: &Ty| match self.table.resolve(ty) {
            Ty::Ref(_, to) => self.cx.is_users_own(&to),
            ty => self.cx.is_users_own(&ty),
        };
        let is_view = self.cx.builtin_name(&self.table.resolve(&goal.args[0])) == Some("View");
        let advice = if self.cx.is_local(goal.of) || goal.args.iter().any(is_users) {
            "if you wrote it, add the line `#[gpu]` above that `impl`"
        } else if is_view && name.starts_with("Index") {
            "index a view with an array of one `usize` for each axis, as in `v[[x, y]]`"
        } else {
            "write what it does in a `#[gpu]` helper"
        };
        self.refuse(span, format!("a kernel sees no `impl {of} for {}`; {advice}", args[0]));
    }
}

//! The claims that make a method call, or a path to a member, mean to rustc what it means to us.
//!
//! rustc tries the receiver as it is, borrowed, and borrowed mutably; then it dereferences it and
//! tries again. At each attempt an inherent member beats a trait's, and two traits' tie. So ours is
//! rustc's choice if no earlier attempt finds anything, no inherent member beats it, and it is
//! really there.

use super::Claimant;
use super::spelling::{builtin_path, generic_list};
use crate::front::ast::*;
use crate::front::context::{Decision, MemberDecision, Typed};
use crate::front::infer;
use crate::front::ty::Ty;
use crate::ir::Scalar;
use crate::program::ScopeId;
use crate::program::claims::{Fact, ROOT, ReceiverForm, TraitText, TypeText};
use crate::program::route::Route;
use std::collections::BTreeSet;
use std::rc::Rc;
use syn::Visibility;

/// The built-in traits that need no import.
const PRELUDE: [&str; 15] = [
    "AsMut",
    "AsRef",
    "Clone",
    "Default",
    "Extend",
    "From",
    "FromIterator",
    "Into",
    "IntoIterator",
    "Iterator",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "TryFrom",
    "TryInto",
];

impl Claimant<'_> {
    /// Without a `scope`, it leaves out what depends on being in the call's own.
    pub(super) fn member(&mut self, member: &MemberDecision, scope: Option<ScopeId>) {
        self.nothing_earlier(member, scope);
        self.nothing_instead(member, scope);
        self.no_inherent(member);
        let is_marked_trait = matches!(member.function.owner, Owner::Trait(DefId::User(_)));
        if is_marked_trait && self.cx.has_twin_mask(&member.subject) {
            // The impl may be for one mask, and the receiver the other.
            self.no_other_trait(member, scope);
        } else if let Some(fact) = self.presence(member, scope.is_some()) {
            self.claim(fact, member.span, scope);
        } else if self.needs_import(member) && self.speller.ty(&member.subject).is_none() {
            self.no_other_trait(member, scope);
        }
    }

    pub(super) fn member_of_instance(&mut self, member: &MemberDecision, typed: &Typed) {
        if member.on_parameter {
            return;
        }
        if !member.is_confirmed {
            self.member(member, None);
        } else if !typed.instance.args.is_empty() {
            // The review could only try a stand-in for the function's parameters.
            self.no_inherent(member);
        }
    }

    fn nothing_earlier(&mut self, member: &MemberDecision, scope: Option<ScopeId>) {
        let Some((chosen, passed)) = member.receivers.split_last() else { return };
        let mut form = member.form;
        // std's method takes `&mut self`, where ours takes `self`.
        if member.function.hints.consumes && !matches!(chosen, Ty::Ref(true, _)) {
            form = ReceiverForm::BorrowedMutably;
        }
        let before_chosen = match form {
            ReceiverForm::Value => None,
            ReceiverForm::Borrowed if self.speller.may_be_unsized(chosen) => None,
            ReceiverForm::Borrowed => Some(ReceiverForm::Value),
            ReceiverForm::BorrowedMutably => Some(ReceiverForm::Borrowed),
        };
        let untaken = |ty| Some((ty, self.last_untaken_form(member, ty)?));
        let mut attempts: Vec<_> = passed.iter().filter_map(untaken).collect();
        attempts.extend(before_chosen.map(|last| (chosen, last)));
        // The type behind an `impl Trait` has members of its own that the caller cannot see.
        let is_opaque = member.on_parameter
            && !matches!(member.subject, Ty::Parameter(_))
            && !self.is_builtin_iterator(&member.subject);
        for (ty, last) in attempts {
            if let Some(outlines) = self.speller.outlines(ty).filter(|_| !is_opaque) {
                self.no_method(member, outlines, last, scope);
                continue;
            }
            // Only this sees the imports of a function that the item itself stands in.
            let nearest = self.speller.ty(ty).filter(|_| !is_opaque);
            self.no_method(member, vec![nearest.unwrap_or_else(|| stand_in(ty))], last, scope);
            self.no_other_trait(member, scope);
        }
    }

    fn no_method(
        &mut self,
        member: &MemberDecision,
        receivers: Vec<TypeText>,
        last: ReceiverForm,
        scope: Option<ScopeId>,
    ) {
        let is_generic = self.speller.has_used_parameters.take();
        for receiver in receivers {
            let (name, arguments) =
                (member.function.name.to_string(), member.function.params.len() - 1);
            self.speller.has_used_parameters.set(is_generic);
            self.claim(Fact::NoMethod { receiver, last, name, arguments }, member.span, scope);
        }
    }

    /// For a type that no claim can name, any trait in scope may be the one that rustc chooses.
    fn no_other_trait(&mut self, member: &MemberDecision, scope: Option<ScopeId>) {
        if scope.is_none() {
            return;
        }
        let mut known = BTreeSet::new();
        for other in self.cx.members(&member.function.name) {
            let Owner::Trait(of) = other.owner else { continue };
            let Some(name) = self.cx.as_trait(of).map(|it| it.name.to_string()) else { continue };
            // An unmarked impl would let such a method of another trait come before ours.
            let may_win = other.has_receiver
                && !matches!(*other.params[0].1.kind, TypeKind::Ref { .. })
                && !Rc::ptr_eq(&other, &member.function);
            match of {
                DefId::Library(_) => known.extend(builtin_path(&name).map(|_| name)),
                DefId::User(item) => {
                    let origin = self.cx.program().origin(item);
                    if let Some(origin) = origin.filter(|it| it.is_stamped && !may_win) {
                        known.extend([name, origin.second_name.clone()]);
                    }
                }
            }
        }
        let (name, known) = (member.function.name.to_string(), known.into_iter().collect());
        self.speller.has_used_parameters.set(false);
        self.claim(Fact::NoTrait { name, known }, member.span, scope);
    }

    /// Whether rustc finds the member only if its trait is imported.
    fn needs_import(&self, member: &MemberDecision) -> bool {
        match member.function.owner {
            _ if member.on_parameter => false,
            Owner::Trait(DefId::User(item)) => self.speller.key(item).is_some(),
            Owner::Trait(of) => {
                self.cx.as_trait(of).is_some_and(|it| !PRELUDE.contains(&&*it.name))
            }
            Owner::Impl(_) | Owner::None => false,
        }
    }

    fn is_builtin_iterator(&self, ty: &Ty) -> bool {
        self.cx.builtin_name(ty).is_some() && infer::iterator_item(self.cx, ty).is_some()
    }

    /// Some iterators have members in the library and not in std, where a trait could step in.
    fn nothing_instead(&mut self, member: &MemberDecision, scope: Option<ScopeId>) -> Option<()> {
        let (subject, function) = (&member.subject, &member.function);
        let (of, name) = match &*function.name {
            _ if !function.in_library || member.on_parameter => return None,
            name @ ("remainder" | "into_remainder") if self.is_builtin_iterator(subject) => {
                let mut outlines = self.speller.outlines(subject)?;
                let ending = if name == "remainder" { "Exact" } else { "ExactMut" };
                outlines.retain(|it| !it.split('<').next().is_some_and(|it| it.ends_with(ending)));
                self.no_method(member, outlines, ReceiverForm::BorrowedMutably, scope);
                return None;
            }
            "len" => ("ExactSizeIterator", "len"),
            "next_back" | "rfold" | "rfind" => ("DoubleEndedIterator", "next_back"),
            _ => return None,
        };
        // Only a range has a length in the library and none in std.
        if !matches!(function.owner, Owner::Trait(_)) || !self.has_range(subject) {
            return None;
        }
        let (owner, of) = (self.speller.ty(subject)?, format!("::core::iter::{of}"));
        self.claim(Fact::OfBuiltinTrait { owner, name: name.into(), of }, member.span, scope);
        Some(())
    }

    fn has_range(&self, ty: &Ty) -> bool {
        match (self.cx.builtin_name(ty), ty) {
            (Some("Range" | "RangeInclusive"), _) => true,
            (Some(_), _) | (_, Ty::Ref(..)) => ty.parts().any(|part| self.has_range(part)),
            _ => false,
        }
    }

    /// How far rustc gets with a reference that we passed over. std has impls for some references
    /// that only forward to the referent's, and the library leaves them out.
    fn last_untaken_form(&self, member: &MemberDecision, passed: &Ty) -> Option<ReceiverForm> {
        let (Owner::Trait(of @ DefId::Library(_)), Ty::Ref(mutable, referent)) =
            (&member.function.owner, passed)
        else {
            return Some(ReceiverForm::BorrowedMutably);
        };
        let name = &*self.cx.as_trait(*of)?.name;
        let is_forwarded = match name {
            "PartialEq" | "PartialOrd" | "Ord" => *mutable,
            _ if PRELUDE.contains(&name) => false,
            _ => !mutable && **referent == member.subject && !referent.has_marked_type(),
        };
        let takes_reference = matches!(*member.function.params[0].1.kind, TypeKind::Ref { .. });
        match (is_forwarded, takes_reference) {
            (false, _) => Some(ReceiverForm::BorrowedMutably),
            (true, true) if *mutable => Some(ReceiverForm::Value),
            (true, _) => None,
        }
    }

    fn no_inherent(&mut self, member: &MemberDecision) -> Option<()> {
        let Owner::Trait(of) = member.function.owner else { return None };
        // Between a built-in type and a built-in trait, the library has made std's choice.
        let is_marked_type = matches!(member.subject, Ty::Adt(DefId::User(_), _));
        if member.on_parameter || (of.is_library() && !is_marked_type) {
            return None;
        }
        let subject = self.speller.with_stand_ins(&member.subject)?;
        // A marked inherent member of this name is tried later, and leaves no room for another.
        let is_inherent = |other: &Rc<Function>| match &other.owner {
            Owner::Impl(owner) => infer::impl_fits(self.cx, &other.outer, owner, &subject),
            Owner::Trait(_) | Owner::None => false,
        };
        if self.cx.members(&member.function.name).iter().any(is_inherent) {
            return None;
        }
        let owner = self.speller.ty(&subject)?;
        let name = member.function.name.to_string();
        self.claim(Fact::NoInherent { owner, name }, member.span, None);
        Some(())
    }

    /// rustc looks for `u32::name` in a module called `u32` first. A pin covers std's constants.
    pub(super) fn no_module(&mut self, typed: &Typed, node: NodeId, span: Span, number: &Ty) {
        let member = typed.decisions.iter().find_map(|decision| match decision {
            Decision::Member(member) if member.node == node => Some(member),
            _ => None,
        });
        if member.is_some_and(|it| it.function.is_const_item && it.function.in_library) {
            return;
        }
        let primitive = self.cx.describe(number);
        let fact = member.and_then(|it| self.of_primitive(it, &typed.types[node], &primitive));
        let scope = typed.instance.function.scopes[node];
        self.claim(fact.unwrap_or(Fact::NoModule { primitive }), span, Some(scope));
    }

    /// `None` if the member cannot be named without arguments that may have no spelling.
    fn of_primitive(&self, member: &MemberDecision, ty: &Ty, primitive: &str) -> Option<Fact> {
        let function = Some(&member.function).filter(|it| it.own.params.is_empty())?;
        let mut owner = self.speller.ty(&member.subject)?;
        if let (Owner::Trait(of), [_, arguments @ ..]) = (&function.owner, &member.owner_args[..])
            && !arguments.is_empty()
        {
            let declared = self.cx.as_trait(*of).filter(|_| of.is_library())?;
            let (path, arguments) = (builtin_path(&declared.name)?, self.speller.types(arguments)?);
            owner = format!("{owner} as {path}{}", generic_list(&arguments));
        }
        let is_float = match ty {
            Ty::Scalar(number) if function.is_const_item && *number != Scalar::F16 => {
                Some(number.is_float())
            }
            _ if function.is_const_item && ty.is_wide() => Some(false),
            _ => None,
        };
        let (primitive, name) = (primitive.to_owned(), function.name.to_string());
        Some(Fact::OfPrimitive { primitive, owner, name, is_float })
    }

    /// rustc passes over a field that is private, and goes on through any `Deref`.
    pub(super) fn field(&mut self, owner: &Ty, name: &str, span: Span) -> Option<()> {
        let Ty::Adt(DefId::User(item), _) = owner else { return None };
        let syn::Item::Struct(declared) = &self.cx.program().items[item.0 as usize].syntax else {
            return None;
        };
        let index = self.cx.adt(DefId::User(*item)).variants[0].field(name)?;
        let visibility = &declared.fields.iter().nth(index)?.vis;
        if matches!(declared.vis, Visibility::Inherited)
            || matches!(visibility, Visibility::Public(_))
        {
            return None;
        }
        let fact = Fact::VisibleField { owner: self.speller.ty(owner)?, name: name.to_owned() };
        self.claim(fact, span, None);
        Some(())
    }

    /// rustc would have stopped at a type that has an unmarked `Index`.
    pub(super) fn no_index(&mut self, span: Span, owner: &Ty, by: &Ty) -> Option<()> {
        let params = &self.cx.as_trait(self.cx.builtin("Index"))?.generics.params;
        let arguments = self.speller.packed(params, &[owner.clone(), by.clone()])?;
        let of = TraitText::Builtin(builtin_path("Index")?, 1);
        self.claim(Fact::NoIndex { of, arguments }, span, None);
        Some(())
    }

    /// That the member which we chose is there for rustc to choose.
    fn presence(&self, member: &MemberDecision, is_in_scope: bool) -> Option<Fact> {
        let (function, name) = (&member.function, member.function.name.to_string());
        let owner = || self.speller.ty(&member.subject);
        // A generic member cannot be named without its arguments, which std may list otherwise.
        let is_plain = function.own.params.is_empty();
        match &function.owner {
            Owner::Impl(_) if function.hints.is_swizzle => {
                let lanes =
                    self.cx.builtin_name(&member.subject)?.matches(char::is_numeric).next()?;
                let of = format!("{ROOT}::glam::Vec{lanes}Swizzles");
                is_in_scope.then_some(Fact::OfBuiltinTrait { owner: owner()?, name, of })
            }
            // The library gives whole families of types a member, and some real ones lack it.
            Owner::Impl(family) if function.in_library => {
                let is_family = matches!(*family.kind, TypeKind::Generic(_));
                (is_family && is_plain).then_some(Fact::Inherent { owner: owner()?, name })
            }
            Owner::Impl(_) => {
                let has_witness =
                    function.hints.is_restricted && self.speller.key(function.item?).is_some();
                (is_in_scope && has_witness).then_some(Fact::Usable { owner: owner()?, name })
            }
            Owner::Trait(_) if !is_in_scope => None,
            Owner::Trait(of @ DefId::User(item)) => {
                self.speller.key(*item)?;
                self.of_marked_trait(self.cx.as_trait(*of)?, &member.owner_args, None)
            }
            Owner::Trait(of) => {
                let declared = self.cx.as_trait(*of)?;
                let is_guess = self.speller.is_guessed(&member.subject);
                if !is_plain && let Some(fact) = self.generic_presence(member, declared) {
                    return Some(fact);
                }
                if !is_plain || (PRELUDE.contains(&&*declared.name) && !is_guess) {
                    return None;
                }
                let arguments = self.speller.types(&member.owner_args[1..])?;
                let of = builtin_path(&declared.name)? + &generic_list(&arguments);
                Some(Fact::OfBuiltinTrait { owner: owner()?, name, of })
            }
            Owner::None => None,
        }
    }

    /// The same for the generic members of the built-in traits that need an import.
    fn generic_presence(&self, member: &MemberDecision, declared: &Trait) -> Option<Fact> {
        let arguments = self.speller.types(&member.owner_args[1..])?;
        let sample = match &*declared.name {
            "Hash" => "::std::hash::DefaultHasher".into(),
            "BuildHasher" => "()".into(),
            "RangeBounds" => arguments.first()?.clone(),
            _ => return None,
        };
        Some(Fact::GenericOfBuiltinTrait {
            owner: self.speller.ty(&member.subject)?,
            name: member.function.name.to_string(),
            of: builtin_path(&declared.name)? + &generic_list(&arguments),
            sample,
        })
    }

    /// `args` start with `Self`.
    pub(super) fn of_marked_trait(
        &self,
        declared: &Trait,
        args: &[Ty],
        path: Option<Route>,
    ) -> Option<Fact> {
        let (subject, rest) = args.split_first()?;
        Some(Fact::OfMarkedTrait {
            owner: self.speller.ty(subject)?,
            trait_name: declared.name.to_string(),
            arguments: self.speller.packed(&declared.generics.params[1..], rest)?,
            path: path.map(|path| (path, rest.len())),
        })
    }
}

/// A type with no traits of its own, behind the same references.
fn stand_in(ty: &Ty) -> TypeText {
    match ty {
        Ty::Ref(false, to) => format!("&{}", stand_in(to)),
        Ty::Ref(true, to) => format!("&mut {}", stand_in(to)),
        _ => format!("{ROOT}::__private::Rival"),
    }
}

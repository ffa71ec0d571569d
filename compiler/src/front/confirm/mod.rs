//! Turns the front end's decisions into claims for rustc to confirm.
//!
//! Which method a call means depends on the traits in scope and on privacy, so it can be confirmed
//! only where the call stands. [`review`] therefore infers each function as it is linked, with its
//! generic parameters left open, and the choices that it makes bind every later instance.
//! [`for_instance`] claims what is left, in the kernel's scope.

mod call;
mod members;
mod outline;
mod spelling;

use super::ast::*;
use super::context::{Context, Decision, Referent, TWIN_MASKS, Typed};
use super::ty::{Instance, Ty};
use super::{infer, lower};
use crate::program::claims::{
    Claim, Fact, Review, Setting, TraitText, derives_copy, is_mirror, mirror_key,
};
use crate::program::{ItemId, Program, Request, ScopeId};
use spelling::Speller;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

/// Infers the program's own items. Their mistakes are left for a kernel that reaches them.
pub fn review(program: &Program) -> Review {
    let mut review = Review::default();
    let Some(first) = program.items.first() else { return review };
    let request = Request {
        function: ItemId(0),
        roles: Vec::new(),
        shared_lens: Vec::new(),
        workgroup: Vec::new(),
        stored_passes: None,
        arguments: Vec::new(),
        arguments_scope: first.scope,
        debug_assertions: true,
        checks_shader: false,
        validates: false,
        span: proc_macro2::Span::call_site(),
    };
    let cx = Context::new(program, &request, lower::evaluate);
    for item in (0..program.items.len() as u32).map(ItemId).filter(|&item| cx.is_own(item)) {
        let mut mentions: Vec<_> = cx.user.mentions(item).iter().collect();
        for function in cx.user.functions(item) {
            let Some(typed) = infer::check_generically(&cx, function) else { continue };
            // No kernel can reach it, so it is the host's own business.
            if typed.is_refused {
                continue;
            }
            let mut claimant = Claimant::at_definition(&cx, item, function);
            claimant.decisions(&typed, &mut review);
            mentions.retain(|mention| !claimant.mention(mention, &typed));
            claimant.generic_drops(&typed);
            review.claims.append(&mut claimant.claims);
        }
        let is_result = |it: &&Mention| it.item.is_library() && it.used_as == MentionedAs::Type;
        review
            .claims
            .extend(mentions.into_iter().filter(is_result).map(|it| is_stds_result(item, it)));
    }
    review
}

/// For a `Result` whose arguments no function has told, as in the header of an `impl`.
fn is_stds_result(item: ItemId, Mention { path, scope, .. }: &Mention) -> Claim {
    let arguments = vec!["()".to_owned(), "((),)".to_owned()];
    let meaning = format!("::core::result::Result<{}>", arguments.join(", "));
    Claim {
        fact: Fact::IsType { path: path.clone(), arguments, meaning },
        span: path.span(),
        site: Some(Setting { item, member: String::new(), scope: *scope, is_generic: false }),
    }
}

/// The claims that only the instances of a kernel give rise to, or that no review has made.
pub fn for_instance(cx: &Context, kernel: &Instance) -> Vec<Claim> {
    let all = cx.typed.borrow().values().flatten().cloned().collect::<Vec<_>>();
    let users = || all.iter().filter_map(|typed| Some((typed.instance.function.item?, typed)));

    // rustc refuses any mention of a type that is private to another module.
    let mut in_reach = HashSet::new();
    let own_types = users().filter(|(item, _)| cx.is_own(*item)).flat_map(|(_, it)| &it.types);
    for ty in own_types.chain(&*kernel.args) {
        ty.find_marked_types(&mut in_reach);
    }
    let mut claimant =
        Claimant { cx, speller: Speller::new(cx, Some(in_reach)), home: None, claims: Vec::new() };

    for (_, typed) in users() {
        for decision in &typed.decisions {
            match decision {
                Decision::Member(member) => claimant.member_of_instance(member, typed),
                Decision::Literal { span, of, args } => _ = claimant.literal(*span, *of, args),
                Decision::Named { .. }
                | Decision::Field { .. }
                | Decision::NoIndex { .. }
                | Decision::OfNumber { .. } => {}
            }
        }
    }
    for (ty, span) in cx.constructed.borrow().iter() {
        claimant.constructed(ty, *span);
    }
    for (block, args, span) in cx.unproved_impls.borrow().iter() {
        claimant.impl_applies(block, args, *span);
    }
    for (of, args, span) in cx.impls_for_masks.borrow().iter() {
        claimant.one_mask(*span, *of, args);
    }
    if cx.program().items.iter().any(|item| is_mirror(&item.syntax)) {
        let targets = all.iter().flat_map(|typed| typed.targets.values());
        let arguments = targets.flat_map(|target| match target {
            Referent::Item(instance, _) => &instance.args[..],
            Referent::Variant(_) | Referent::Number(_) => &[],
        });
        claimant
            .mirrors(all.iter().flat_map(|it| it.types.iter().chain(&it.params)).chain(arguments));
    }
    let mut claims = claimant.claims;
    claims.sort_by_cached_key(|claim| (claim.span.file(), claim.span.start()));
    claims
}

/// Gathers claims. Its methods give `None` where a type cannot be written down.
struct Claimant<'a> {
    cx: &'a Context<'a>,
    speller: Speller<'a>,
    /// The function under review.
    home: Option<(ItemId, &'a Function)>,
    claims: Vec<Claim>,
}

impl<'a> Claimant<'a> {
    fn at_definition(cx: &'a Context<'a>, item: ItemId, function: &'a Function) -> Self {
        let mut speller = Speller::new(cx, None);
        speller.has_header = cx.program().origin(item).is_some_and(|origin| origin.has_header);
        Self { cx, speller, home: Some((item, function)), claims: Vec::new() }
    }

    /// `scope` is that of the block, if it matters.
    fn claim(&mut self, fact: Fact, span: Span, scope: Option<ScopeId>) {
        let is_generic = self.speller.has_used_parameters.take();
        let site = self.home.map(|(item, function)| Setting {
            item,
            member: function.name.to_string(),
            scope: scope.unwrap_or(self.cx.program().items[item.0 as usize].scope),
            is_generic,
        });
        self.claims.push(Claim { fact, span: self.cx.locate(span), site });
    }

    fn decisions(&mut self, typed: &Typed, review: &mut Review) {
        let Some((item, function)) = self.home else { return };
        for decision in &typed.decisions {
            match decision {
                Decision::Member(member) if member.is_sound() => {
                    self.member(member, Some(function.scopes[member.node]));
                    review.choices.push((item, member.choice(self.cx, function)));
                }
                Decision::Literal { span, of, args } => _ = self.literal(*span, *of, args),
                Decision::Field { span, owner, name } => _ = self.field(owner, name, *span),
                Decision::NoIndex { span, owner, by } => _ = self.no_index(*span, owner, by),
                Decision::OfNumber { node, span, number } => {
                    self.no_module(typed, *node, *span, number)
                }
                Decision::Member(_) | Decision::Named { .. } => {}
            }
        }
    }

    /// Claims that the path leads to the marked item. Says whether the function has told enough.
    fn mention(&mut self, mention: &Mention, typed: &Typed) -> bool {
        // A pin has confirmed the type.
        if let Def::Adt(adt) = self.cx.def(mention.item)
            && adt.generics.params.is_empty()
        {
            self.constructor(mention, adt, Vec::new());
            return true;
        }
        let mut is_named_here = false;
        let is_confirmed = typed.decisions.iter().any(|decision| match decision {
            Decision::Named { item, args, meaning } if *item == mention.item => {
                is_named_here = true;
                self.named(mention, args, meaning).is_some()
            }
            _ => false,
        });
        if is_named_here && !is_confirmed {
            self.function_in_copy(mention);
        }
        is_confirmed
    }

    /// For a generic function whose arguments cannot be written down.
    fn function_in_copy(&mut self, mention: &Mention) -> Option<()> {
        let ((caller, function), name) = (self.home?, mention.path.segments.last()?.clone());
        self.speller.has_used_parameters.set(false);
        if let (DefId::User(item), Def::Function(_)) = (mention.item, self.cx.def(mention.item))
            && self.speller.has_header
        {
            let fact = Fact::IsFunctionIn { name, item, caller, member: function.name.to_string() };
            self.claim(fact, Some(mention.path.span()), None);
        }
        Some(())
    }

    fn named(&mut self, mention: &Mention, args: &[Ty], meaning: &Ty) -> Option<()> {
        let (path, speller) = (mention.path.clone(), &self.speller);
        let fact = match (self.cx.def(mention.item), meaning) {
            (Def::Function(function), Ty::Function(parts)) => {
                let DefId::User(item) = mention.item else { return None };
                let (arguments, values) = call::spell(speller, function, args, parts)?;
                Fact::IsFunction { path, item, arguments, values }
            }
            (Def::Adt(adt), _) => {
                let arguments = speller.arguments(&adt.generics.params, args)?;
                self.constructor(mention, adt, arguments);
                // Each claim notes afresh whether it names a generic parameter.
                let arguments = self.speller.arguments(&adt.generics.params, args)?;
                Fact::IsType { path, arguments, meaning: self.speller.ty(meaning)? }
            }
            (Def::Alias(generics, _), _) => {
                let arguments = speller.arguments(&generics.params, args)?;
                Fact::IsType { path, arguments, meaning: speller.ty(meaning)? }
            }
            (Def::Trait(declared), _) => self.of_marked_trait(declared, args, Some(path))?,
            _ => return None,
        };
        self.claim(fact, Some(mention.path.span()), Some(mention.scope));
        Some(())
    }

    /// A function or a constant can shadow a struct's constructor, and leave its type in sight.
    fn constructor(&mut self, mention: &Mention, adt: &Adt, arguments: Vec<String>) {
        if let (MentionedAs::Value, false, [variant]) =
            (mention.used_as, adt.is_enum, &adt.variants[..])
        {
            let (path, is_unit) = (mention.path.clone(), !variant.positional);
            let fact = Fact::IsConstructor { path, arguments, is_unit };
            self.claim(fact, Some(mention.path.span()), Some(mention.scope));
        }
    }

    /// A marked impl has decided the type of a literal. `args` have its default type instead.
    fn literal(&mut self, span: Span, of: DefId, args: &[Ty]) -> Option<()> {
        let (of, arguments) = self.implementation(of, args)?;
        self.claim(Fact::NoImpl { of, arguments }, span, None);
        Some(())
    }

    /// We cannot tell a mask from its twin, so only one of them may have the impl.
    fn one_mask(&mut self, span: Span, of: DefId, args: &[Ty]) -> Option<()> {
        let (of, plain) = self.implementation(of, args)?;
        let twin =
            TWIN_MASKS.iter().fold(plain.clone(), |text, it| text.replace(it, &format!("{it}A")));
        self.claim(Fact::NotBothMasks { of, arguments: [plain, twin] }, span, None);
        Some(())
    }

    /// The trait, and its arguments as one type.
    fn implementation(&self, of: DefId, args: &[Ty]) -> Option<(TraitText, String)> {
        let declared = self.cx.as_trait(of)?;
        let arguments = self.speller.packed(&declared.generics.params, args)?;
        let of = match of {
            DefId::User(item) => TraitText::Marked(self.speller.key(item)?),
            DefId::Library(_) => {
                TraitText::Builtin(spelling::builtin_path(&declared.name)?, args.len() - 1)
            }
        };
        Some((of, arguments))
    }

    fn impl_applies(&mut self, block: &Rc<Impl>, args: &[Ty], span: Span) -> Option<()> {
        let key = self.speller.key(block.item?)?;
        let arguments = self.speller.packed(&block.generics.params, args)?;
        self.claim(Fact::ImplApplies { key, arguments }, span, None);
        Some(())
    }

    fn constructed(&mut self, ty: &Ty, span: Span) -> Option<()> {
        let Ty::Adt(DefId::User(item), args) = ty else { return None };
        if let syn::Item::Struct(syn::ItemStruct { attrs, .. })
        | syn::Item::Enum(syn::ItemEnum { attrs, .. }) =
            &self.cx.program().items[item.0 as usize].syntax
            && derives_copy(attrs)
        {
            return None;
        }
        let fact = if args.is_empty() {
            Fact::NoDropByKey { key: self.speller.key(*item)? }
        } else {
            Fact::NoDrop { ty: self.speller.ty(ty)? }
        };
        self.claim(fact, span, None);
        Some(())
    }

    /// Claims the layout of each mirrored struct in these types that is said to have a fixed one.
    fn mirrors<'t>(&mut self, types: impl Iterator<Item = &'t Ty>) {
        let (mut open, mut seen) = (types.cloned().collect::<Vec<_>>(), HashSet::new());
        let mut found = BTreeMap::new();
        while let Some(ty) = open.pop() {
            if !seen.insert(ty.clone()) {
                continue;
            }
            open.extend(ty.parts().cloned());
            let Ty::Adt(def @ DefId::User(item), ref args) = ty else { continue };
            let adt = self.cx.adt(def);
            if !adt.repr.ordered {
                continue;
            }
            let written = adt.variants.iter().flat_map(|it| &it.fields).map(|(_, ty)| ty);
            let inline = written.filter(|ty| !matches!(*ty.kind, TypeKind::Ref { .. }));
            open.extend(infer::substitute(self.cx, inline, &adt.generics, args));
            if let syn::Item::Struct(it) = &self.cx.program().items[item.0 as usize].syntax
                && let Some(key) = mirror_key(it)
            {
                let mirror = (quote::quote!(#key).to_string(), it.ident.span());
                found.extend(self.speller.ty(&ty).map(|text| (text, mirror)));
            }
        }
        for (ty, (mirror_key, span)) in found {
            self.claim(Fact::LaidOutAlike { ty, mirror_key }, Some(span), None);
        }
    }

    /// A kernel cannot ask about a generic type that is out of its reach, so those who hold one do.
    fn generic_drops(&mut self, typed: &Typed) {
        let mut seen = HashSet::new();
        let mut open: Vec<_> = typed.types.iter().chain([&typed.result]).collect();
        while let Some(ty) = open.pop() {
            if matches!(ty, Ty::Ref(..) | Ty::Function(_)) || !seen.insert(ty) {
                continue;
            }
            if let Ty::Adt(DefId::User(item), args) = ty
                && !args.is_empty()
                && !self.cx.is_public(*item)
            {
                let made = self.cx.constructed.borrow().iter().rfind(|it| it.0 == *ty).cloned();
                self.constructed(ty, made.map_or(typed.instance.function.span, |it| it.1));
            }
            open.extend(ty.parts());
        }
    }
}

//! Finds what a path or a method's name refers to, in the order in which rustc looks.

use super::Inference;
use super::solve::{Goal, might_be};
use super::types::Env;
use crate::front::ast::*;
use crate::front::context::{Adjustment, Target};
use crate::front::ty::{Instance, Ty};
use std::rc::Rc;

/// How a member is being reached.
#[derive(Clone, Copy)]
enum Reach<'t> {
    /// By a method call, with a receiver of this type.
    Receiver(&'t Ty),
    /// By a path that starts with this type.
    Owner(&'t Ty),
}

/// A function or a constant with the arguments of its `impl` or trait.
type Found = (Rc<Function>, Vec<Ty>);

impl Inference<'_> {
    pub(super) fn value_path(&mut self, expr: &Expr, path: &Path) -> Ty {
        let (span, cx) = (expr.span, self.cx);
        if let (TypeKind::Generic(index), None) = (&*path.base.kind, &path.member)
            && let Some(ty) = self.env.param(*index).and_then(|param| param.const_type.as_ref())
        {
            self.targets.insert(expr.id, Target::Number(self.env.args[*index].clone()));
            return self.written(ty);
        }
        if let TypeKind::Def(def, written) = &*path.base.kind {
            match (cx.def(*def), &path.member) {
                (Def::Function(function), _) => {
                    return self.item(expr, (function.clone(), Vec::new()), written);
                }
                (Def::Trait(declared), Some((name, own))) => {
                    let subject = self.fresh();
                    let args =
                        self.arguments(&declared.generics, vec![subject], written, self.env, false);
                    return self.trait_member(expr, *def, args, name, own);
                }
                _ => {}
            }
        }
        let owner = self.path_base(&path.base);
        if let (Some(of), Some((name, own))) = (&path.of, &path.member) {
            let Some(goal) = self.trait_goal(owner, of, self.env) else { return Ty::Error };
            return self.trait_member(expr, goal.of, goal.args, name, own);
        }
        if self.known(span, &owner) == Ty::Error {
            return Ty::Error;
        }
        match (self.variant_of(expr.id, &owner, path), &path.member) {
            (Some(variant), _) => self.constructor(owner, variant, span),
            (None, Some((name, own))) => {
                match self.member(name, &cx.members(name), Reach::Owner(&owner), span) {
                    Some(found) => self.item(expr, found, own),
                    None => self.no_member(span, name, &owner),
                }
            }
            (None, None) => self.ill_typed(span, "this is not a value"),
        }
    }

    /// In an expression or a pattern, arguments that are left out are inferred.
    fn path_base(&mut self, base: &Type) -> Ty {
        match &*base.kind {
            TypeKind::Def(def, written) => self.named(*def, written, self.env, false, base.span),
            _ => self.written(base),
        }
    }

    /// The struct or the variant that a literal or a pattern names.
    pub(super) fn variant(&mut self, node: NodeId, path: &Path, span: Span) -> Option<(Ty, usize)> {
        let owner = self.path_base(&path.base);
        let owner = self.known(span, &owner);
        let variant = self.variant_of(node, &owner, path);
        if variant.is_none() && owner != Ty::Error {
            self.ill_typed(span, "this is neither a struct nor a variant");
        }
        Some((owner, variant?))
    }

    fn variant_of(&mut self, node: NodeId, owner: &Ty, path: &Path) -> Option<usize> {
        let Ty::Adt(def, _) = self.table.shallow(owner) else { return None };
        let adt = self.cx.adt(def);
        let variant = match &path.member {
            None if !adt.is_enum => 0,
            Some((name, written)) if adt.is_enum => {
                let variant = adt.variants.iter().position(|it| it.name == *name)?;
                let spelt = self.named(def, written, self.env, false, None);
                self.table.unify(owner, &spelt);
                variant
            }
            _ => return None,
        };
        self.targets.insert(node, Target::Variant(variant));
        Some(variant)
    }

    fn constructor(&mut self, owner: Ty, variant: usize, span: Span) -> Ty {
        let shape = self.table.shallow(&owner);
        self.forbid_drop(&shape, span);
        let Ty::Adt(def, _) = &shape else { return Ty::Error };
        if !self.cx.adt(*def).variants[variant].positional {
            return owner;
        }
        Ty::Function(self.field_types(&shape, variant).into_iter().chain([owner]).collect())
    }

    pub(super) fn forbid_drop(&mut self, ty: &Ty, span: Span) {
        let cx = self.cx;
        if cx.impls(cx.builtin("Drop")).any(|it| might_be(cx, &it.self_type, ty)) {
            let name = self.describe(ty);
            self.refuse(span, format!("`{name}` implements `Drop`, which a kernel does not run; call a method at the end"));
        }
    }

    fn trait_member(
        &mut self,
        expr: &Expr,
        of: DefId,
        args: Vec<Ty>,
        name: &Name,
        own: &[Type],
    ) -> Ty {
        let members = self.cx.as_trait(of).map_or(&[][..], |it| &it.members);
        match members.iter().find(|it| it.name == *name) {
            Some(function) => self.item(expr, (function.clone(), args), own),
            None => self.refuse(
                expr.span,
                format!("a kernel does not have `{name}`; write what it does in a `#[gpu]` helper"),
            ),
        }
    }

    /// The library declares some of std's methods only to say why a kernel lacks them.
    fn always_refused<'f>(&self, function: &'f Function) -> Option<&'f str> {
        let ExprKind::Block(statements, Some(only)) = &function.body.as_ref()?.kind else {
            return None;
        };
        let ExprKind::Unsupported(why) = &only.kind else { return None };
        let overrides = |block: &Rc<Impl>| block.members.iter().any(|it| it.name == function.name);
        let is_overridden =
            matches!(function.owner, Owner::Trait(of) if self.cx.impls(of).any(overrides));
        (statements.is_empty() && !is_overridden && !self.in_library).then_some(why)
    }

    /// Makes `expr` refer to the item, and gives its type.
    fn item(&mut self, expr: &Expr, (function, mut args): Found, written: &[Type]) -> Ty {
        if let Some(why) = self.always_refused(&function) {
            return self.refuse(expr.span, why);
        }
        args.extend(self.arguments(&function.own, Vec::new(), written, self.env, false));
        let env = Env::of(&function, &args);
        self.require_all(&function.outer, env, expr.span);
        self.require_all(&function.own, env, expr.span);
        let mut parts: Vec<_> = function.params.iter().map(|(_, ty)| self.ty(ty, env)).collect();
        let result = self.ty(&function.result, env);
        let instance = Instance { function: function.clone(), args: args.into() };
        if is_opaque(&function.result) {
            self.push(Goal::Returns(instance.clone(), result.clone()), expr.span);
        }
        self.targets.insert(expr.id, Target::Item(instance, expr.span));
        if function.is_const_item {
            return result;
        }
        parts.push(result);
        Ty::Function(parts.into())
    }

    /// Finds the method, adjusts the receiver to it, and gives its type.
    pub(super) fn method(
        &mut self,
        expr: &Expr,
        name: &Name,
        written: &[Type],
        receiver: &Expr,
    ) -> Ty {
        let declared = self.infer(receiver, None);
        let mut candidates = self.cx.members(name);
        candidates.retain(|it| it.has_receiver);
        // rustc sees only a generic parameter's bounds, whatever else the argument offers.
        let mut promised = Vec::new();
        if !self.in_library && self.leads_to_generic(&declared) {
            let is_promised =
                |it: &&Rc<Function>| matches!(it.owner, Owner::Trait(of) if self.is_bound_by(of));
            promised.extend(candidates.iter().filter(is_promised).cloned());
        }
        let mut search = |among| self.search(name, among, receiver, &declared, expr.span);
        let found = match &promised[..] {
            [] => search(&candidates),
            _ => search(&promised).or_else(|_| search(&candidates)),
        };
        match found {
            Ok((found, adjustment)) => {
                self.adjustments.insert(receiver.id, adjustment);
                self.item(expr, found, written)
            }
            Err(last) => self.no_member(expr.span, name, &last),
        }
    }

    /// Whether it is a generic parameter, behind any number of references.
    fn leads_to_generic(&self, ty: &Ty) -> bool {
        self.table.is_generic(ty)
            || matches!(self.table.shallow(ty), Ty::Ref(_, to) if self.leads_to_generic(&to))
    }

    /// Tries the receiver and all that it leads to. The error is the last type that was tried.
    fn search(
        &mut self,
        name: &Name,
        candidates: &[Rc<Function>],
        receiver: &Expr,
        declared: &Ty,
        span: Span,
    ) -> Result<(Found, Adjustment), Ty> {
        let (mut step, mut derefs) = (declared.clone(), 0);
        loop {
            let shape = self.known(receiver.span, &step);
            if shape == Ty::Error {
                return Err(Ty::Error);
            }
            // No method takes a slice by value.
            let first = usize::from(matches!(shape, Ty::Slice(_)));
            for &borrow in &[None, Some(false), Some(true)][first..] {
                let adjusted = borrow
                    .map_or_else(|| step.clone(), |mutable| Ty::reference(mutable, step.clone()));
                let Some(found) = self.member(name, candidates, Reach::Receiver(&adjusted), span)
                else {
                    continue;
                };
                // An iterator that may be used again is stepped through `&mut`, and left part-used.
                let outlives = receiver.is_place() && !self.in_library;
                let is_lent = matches!(self.table.shallow(&adjusted), Ty::Ref(true, _));
                if !found.0.hints.consumes || !outlives || is_lent {
                    return Ok((found, Adjustment { derefs, borrow }));
                }
            }
            step = match shape {
                Ty::Ref(_, to) => {
                    derefs += 1;
                    (*to).clone()
                }
                Ty::Array(element, _) => Ty::Slice(element),
                _ => return Err(step),
            };
        }
    }

    fn no_member(&mut self, span: Span, name: &Name, owner: &Ty) -> Ty {
        let owner = self.table.resolve(owner);
        if owner.has_error() {
            return Ty::Error;
        }
        let advice = match self.cx.builtin_name(&owner) {
            _ if matches!(owner, Ty::Adt(DefId::User(_), _)) => {
                "put its `impl` in a `#[gpu] mod` with the type or the trait".into()
            }
            _ if ["to_vec", "to_owned", "to_string", "collect"].contains(&&**name) => {
                "it cannot allocate, so use an array, `array::from_fn` or a buffer".into()
            }
            _ => format!(
                "write it as a `#[gpu]` helper or, if it is a `#[gpu]` trait's, name the trait: `Trait::{name}(..)`"
            ),
        };
        self.refuse(
            span,
            format!("a kernel knows no `{name}` for `{}`; {advice}", self.cx.describe(&owner)),
        )
    }

    /// Inherent members come before those of traits, except on a generic parameter.
    fn member(
        &mut self,
        name: &Name,
        candidates: &[Rc<Function>],
        reach: Reach,
        span: Span,
    ) -> Option<Found> {
        let mut fitting = Vec::new();
        let mut is_generic = false;
        for candidate in candidates {
            let is_hidden = matches!(candidate.owner, Owner::Trait(of) if self.cx.as_trait(of).is_some_and(|it| !it.visible));
            let Some(subject) =
                self.subject(candidate, reach).filter(|_| self.in_library || !is_hidden)
            else {
                continue;
            };
            let on_generic = self.table.is_generic(&subject);
            if let Owner::Impl(owner) = &candidate.owner
                && (on_generic && !candidate.in_library
                    || !might_be(self.cx, owner, &self.table.shallow(&subject)))
            {
                continue;
            }
            let fits = self.trial(|this| {
                let args = this.reach(candidate, reach);
                args.inspect(|args| {
                    this.require_all(&candidate.outer, Env::new(&candidate.outer, args), None)
                })
                .is_some()
            });
            if fits {
                is_generic |= on_generic;
                fitting.push(candidate);
            }
        }
        let rank = |function: &Function| match function.owner {
            Owner::Trait(of) if is_generic && self.is_bound_by(of) => 0,
            Owner::Trait(_) if self.in_library && !function.in_library => 3,
            Owner::Trait(_) => 2,
            _ => 1,
        };
        let best = *fitting.iter().min_by_key(|it| rank(it))?;
        let rival = fitting
            .iter()
            .find(|it| !Rc::ptr_eq(it, best) && rank(it) == rank(best) && !it.in_library);
        if rival.is_some() {
            self.refuse(span, format!("more than one trait offers `{name}` here; name the one that is meant: `Trait::{name}(..)`"));
        }
        Some((best.clone(), self.reach(best, reach)?))
    }

    /// What `Self` would be, if the receiver has the right form.
    fn subject(&self, candidate: &Function, reach: Reach) -> Option<Ty> {
        let receiver = match reach {
            Reach::Owner(owner) => return Some(owner.clone()),
            Reach::Receiver(receiver) => receiver,
        };
        let declared = &candidate.params.first()?.1;
        let is_self = matches!(&candidate.owner, Owner::Impl(owner) if Rc::ptr_eq(&owner.kind, &declared.kind));
        match (&*declared.kind, self.table.shallow(receiver)) {
            (TypeKind::Ref { mutable, .. }, Ty::Ref(given, to)) if !is_self => {
                (*mutable == given).then(|| (*to).clone())
            }
            (TypeKind::Ref { .. }, _) if !is_self => None,
            _ => Some(receiver.clone()),
        }
    }

    /// Unifies the member with how it is reached, and gives the arguments of its `impl` or trait.
    fn reach(&mut self, candidate: &Function, reach: Reach) -> Option<Vec<Ty>> {
        let args = self.arguments(&candidate.outer, Vec::new(), &[], Env::EMPTY, false);
        let owner = match &candidate.owner {
            Owner::Impl(owner) => self.ty(owner, Env::new(&candidate.outer, &args)),
            _ => args.first()?.clone(),
        };
        let subject = self.subject(candidate, reach)?;
        (!owner.has_error() && self.table.unify(&owner, &subject)).then_some(args)
    }

    /// Whether a bound of the function being checked names the trait, or one built on it.
    fn is_bound_by(&self, wanted: DefId) -> bool {
        let named = |(_, bound): &(Type, Bound)| match bound {
            Bound::Trait(of) => Some(of.def),
            Bound::Callable(_) => None,
        };
        let mut traits: Vec<_> = self.env.bounds().filter_map(named).collect();
        let mut next = 0;
        while let Some(&of) = traits.get(next) {
            let above = self
                .cx
                .as_trait(of)
                .into_iter()
                .flat_map(|it| &it.generics.bounds)
                .filter_map(named);
            let unseen: Vec<_> = above.filter(|it| !traits.contains(it)).collect();
            traits.extend(unseen);
            next += 1;
        }
        traits.contains(&wanted)
    }
}

fn is_opaque(ty: &Type) -> bool {
    match &*ty.kind {
        TypeKind::Opaque(_) => true,
        TypeKind::Tuple(parts) | TypeKind::Def(_, parts) => parts.iter().any(is_opaque),
        _ => false,
    }
}

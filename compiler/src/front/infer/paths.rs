//! Finds what a path refers to, and gives the type of that item, variant or constant.

use super::Inference;
use super::goal::{Env, Goal};
use super::literals::{Unchecked, UncheckedBounds};
use super::members::Found;
use super::solve::might_be;
use crate::front::ast::*;
use crate::front::context::{Decision, Referent};
use crate::front::ty::{Instance, Ty};
use std::rc::Rc;

impl Inference<'_> {
    pub(super) fn value_path(&mut self, expr: &Expr, path: &Path) -> Ty {
        let (span, cx) = (expr.span, self.cx);
        if let (TypeKind::Generic(index), None) = (&*path.base.kind, &path.member)
            && let Some(ty) = self.env.param(*index).and_then(|param| param.const_type.as_ref())
        {
            self.targets.insert(expr.id, Referent::Number(self.env.args[*index].clone()));
            return self.written(ty);
        }
        if let (TypeKind::Generic(_), None, false) =
            (&*path.base.kind, &path.member, self.in_library)
        {
            return self
                .ill_typed(span, "a kernel takes this name for the type parameter; rename one");
        }
        if let TypeKind::Def(def, written) = &*path.base.kind {
            match (cx.def(*def), &path.member) {
                (Def::Function(function), _) => {
                    let ty = self.item(expr, (function.clone(), Vec::new()), written);
                    if let Some(Referent::Item(instance, _)) = self.targets.get(&expr.id).cloned() {
                        self.decide_named(*def, &instance.args, &ty);
                    }
                    return ty;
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
        if path.may_be_in_module {
            self.decide(Decision::OfNumber { node: expr.id, span, number: owner.clone() });
        }
        match (self.variant_of(expr.id, &owner, path), &path.member) {
            (Some(variant), _) => self.constructor(owner, variant, span),
            (None, Some((name, own))) => match self.associated_item(expr, name, &owner) {
                Some(found) => self.item(expr, found, own),
                None => Ty::Error,
            },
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
        self.targets.insert(node, Referent::Variant(variant));
        Some(variant)
    }

    fn constructor(&mut self, owner: Ty, variant: usize, span: Span) -> Ty {
        let shape = self.table.shallow(&owner);
        self.note_construction(&shape, span);
        let Ty::Adt(def, _) = &shape else { return Ty::Error };
        if !self.cx.adt(*def).variants[variant].positional {
            return owner;
        }
        Ty::Function(self.field_types(&shape, variant).into_iter().chain([owner]).collect())
    }

    /// Refuses a type with a marked `Drop`, and leaves the rest of its checks for later.
    pub(super) fn note_construction(&mut self, ty: &Ty, span: Span) {
        let cx = self.cx;
        if cx.impls(cx.builtin("Drop")).any(|it| might_be(cx, &it.self_type, ty)) {
            let name = self.describe(ty);
            let message = format!(
                "`{name}` implements `Drop`, which a kernel does not run; call a method at the end"
            );
            self.refuse_outright(span, message);
        } else if let Ty::Adt(def @ DefId::User(_), args) = ty {
            let bounds = UncheckedBounds::OfType(*def);
            self.unchecked.push(Unchecked { bounds, args: args.to_vec(), span });
            self.constructed.push((ty.clone(), span.or(self.caller)));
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
        self.decide_named(of, &args, &Ty::unit());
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
    pub(super) fn item(
        &mut self,
        expr: &Expr,
        (function, mut args): Found,
        written: &[Type],
    ) -> Ty {
        if let Some(why) = self.always_refused(&function) {
            return self.refuse_outright(expr.span, why);
        }
        args.extend(self.arguments(&function.own, Vec::new(), written, self.env, false));
        let env = Env::of(&function, &args);
        self.require_all(&function.outer, env, expr.span);
        self.require_all(&function.own, env, expr.span);
        if let Some(name) = env.unmarked_bound()
            && !function.in_library
        {
            let bounds = UncheckedBounds::Unmarked(name.clone());
            self.unchecked.push(Unchecked { bounds, args: args.clone(), span: expr.span });
        }
        let mut parts: Vec<_> = function.params.iter().map(|(_, ty)| self.ty(ty, env)).collect();
        let mut result = self.ty(&function.result, env);
        let instance = Instance { function: function.clone(), args: args.into() };
        if is_opaque(&function.result) {
            self.push(Goal::Returns(instance.clone(), result.clone()), expr.span);
        }
        // The caller knows an `impl Trait` by its bounds, as it would a generic parameter.
        if matches!(*function.result.kind, TypeKind::Opaque(_)) && !function.in_library {
            result = Ty::Generic(result.into());
        }
        self.targets.insert(expr.id, Referent::Item(instance, expr.span));
        if function.is_const_item {
            return result;
        }
        parts.push(result);
        Ty::Function(parts.into())
    }
}

fn is_opaque(ty: &Type) -> bool {
    match &*ty.kind {
        TypeKind::Opaque(_) => true,
        TypeKind::Tuple(parts) | TypeKind::Def(_, parts) => parts.iter().any(is_opaque),
        _ => false,
    }
}

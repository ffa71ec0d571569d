//! Turns written types into inferred ones, evaluating the constants in them.

use super::Inference;
use super::goal::{Env, Goal, TraitGoal};
use crate::front::ast::*;
use crate::front::limits;
use crate::front::ty::{Instance, Ty};
use crate::ir::Constant;
use std::rc::Rc;

const TOO_FEW_ARGUMENTS: &str = "this type lacks some of its generic arguments";

impl Inference<'_> {
    pub(super) fn ty(&mut self, ty: &Type, env: Env) -> Ty {
        self.in_type(ty.span, |this| this.ty_of_kind(ty, env))
    }

    fn ty_of_kind(&mut self, ty: &Type, env: Env) -> Ty {
        match &*ty.kind {
            TypeKind::Infer | TypeKind::Opaque(_) => {
                let unknown = self.fresh();
                if let TypeKind::Opaque(bounds) = &*ty.kind {
                    bounds.iter().for_each(|bound| self.require(&unknown, bound, env, ty.span));
                }
                unknown
            }
            TypeKind::Never => Ty::Never,
            TypeKind::Text => Ty::Text,
            TypeKind::Scalar(scalar) => Ty::Scalar(*scalar),
            TypeKind::Generic(index) => env.args.get(*index).cloned().unwrap_or(Ty::Error),
            TypeKind::Def(def, args) => self.named(*def, args, env, true, ty.span),
            TypeKind::Tuple(parts) => {
                Ty::Tuple(parts.iter().map(|part| self.ty(part, env)).collect())
            }
            TypeKind::Array(element, len) => {
                Ty::Array(self.ty(element, env).into(), self.constant(len, &Ty::USIZE, env).into())
            }
            TypeKind::Slice(element) => Ty::Slice(self.ty(element, env).into()),
            TypeKind::Ref { mutable, to } => Ty::reference(*mutable, self.ty(to, env)),
            TypeKind::Function(params, result) => {
                Ty::Function(params.iter().chain([result]).map(|part| self.ty(part, env)).collect())
            }
            TypeKind::Associated { base, of, name } => {
                self.associated(base, of.as_ref(), name, env)
            }
            TypeKind::Number(_) | TypeKind::Computed(_) => self.constant(ty, &Ty::USIZE, env),
            TypeKind::Refused(why) => self.refuse_outright(ty.span, why),
            TypeKind::Unresolved(why) => self.ill_typed(ty.span, why),
        }
    }

    /// Arguments that are left out take their defaults if `defaults`, and are inferred otherwise.
    pub(super) fn named(
        &mut self,
        def: DefId,
        written: &[Type],
        env: Env,
        defaults: bool,
        span: Span,
    ) -> Ty {
        let is_short = |generics: &Generics| {
            defaults && generics.params.iter().skip(written.len()).any(|it| it.default.is_none())
        };
        match self.cx.def(def) {
            // As with a `_`, each use of a signature would infer the rest anew.
            Def::Adt(adt) if span.is_some() && is_short(&adt.generics) => {
                self.ill_typed(span, TOO_FEW_ARGUMENTS)
            }
            Def::Alias(generics, _) if span.is_some() && is_short(generics) => {
                self.ill_typed(span, TOO_FEW_ARGUMENTS)
            }
            Def::Adt(adt) => {
                let args = self.arguments(&adt.generics, Vec::new(), written, env, defaults);
                let meaning = Ty::Adt(def, args.as_slice().into());
                if !args.is_empty() {
                    self.decide_named(def, &args, &meaning);
                }
                meaning
            }
            Def::Alias(generics, aliased) => {
                let args = self.arguments(generics, Vec::new(), written, env, defaults);
                let meaning = self.ty(aliased, Env::new(generics, &args));
                if !args.is_empty() {
                    self.decide_named(def, &args, &meaning);
                }
                meaning
            }
            Def::Refused(why) => self.refuse_outright(span, *why),
            Def::Function(_) | Def::Trait(_) => self.ill_typed(span, "this is not a type"),
        }
    }

    /// Appends to `args` one for each of `generics`' parameters that it lacks.
    pub(super) fn arguments(
        &mut self,
        generics: &Generics,
        mut args: Vec<Ty>,
        written: &[Type],
        env: Env,
        defaults: bool,
    ) -> Vec<Ty> {
        for (index, param) in generics.params.iter().skip(args.len()).enumerate() {
            let (given, env) = match (written.get(index), &param.default) {
                (Some(given), _) => (given, env),
                (None, Some(default)) if defaults => (default, Env::new(generics, &args)),
                _ => {
                    args.push(self.fresh());
                    continue;
                }
            };
            let arg = match &param.const_type {
                Some(ty) => {
                    let ty = self.ty(ty, Env::EMPTY);
                    self.constant(given, &ty, env)
                }
                None => self.ty(given, env),
            };
            args.push(arg);
        }
        args
    }

    pub(super) fn constant(&mut self, value: &Type, ty: &Ty, env: Env) -> Ty {
        let instance = match &*value.kind {
            TypeKind::Number(number) => return Ty::Const(*number),
            TypeKind::Computed(function) => {
                Instance { function: function.clone(), args: Rc::new([self.table.resolve(ty)]) }
            }
            TypeKind::Def(def, _) => match self.cx.def(*def) {
                Def::Function(function) if function.is_const_item => {
                    Instance { function: function.clone(), args: Rc::new([]) }
                }
                _ => return self.ty(value, env),
            },
            _ => return self.ty(value, env),
        };
        match (self.cx.evaluate)(self.cx, &instance, value.span.or(self.caller)) {
            Some(Constant::Scalar(literal)) => Ty::Const(literal.to_integer()),
            _ => {
                if self.cx.error_count() == 0 {
                    self.cx.ill_typed(value.span.or(self.caller), "this is no constant number");
                }
                self.tainted = true;
                Ty::Error
            }
        }
    }

    pub(super) fn trait_goal(&mut self, subject: Ty, of: &TraitRef, env: Env) -> Option<TraitGoal> {
        let generics = &self.cx.as_trait(of.def)?.generics;
        Some(TraitGoal {
            of: of.def,
            args: self.arguments(generics, vec![subject], &of.args, env, true),
        })
    }

    /// Notes that every bound of `generics` must hold.
    pub(super) fn require_all(&mut self, generics: &Generics, env: Env, span: Span) {
        for (subject, bound) in &generics.bounds {
            let subject = self.ty(subject, env);
            self.require(&subject, bound, env, span);
        }
    }

    fn require(&mut self, subject: &Ty, bound: &Bound, env: Env, span: Span) {
        match bound {
            Bound::Callable(signature) => {
                let signature = self.ty(signature, env);
                // A mismatch here is a `&F`, which is called just as `F` is.
                self.table.unify(subject, &signature);
            }
            // rustc checks these.
            Bound::Unknown(_) => {}
            Bound::Trait(of) => {
                let Some(goal) = self.trait_goal(subject.clone(), of, env) else { return };
                for (name, ty) in &of.bindings {
                    let ty = self.ty(ty, env);
                    if let Some(declaring) = self.supertrait_with(goal.clone(), name, 0) {
                        self.push(Goal::Projects(declaring, name.clone(), ty), span);
                    }
                }
                self.push(Goal::Implements(goal), span);
            }
        }
    }

    /// The trait itself, or the one that it builds on, which declares the associated type.
    pub(super) fn supertrait_with(
        &mut self,
        goal: TraitGoal,
        name: &Name,
        depth: usize,
    ) -> Option<TraitGoal> {
        if depth >= limits::BOUND_DEPTH {
            return None;
        }
        let declared = self.cx.as_trait(goal.of)?;
        if declared.types.contains(name) {
            return Some(goal);
        }
        declared.generics.bounds[1..].iter().find_map(|(subject, bound)| {
            match (&*subject.kind, bound) {
                (TypeKind::Generic(0), Bound::Trait(of)) => {
                    let above = self.trait_goal(
                        goal.args[0].clone(),
                        of,
                        Env::new(&declared.generics, &goal.args),
                    )?;
                    self.supertrait_with(above, name, depth + 1)
                }
                _ => None,
            }
        })
    }

    fn associated(&mut self, base: &Type, of: Option<&TraitRef>, name: &Name, env: Env) -> Ty {
        let subject = self.ty(base, env);
        let through = |this: &mut Self, of| {
            let goal = this.trait_goal(subject.clone(), of, env)?;
            this.supertrait_with(goal, name, 0)
        };
        let goal = match of {
            Some(of) => through(self, of),
            None => env.bounds().find_map(|(bounded, bound)| {
                match (&*bounded.kind, &*base.kind, bound) {
                    (TypeKind::Generic(a), TypeKind::Generic(b), Bound::Trait(of)) if a == b => {
                        through(self, of)
                    }
                    _ => None,
                }
            }),
        };
        let Some(goal) = goal.or_else(|| self.any_trait_with(&subject, name)) else {
            let message = format!(
                "a kernel cannot see the associated type `{name}`; put `#[gpu]` on its trait if that is yours, or else write the type out"
            );
            return self.refuse(base.span, message);
        };
        let projected = self.project(goal, name, base.span);
        // A review knows whether a bound has said which type it is.
        let is_open = |ty| matches!(self.table.shallow(ty), Ty::Parameter(_) | Ty::Var(_));
        let is_told = is_open(&subject) && !is_open(&projected);
        if self.table.is_generic(&subject) && !is_told {
            return Ty::Generic(projected.into());
        }
        projected
    }

    fn any_trait_with(&mut self, subject: &Ty, name: &Name) -> Option<TraitGoal> {
        let cx = self.cx;
        let candidates: Vec<_> = cx.declaring(name).collect();
        candidates.iter().find_map(|&def| {
            let of = TraitRef { def, args: Vec::new(), bindings: Vec::new() };
            let goal = self.trait_goal(subject.clone(), &of, Env::EMPTY)?;
            (candidates.len() == 1 || self.may_hold(&goal)).then_some(goal)
        })
    }

    pub(super) fn field_types(&mut self, ty: &Ty, variant: usize) -> Vec<Ty> {
        let Ty::Adt(def, args) = ty else { return Vec::new() };
        let adt = self.cx.adt(*def);
        adt.variants[variant]
            .fields
            .iter()
            .map(|(_, ty)| self.ty(ty, Env::new(&adt.generics, args)))
            .collect()
    }
}

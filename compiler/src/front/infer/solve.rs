//! Selects `impl`s, and works off what inference had to put aside until more was known.
//!
//! An `impl` is chosen only once it is the sole one that can fit, so no choice depends on order.

use super::Inference;
use super::goal::{Env, Goal, Operation, Outcome, TraitGoal};
use super::table::VarKind;
use crate::front::ast::*;
use crate::front::limits;
use crate::front::ty::{Instance, Ty};
use std::rc::Rc;

pub struct Obligation {
    pub(super) goal: Goal,
    span: Span,
    /// It is no use trying again until one of these variables is bound.
    pub(super) waits_for: Vec<usize>,
}

enum Selection {
    One(Rc<Impl>),
    /// A bound of the function under review, with its arguments and associated types.
    Assumed(Vec<Ty>, Vec<(Name, Ty)>),
    Undecided,
    None,
}

impl Inference<'_> {
    pub(super) fn push(&mut self, goal: Goal, span: Span) {
        self.obligations.push(Obligation { goal, span, waits_for: Vec::new() });
    }

    /// Pushes the goal, and solves it now if it can be.
    pub(super) fn pursue(&mut self, goal: Goal, span: Span) {
        self.push(goal, span);
        // A trial solves its goals at its end, where a failure counts.
        if self.trials == 0 {
            self.solve_from(self.obligations.len() - 1);
        }
    }

    pub(super) fn project(&mut self, goal: TraitGoal, name: &Name, span: Span) -> Ty {
        let projected = self.fresh();
        self.pursue(Goal::Projects(goal, name.clone(), projected.clone()), span);
        projected
    }

    pub(super) fn solve(&mut self) {
        self.solve_from(0);
    }

    /// Solves everything, giving literals their default types once nothing else decides them.
    pub(super) fn settle(&mut self) {
        self.solve();
        if !self.in_library && !self.obligations.is_empty() {
            self.assume_bounds();
        }
        self.press_loans();
        self.check_open_literals();
        self.table.apply_defaults();
        self.solve();
        while let Some(index) = self.obligations.iter().position(|it| self.can_assume(&it.goal)) {
            if let Goal::Operates(operation) = &self.obligations[index].goal {
                let [left, right] = [0, 1].map(|side| operation.operands[side].clone());
                self.table.unify(&left, &right);
            }
            self.solve();
        }
    }

    /// Lets the function's own bounds, such as `T: Into<f32>`, choose among several `impl`s.
    pub(super) fn assume_bounds(&mut self) {
        let (from, into) = (self.cx.builtin("From"), self.cx.builtin("Into"));
        let open = self.obligations.iter().filter_map(|it| match &it.goal {
            // This is what the one `impl` of `Into` leaves open.
            Goal::Implements(goal) if goal.of == from => {
                Some(TraitGoal { of: into, args: goal.args.iter().rev().cloned().collect() })
            }
            Goal::Implements(goal) => Some(goal.clone()),
            _ => None,
        });
        for goal in open.collect::<Vec<_>>() {
            if let [only] = &self.promised_arguments(&goal)[..] {
                for (promised, wanted) in only.iter().zip(&goal.args) {
                    self.table.unify(promised, wanted);
                }
            }
        }
        self.solve();
    }

    /// The distinct arguments with which the function's bounds give the goal's subject its trait.
    fn promised_arguments(&mut self, goal: &TraitGoal) -> Vec<Vec<Ty>> {
        let (env, mut found) = (self.env, Vec::new());
        if !self.unknowns(&goal.args[..1]).is_empty() {
            return found;
        }
        for promise in self.promises(env) {
            let args: Vec<_> = promise.args.iter().map(|arg| self.table.resolve(arg)).collect();
            let is_about_it = promise.of == goal.of && args[0] == self.table.resolve(&goal.args[0]);
            if is_about_it && !found.contains(&args) {
                found.push(args);
            }
        }
        found
    }

    /// What the function's bounds say, of their subjects and of the associated types of those.
    fn promises(&mut self, env: Env) -> Vec<TraitGoal> {
        let (cx, mut promises) = (self.cx, Vec::new());
        for (subject, bound) in env.bounds() {
            let Bound::Trait(of) = bound else { continue };
            let subject = self.ty(subject, env);
            let (Some(promise), Some(declared)) =
                (self.trait_goal(subject, of, env), cx.as_trait(of.def))
            else {
                continue;
            };
            for (name, bound) in &declared.type_bounds {
                if let Bound::Trait(of) = bound {
                    let ty = self.project(promise.clone(), name, None);
                    promises.extend(self.trait_goal(
                        ty,
                        of,
                        Env::new(&declared.generics, &promise.args),
                    ));
                }
            }
            promises.push(promise);
        }
        promises
    }

    /// An operator whose right side nothing decides takes the left side's type.
    fn can_assume(&self, goal: &Goal) -> bool {
        let Goal::Operates(Operation { operands, .. }) = goal else { return false };
        let [left, right] = &operands[..] else { return false };
        let left = self.table.shallow(left);
        self.table.unknown(right).is_some() && (left.as_scalar().is_some() || left.is_wide())
    }

    /// Returns whether every obligation from `first` on may still hold.
    fn solve_from(&mut self, first: usize) -> bool {
        let mut possible = true;
        for _ in 0..limits::INSTANCES {
            let (before, mut solved_any) = (self.table.progress(), false);
            for mut obligation in self.obligations.split_off(first) {
                if !obligation.waits_for.is_empty()
                    && !obligation.waits_for.iter().any(|&var| self.table.is_bound(var))
                {
                    self.obligations.push(obligation);
                    continue;
                }
                match self.attempt(&obligation.goal, obligation.span) {
                    Outcome::Solved => solved_any = true,
                    Outcome::Impossible if self.trials > 0 => return false,
                    Outcome::Impossible => {
                        possible = false;
                        self.explain(&obligation.goal, obligation.span);
                    }
                    Outcome::Undecided => {
                        obligation.waits_for = self.unknowns(obligation.goal.inputs());
                        self.obligations.push(obligation);
                    }
                }
            }
            if !solved_any && self.table.progress() == before {
                break;
            }
        }
        possible
    }

    fn unknowns(&self, types: &[Ty]) -> Vec<usize> {
        let mut found = Vec::new();
        types.iter().for_each(|ty| self.table.unknowns(ty, &mut found));
        found
    }

    fn attempt(&mut self, goal: &Goal, span: Span) -> Outcome {
        let (goal, projection) = match goal {
            Goal::Operates(operation) => return self.operate(operation, span),
            Goal::Returns(instance, ty) => return self.reveal_result(instance, ty, span),
            Goal::Implements(goal) => (goal, None),
            Goal::Projects(goal, name, ty) => (goal, Some((name, ty))),
        };
        if goal.args.iter().any(|arg| self.table.shallow(arg) == Ty::Error) {
            if let Some((_, ty)) = projection {
                self.table.unify(ty, &Ty::Error);
            }
            return Outcome::Solved;
        }
        if self.waits_for_use(goal) {
            return Outcome::Undecided;
        }
        let chosen = match self.select(goal) {
            Selection::One(chosen) => chosen,
            Selection::Assumed(args, types) => {
                let own = |name: &Name| types.iter().find(|it| it.0 == *name).map(|it| &it.1);
                let projected = projection.and_then(|(name, ty)| Some((own(name)?, ty)));
                let mut pairs = args.iter().zip(&goal.args).chain(projected);
                let fits = pairs.all(|(a, b)| self.table.unify(a, b));
                return if fits { Outcome::Solved } else { Outcome::Impossible };
            }
            Selection::None => return Outcome::Impossible,
            Selection::Undecided => return Outcome::Undecided,
        };
        if projection.is_none() && self.unknowns(&goal.args).is_empty() {
            return Outcome::Solved;
        }
        let with_defaults: Vec<_> = goal.args.iter().map(|it| self.table.defaulted(it)).collect();
        let Some(args) = self.apply(&chosen, goal, span) else { return Outcome::Impossible };
        self.note_decided_literals(goal, with_defaults, span);
        let Some((name, ty)) = projection else { return Outcome::Solved };
        let Some((_, written)) = chosen.types.iter().find(|(own, _)| own == name) else {
            return Outcome::Impossible;
        };
        let found = self.ty(written, Env::new(&chosen.generics, &args));
        if self.table.unify(ty, &found) { Outcome::Solved } else { Outcome::Impossible }
    }

    fn reveal_result(&mut self, instance: &Instance, ty: &Ty, span: Span) -> Outcome {
        if !self.unknowns(&instance.args).is_empty() {
            return Outcome::Undecided;
        }
        let args = instance.args.iter().map(|arg| self.table.resolve(arg)).collect();
        let callee = super::dispatch(self.cx, &Instance { args, ..instance.clone() }, span);
        let typed = callee.and_then(|callee| super::check(self.cx, &callee, span));
        let result = typed.as_ref().map_or(&Ty::Error, |typed| &typed.result);
        result.find_marked_types(&mut self.cx.revealed.borrow_mut());
        self.equate(span, ty, result);
        Outcome::Solved
    }

    fn explain(&mut self, goal: &Goal, span: Span) {
        let (Goal::Implements(of) | Goal::Projects(of, ..)) = goal else { return };
        if let Goal::Projects(_, name, ty) = goal
            && !self.table.unify(ty, &Ty::Error)
        {
            self.ill_typed(span, format!("kernelgraph finds another `{name}` here"));
        }
        if !self.may_hold(of) {
            self.missing_impl(of, span);
        } else if !of.args.iter().any(|arg| self.table.resolve(arg).has_error()) {
            self.ill_typed(span, "kernelgraph finds that the types here do not agree");
        }
    }

    /// Runs `attempt`, solves what it asks for, and undoes it all. Returns whether it can work.
    pub(super) fn trial(&mut self, attempt: impl FnOnce(&mut Self) -> bool) -> bool {
        if self.trials >= limits::BOUND_DEPTH {
            return false;
        }
        let (snapshot, obligations) = (self.table.snapshot(), self.obligations.len());
        self.trials += 1;
        let possible = attempt(self) && self.solve_from(obligations);
        self.trials -= 1;
        self.obligations.truncate(obligations);
        self.table.undo(snapshot);
        possible
    }

    pub(super) fn may_hold(&mut self, goal: &TraitGoal) -> bool {
        !matches!(self.select(goal), Selection::None)
    }

    fn select(&mut self, goal: &TraitGoal) -> Selection {
        if self.table.unknown(&goal.args[0]) == Some(VarKind::Any) {
            return Selection::Undecided;
        }
        let (cx, subject) = (self.cx, self.table.shallow(&goal.args[0]));
        if let Some(assumed) = self.select_assumed(goal) {
            return assumed;
        }
        let is_concrete = self.unknowns(&goal.args).is_empty();
        // The library derives `+=` from `+`, which holds for none of the user's types.
        let needs_users_impl = cx.as_trait(goal.of).is_some_and(|it| it.name.ends_with("Assign"))
            && goal.args.iter().any(|arg| self.table.resolve(arg).has_marked_type());
        let mut selection = Selection::None;
        let args: Vec<_> = goal.args.iter().map(|arg| self.table.shallow(arg)).collect();
        let is_open = args.iter().any(|arg| self.table.unknown(arg) == Some(VarKind::Any));
        let candidates = cx.impls_for(goal.of, &args, is_open);
        for candidate in candidates.filter(|it| might_be(cx, &it.self_type, &subject)) {
            if needs_users_impl && candidate.item.is_none() {
                continue;
            }
            if self.trial(|this| this.apply(candidate, goal, None).is_some()) {
                if !matches!(selection, Selection::None) {
                    return Selection::Undecided;
                }
                selection = Selection::One(candidate.clone());
                // Only the library's impls overlap, and there the first wins.
                if is_concrete {
                    break;
                }
            }
        }
        selection
    }

    /// As in rustc, a bound that fits comes before any `impl`.
    fn select_assumed(&mut self, goal: &TraitGoal) -> Option<Selection> {
        let assumptions = self.cx.assumptions.borrow();
        let mut fitting = assumptions.bounds.iter().filter(|assumed| {
            let snapshot = self.table.snapshot();
            let fits = assumed.of == goal.of
                && assumed.args.iter().zip(&goal.args).all(|(a, b)| self.table.unify(a, b));
            self.table.undo(snapshot);
            fits
        });
        let first = fitting.next()?;
        Some(match fitting.next() {
            None => Selection::Assumed(first.args.clone(), first.types.clone()),
            Some(_) => Selection::Undecided,
        })
    }

    /// Unifies the goal with the `impl`'s header, and gives the `impl`'s arguments.
    fn apply(&mut self, chosen: &Impl, goal: &TraitGoal, span: Span) -> Option<Vec<Ty>> {
        let args = self.arguments(&chosen.generics, Vec::new(), &[], Env::EMPTY, false);
        let env = Env::new(&chosen.generics, &args);
        let subject = self.ty(&chosen.self_type, env);
        let header = self.trait_goal(subject, chosen.implements.as_ref()?, env)?;
        if chosen.item.is_some() && header.args.iter().any(|it| self.stands_for_several(it)) {
            return None;
        }
        for (written, wanted) in header.args.iter().zip(&goal.args) {
            if written.has_error() || !self.table.unify(written, wanted) {
                return None;
            }
        }
        self.require_all(&chosen.generics, env, span);
        Some(args)
    }

    /// Whether a type that the user has written holds one that several of std's share, such as
    /// `Chunks` and `Windows`. An impl for it could be taken for that of another, and so is not seen.
    pub(super) fn stands_for_several(&self, written: &Ty) -> bool {
        matches!(
            self.cx.builtin_name(written),
            Some("Parts" | "Cloned" | "Flatten" | "ConversionError")
        ) || written.parts().any(|part| self.stands_for_several(part))
    }

    pub(super) fn implementation(&mut self, of: DefId, member: &Instance) -> Option<Instance> {
        let (trait_args, own_args) = member.args.split_at(member.function.outer.params.len());
        let goal = TraitGoal { of, args: trait_args.to_vec() };
        let Selection::One(chosen) = self.select(&goal) else {
            self.missing_impl(&goal, None);
            return None;
        };
        let args = self.apply(&chosen, &goal, None)?;
        self.settle();
        if chosen.item.is_some() && !chosen.generics.has_only_known_bounds() {
            let args = args.iter().map(|arg| self.table.resolve(arg)).collect();
            self.cx.unproved_impls.borrow_mut().push((chosen.clone(), args, self.caller));
        }
        let has_mask = |ty: &Ty| self.cx.has_twin_mask(&self.table.resolve(ty));
        if chosen.item.is_some() && goal.args.iter().any(has_mask) && !args.iter().any(has_mask) {
            self.cx.impls_for_masks.borrow_mut().push((of, goal.args.clone(), self.caller));
        }
        let name = &member.function.name;
        match chosen.members.iter().find(|it| it.name == *name) {
            Some(function) => {
                let args =
                    args.iter().map(|arg| self.table.resolve(arg)).chain(own_args.iter().cloned());
                let found = Instance { function: function.clone(), args: args.collect() };
                (chosen.item.is_none() || self.keeps_signature(member, &found)).then_some(found)
            }
            None if member.function.body.is_some() => Some(member.clone()),
            None => {
                let subject = self.describe(&goal.args[0]);
                let message = format!(
                    "a kernel has no `{name}` for `{subject}`; write what it does in a `#[gpu]` \
                     helper"
                );
                self.refuse(None, message);
                None
            }
        }
    }
}

/// A quick test that spares most trials.
pub(super) fn might_be(cx: &crate::front::context::Context, written: &Type, ty: &Ty) -> bool {
    match (&*written.kind, ty) {
        (TypeKind::Refused(_), _) => false,
        (TypeKind::Scalar(a), Ty::Scalar(b)) => a == b,
        (TypeKind::Def(a, _), Ty::Adt(b, _)) if a == b => true,
        (TypeKind::Def(DefId::U128 | DefId::I128, _), Ty::Var(_)) => true,
        (TypeKind::Def(def, _), _) => !matches!(cx.def(*def), Def::Adt(_)),
        (TypeKind::Tuple(a), Ty::Tuple(b)) => a.len() == b.len(),
        (TypeKind::Scalar(_), Ty::Var(_))
        | (TypeKind::Text, Ty::Text)
        | (TypeKind::Array(..), Ty::Array(..))
        | (TypeKind::Slice(_), Ty::Slice(_))
        | (TypeKind::Ref { .. }, Ty::Ref(..)) => true,
        (
            TypeKind::Scalar(_)
            | TypeKind::Text
            | TypeKind::Tuple(_)
            | TypeKind::Array(..)
            | TypeKind::Slice(_)
            | TypeKind::Ref { .. },
            _,
        ) => false,
        _ => true,
    }
}

//! Finds the method or the associated item of a name, in the order in which rustc looks.
//!
//! Where a review has made the choice, it stands: rustc too chooses once for all instances.

use super::Inference;
use super::deref::MOST_DEREFS;
use super::goal::Env;
use super::solve::might_be;
use crate::front::ast::*;
use crate::front::context::{Adjustment, Decision, MemberDecision};
use crate::front::ty::Ty;
use crate::program::claims::ReceiverForm;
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
pub type Found = (Rc<Function>, Vec<Ty>);

/// Each way to try a receiver, and whether it borrows mutably.
const FORMS: [(ReceiverForm, Option<bool>); 3] = [
    (ReceiverForm::Value, None),
    (ReceiverForm::Borrowed, Some(false)),
    (ReceiverForm::BorrowedMutably, Some(true)),
];

impl Inference<'_> {
    /// Finds what `owner::name` is, or reports that there is none.
    pub(super) fn associated_item(
        &mut self,
        expr: &Expr,
        name: &Name,
        owner: &Ty,
    ) -> Option<Found> {
        let (candidates, reach) = (self.candidates(expr, name), Reach::Owner(owner));
        let Some(found) = self.member(name, &candidates, reach, expr.span) else {
            self.no_member(expr.span, name, owner);
            return None;
        };
        let decision = self.decision(expr, &found, reach);
        self.accept(decision);
        Some(found)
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
        if let Some(lent) = self.unknown_loan(&declared) {
            self.known(receiver.span, &lent);
        }
        let mut candidates = self.candidates(expr, name);
        candidates.retain(|it| it.has_receiver);
        // rustc sees only a generic parameter's bounds, whatever else the argument offers.
        let mut preferred = Vec::new();
        if !self.in_library && self.leads_to_instantiated(&declared) {
            preferred.extend(candidates.iter().filter(|it| self.is_promised(it)).cloned());
        }
        // Only a review can confirm that a trait is imported, so any other comes first.
        if preferred.is_empty()
            && !self.is_review
            && candidates.iter().any(|it| self.needs_import(it))
        {
            preferred.extend(candidates.iter().filter(|it| !self.needs_import(it)).cloned());
        }
        let mut search = |among| self.search(expr, name, among, receiver, &declared);
        let found = match &preferred[..] {
            [] => search(&candidates),
            _ => search(&preferred).or_else(|_| search(&candidates)),
        };
        match found {
            Ok((found, adjustment, decision)) => {
                self.adjustments.insert(receiver.id, adjustment);
                self.accept(decision);
                self.item(expr, found, written)
            }
            Err(last) => self.no_member(expr.span, name, &last),
        }
    }

    fn candidates(&self, expr: &Expr, name: &Name) -> Vec<Rc<Function>> {
        let mut candidates = self.cx.members(name);
        // As in std's generic code, the user's methods are reached only through the library's traits.
        candidates.retain(|it| it.in_library || !self.in_library);
        if let Some(choice) = self.confirmed.get(&expr.id) {
            candidates.retain(|it| self.cx.owner_key(it) == choice.owner);
        }
        candidates
    }

    /// Whether it is the argument of a generic parameter, behind any number of references.
    fn leads_to_instantiated(&self, ty: &Ty) -> bool {
        match self.table.shallow(ty) {
            Ty::Parameter(_) => false,
            _ if self.table.is_generic(ty) => true,
            Ty::Ref(_, to) => self.leads_to_instantiated(&to),
            _ => false,
        }
    }

    fn is_promised(&self, member: &Function) -> bool {
        matches!(member.owner, Owner::Trait(of) if self.is_bound_by(of))
    }

    /// Tries the receiver and all that it leads to. The error is the last type that was tried.
    fn search(
        &mut self,
        call: &Expr,
        name: &Name,
        candidates: &[Rc<Function>],
        receiver: &Expr,
        declared: &Ty,
    ) -> Result<(Found, Adjustment, MemberDecision), Ty> {
        let only_attempt = self.confirmed.get(&call.id).map(|choice| choice.attempt);
        let (mut step, mut derefs, mut receivers) = (declared.clone(), 0, Vec::new());
        loop {
            let shape = self.known(receiver.span, &step);
            if shape == Ty::Error {
                return Err(Ty::Error);
            }
            receivers.push(step.clone());
            for (attempt, (form, borrow)) in ((receivers.len() - 1) * FORMS.len()..).zip(FORMS) {
                let is_unsized = borrow.is_none() && matches!(shape, Ty::Slice(_));
                if is_unsized || only_attempt.is_some_and(|only| only != attempt) {
                    continue;
                }
                let adjusted = match borrow {
                    Some(mutable) => Ty::reference(mutable, step.clone()),
                    None => step.clone(),
                };
                let reach = Reach::Receiver(&adjusted);
                let Some(found) = self.member(name, candidates, reach, call.span) else { continue };
                // An iterator that may be used again is stepped through `&mut`, and left part-used.
                let outlives = receiver.is_place() && !self.in_library;
                let is_lent = matches!(self.table.shallow(&adjusted), Ty::Ref(true, _));
                if !found.0.hints.consumes || !outlives || is_lent {
                    let decision =
                        MemberDecision { receivers, form, ..self.decision(call, &found, reach) };
                    return Ok((found, Adjustment { derefs, borrow }, decision));
                }
            }
            step = match shape {
                Ty::Ref(_, to) => {
                    derefs += 1;
                    (*to).clone()
                }
                Ty::Array(element, _) => Ty::Slice(element),
                _ if derefs < MOST_DEREFS
                    && let Some(target) = self.overloaded_deref(&step, receiver.span) =>
                {
                    derefs += 1;
                    target
                }
                _ => return Err(step),
            };
        }
    }

    fn decision(&self, expr: &Expr, (function, args): &Found, reach: Reach) -> MemberDecision {
        let subject = self.subject(function, reach).unwrap_or(Ty::Error);
        MemberDecision {
            node: expr.id,
            span: expr.span,
            function: function.clone(),
            on_parameter: self.table.is_generic(&subject),
            subject,
            owner_args: args.clone(),
            receivers: Vec::new(),
            form: ReceiverForm::Value,
            is_confirmed: self.confirmed.contains_key(&expr.id),
        }
    }

    /// Records the decision, or refuses it if nothing could confirm it.
    fn accept(&mut self, decision: MemberDecision) {
        let is_instance = !matches!(self.table.shallow(&decision.subject), Ty::Parameter(_));
        if decision.on_parameter
            && is_instance
            && !decision.is_confirmed
            && !self.is_promised(&decision.function)
        {
            let name = &decision.function.name;
            if let Some(bound) = self.env.unmarked_bound() {
                let message = format!(
                    "`{name}` may come from the bound `{bound}`, which is not marked; put `#[gpu]` \
                     on that trait and its impls if they are yours, or else use a trait of your own"
                );
                self.refuse(decision.span, message);
            } else if self.decisions.is_some() && !self.is_review && !self.may_follow(&decision) {
                let message = format!(
                    "no bound that a kernel knows gives this type `{name}`; put `#[gpu]` on the \
                     trait that does and on its impls if they are yours, or else add a bound"
                );
                self.refuse(decision.span, message);
            }
        }
        self.decide(Decision::Member(decision));
    }

    /// The best of the candidates that can be reached in this way.
    fn member(
        &mut self,
        name: &Name,
        candidates: &[Rc<Function>],
        reach: Reach,
        span: Span,
    ) -> Option<Found> {
        let mut fitting = Vec::new();
        for candidate in candidates {
            if let Some(subject) = self.subject(candidate, reach)
                && self.fits(candidate, &subject, reach)
                && !self.is_unlikely(candidate, &subject, span)
            {
                fitting.push((self.rank(candidate, &subject), candidate));
            }
        }
        let &(rank, best) = fitting.iter().min_by_key(|it| it.0)?;
        let ties = |it: &(u8, &Rc<Function>)| it.0 == rank && !Rc::ptr_eq(it.1, best);
        if fitting.iter().any(|it| ties(it) && !it.1.in_library) {
            let message = format!(
                "more than one trait offers `{name}` here; name the one that is meant: \
                 `Trait::{name}(..)`"
            );
            self.refuse(span, message);
        }
        Some((best.clone(), self.reach(best, reach)?))
    }

    fn fits(&mut self, candidate: &Function, subject: &Ty, reach: Reach) -> bool {
        let is_possible = match &candidate.owner {
            Owner::Trait(of) if self.lacks_operator(*of, subject) => false,
            Owner::Trait(of) => {
                self.in_library || self.cx.as_trait(*of).is_none_or(|it| it.visible)
            }
            Owner::Impl(_) if self.table.is_generic(subject) && !candidate.in_library => false,
            Owner::Impl(owner) => might_be(self.cx, owner, &self.table.shallow(subject)),
            Owner::None => true,
        };
        is_possible
            && self.trial(|this| {
                let Some(args) = this.reach(candidate, reach) else { return false };
                this.require_all(&candidate.outer, Env::new(&candidate.outer, &args), None);
                true
            })
    }

    /// The library's operators are for whole families, and a trial cannot rule all of those out.
    fn lacks_operator(&self, of: DefId, subject: &Ty) -> bool {
        let subject = self.table.shallow(subject);
        let referent =
            if let Ty::Ref(_, to) = &subject { self.table.shallow(to) } else { subject.clone() };
        let is_operator = |it: &Trait| {
            it.name.ends_with("Assign") || it.types.iter().any(|name| &**name == "Output")
        };
        matches!(referent, Ty::Adt(DefId::User(_), _))
            && of.is_library()
            && self.cx.as_trait(of).is_some_and(is_operator)
            && !self.cx.user.impls(of).iter().any(|it| might_be(self.cx, &it.self_type, &subject))
            && !self
                .cx
                .assumptions
                .borrow()
                .bounds
                .iter()
                .any(|it| it.of == of && it.args[0] == subject)
    }

    /// The lowest wins. Inherent members come before those of traits, except on a generic parameter.
    fn rank(&self, member: &Function, subject: &Ty) -> u8 {
        let on_parameter = self.table.is_generic(subject);
        match member.owner {
            Owner::Trait(of) if on_parameter && self.is_bound_by(of) => 0,
            // Only a binding such as `Item = f32` could make this one right.
            Owner::Impl(_) if on_parameter && !self.in_library => 3,
            Owner::Impl(_) | Owner::None => 1,
            // It is seldom in scope, and users give their own traits its names.
            Owner::Trait(_) if self.needs_import(member) => 3,
            Owner::Trait(_) => 2,
        }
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
        let is_hidden = !candidate.in_library
            && matches!(candidate.owner, Owner::Impl(_))
            && self.stands_for_several(&owner);
        (!owner.has_error() && !is_hidden && self.table.unify(&owner, &subject)).then_some(args)
    }

    /// Whether a bound of the function being checked names the trait, or one built on it.
    pub(super) fn is_bound_by(&self, wanted: DefId) -> bool {
        let named = |(_, bound): &(Type, Bound)| match bound {
            Bound::Trait(of) => Some(of.def),
            Bound::Callable(_) | Bound::Unknown(_) => None,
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

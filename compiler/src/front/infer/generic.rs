//! Infers a function as rustc does: once, with its generic parameters left open.
//!
//! Only a review does this. Each parameter becomes a type that has its bounds and nothing else.

use super::goal::{Env, TraitGoal};
use super::{Inference, Purpose, check_body};
use crate::front::assumptions::{Assumption, OpenName};
use crate::front::ast::*;
use crate::front::context::{Context, Typed};
use crate::front::limits;
use crate::front::ty::{Instance, Ty};
use crate::program::claims::{SELF_PARAMETER, anonymous_parameter};
use std::rc::Rc;

/// What std's traits build on, where the library leaves that out or lacks the trait.
///
/// A trait's own row follows those that imply it.
pub(super) const IMPLIED: [(&str, &str); 6] = [
    ("Hash", "Hash"),
    ("Copy", "Clone"),
    ("Pod", "Clone"),
    ("Eq", "PartialEq"),
    ("Ord", "PartialOrd"),
    ("PartialOrd", "PartialEq"),
];

/// What an unmarked bound is taken to imply. Each use is then confirmed.
const GUESSED: &str = "Clone Default Ord Add Sub Mul Div Rem Neg Not BitAnd BitOr BitXor \
                       AddAssign SubAssign MulAssign DivAssign";

/// `None` if its bounds cannot be worked out.
pub fn check_generically(cx: &Context, function: &Rc<Function>) -> Option<Typed> {
    let errors = cx.error_count();
    cx.assumptions.borrow_mut().bounds.clear();
    cx.revealed.borrow_mut().clear();
    let args = Inference::new(cx, None).open_parameters(function);
    let instance = Instance { function: function.clone(), args: args.into() };
    (cx.error_count() == errors).then(|| check_body(cx, &instance, None, Purpose::Review))
}

impl Inference<'_> {
    fn open_parameters(&mut self, function: &Function) -> Vec<Ty> {
        let bounds = || function.outer.bounds.iter().chain(&function.own.bounds);
        let (mut args, mut anonymous) = (Vec::new(), 0);
        for (index, param) in function.outer.params.iter().chain(&function.own.params).enumerate() {
            let name = match &*param.name {
                "Self" => SELF_PARAMETER.to_owned(),
                "" => {
                    anonymous += 1;
                    anonymous_parameter(anonymous - 1)
                }
                name => name.to_owned(),
            };
            // A closure's type is its signature, which its bound fills in below.
            let arg = if function.is_closure_parameter(index) {
                self.fresh()
            } else {
                self.cx.assumptions.borrow_mut().open(OpenName::Parameter(name))
            };
            if &*param.name == "Self" {
                self.assume_unknown(&arg, "Sized");
            }
            args.push(arg);
        }

        // The other bounds may mention the associated types that these bring.
        let comes_first = |(subject, bound): &&(Type, Bound)| {
            matches!((&*subject.kind, bound), (TypeKind::Generic(_), Bound::Trait(_)))
        };
        let (first, rest): (Vec<_>, Vec<_>) = bounds().partition(comes_first);
        let env = Env::of(function, &args);
        for (subject, bound) in first.into_iter().chain(rest) {
            let subject = self.ty(subject, env);
            self.assume_bound(&subject, bound, env, 0);
        }
        self.settle();
        args.iter().map(|arg| self.table.resolve(arg)).collect()
    }

    fn assume_bound(&mut self, subject: &Ty, bound: &Bound, env: Env, depth: usize) {
        match bound {
            Bound::Callable(signature) => {
                let signature = self.ty(signature, env);
                self.table.unify(subject, &signature);
            }
            Bound::Unknown(name) => self.assume_unknown(&self.table.resolve(subject), name),
            Bound::Trait(of) => {
                let Some(goal) = self.trait_goal(subject.clone(), of, env) else { return };
                self.assume(&goal, depth);
                for (name, ty) in &of.bindings {
                    let ty = self.ty(ty, env);
                    if let Some(declaring) = self.supertrait_with(goal.clone(), name, 0) {
                        self.assume_type(&declaring, name, &ty);
                    }
                }
                if goal.of == self.cx.builtin("IntoIterator") {
                    self.assume_iterator_of(goal, depth);
                }
            }
        }
    }

    /// std declares that an `IntoIter` is an iterator of the same items.
    fn assume_iterator_of(&mut self, goal: TraitGoal, depth: usize) {
        let [iterator, item] =
            ["IntoIter", "Item"].map(|name| self.project(goal.clone(), &name.into(), None));
        let goal = TraitGoal { of: self.cx.builtin("Iterator"), args: vec![iterator] };
        if self.assume(&goal, depth + 1) {
            self.assume_type(&goal, &"Item".into(), &item);
        }
    }

    /// Assumes the goal and all that its trait builds on. Says whether that is news.
    fn assume(&mut self, goal: &TraitGoal, depth: usize) -> bool {
        let (cx, args) = (self.cx, self.resolve_all(&goal.args));
        // For known types, the impl tells more than the bound does.
        if !args.iter().any(Ty::has_parameter) {
            return false;
        }
        let Some(declared) = cx.as_trait(goal.of) else { return false };
        let is_known = |it: &Assumption| it.of == goal.of && it.args == args;
        if depth > limits::BOUND_DEPTH || cx.assumptions.borrow().bounds.iter().any(is_known) {
            return false;
        }
        {
            let mut assumptions = cx.assumptions.borrow_mut();
            let open = |name: &Name| {
                (
                    name.clone(),
                    assumptions.open(OpenName::Associated(args[0].clone(), name.clone())),
                )
            };
            let types = declared.types.iter().map(open).collect();
            assumptions.bounds.push(Assumption { of: goal.of, args: args.clone(), types });
        }
        // The first is the trait itself.
        for (subject, bound) in &declared.generics.bounds[1..] {
            if let TypeKind::Generic(0) = *subject.kind {
                self.assume_bound(&args[0], bound, Env::new(&declared.generics, &args), depth + 1);
            }
        }
        // An associated type may be bound by its own trait, and so on for ever.
        if !matches!(args[0], Ty::Parameter(at) if cx.assumptions.borrow().is_associated(at)) {
            for (name, bound) in &declared.type_bounds {
                let ty = self.project(goal.clone(), name, None);
                self.assume_bound(&ty, bound, Env::new(&declared.generics, &args), depth + 1);
            }
        }
        if goal.of.is_library() {
            self.assume_implied(&args[0], &declared.name);
        }
        true
    }

    fn assume_type(&mut self, goal: &TraitGoal, name: &Name, ty: &Ty) {
        let (args, ty) = (self.resolve_all(&goal.args), self.table.resolve(ty));
        let mut assumptions = self.cx.assumptions.borrow_mut();
        let known = assumptions.bounds.iter_mut().filter(|it| it.of == goal.of && it.args == args);
        for (_, open) in known.flat_map(|it| &mut it.types).filter(|it| it.0 == *name) {
            *open = ty.clone();
        }
    }

    fn assume_implied(&mut self, subject: &Ty, name: &str) {
        for (_, implied) in IMPLIED.iter().filter(|it| it.0 == name) {
            self.assume_plainly(subject, self.cx.builtin(implied));
        }
    }

    /// Assumes the trait with `subject` for each of its arguments, and for its `Output`.
    fn assume_plainly(&mut self, subject: &Ty, of: DefId) {
        let count = self.cx.as_trait(of).map_or(1, |it| it.generics.params.len());
        let goal = TraitGoal { of, args: vec![subject.clone(); count] };
        if self.assume(&goal, 0) {
            self.assume_type(&goal, &"Output".into(), subject);
        }
    }

    fn assume_unknown(&mut self, subject: &Ty, name: &str) {
        let &Ty::Parameter(index) = subject else { return };
        let cx = self.cx;
        self.assume_implied(subject, name);
        // `Sized` goes without saying, so whoever mentions it means `?Sized`.
        if name == "Sized" {
            cx.assumptions.borrow_mut().parameter_mut(index).may_be_unsized = true;
        }
        if Bound::hides_nothing(name) || cx.assumptions.borrow().parameter(index).is_guessed {
            return;
        }
        cx.assumptions.borrow_mut().parameter_mut(index).is_guessed = true;
        let builtins = GUESSED.split_whitespace().map(|name| cx.builtin(name));
        for of in builtins.chain(cx.user.traits_without_parameters()) {
            self.assume_plainly(subject, of);
        }
    }

    fn resolve_all(&mut self, types: &[Ty]) -> Vec<Ty> {
        self.solve();
        types.iter().map(|ty| self.table.resolve(ty)).collect()
    }
}

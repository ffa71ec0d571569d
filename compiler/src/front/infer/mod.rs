//! Type inference, one instance at a time, by rustc's rules.
//!
//! rustc also checks the user's code, so this stage need not reject every wrong program. It must
//! agree with rustc on every right one, or refuse it.

mod advice;
mod calls;
mod depth;
mod deref;
mod exprs;
mod generic;
mod goal;
mod implied;
mod imported;
mod lending;
mod literals;
mod members;
mod operators;
mod overrides;
mod paths;
mod patterns;
mod signatures;
mod solve;
mod table;
mod types;

pub use generic::check_generically;
pub use overrides::has_own_clone;

use super::ast::*;
use super::context::{Adjustment, Context, Decision, MemberDecision, Referent, Typed};
use super::limits;
use super::ty::{Instance, Ty};
use crate::program::claims::Choice;
use goal::{Env, TraitGoal};
use solve::Obligation;
use std::collections::HashMap;
use std::rc::Rc;
use table::{Table, VarKind};

struct Inference<'a> {
    cx: &'a Context<'a>,
    table: Table,
    obligations: Vec<Obligation>,
    /// How many trials enclose this point. Within one, nothing is reported.
    trials: usize,
    /// Where to report what has no span: the user's call of this library function.
    caller: Span,
    in_library: bool,
    is_review: bool,
    /// Nothing but impls is left to decide what a value is lent as.
    is_pressed: bool,
    /// The generic parameters of the function being checked.
    env: Env<'a>,
    types: Vec<Ty>,
    variables: Vec<Ty>,
    mutable: Vec<bool>,
    /// The type of each jump target, and whether a break to it was seen.
    exits: Vec<(Ty, bool)>,
    targets: HashMap<NodeId, Referent>,
    adjustments: HashMap<NodeId, Adjustment>,
    assigning_calls: Vec<NodeId>,
    /// Control cannot reach this point.
    diverges: bool,
    /// A type in it was already in error.
    tainted: bool,
    unchecked: Vec<literals::Unchecked>,
    /// The user's types that it makes.
    constructed: Vec<(Ty, Span)>,
    /// It holds something that no kernel can.
    is_refused: bool,
    /// What a review has chosen for this function.
    confirmed: HashMap<NodeId, &'a Choice>,
    /// `None` outside the user's functions.
    decisions: Option<Vec<Decision>>,
}

/// Checks the instance once, and remembers the answer. `None` means that its own types depend on it.
pub fn check(cx: &Context, instance: &Instance, caller: Span) -> Option<Rc<Typed>> {
    if let Some(known) = cx.typed.borrow().get(instance) {
        if known.is_none() {
            cx.refuse(
                caller,
                format!(
                    "`{}` depends on itself; a kernel has no recursion, so use a loop",
                    instance.function.name
                ),
            );
        }
        return known.clone();
    }
    if cx.typed.borrow().len() >= limits::INSTANCES {
        cx.refuse(
            None,
            format!(
                "this kernel needs more than {} instances of functions; split it",
                limits::INSTANCES
            ),
        );
        return None;
    }
    cx.typed.borrow_mut().insert(instance.clone(), None);
    let typed =
        Rc::new(cx.depth.in_function(|| check_body(cx, instance, caller, Purpose::Instance)));
    cx.typed.borrow_mut().insert(instance.clone(), Some(typed.clone()));
    Some(typed)
}

#[derive(PartialEq)]
enum Purpose {
    Instance,
    Review,
}

fn check_body(cx: &Context, instance: &Instance, caller: Span, purpose: Purpose) -> Typed {
    let (function, errors) = (&*instance.function, cx.error_count());
    let as_written =
        |arg: &Ty| if function.in_library { arg.clone() } else { Ty::Generic(arg.clone().into()) };
    let args: Vec<_> = instance.args.iter().map(as_written).collect();
    let mut this = Inference::new(cx, caller);
    this.in_library = function.in_library;
    this.is_review = purpose == Purpose::Review;
    this.env = Env::of(function, &args);
    this.types = vec![Ty::Error; function.node_count];
    this.variables = function.variables.iter().map(|_| this.fresh()).collect();
    this.mutable = function.variables.iter().map(|variable| variable.mutable).collect();
    this.exits = vec![(Ty::Error, false); function.target_count];
    if let Some(origin) = function.item.and_then(|item| cx.program().origin(item)) {
        let choices = origin.choices.iter().filter(|choice| *choice.function == *function.name);
        this.confirmed = choices.map(|choice| (choice.node, choice)).collect();
        this.decisions = Some(Vec::new());
    }

    let params: Vec<_> = function.params.iter().map(|(_, ty)| this.written(ty)).collect();
    for ((pattern, _), ty) in function.params.iter().zip(&params) {
        this.pattern(pattern, ty);
    }
    let result = this.written(&function.result);
    this.exits[FUNCTION_TARGET].0 = result.clone();
    if let Some(body) = &function.body {
        this.expect(body, &result);
    }
    this.solve();
    // What a mistake has left open must not pass for known, or claims would be made about it.
    if purpose == Purpose::Review && (this.tainted || cx.error_count() > errors) {
        this.table.give_up();
    }
    this.settle();
    if purpose == Purpose::Instance {
        this.refuse_unconfirmed_imports();
    }

    let table = &this.table;
    let resolve_all = |types: &[Ty]| types.iter().map(|ty| table.resolve(ty)).collect::<Vec<_>>();
    let resolve_target = |target| match target {
        Referent::Item(Instance { function, args }, span) => {
            Referent::Item(Instance { function, args: resolve_all(&args).into() }, span)
        }
        Referent::Number(value) => Referent::Number(table.resolve(&value)),
        variant @ Referent::Variant(_) => variant,
    };
    let resolve_decision = |decision| match decision {
        Decision::Member(member) => Decision::Member(MemberDecision {
            subject: table.resolve(&member.subject),
            owner_args: resolve_all(&member.owner_args),
            receivers: resolve_all(&member.receivers),
            ..member
        }),
        Decision::Named { item, args, meaning } => {
            Decision::Named { item, args: resolve_all(&args), meaning: table.resolve(&meaning) }
        }
        Decision::Field { span, owner, name } => {
            Decision::Field { span, owner: table.resolve(&owner), name }
        }
        Decision::NoIndex { span, owner, by } => {
            Decision::NoIndex { span, owner: table.resolve(&owner), by: table.resolve(&by) }
        }
        number @ Decision::OfNumber { .. } => number,
        Decision::Literal { span, of, args } => {
            Decision::Literal { span, of, args: resolve_all(&args) }
        }
    };
    let constructed = this.constructed.iter().map(|(ty, span)| (table.resolve(ty), *span));
    cx.constructed.borrow_mut().extend(constructed);
    Typed {
        instance: instance.clone(),
        types: resolve_all(&this.types),
        variables: resolve_all(&this.variables),
        params: resolve_all(&params),
        result: table.resolve(&result),
        targets: this
            .targets
            .into_iter()
            .map(|(node, target)| (node, resolve_target(target)))
            .collect(),
        adjustments: this.adjustments,
        assigning_calls: this.assigning_calls,
        broken: this.tainted || cx.error_count() > errors,
        is_refused: this.is_refused,
        decisions: this.decisions.into_iter().flatten().map(resolve_decision).collect(),
    }
}

/// The function that runs for this instance: for a trait's member, that of the selected `impl`.
pub fn dispatch(cx: &Context, instance: &Instance, caller: Span) -> Option<Instance> {
    let Owner::Trait(of) = instance.function.owner else { return Some(instance.clone()) };
    if let Some(known) = cx.dispatched.borrow().get(instance) {
        return known.clone();
    }
    let found = match overrides::objection(cx, of, instance) {
        Some(why) => {
            cx.refuse(caller, why);
            None
        }
        None => Inference::new(cx, caller).implementation(of, instance),
    };
    cx.dispatched.borrow_mut().insert(instance.clone(), found.clone());
    found
}

/// Written types, with `args` for the parameters of `generics`.
pub fn substitute<'t>(
    cx: &Context,
    types: impl IntoIterator<Item = &'t Type>,
    generics: &Generics,
    args: &[Ty],
) -> Vec<Ty> {
    let mut this = Inference::new(cx, None);
    let types: Vec<_> = types.into_iter().map(|ty| this.ty(ty, Env::new(generics, args))).collect();
    this.settle();
    let resolve = |ty| {
        let ty = this.if_small(ty, None);
        this.table.resolve(&ty)
    };
    types.into_iter().map(resolve).collect()
}

/// The instance of a function that these written arguments name.
pub fn instantiate(cx: &Context, function: &Rc<Function>, written: &[Type]) -> Instance {
    let mut this = Inference::new(cx, None);
    let args = this.arguments(&function.own, Vec::new(), written, this.env, false);
    this.settle();
    Instance {
        function: function.clone(),
        args: args.iter().map(|ty| this.table.resolve(ty)).collect(),
    }
}

/// What the type yields, if it is an iterator.
pub fn iterator_item(cx: &Context, ty: &Ty) -> Option<Ty> {
    let mut this = Inference::new(cx, None);
    let goal = TraitGoal { of: cx.builtin("Iterator"), args: vec![ty.clone()] };
    if !this.may_hold(&goal) {
        return None;
    }
    let item = this.project(goal, &"Item".into(), None);
    this.settle();
    Some(this.table.resolve(&item))
}

/// The `Referent` of the type's `Deref`.
pub fn deref_target(cx: &Context, ty: &Ty) -> Option<Ty> {
    let mut this = Inference::new(cx, None);
    let target = this.overloaded_deref(ty, None)?;
    this.settle();
    Some(this.table.resolve(&target))
}

/// Whether an `impl` for `owner`, with these parameters, applies to `ty`.
pub fn impl_fits(cx: &Context, generics: &Generics, owner: &Type, ty: &Ty) -> bool {
    Inference::new(cx, None).trial(|this| {
        let args = this.arguments(generics, Vec::new(), &[], Env::EMPTY, false);
        let env = Env::new(generics, &args);
        let owner = this.ty(owner, env);
        this.require_all(generics, env, None);
        !owner.has_error() && this.table.unify(&owner, ty)
    })
}

/// The value of a constant that stands among types.
pub fn constant(cx: &Context, value: &Type, ty: &Ty) -> Option<i128> {
    let mut this = Inference::new(cx, None);
    this.constant(value, ty, this.env).as_const()
}

impl<'a> Inference<'a> {
    fn new(cx: &'a Context<'a>, caller: Span) -> Self {
        Self {
            cx,
            table: Table::default(),
            obligations: Vec::new(),
            trials: 0,
            caller,
            in_library: false,
            is_review: false,
            is_pressed: false,
            env: Env::EMPTY,
            types: Vec::new(),
            variables: Vec::new(),
            mutable: Vec::new(),
            exits: Vec::new(),
            targets: HashMap::new(),
            adjustments: HashMap::new(),
            assigning_calls: Vec::new(),
            diverges: false,
            tainted: false,
            unchecked: Vec::new(),
            constructed: Vec::new(),
            is_refused: false,
            confirmed: HashMap::new(),
            decisions: None,
        }
    }

    fn fresh(&mut self) -> Ty {
        self.table.fresh(VarKind::Any)
    }

    /// A type written in the function being checked.
    fn written(&mut self, ty: &Type) -> Ty {
        self.ty(ty, self.env)
    }

    fn refuse(&mut self, span: Span, message: impl Into<String>) -> Ty {
        if self.trials == 0 {
            self.cx.refuse(span.or(self.caller), message);
        }
        Ty::Error
    }

    /// Refuses what no other marked item could put right.
    fn refuse_outright(&mut self, span: Span, message: impl Into<String>) -> Ty {
        self.is_refused |= self.trials == 0;
        self.refuse(span, message)
    }

    fn decide(&mut self, decision: Decision) {
        if let (Some(decisions), 0) = (&mut self.decisions, self.trials) {
            decisions.push(decision);
        }
    }

    /// Notes the arguments of a marked item, by which a path to it can be confirmed.
    fn decide_named(&mut self, def: DefId, args: &[Ty], meaning: &Ty) {
        if !def.is_library() || !self.in_library && def == self.cx.builtin("Result") {
            self.decide(Decision::Named {
                item: def,
                args: args.to_vec(),
                meaning: meaning.clone(),
            });
        }
    }

    fn ill_typed(&mut self, span: Span, message: impl Into<String>) -> Ty {
        if self.trials == 0 {
            self.cx.ill_typed(span.or(self.caller), message);
        }
        Ty::Error
    }

    fn describe(&self, ty: &Ty) -> String {
        self.cx.describe(&self.table.resolve(ty))
    }

    fn equate(&mut self, span: Span, expected: &Ty, found: &Ty) {
        if !self.table.unify(expected, found) {
            let (expected, found) = (self.describe(expected), self.describe(found));
            self.ill_typed(
                span,
                format!("kernelgraph expected `{expected}` here, and found `{found}`"),
            );
        }
    }

    /// The outermost form of a type that has to be known by now.
    fn known(&mut self, span: Span, ty: &Ty) -> Ty {
        if self.table.unknown(ty).is_some() {
            self.solve();
        }
        if self.table.unknown(ty) == Some(VarKind::Any) {
            self.assume_bounds();
        }
        if self.table.unknown(ty) == Some(VarKind::Any) {
            self.press_loans();
        }
        if self.table.unknown(ty) == Some(VarKind::Any) {
            self.table.unify(ty, &Ty::Error);
            return self
                .ill_typed(span, "kernelgraph cannot infer the type of this; write it down");
        }
        self.table.shallow(ty)
    }
}

//! Writes the graph that has the gradients' nodes: forwards, which leaves a tape of steps for each
//! loss, and then back along that tape.
//!
//! Every step is first recorded in the user's slots, and then renamed to where their old content is.

use super::slopes::{Back, Slopes, keep};
use super::tree::{self, Goal, Item, Loop, Node, request_of, rule_of, uses, whole};
use super::versions::{Names, Versions};
use super::{dispatches, integers, paths};
use crate::error::Result;
use crate::graph::Mark;
use crate::info::{Access, Precision};
use crate::recording::{Composite, Derivation, Op, Recorded, Recording, Renaming, SlotRef};
use crate::{Graph, Slot};
use std::rc::Rc;

/// What there is to do on the way back.
pub enum Step<'t> {
    Node(&'t Node<'t>, Names),
    Loop(&'t Loop<'t>, Names, Option<Rc<Checkpoints>>),
    /// The start of a pass, before which the loop's own roots had no part in the loss.
    Renewal(&'t Loop<'t>),
    /// A pass that ran only if the loop's flag was set.
    Gated(&'t Loop<'t>, Names, Vec<Step<'t>>),
}

/// What the way forward saved of a long loop.
pub struct Checkpoints {
    /// One number: how many stretches were begun.
    pub count: Slot<u32>,
    /// Each root of the state, with its content before each stretch.
    pub stores: Vec<(usize, Slot<u32>)>,
}

/// The steps so far for one goal.
pub struct Tape<'t> {
    pub goal: usize,
    pub steps: Vec<Step<'t>>,
}

/// Where a stretch of the way forward is recorded.
#[derive(Clone, Default)]
pub struct Scope {
    pub renaming: Renaming,
    /// The user's own nodes stand elsewhere.
    pub is_repeat: bool,
}

impl Scope {
    /// For nodes that the user did not record, and that need no renaming.
    pub fn repeat() -> Self {
        Self { is_repeat: true, ..Self::default() }
    }
}

pub struct Sweep<'t> {
    pub user: &'t Recording,
    pub g: Graph,
    pub versions: Versions,
    /// One for each goal.
    pub slopes: Vec<Slopes>,
    /// The user's call that new nodes are put down to. It never falls.
    pub call: usize,
}

pub fn differentiate(source: &Graph) -> Result<Graph> {
    let (user, capabilities) = (source.recording(), source.device().capabilities());
    user.check(&capabilities.graph_limits, |dispatch| capabilities.check(dispatch))?;
    let mut items = tree::read(source, &user, &mut 0)?;
    let (goals, mut slopes) = (tree::goals(&user, &items)?, Vec::new());
    for (number, goal) in goals.iter().enumerate() {
        let precisions = paths::mark(&user, &mut items, number, goal)?;
        integers::check(&user, &items, number, goal)?;
        slopes.push(Slopes { precisions, ..Slopes::default() });
    }

    let g = source.emptied();
    // Each loop claims its own as it is recorded.
    g.edit(|recording| recording.roots.iter_mut().for_each(|root| root.made_before = 0));
    let mut sweep = Sweep { user: &user, g, versions: Versions::default(), slopes, call: 0 };
    let mut tapes: Vec<_> = (0..goals.len()).map(|goal| Tape { goal, steps: Vec::new() }).collect();
    for (index, item) in items.iter().enumerate() {
        if let Item::Node(Node { recorded, .. }) = item
            && tapes.first().is_some_and(|tape| goals[tape.goal].item == index)
        {
            let tape = tapes.remove(0);
            sweep.reach_goal(&goals[tape.goal], tape, recorded)?;
        }
        sweep.forward(std::slice::from_ref(item), &Scope::default(), &mut tapes)?;
    }
    Ok(sweep.g)
}

impl<'t> Sweep<'t> {
    /// Records nodes that the user did not, on behalf of `cause`.
    pub fn derived<R>(&mut self, cause: &Recorded, record: impl FnOnce(&mut Self) -> R) -> R {
        let Mark { nodes, roots } = self.g.mark();
        let (result, call) = (record(self), self.call);
        self.g.edit(|recording| {
            for node in &mut recording.nodes[nodes..] {
                node.call = call;
                if !node.is_derived() {
                    (node.derivation, node.origin.location) =
                        (Derivation::Gradient, cause.origin.location);
                }
            }
            for root in &mut recording.roots[roots..] {
                root.origin.location = cause.origin.location;
            }
        });
        result
    }

    /// Records one of the user's nodes, or a repeat of it.
    pub fn push(&mut self, node: &Recorded, op: Op, scope: &Scope, from: Option<&Node>) {
        let derivation = match op {
            _ if !scope.is_repeat => Derivation::Recorded,
            Op::Dispatch(_) => Derivation::Mirrors(node.call),
            _ => Derivation::Gradient,
        };
        if !scope.is_repeat {
            self.call = node.call;
        }
        let (mark, origin, call) = (self.g.mark(), node.origin.clone(), self.call);
        let expansion = from.and_then(|it| it.expansion.clone());
        self.g.push(Recorded { op, origin, call, derivation, ..*node }, expansion);
        self.g.rename_since(mark, &scope.renaming);
    }

    pub fn forward(
        &mut self,
        items: &'t [Item<'t>],
        scope: &Scope,
        tapes: &mut [Tape<'t>],
    ) -> Result<()> {
        for item in items {
            match item {
                Item::Node(node) => self.forward_node(node, scope, tapes),
                Item::Loop(it) => self.forward_loop(it, scope, tapes)?,
            }
        }
        Ok(())
    }

    fn forward_node(&mut self, node: &'t Node<'t>, scope: &Scope, tapes: &mut [Tape<'t>]) {
        let (recorded, mut results) = (node.recorded, Vec::new());
        let reads_results = rule_of(&recorded.op).is_some_and(|rule| rule.reads_results);
        for tape in tapes {
            let names = self.versions.open(&scope.renaming);
            for (slot, access) in self.needs(node, tape.goal) {
                if reads_results && node.replaced.iter().any(|it| it.root == slot.root) {
                    results.push((names, slot));
                } else {
                    self.versions.will_read(names, slot, access != Access::Read);
                }
            }
            tape.steps.push(Step::Node(node, names));
        }
        // A gradient's slot is written by the nodes that go back. Its own node only holds its place.
        if request_of(&recorded.op).is_some() {
            let (op, scope) = (Op::Composite(Composite::default()), Scope::repeat());
            self.call = recorded.call;
            return self.push(recorded, op, &scope, Some(node));
        }
        self.before_writes(recorded, &uses(self.user, &recorded.op), scope);
        self.push(recorded, recorded.op.clone(), scope, Some(node));
        results.into_iter().for_each(|(names, slot)| self.versions.will_read(names, slot, false));
    }

    pub fn before_writes(&mut self, cause: &Recorded, uses: &[(SlotRef, Access)], scope: &Scope) {
        self.derived(cause, |this| {
            for &(slot, _) in uses.iter().filter(|it| it.1 != Access::Read) {
                this.versions.before_write(&this.g, scope.renaming.slot(slot));
            }
        });
    }

    /// The user's slots that a node's way back uses, which a trial shows.
    fn needs(&mut self, node: &Node, goal: usize) -> Vec<(SlotRef, Access)> {
        let (mark, mut trial) = (self.g.mark(), Slopes::default());
        std::mem::swap(&mut trial.precisions, &mut self.slopes[goal].precisions);
        node.replaced.iter().for_each(|slot| trial.owed.insert(slot));
        go_back(&mut Back { g: &self.g, slopes: &mut trial, wanted: node.wanted(goal) }, node);
        self.slopes[goal].precisions = trial.precisions;
        let all = self.g.take_back(mark).into_iter().flat_map(|it| uses(self.user, &it.op));
        all.filter(|(slot, _)| slot.root < self.user.roots.len()).collect()
    }

    fn reach_goal(&mut self, goal: &Goal, tape: Tape<'t>, first: &Recorded) -> Result<()> {
        let (number, request, user) = (tape.goal, goal.requests[0], self.user);
        let is_whole = |slot: SlotRef| slot.bytes() == whole(user, slot.root).bytes();
        // The slope of a whole root is summed in the very slot that the user was given.
        for request in goal.requests.iter().filter(|request| is_whole(request.x)) {
            self.slopes[number].roots.entry(request.x.root).or_insert(request.slope.root);
        }
        self.call = first.call;
        self.derived(first, |this| {
            let mut back = this.back(number);
            let one = match request.precision {
                Precision::F64 => bytemuck::bytes_of(&1.0_f64),
                _ => bytemuck::bytes_of(&1.0_f32),
            };
            if is_whole(request.loss) && !back.slopes.roots.contains_key(&request.loss.root) {
                // An upload takes no step of a run.
                back.slopes.roots.insert(request.loss.root, back.g.upload(one).erased().root);
                back.claim(request.loss);
            } else {
                back.give(request.loss, |g, slope| keep(g, g.upload(one).erased(), slope));
            }
        });
        self.backward(tape.steps, number)?;
        self.derived(first, |this| {
            for request in &goal.requests {
                let [x, slope] = [request.x, request.slope].map(|it| it.sized(it.len.into()));
                let found = this.back(number).slope(x);
                if found.root != slope.root {
                    keep(&this.g, found, slope);
                }
            }
        });
        Ok(())
    }

    pub fn back(&mut self, goal: usize) -> Back<'_> {
        Back { g: &self.g, slopes: &mut self.slopes[goal], wanted: &[] }
    }

    pub fn backward(&mut self, steps: Vec<Step<'t>>, goal: usize) -> Result<()> {
        for step in steps.into_iter().rev() {
            match step {
                Step::Node(node, names) => self.derived(node.recorded, |this| {
                    let (mark, renaming) = (this.g.mark(), this.versions.close(names));
                    go_back(&mut Back { wanted: node.wanted(goal), ..this.back(goal) }, node);
                    this.g.rename_since(mark, &renaming);
                }),
                Step::Renewal(it) => self.derived(it.begin, |this| {
                    let user = this.user;
                    it.own.iter().for_each(|&root| this.back(goal).clear(whole(user, root)));
                }),
                Step::Loop(it, names, checkpoints) => {
                    self.back_through_loop(it, names, checkpoints.as_deref(), goal)?;
                }
                Step::Gated(it, names, steps) => self.back_through_gate(it, names, steps, goal)?,
            }
        }
        Ok(())
    }
}

fn go_back(back: &mut Back, node: &Node) {
    match &node.recorded.op {
        _ if back.wanted.is_empty() => {}
        Op::Dispatch(dispatch) => return dispatches::go_back(back, node.recorded, dispatch),
        Op::Copy(ends) if ends[0].root == ends[1].root => {
            let share = back.copy_of_slope(ends[1]);
            back.clear(ends[1]);
            return back.add(ends[0], share);
        }
        Op::Copy(ends) => {
            let share = back.slope(ends[1]);
            back.add(ends[0], share);
        }
        op => (rule_of(op).expect("a call without one is an obstacle").back)(back),
    }
    node.replaced.iter().for_each(|&slot| back.clear(slot));
}

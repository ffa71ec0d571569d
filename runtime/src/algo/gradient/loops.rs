//! Goes back through a loop of `n` passes in memory for about `2 * sqrt(n)` of its states.
//!
//! On the way forward, its state is saved before each stretch of about `sqrt(n)` passes. On the way
//! back, a device loop takes the stretches from the last: it loads the state, runs the stretch again
//! unrolled, and goes back through that as through any other nodes. The passes that are left over
//! come first, and are the head. A short loop is all head.

use super::kernels::{CountCheckpoint, LoadCheckpoint, SaveCheckpoint};
use super::slopes::{keep, zeros};
use super::sweep::{Checkpoints, Scope, Step, Sweep, Tape};
use super::tree::{Item, Loop, uses, whole};
use super::versions::{Names, allow_gaps};
use crate::error::{Problem, Result};
use crate::info::Access;
use crate::ordering::distinct;
use crate::recording::{Op, RootSource, SlotRef};
use std::rc::Rc;

/// The most nodes that a graph may have with its gradients.
const MOST_NODES: usize = 1 << 18;

/// A loop of no more passes has no stretches.
const LONGEST_HEAD: u64 = 16;

/// `head + stretches * each` passes.
#[derive(Clone, Copy)]
struct Division {
    head: u64,
    stretches: u64,
    each: u64,
}

impl Division {
    fn of(passes: u64) -> Self {
        if passes <= LONGEST_HEAD {
            return Self { head: passes, stretches: 0, each: 0 };
        }
        // With no head, the body is recorded less often.
        let root = passes.isqrt();
        let mut near = (root / 2..=root).rev().take(1024);
        let each = near.find(|&each| passes.is_multiple_of(each)).unwrap_or(root);
        Self { head: passes % each, stretches: passes / each, each }
    }
}

impl<'t> Sweep<'t> {
    pub fn forward_loop(
        &mut self,
        it: &'t Loop<'t>,
        scope: &Scope,
        tapes: &mut [Tape<'t>],
    ) -> Result<()> {
        let (division, uses) = (Division::of(it.passes), it.uses(self.user));
        let (state, written) = (self.state_of(it), it.written(self.user));
        let mut steps = Vec::new();
        for tape in tapes {
            if !self.affects(it, tape.goal) {
                continue;
            }
            let names = self.versions.open(&scope.renaming);
            for root in distinct(uses.iter().map(|it| it.0.root).collect()) {
                let is_head_state = division.head > 0 && state.contains(&root);
                if is_head_state || !written.contains(&root) {
                    self.versions.will_read(names, whole(self.user, root), is_head_state);
                }
            }
            steps.push((tape, names));
        }
        if !steps.is_empty() {
            self.check_repeatable(it, division)?;
        }
        self.before_writes(it.begin, &uses, scope);
        let checkpoints = match !steps.is_empty() && division.stretches > 0 {
            true => Some(Rc::new(self.run_in_stretches(it, division, &state, scope)?)),
            false => self.run(it, it.passes, scope).map(|()| None)?,
        };
        for (tape, names) in steps {
            tape.steps.push(Step::Loop(it, names, checkpoints.clone()));
        }
        Ok(())
    }

    /// Whether a slope goes through the loop, or ends in it.
    fn affects(&self, it: &Loop, goal: usize) -> bool {
        let has_slope = |slot: &SlotRef| self.slopes[goal].precisions.contains_key(&slot.root);
        let mut affects = false;
        it.for_each_node(&mut |node| {
            affects |= !node.wanted(goal).is_empty() || node.replaced.iter().any(has_slope);
        });
        affects
    }

    /// The roots that one pass leaves for the next.
    fn state_of(&self, it: &Loop) -> Vec<usize> {
        let (mut state, mut seen) = (it.written(self.user), Vec::new());
        state.retain(|root| !it.own.contains(root));
        seen.extend(it.flag.map(|flag| flag.root));
        for item in &it.body {
            let (uses, replaced) = match item {
                Item::Node(node) => (uses(self.user, &node.recorded.op), &node.replaced[..]),
                Item::Loop(inner) => (inner.uses(self.user), &[][..]),
            };
            seen.extend(uses.iter().filter(|it| it.1 != Access::Overwrite).map(|it| it.0.root));
            for slot in replaced.iter().filter(|it| !seen.contains(&it.root) && !it.size().varies())
            {
                state.retain(|&root| {
                    root != slot.root || slot.bytes() != whole(self.user, root).bytes()
                });
            }
        }
        state
    }

    fn check_repeatable(&self, it: &Loop, division: Division) -> Result<()> {
        if division.each > MOST_NODES as u64 {
            return Err(self.too_large(it));
        }
        for (slot, access) in it.uses(self.user) {
            let root = &self.user.roots[slot.root];
            let advice = match root.source {
                _ if root.texture.is_some() && self.is_ever_written(slot.root) => {
                    "use a slot, or take the nodes that use it out of the loop"
                }
                RootSource::Input if access != Access::Read && it.own.contains(&slot.root) => {
                    "make that input before the loop"
                }
                _ => continue,
            };
            return Err(it
                .begin
                .origin
                .blame(Problem::CannotKeep { slot: root.describe(), advice }));
        }
        Ok(())
    }

    fn is_ever_written(&self, root: usize) -> bool {
        let mut bindings = self.user.nodes.iter().flat_map(|node| node.op.slots());
        bindings.any(|it| it.slot.root == root && it.access != Access::Read)
    }

    fn too_large(&self, it: &Loop) -> crate::Error {
        it.begin.origin.blame(Problem::GradientTooLarge { nodes: MOST_NODES })
    }

    /// Records a loop of the gradient's own round `body`.
    fn repeat(
        &mut self,
        it: &Loop,
        (passes, flag): (u64, Option<SlotRef>),
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let scope = Scope::repeat();
        self.push(it.begin, Op::BeginLoop { passes, flag }, &scope, None);
        body(self)?;
        self.push(it.end, Op::EndLoop, &scope, None);
        Ok(())
    }

    /// Records the loop as it stands, but for its number of passes.
    fn run(&mut self, it: &'t Loop<'t>, passes: u64, scope: &Scope) -> Result<()> {
        self.push(it.begin, Op::BeginLoop { passes, flag: it.flag }, scope, None);
        for &root in &it.own {
            self.g.edit(|it| it.roots[scope.renaming.root(root)].made_before = it.nodes.len());
        }
        self.forward(&it.body, scope, &mut [])?;
        self.push(it.end, Op::EndLoop, scope, None);
        Ok(())
    }

    fn run_in_stretches(
        &mut self,
        it: &'t Loop<'t>,
        division: Division,
        state: &[usize],
        scope: &Scope,
    ) -> Result<Checkpoints> {
        let mut head = Scope { is_repeat: true, ..scope.clone() };
        if division.head > 0 {
            it.own
                .iter()
                .for_each(|&root| head.renaming.insert(root, self.g.duplicate_root(root), 0));
            self.run(it, division.head, &head)?;
        }
        let checkpoints = self.derived(it.begin, |Self { g, user, .. }| {
            let words = |root: usize| user.roots[root].bytes().div_ceil(4);
            let store =
                |&root| (root, g.zeros(words(root).saturating_mul(division.stretches as usize)));
            Checkpoints { count: g.zeros(1), stores: state.iter().map(store).collect() }
        });
        if division.head > 0 && it.flag.is_some() {
            // The loop's own roots hold what its last pass left, which may be one of the head.
            self.derived(it.begin, |Self { g, user, .. }| {
                for own in it.own.iter().map(|&root| whole(user, root)) {
                    allow_gaps(g, head.renaming.root(own.root));
                    keep(g, head.renaming.slot(own), scope.renaming.slot(own));
                }
            });
        }
        let flag = it.flag.map(|flag| scope.renaming.slot(flag));
        self.repeat(it, (division.stretches, flag), |this| {
            this.derived(it.begin, |this| this.save(&checkpoints, scope));
            this.run(it, division.each, scope)
        })?;
        Ok(checkpoints)
    }

    fn save(&self, checkpoints: &Checkpoints, scope: &Scope) {
        let (g, turn) = (&self.g, checkpoints.count);
        for &(root, store) in &checkpoints.stores {
            let mut state = scope.renaming.slot(whole(self.user, root));
            allow_gaps(g, state.root);
            if !state.len.is_multiple_of(4) {
                let padded = zeros(g, state.len.next_multiple_of(4));
                keep(g, state, padded.slice(..state.len).erased());
                state = padded.erased();
            }
            g.map(SaveCheckpoint { word: state.cast(), store, turn, len: state.len / 4 });
        }
        g.map(CountCheckpoint { turn, by: 1 });
    }

    pub fn back_through_loop(
        &mut self,
        it: &'t Loop<'t>,
        names: Names,
        checkpoints: Option<&Checkpoints>,
        goal: usize,
    ) -> Result<()> {
        let division = Division::of(it.passes);
        let scope = Scope { renaming: self.versions.close(names), is_repeat: true };
        if let Some(Checkpoints { count, stores }) = checkpoints {
            let turn = self.derived(it.begin, |Self { g, .. }| {
                let turn = g.zeros(1);
                keep(g, count.erased(), turn.erased());
                turn
            });
            let left = it.flag.map(|_| turn.erased());
            self.with_unknown_passes(it, goal, (division.stretches, left), |this| {
                let mut scope = scope.clone();
                this.derived(it.begin, |Self { g, .. }| {
                    g.map(CountCheckpoint { turn, by: -1 });
                    for &(root, store) in stores {
                        let len = store.len() / division.stretches as usize;
                        let word = g.zeros(len);
                        g.map(LoadCheckpoint { store, turn, len, word });
                        scope.renaming.insert(root, word.erased().root, 0);
                    }
                });
                this.there_and_back(it, division.each, scope, goal)
            })?;
        }
        self.there_and_back(it, division.head, scope, goal)
    }

    /// Records a loop that goes back through passes of `it`. Whether a slope is still zero in one of
    /// them, or after them, is not known.
    fn with_unknown_passes(
        &mut self,
        it: &Loop,
        goal: usize,
        bound: (u64, Option<SlotRef>),
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let owed = &mut self.slopes[goal].owed;
        it.for_each_node(&mut |node| {
            let written = node.channels.iter().flat_map(|it| &it.outputs).map(|it| &it.0);
            let kept = written.filter(|slot| !node.replaced.contains(slot));
            let wanted = node.wanted(goal);
            wanted.iter().chain(kept.filter(|_| !wanted.is_empty())).for_each(|it| owed.insert(it));
        });
        let before = owed.clone();
        self.repeat(it, bound, body)?;
        self.slopes[goal].owed.merge(&before);
        Ok(())
    }

    /// Runs passes again, unrolled, from the state in `scope`. Then goes back through them.
    fn there_and_back(
        &mut self,
        it: &'t Loop<'t>,
        passes: u64,
        mut scope: Scope,
        goal: usize,
    ) -> Result<()> {
        let (state, uses) = (self.state_of(it), it.uses(self.user));
        let mut fresh = it.written(self.user);
        fresh.retain(|root| !state.contains(root));
        let mut steps = Vec::new();
        for _ in 0..passes {
            if self.g.mark().nodes > MOST_NODES {
                return Err(self.too_large(it));
            }
            // Each pass has its own of what no other reads, so none of that needs a copy.
            for &root in &fresh {
                let copy = match it.own.contains(&root) {
                    true => self.g.duplicate_root(root),
                    false => zeros(&self.g, self.user.roots[root].bytes()).erased().root,
                };
                scope.renaming.insert(root, copy, 0);
            }
            let mut pass = [Tape { goal, steps: vec![Step::Renewal(it)] }];
            let Some(flag) = it.flag else {
                self.forward(&it.body, &scope, &mut pass)?;
                steps.append(&mut pass[0].steps);
                continue;
            };
            let names = self.versions.open(&scope.renaming);
            self.versions.will_read(names, flag, false);
            self.before_writes(it.begin, &uses, &scope);
            let gate = (1, Some(scope.renaming.slot(flag)));
            self.repeat(it, gate, |this| this.forward(&it.body, &scope, &mut pass))?;
            steps.push(Step::Gated(it, names, std::mem::take(&mut pass[0].steps)));
        }
        self.backward(steps, goal)
    }

    pub fn back_through_gate(
        &mut self,
        it: &Loop,
        names: Names,
        steps: Vec<Step<'t>>,
        goal: usize,
    ) -> Result<()> {
        let renaming = self.versions.close(names);
        let gate = (1, it.flag.map(|flag| renaming.slot(flag)));
        self.with_unknown_passes(it, goal, gate, |this| this.backward(steps, goal))
    }
}

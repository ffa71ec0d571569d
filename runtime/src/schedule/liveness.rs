//! Drops the tasks that nothing depends on, and finds what of each root's first content is read.
//!
//! It walks backwards once. Whatever a loop's body could read of the pass before counts as needed,
//! which spares iterating, and only ever keeps too much.

use super::needs::Needs;
use super::reach::Reach;
use super::task::{Loop, Outline, RootRole, Task, Work};
use crate::ordering::distinct;
use foldhash::fast::FixedState;
use std::collections::HashMap;
use std::ops::Range;

/// By root.
pub(super) type Needed = HashMap<usize, Needs, FixedState>;

/// What has to be given its first content.
pub(super) struct FirstNeeds {
    pub of_run: Needed,
    /// By the node that begins a loop: the needs of the roots that its body makes anew in each pass.
    pub of_passes: HashMap<usize, Needed>,
}

pub(super) fn prune(outline: &mut Outline) -> FirstNeeds {
    let mut needed = Needed::default();
    for (index, root) in outline.roots.iter().enumerate() {
        if matches!(root.role, RootRole::Import(_)) {
            needed.entry(index).or_default().insert(0..root.bytes, Reach::default());
        }
    }
    let mut tasks = std::mem::take(&mut outline.tasks);
    let mut pruner = Pruner {
        is_written: outline.written_roots(&tasks),
        is_live: vec![false; tasks.len()],
        outline,
        tasks: &mut tasks,
        of_passes: HashMap::new(),
    };
    pruner.walk(0..pruner.tasks.len(), &mut needed, Mode::Prune);
    let Pruner { is_live, of_passes, .. } = pruner;
    let mut is_live = is_live.into_iter();
    tasks.retain(|_| is_live.next() == Some(true));
    outline.tasks = tasks;
    FirstNeeds { of_run: needed, of_passes }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Prune,
    /// Takes every task to be live, and changes nothing but what is needed.
    Survey,
}

struct Pruner<'a> {
    outline: &'a Outline,
    tasks: &'a mut [Task],
    /// By root.
    is_written: Vec<bool>,
    /// By task.
    is_live: Vec<bool>,
    of_passes: HashMap<usize, Needed>,
}

impl Pruner<'_> {
    /// Turns what is needed after these tasks into what is needed before them.
    fn walk(&mut self, mut tasks: Range<usize>, needed: &mut Needed, mode: Mode) {
        while let Some(index) = tasks.next_back() {
            match self.tasks[index].work {
                Work::EndLoop(node) => {
                    let is_head = |&at: &usize| self.tasks[at].work == Work::BeginLoop(node);
                    let head = tasks.clone().rfind(is_head).expect("every loop has a beginning");
                    self.walk_loop(node, head..index, needed, mode);
                    tasks.end = head;
                }
                _ => self.step(index, needed, mode),
            }
        }
    }

    fn step(&mut self, index: usize, needed: &mut Needed, mode: Mode) {
        let task = &mut self.tasks[index];
        if mode == Mode::Prune {
            for it in &mut task.uses {
                it.needed_after = needed.get(&it.root).is_some_and(|all| all.overlaps(&it.bytes));
            }
            let is_wanted = task.uses.iter().any(|it| it.writes() && it.needed_after);
            if !(task.observable || is_wanted) {
                return;
            }
            self.is_live[index] = !matches!(task.work, Work::Promise(_));
        }
        apply(task, needed);
    }

    /// `tasks` runs from the loop's beginning to just before its end.
    fn walk_loop(&mut self, node: usize, tasks: Range<usize>, needed: &mut Needed, mode: Mode) {
        let (shape, body) = (&self.outline.loops[&node], tasks.start + 1..tasks.end);
        let touched = self.roots_of(tasks.clone().filter(|_| shape.is_conditional));
        let if_skipped: Vec<_> = touched
            .into_iter()
            .filter_map(|root| Some((root, needed.get(&root)?.clone())))
            .collect();
        if mode == Mode::Prune && shape.passes > 1 {
            self.add_next_pass(shape, tasks.clone(), needed);
        }
        self.walk(body.clone(), needed, mode);

        // A pass gives a root its content just before a task uses it, so a dropped one must not count.
        let running = body.clone().filter(|&task| mode == Mode::Survey || self.is_live[task]);
        let own = self.roots_of(running).into_iter().filter(|&root| self.is_made_in(shape, root));
        let own: Needed = own.filter_map(|root| Some((root, needed.remove(&root)?))).collect();
        for (root, needs) in if_skipped {
            needed.entry(root).or_default().merge(&needs, |reach| reach);
        }
        apply(&self.tasks[tasks.start], needed);
        if mode == Mode::Prune && self.is_live[body].contains(&true) {
            (self.is_live[tasks.start], self.is_live[tasks.end]) = (true, true);
            self.of_passes.insert(node, own);
        }
    }

    fn roots_of(&self, tasks: impl Iterator<Item = usize>) -> Vec<usize> {
        distinct(tasks.flat_map(|task| self.tasks[task].roots()).collect())
    }

    /// Adds what one pass can read of the pass before it.
    fn add_next_pass(&mut self, shape: &Loop, tasks: Range<usize>, needed: &mut Needed) {
        let mut carried = Needed::default();
        self.walk(tasks.start + 1..tasks.end, &mut carried, Mode::Survey);
        apply(&self.tasks[tasks.start], &mut carried);
        // A count that the body changes has the same version in every pass, but not the same value.
        let widen = |reach: Reach| match reach.count {
            Some((read, _)) if read.version >= shape.first_version => reach.without_count(),
            _ => reach,
        };
        for (&root, needs) in carried.iter().filter(|(root, _)| !self.is_made_in(shape, **root)) {
            needed.entry(root).or_default().merge(needs, widen);
        }
    }

    /// Whether each pass starts with the root as new. For one that nothing writes, once is enough.
    fn is_made_in(&self, shape: &Loop, root: usize) -> bool {
        let planned = &self.outline.roots[root];
        let is_own = self.outline.made_before.get(root).is_some_and(|it| shape.calls.contains(it));
        is_own && self.is_written[root] && !matches!(planned.role, RootRole::Import(_))
    }
}

/// Turns what is needed after `task` into what is needed before it.
fn apply(task: &Task, needed: &mut Needed) {
    for it in task.uses.iter().filter(|it| it.replaces) {
        if let Some(needs) = needed.get_mut(&it.root) {
            needs.remove(it.bytes.clone(), it.reach());
        }
    }
    for it in task.uses.iter().filter(|it| !it.replaces && !it.is_blind) {
        needed.entry(it.root).or_default().insert(it.bytes.clone(), it.reach());
    }
    for it in task.count_uses() {
        needed.entry(it.root).or_default().insert(it.bytes, Reach::default());
    }
}

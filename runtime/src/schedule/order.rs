//! Sorts steps into levels, within which nothing waits for anything else.
//!
//! A step runs as early as its hazards allow, since fewer levels mean fewer barriers. But running
//! ahead of the recorded order keeps more memory alive, so that memory has a budget. Steps too
//! large for it fill a GPU on their own, and lose little by waiting their turn. Clears and restores
//! wait for nothing, so they are held back until they are nearly needed, or they would spend it
//! all.

use super::fusion::Steps;
use super::task::{Outline, PlannedRoot, occupied};
use petgraph::Direction::Incoming;
use petgraph::graph::NodeIndex;
use std::cmp::Reverse;
use std::collections::binary_heap::PeekMut;
use std::collections::{BinaryHeap, HashMap};

/// The most transient memory that may be alive earlier than the recorded order would need it.
pub(super) const LOOKAHEAD_BYTES: usize = 32 << 20;

/// The least that a buffer counts for, which bounds their number too.
const BUFFER_OVERHEAD: usize = 8 << 10;

/// Clears and restores break a compute pass, so they come together, once in this many levels.
const INITIALISE_EVERY: usize = 8;

/// The steps, junctions left out, in an order that follows the recording.
pub(super) fn recorded(steps: &Steps) -> impl Iterator<Item = NodeIndex> {
    steps.node_indices().filter(|&step| !steps[step].tasks.is_empty())
}

/// The steps, junctions left out, level by level.
pub(super) fn levels(outline: &Outline, steps: &Steps) -> Vec<Vec<NodeIndex>> {
    let mut sorter = Sorter::new(outline, steps);
    let mut levels = Vec::new();
    for oldest in recorded(steps) {
        if !sorter.placed[oldest.index()] {
            sorter.release(levels.len(), oldest);
            levels.push(sorter.next_level(oldest));
        }
    }
    levels
}

/// For each clear and restore, the level before which it is of no use, however much memory there
/// is.
fn initialisers(outline: &Outline, steps: &Steps) -> HashMap<NodeIndex, usize> {
    let mut earliest = vec![0; steps.node_count()];
    for step in steps.node_indices() {
        let after = earliest[step.index()] + usize::from(!steps[step].tasks.is_empty());
        steps
            .neighbors(step)
            .for_each(|later| earliest[later.index()] = after.max(earliest[later.index()]));
    }
    let initialises = |step: &NodeIndex| {
        steps[*step].tasks.first().is_some_and(|&task| outline.tasks[task].work.node().is_none())
    };
    let due = |step| {
        let level = steps.neighbors(step).map(|user| earliest[user.index()] - 1).min().unwrap_or(0);
        (step, level - level % INITIALISE_EVERY)
    };
    steps.externals(Incoming).filter(initialises).map(due).collect()
}

type LowestFirst<T> = BinaryHeap<Reverse<T>>;

struct Sorter<'a> {
    outline: &'a Outline,
    steps: &'a Steps,
    /// For each step, how many others it still waits for.
    waiting: Vec<usize>,
    placed: Vec<bool>,
    /// Steps that wait for nothing and need no new memory.
    ready: Vec<NodeIndex>,
    /// Steps that wait for nothing but memory.
    wanting_memory: LowestFirst<NodeIndex>,
    /// The clears and restores that are held back, each with the level at which it is let go.
    held: HashMap<NodeIndex, usize>,
    held_by_level: LowestFirst<(usize, NodeIndex)>,
    roots: Vec<RootState>,
    /// The roots that came alive early, by the step that they came alive for.
    early: LowestFirst<(NodeIndex, usize)>,
    early_bytes: usize,
}

#[derive(Clone, Default)]
struct RootState {
    /// What bringing it alive would cost; zero once it is, or if it is not transient.
    cost: usize,
    /// What it holds of the budget.
    charged: usize,
    uses_left: usize,
}

impl<'a> Sorter<'a> {
    fn new(outline: &'a Outline, steps: &'a Steps) -> Self {
        let cost = |root: &PlannedRoot| {
            if root.role.is_transient() { root.bytes.max(BUFFER_OVERHEAD) } else { 0 }
        };
        let mut roots: Vec<_> = outline
            .roots
            .iter()
            .map(|root| RootState { cost: cost(root), ..RootState::default() })
            .collect();
        for it in steps.node_weights().flat_map(|step| occupied(step.uses(outline))) {
            roots[it.root].uses_left += 1;
        }
        let held = initialisers(outline, steps);
        let mut sorter = Self {
            outline,
            steps,
            waiting: steps
                .node_indices()
                .map(|step| steps.neighbors_directed(step, Incoming).count())
                .collect(),
            placed: vec![false; steps.node_count()],
            ready: Vec::new(),
            wanting_memory: BinaryHeap::new(),
            held_by_level: held.iter().map(|(&step, &level)| Reverse((level, step))).collect(),
            held,
            roots,
            early: BinaryHeap::new(),
            early_bytes: 0,
        };
        for step in steps.externals(Incoming) {
            if steps[step].tasks.is_empty() {
                sorter.finish(step);
            } else if !sorter.held.contains_key(&step) {
                sorter.make_ready(step);
            }
        }
        sorter
    }

    /// Lets go of what is due by `level`, and of `oldest` in any case.
    fn release(&mut self, level: usize, oldest: NodeIndex) {
        let mut next = Some(oldest);
        while let Some(step) = next {
            if self.held.remove(&step).is_some() {
                self.make_ready(step);
            }
            let due = self.held_by_level.peek_mut().filter(|first| first.0.0 <= level);
            next = due.map(|first| PeekMut::pop(first).0.1);
        }
    }

    /// `oldest` is the first step in recorded order that has no level yet. It always gets this one.
    fn next_level(&mut self, oldest: NodeIndex) -> Vec<NodeIndex> {
        while let Some(&Reverse((_, root))) =
            self.early.peek().filter(|Reverse((due, _))| *due <= oldest)
        {
            self.early.pop();
            self.refund(root);
        }
        let mut level = std::mem::take(&mut self.ready);
        while let Some(&Reverse(step)) = self.wanting_memory.peek() {
            if step != oldest && self.early_bytes.saturating_add(self.cost(step)) > LOOKAHEAD_BYTES
            {
                break;
            }
            self.wanting_memory.pop();
            for root in self.roots_of(step) {
                let cost = std::mem::take(&mut self.roots[root].cost);
                if step != oldest && cost > 0 {
                    self.roots[root].charged = cost;
                    self.early_bytes += cost;
                    self.early.push(Reverse((step, root)));
                }
            }
            level.push(step);
        }
        level.sort_unstable();
        level.iter().for_each(|&step| self.finish(step));
        level
    }

    fn finish(&mut self, step: NodeIndex) {
        self.placed[step.index()] = true;
        for root in self.roots_of(step) {
            self.roots[root].uses_left -= 1;
            if self.roots[root].uses_left == 0 {
                self.refund(root);
            }
        }
        let (mut next, mut junctions) = (Some(step), Vec::new());
        while let Some(finished) = next {
            for later in self.steps.neighbors(finished) {
                self.waiting[later.index()] -= 1;
                match self.waiting[later.index()] {
                    0 if self.steps[later].tasks.is_empty() => junctions.push(later),
                    0 => self.make_ready(later),
                    _ => {}
                }
            }
            next = junctions.pop();
        }
    }

    fn make_ready(&mut self, step: NodeIndex) {
        if self.cost(step) == 0 {
            self.ready.push(step);
        } else {
            self.wanting_memory.push(Reverse(step));
        }
    }

    fn refund(&mut self, root: usize) {
        self.early_bytes -= std::mem::take(&mut self.roots[root].charged);
    }

    fn cost(&self, step: NodeIndex) -> usize {
        self.roots_of(step).fold(0, |cost, root| cost.saturating_add(self.roots[root].cost))
    }

    fn roots_of(&self, step: NodeIndex) -> impl Iterator<Item = usize> + use<'a> {
        occupied(self.steps[step].uses(self.outline)).map(|it| it.root)
    }
}

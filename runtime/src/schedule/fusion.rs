//! Joins dependent maps into chains, each of which becomes one step.
//!
//! Within a chain, a thread depends only on its own elements. Every edge between steps runs from a
//! lower index to a higher one, which is what shows that joining never makes a cycle.

use super::hazards::Hazards;
use super::task::{Fusible, Outline, Task, Use, occupied};
use crate::info::Access;
use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};

/// What one dispatch can take on a device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChainLimits {
    pub tasks: usize,
    pub bindings: usize,
    pub words: usize,
}

/// One task, a chain of them, or none for a junction.
#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    pub tasks: Vec<usize>,
    /// For a chain, the memory that it touches. Elements that only pass between its tasks are not
    /// here.
    chain_uses: Vec<Use>,
}

impl Step {
    pub fn uses<'a>(&'a self, outline: &'a Outline) -> &'a [Use] {
        match self.tasks[..] {
            [task] => &outline.tasks[task].uses,
            _ => &self.chain_uses,
        }
    }
}

pub(crate) type Steps = DiGraph<Step, ()>;

/// With no `limits`, every task is a step of its own.
pub(super) fn fuse(outline: &Outline, hazards: &Hazards, limits: Option<ChainLimits>) -> Steps {
    let count = hazards.node_count();
    let mut fuser = Fuser {
        steps: Steps::with_capacity(count, hazards.edge_count()),
        chains: Vec::with_capacity(count),
        step_of: Vec::with_capacity(count),
    };
    let mut earlier = Vec::new();
    for node in hazards.node_indices() {
        let task = hazards[node].map(|task| &outline.tasks[task]);
        earlier.clear();
        earlier.extend(
            hazards.neighbors_directed(node, Incoming).map(|before| fuser.step_of[before.index()]),
        );
        earlier.sort_unstable();
        earlier.dedup();
        let map = task.filter(|task| task.fusible.is_some()).zip(limits);
        let step = map.and_then(|(task, limits)| fuser.join(task, &earlier, limits));
        let step = step.unwrap_or_else(|| {
            fuser.add_step(map.and_then(|(task, _)| MapChain::starting_with(task)))
        });
        fuser.steps[step].tasks.extend(hazards[node]);
        if let Some(chain) = &mut fuser.chains[step.index()] {
            chain.members.push(node);
        }
        fuser.step_of.push(step);
        for &before in earlier.iter().filter(|&&before| before != step) {
            fuser.steps.add_edge(before, step, ());
            if let Some(chain) = &mut fuser.chains[before.index()] {
                chain.expose_to(task);
            }
        }
    }
    for (step, chain) in fuser.steps.node_weights_mut().zip(fuser.chains) {
        if let Some(chain) = chain
            && step.tasks.len() > 1
        {
            step.chain_uses = chain.operands.iter().filter_map(ChainOperand::in_memory).collect();
        }
    }
    fuser.steps
}

struct Fuser {
    steps: Steps,
    /// For each step, the chain that a map could join.
    chains: Vec<Option<Box<MapChain>>>,
    /// For each node of the hazards so far, its step.
    step_of: Vec<NodeIndex>,
}

impl Fuser {
    fn add_step(&mut self, chain: Option<Box<MapChain>>) -> NodeIndex {
        self.chains.push(chain);
        self.steps.add_node(Step::default())
    }

    /// Adds `task` to the chain of one of the steps that it waits for, and gives the chain's step.
    fn join(
        &mut self,
        task: &Task,
        earlier: &[NodeIndex],
        limits: ChainLimits,
    ) -> Option<NodeIndex> {
        let (&latest, others) = earlier.split_last()?;
        let mut takes = |step: NodeIndex| {
            self.chains[step.index()].as_mut().is_some_and(|chain| chain.try_add(task, limits))
        };
        // The latest cannot lead to any of the others. Nor can one that nothing waits for.
        if takes(latest) {
            return Some(latest);
        }
        let old = *others
            .iter()
            .rfind(|&&step| self.steps.neighbors(step).next().is_none() && takes(step))?;
        // It moves behind the others, and leaves a junction that keeps its edges.
        let chain = self.chains[old.index()].take();
        let new = self.add_step(chain);
        self.steps[new].tasks = std::mem::take(&mut self.steps[old].tasks);
        let members = self.chains[new.index()].iter().flat_map(|chain| &chain.members);
        members.for_each(|member| self.step_of[member.index()] = new);
        Some(new)
    }
}

struct MapChain {
    threads: u32,
    /// Its nodes in the hazards.
    members: Vec<NodeIndex>,
    words: usize,
    own_bindings: usize,
    operands: Vec<ChainOperand>,
}

/// One range, through all the tasks of a chain that find the same elements in it.
#[derive(Clone)]
struct ChainOperand {
    /// The latest of those uses.
    latest: Use,
    loaded: bool,
    written: bool,
    /// A task outside the chain, recorded before its end, may read what it wrote.
    exposed: bool,
}

impl ChainOperand {
    fn in_memory(&self) -> Option<Use> {
        let stored = self.written && (self.exposed || self.latest.needed_after);
        let access = match (self.loaded, stored) {
            _ if self.latest.each.is_none() => self.latest.access,
            (false, false) => return None,
            (true, false) => Access::Read,
            (false, true) => Access::Overwrite,
            (true, true) => Access::Write,
        };
        Some(Use { access, replaces: access == Access::Overwrite, ..self.latest.clone() })
    }
}

impl MapChain {
    fn starting_with(task: &Task) -> Option<Box<Self>> {
        let (Fusible { threads, words, own_bindings }, mut operands) = (task.fusible?, Vec::new());
        add_operands(&mut operands, task);
        Some(Box::new(Self { threads, members: Vec::new(), words, own_bindings, operands }))
    }

    fn try_add(&mut self, task: &Task, limits: ChainLimits) -> bool {
        let Some(Fusible { threads, words, own_bindings }) = task.fusible else { return false };
        let has_room = self.members.len() < limits.tasks && self.words + words <= limits.words;
        if threads != self.threads
            || !has_room
            || task.uses.iter().any(|it| self.crosses_threads(it))
        {
            return false;
        }
        let mut operands = self.operands.clone();
        add_operands(&mut operands, task);
        let own_bindings = self.own_bindings + own_bindings;
        let fits = own_bindings + operands.iter().filter_map(ChainOperand::in_memory).count()
            <= limits.bindings;
        if fits {
            (self.operands, self.words) = (operands, self.words + words);
            self.own_bindings = own_bindings;
        }
        fits
    }

    /// Whether, through `it`, one thread would depend on what another does in the chain.
    fn crosses_threads(&self, it: &Use) -> bool {
        // A shader keeps one variable for a range, so even readers must agree on its type.
        let streamed = |operand: &ChainOperand| {
            operand.latest.each.is_some()
                && it.each.is_some()
                && operand.latest.bytes.start == it.bytes.start
        };
        let conflicts = |operand: &&ChainOperand| {
            (operand.written || it.writes() || streamed(operand)) && operand.latest.overlaps(it)
        };
        self.operands.iter().filter(conflicts).any(|operand| !operand.latest.same_elements(it))
    }

    /// Notes that `task` waits for the chain. A junction may stand for any reader.
    fn expose_to(&mut self, task: Option<&Task>) {
        for operand in self
            .operands
            .iter_mut()
            .filter(|operand| operand.written && operand.latest.needed_after)
        {
            operand.exposed |=
                task.is_none_or(|task| occupied(&task.uses).any(|it| it.overlaps(&operand.latest)));
        }
    }
}

fn add_operands(operands: &mut Vec<ChainOperand>, task: &Task) {
    for it in &task.uses {
        if let Some(operand) = operands.iter_mut().find(|operand| operand.latest.same_elements(it))
        {
            operand.written |= it.writes();
            operand.latest.needed_after = it.needed_after;
        } else {
            let loaded = it.reads()
                || task.uses.iter().any(|other| other.same_elements(it) && other.reads());
            operands.push(ChainOperand {
                latest: it.clone(),
                loaded,
                written: it.writes(),
                exposed: false,
            });
        }
    }
}

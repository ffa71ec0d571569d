//! Joins dependent maps into chains, each of which becomes one step.
//!
//! Within a chain, a thread depends only on its own elements. Steps keep a position in an order that
//! respects every hazard, which is what shows that joining never makes a cycle.

use super::hazards::Hazards;
use super::task::{Outline, Task, Use, occupied};
use crate::abi::Access;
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
    /// Lower than that of every step which waits for this one, and no other step's.
    pub position: usize,
    /// For a chain, the memory that it touches. Elements that only pass between its tasks are not here.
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
    let mut steps = Steps::with_capacity(hazards.node_count(), hazards.edge_count());
    let mut chains: Vec<Option<Box<Chain>>> = Vec::with_capacity(hazards.node_count());
    let mut step_of: Vec<NodeIndex> = Vec::with_capacity(hazards.node_count());
    let mut earlier = Vec::new();
    for node in hazards.node_indices() {
        let task = hazards[node].map(|task| &outline.tasks[task]);
        earlier.clear();
        earlier.extend(
            hazards.neighbors_directed(node, Incoming).map(|before| step_of[before.index()]),
        );
        earlier.sort_unstable_by_key(|&step| steps[step].position);
        earlier.dedup();
        // The latest step cannot lead to any of the others, so joining it makes no cycle.
        let joined = earlier.last().copied().filter(|latest| {
            let chain = chains[latest.index()].as_mut();
            chain
                .zip(task)
                .zip(limits)
                .is_some_and(|((chain, task), limits)| chain.try_add(task, limits))
        });
        let step = joined.unwrap_or_else(|| {
            chains.push(task.filter(|_| limits.is_some()).and_then(Chain::starting_with));
            steps.add_node(Step { position: node.index(), ..Step::default() })
        });
        steps[step].tasks.extend(hazards[node]);
        for &before in earlier.iter().filter(|&&before| before != step) {
            steps.add_edge(before, step, ());
            if let Some(chain) = &mut chains[before.index()] {
                chain.expose_to(task);
            }
        }
        step_of.push(step);
    }
    for (step, chain) in steps.node_weights_mut().zip(chains) {
        if let Some(chain) = chain.filter(|_| step.tasks.len() > 1) {
            step.chain_uses = chain.operands.iter().filter_map(Operand::in_memory).collect();
        }
    }
    steps
}

#[derive(Clone)]
struct Chain {
    threads: u32,
    tasks: usize,
    words: usize,
    operands: Vec<Operand>,
}

/// One range, through all the tasks of a chain that find the same elements in it.
#[derive(Clone)]
struct Operand {
    /// The latest of those uses.
    latest: Use,
    loaded: bool,
    written: bool,
    /// A task outside the chain, recorded before its end, may read what it wrote.
    exposed: bool,
}

impl Operand {
    fn in_memory(&self) -> Option<Use> {
        let stored = self.written && (self.exposed || self.latest.needed_after);
        let access = match (self.loaded, stored) {
            _ if self.latest.each.is_none() => self.latest.access,
            (false, false) => return None,
            (true, false) => Access::Read,
            (false, true) => Access::Overwrite,
            (true, true) => Access::Write,
        };
        Some(Use { access, ..self.latest.clone() })
    }
}

impl Chain {
    fn starting_with(task: &Task) -> Option<Box<Self>> {
        let mut chain =
            Self { threads: task.fusible?.threads, tasks: 0, words: 0, operands: Vec::new() };
        chain.add(task);
        Some(Box::new(chain))
    }

    fn try_add(&mut self, task: &Task, limits: ChainLimits) -> bool {
        let agrees = task
            .fusible
            .is_some_and(|it| it.threads == self.threads && self.words + it.words <= limits.words);
        if !agrees
            || self.tasks == limits.tasks
            || task.uses.iter().any(|it| self.crosses_threads(it))
        {
            return false;
        }
        let mut longer = self.clone();
        longer.add(task);
        let fits = longer.operands.iter().filter_map(Operand::in_memory).count() <= limits.bindings;
        if fits {
            *self = longer;
        }
        fits
    }

    /// Whether, through `it`, one thread would depend on what another does in the chain.
    fn crosses_threads(&self, it: &Use) -> bool {
        // A shader keeps one variable for a range, so even readers must agree on its type.
        let streamed = |operand: &Operand| {
            operand.latest.each.is_some()
                && it.each.is_some()
                && operand.latest.bytes.start == it.bytes.start
        };
        let conflicts = |operand: &&Operand| {
            (operand.written || it.writes() || streamed(operand)) && operand.latest.overlaps(it)
        };
        self.operands.iter().filter(conflicts).any(|operand| !operand.latest.same_elements(it))
    }

    fn add(&mut self, task: &Task) {
        self.tasks += 1;
        self.words += task.fusible.map_or(0, |it| it.words);
        for it in &task.uses {
            if let Some(operand) =
                self.operands.iter_mut().find(|operand| operand.latest.same_elements(it))
            {
                operand.written |= it.writes();
                operand.latest.needed_after = it.needed_after;
            } else {
                let loaded = it.reads()
                    || task.uses.iter().any(|other| other.same_elements(it) && other.reads());
                self.operands.push(Operand {
                    latest: it.clone(),
                    loaded,
                    written: it.writes(),
                    exposed: false,
                });
            }
        }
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

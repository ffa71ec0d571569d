//! Joins dependent tasks into chains, each of which becomes one step.
//!
//! Every edge between steps runs from a lower index to a higher one, which is what shows that
//! joining never makes a cycle.

use super::chain::{Chain, ChainLimits, Hosting};
use super::hazards::Hazards;
use super::task::{Outline, Task, Use, occupied};
use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};
use std::collections::HashMap;

/// One task, a chain of them, or none for a junction.
#[derive(Clone, Debug, Default)]
pub(crate) struct Step {
    pub tasks: Vec<usize>,
    /// Set for a chain that is not all maps.
    pub hosting: Option<Hosting>,
    /// For a chain, the memory that it touches.
    chain_uses: Vec<Use>,
}

impl Step {
    pub fn uses<'a>(&'a self, outline: &'a Outline) -> &'a [Use] {
        match self.tasks[..] {
            [task] => &outline.tasks[task].uses,
            _ => &self.chain_uses,
        }
    }

    /// The place in [`Self::tasks`] of the one whose grid it runs on.
    pub fn lead(&self) -> usize {
        self.hosting.map_or(0, |hosting| hosting.position)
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
    let readers = limits.map(|_| hooked_readers(outline)).unwrap_or_default();
    let mut earlier = Vec::new();
    for node in hazards.node_indices() {
        let task = hazards[node].map(|task| &outline.tasks[task]);
        earlier.clear();
        earlier.extend(
            hazards.neighbors_directed(node, Incoming).map(|before| fuser.step_of[before.index()]),
        );
        earlier.sort_unstable();
        earlier.dedup();
        let joiner = task.filter(|task| task.fusible.is_some() || task.host.is_some()).zip(limits);
        let reader = hazards[node].and_then(|task| readers.get(&task).copied());
        let step = joiner.and_then(|(task, limits)| {
            fuser.join(&earlier, |chain| chain.try_add(task, reader, limits))
        });
        let step = step.unwrap_or_else(|| {
            let chain = joiner.and_then(|(task, _)| Chain::starting_with(task));
            fuser.add_step(chain.map(|chain| (chain, Vec::new())))
        });
        fuser.steps[step].tasks.extend(hazards[node]);
        if let Some((_, members)) = &mut fuser.chains[step.index()] {
            members.push(node);
        }
        fuser.step_of.push(step);
        for &before in earlier.iter().filter(|&&before| before != step) {
            fuser.steps.add_edge(before, step, ());
            if let Some((chain, _)) = &mut fuser.chains[before.index()] {
                chain.expose_to(task);
            }
        }
    }
    for (step, chain) in fuser.steps.node_weights_mut().zip(fuser.chains) {
        if let Some((chain, _)) = chain
            && step.tasks.len() > 1
        {
            (step.chain_uses, step.hosting) = (chain.in_memory().collect(), chain.hosting());
        }
    }
    fuser.steps
}

/// For each task that is the last to write what a host then loads through a hook, that host's use.
fn hooked_readers(outline: &Outline) -> HashMap<usize, &Use> {
    let (mut readers, mut last_writers) = (HashMap::new(), vec![None; outline.roots.len()]);
    for (index, task @ Task { uses, host, .. }) in outline.tasks.iter().enumerate() {
        for hook in host.iter().flat_map(|host| &host.loads) {
            if let Some(writer) = last_writers[uses[hook.index].root] {
                readers.entry(writer).or_insert(&uses[hook.index]);
            }
        }
        for written in occupied(&task.uses).filter(|it| it.writes()) {
            last_writers[written.root] = Some(index);
        }
    }
    readers
}

/// A chain, and its nodes in the hazards.
type OpenChain = (Box<Chain>, Vec<NodeIndex>);

struct Fuser {
    steps: Steps,
    /// For each step, the chain that another task could join.
    chains: Vec<Option<OpenChain>>,
    /// For each node of the hazards so far, its step.
    step_of: Vec<NodeIndex>,
}

impl Fuser {
    fn add_step(&mut self, chain: Option<OpenChain>) -> NodeIndex {
        self.chains.push(chain);
        self.steps.add_node(Step::default())
    }

    /// Offers a task to the chains of the steps that it waits for, and gives the step that took it.
    fn join(
        &mut self,
        earlier: &[NodeIndex],
        offer: impl Fn(&mut Chain) -> bool,
    ) -> Option<NodeIndex> {
        let (&latest, others) = earlier.split_last()?;
        let mut takes =
            |step: NodeIndex| self.chains[step.index()].as_mut().is_some_and(|it| offer(&mut it.0));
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
        let members = self.chains[new.index()].iter().flat_map(|(_, members)| members);
        members.for_each(|member| self.step_of[member.index()] = new);
        Some(new)
    }
}

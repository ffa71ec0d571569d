//! Decides what runs, in what order, and in which buffers.
//!
//! Planning is plain data in and plain data out: it never touches a device, it gives the same
//! schedule every time, and its cost grows with the number of uses times a logarithm. Running a
//! schedule gives the results of running the outline's tasks one by one.

mod chain;
mod control;
mod fusion;
mod hazards;
mod initialise;
mod liveness;
mod memory;
mod needs;
mod order;
mod outline;
mod reach;
mod script;
mod task;
#[cfg(test)]
mod tests;

pub(crate) use chain::ChainLimits;
pub(crate) use fusion::{Step, Steps};
pub(crate) use memory::MemoryPlan;
pub(crate) use outline::DispatchTraits;
pub(crate) use script::Script;
pub(crate) use task::{
    Fusible, HookPlace, Host, Outline, PlannedRoot, RootRole, Task, Use, Work, occupied,
};

use petgraph::graph::NodeIndex;
use std::collections::HashMap;

#[derive(Debug)]
pub(crate) struct Schedule {
    /// Without the dropped tasks, and with the clears, the restores and the reads of counts.
    pub outline: Outline,
    pub steps: Steps,
    /// The steps, level by level. An executor may reorder those of one level.
    pub order: Vec<NodeIndex>,
    /// How many steps each level has.
    pub level_sizes: Vec<usize>,
    pub memory: MemoryPlan,
}

/// What an executor gains from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Strategy {
    /// One task at a time, in recorded order.
    Serial,
    /// Independent steps side by side, and maps fused within the limits, if there are any.
    Overlapped(Option<ChainLimits>),
}

pub(crate) fn plan(mut outline: Outline, strategy: Strategy) -> Schedule {
    let first_needs = liveness::prune(&mut outline);
    initialise::add_tasks(&mut outline, first_needs);
    control::add_tasks(&mut outline);
    let limits = if let Strategy::Overlapped(limits) = strategy { limits } else { None };
    let steps = fusion::fuse(&outline, &hazards::find(&outline), limits);
    let levels: Vec<Vec<NodeIndex>> = match strategy {
        Strategy::Serial => order::recorded(&steps).map(|step| vec![step]).collect(),
        Strategy::Overlapped(_) => order::levels(&outline, &steps),
    };
    let memory = memory::assign(&outline, &steps, &levels);
    let level_sizes = levels.iter().map(Vec::len).collect();
    Schedule { outline, steps, order: levels.concat(), level_sizes, memory }
}

impl Schedule {
    pub fn tasks<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Task> + Clone {
        step.tasks.iter().map(|&task| &self.outline.tasks[task])
    }

    /// The step at an index of [`Self::order`].
    pub fn step(&self, turn: usize) -> &Step {
        &self.steps[self.order[turn]]
    }

    /// The recorded nodes that a step carries out.
    pub fn nodes<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = usize> {
        self.tasks(step).filter_map(|task| task.work.node())
    }

    /// The task that stands for a step: for a chain, its host or else its first map.
    pub fn lead(&self, step: &Step) -> &Task {
        &self.outline.tasks[step.tasks[step.lead()]]
    }

    pub fn work(&self, step: &Step) -> Work {
        self.lead(step).work
    }

    /// For each turn that begins or ends a loop, the turn that does the other.
    pub fn loop_partners(&self) -> HashMap<usize, usize> {
        let (mut partners, mut open) = (HashMap::new(), Vec::new());
        for turn in 0..self.order.len() {
            match self.work(self.step(turn)) {
                Work::BeginLoop(_) => open.push(turn),
                Work::EndLoop(_) => {
                    let head = open.pop().expect("every loop has a beginning");
                    partners.extend([(head, turn), (turn, head)]);
                }
                _ => {}
            }
        }
        partners
    }

    /// The buffer that holds a use of a step, unless the use is empty.
    pub fn buffer(&self, it: &Use) -> Option<usize> {
        if it.bytes.is_empty() { None } else { self.memory.homes[it.root] }
    }

    /// The steps that are several tasks, fused.
    pub fn chains(&self) -> impl Iterator<Item = &Step> {
        self.steps.node_weights().filter(|step| step.tasks.len() > 1)
    }
}

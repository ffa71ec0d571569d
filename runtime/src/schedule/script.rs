//! A recording with its schedule, and the names by which users know its steps.

use super::Schedule;
use super::fusion::Step;
use super::task::{RootRole, Task, Use, Work};
use crate::recording::{Op, Recording, RootSource, spell};
use std::sync::Arc;

/// A clone is a snapshot: a plan changes its own copy on write.
#[derive(Clone)]
pub(crate) struct Script {
    pub recording: Arc<Recording>,
    pub schedule: Arc<Schedule>,
    /// The present value of each of the recording's lengths.
    pub lengths: Arc<Vec<usize>>,
}

impl Script {
    pub fn new(recording: &Arc<Recording>, schedule: Schedule) -> Self {
        let lengths = Arc::new(recording.greatest_lengths());
        Self { recording: recording.clone(), schedule: Arc::new(schedule), lengths }
    }

    /// Whether the user labelled any of a step's nodes or slots.
    pub fn is_labelled(&self, step: &Step) -> bool {
        let roots = step
            .uses(&self.schedule.outline)
            .iter()
            .filter_map(|it| self.recording.roots.get(it.root));
        let nodes = self.schedule.nodes(step).map(|node| &self.recording.nodes[node].origin);
        roots.map(|root| &root.origin).chain(nodes).any(|origin| origin.label.is_some())
    }

    /// Such as `Blur + Sharpen`, `Square + reduce: Reduce`, or `clear histogram`.
    pub fn name(&self, step: &Step) -> String {
        let names = self.schedule.tasks(step).map(|task| match self.algorithm(task) {
            Some(algorithm) => format!("{algorithm}: {}", self.task_name(task)),
            None => self.task_name(task),
        });
        names.collect::<Vec<_>>().join(" + ")
    }

    /// The call of `algo` that a task serves, by its index among the user's calls and by its name.
    pub fn algorithm_call(&self, task: &Task) -> Option<(usize, &'static str)> {
        let (call, origin) = match task.work {
            Work::Clear { root } => {
                let root =
                    self.recording.roots.get(root).filter(|it| it.source == RootSource::Zeros)?;
                (root.made_before, &root.origin)
            }
            Work::ReadCounts(_) => return None,
            work => work
                .node()
                .map(|node| &self.recording.nodes[node])
                .map(|it| (it.position, &it.origin))?,
        };
        Some((call, origin.algorithm?))
    }

    fn algorithm(&self, task: &Task) -> Option<&'static str> {
        self.algorithm_call(task).map(|(_, name)| name)
    }

    pub fn task_name(&self, task: &Task) -> String {
        let origin = |node: usize| &self.recording.nodes[node].origin;
        match task.work {
            Work::Dispatch(node) | Work::BeginLoop(node) | Work::Promise(node) => {
                origin(node).name().to_owned()
            }
            Work::EndLoop(node) => format!("end of {}", origin(node).name()),
            Work::ReadCounts(node) => {
                format!("grid of {}", origin(node).algorithm.unwrap_or(origin(node).name()))
            }
            Work::Copy(node) | Work::Fill(node) | Work::Read(node) => match &origin(node).label {
                Some(label) => label.to_string(),
                None => format!(
                    "{} {}",
                    origin(node).what,
                    self.root_name(task.uses[task.uses.len() - 1].root)
                ),
            },
            Work::Restore { root } => format!("restore {}", self.root_name(root)),
            Work::Clear { root } => format!("clear {}", self.root_name(root)),
        }
    }

    /// Its name, its threads or passes, and what it reads and writes.
    pub fn describe(&self, step: &Step) -> String {
        let mut text = self.name(step);
        match self.schedule.work(step) {
            Work::Dispatch(node) => text += &format!(" on {} threads", self.threads(node)),
            Work::BeginLoop(node) => {
                let shape = &self.schedule.outline.loops[&node];
                let most = if shape.is_conditional { "at most " } else { "" };
                text += &format!(", {most}{} passes", shape.passes);
            }
            _ => {}
        }
        for (verb, writes) in [("reads", false), ("writes", true)] {
            let uses = step.uses(&self.schedule.outline).iter().filter(|it| it.writes() == writes);
            // An algorithm binds empty workspace where it has no use for a parameter.
            let uses = uses.filter(|it| !(it.bytes.is_empty() && self.is_workspace(it.root)));
            let mut names: Vec<_> = uses.map(|it| self.use_name(it)).collect();
            names.dedup();
            if !names.is_empty() {
                text += &format!("; {verb} {}", names.join(", "));
            }
        }
        text
    }

    /// A dispatch's threads at the present lengths, in words.
    fn threads(&self, node: usize) -> String {
        let now = self.recording.nodes[node].op.at_lengths(&self.lengths);
        let dispatch = match &now {
            Ok(Op::Dispatch(now)) => now,
            _ => self.recording.dispatch(node),
        };
        let threads = dispatch.threads().ok().flatten();
        threads.map_or("indirect".to_owned(), |it| spell(it.map(u128::from)))
    }

    /// Its label, or else `s` and its number.
    pub fn root_name(&self, root: usize) -> String {
        match (self.recording.roots.get(root), self.schedule.outline.roots[root].role) {
            (Some(recorded), _) => match &recorded.origin.label {
                Some(label) => label.to_string(),
                None if self.is_workspace(root) => "workspace".to_owned(),
                None => format!("s{root}"),
            },
            (None, RootRole::Constant(original)) => {
                format!("original {}", self.root_name(original))
            }
            (None, _) => "temporary".to_owned(),
        }
    }

    /// Whether an algorithm made the root for its own use.
    fn is_workspace(&self, root: usize) -> bool {
        let root = self.recording.roots.get(root);
        root.is_some_and(|it| it.origin.algorithm.is_some() && it.source != RootSource::Result)
    }

    fn use_name(&self, it: &Use) -> String {
        let part = self.recording.roots.get(it.root).filter(|root| it.bytes != (0..root.bytes()));
        let range = part.map(|root| format!("[{:?}]", root.element.indices(it.bytes.clone())));
        let follows = it.size().follows;
        let count = follows.count.map(|count| self.root_name(count.place.root));
        let length = follows.length.map(|(index, _)| {
            let label = self.recording.lengths[index].origin.label.as_deref();
            label.map_or_else(|| format!("n{index}"), str::to_owned)
        });
        let end = count.or(length).map(|name| format!(" by {name}"));
        self.root_name(it.root) + &range.unwrap_or_default() + &end.unwrap_or_default()
    }
}

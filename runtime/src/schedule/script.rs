//! A recording with its schedule, and the names by which users know its steps.

use super::Schedule;
use super::fusion::Step;
use super::task::{RootRole, Use, Work};
use crate::recording::{Recording, spell};
use std::sync::Arc;

/// A clone is a snapshot: a plan changes its own copy on write.
#[derive(Clone)]
pub(crate) struct Script {
    pub recording: Arc<Recording>,
    pub schedule: Arc<Schedule>,
}

impl Script {
    /// Whether the user labelled any of a step's nodes or slots.
    pub fn is_labelled(&self, step: &Step) -> bool {
        let roots = step
            .uses(&self.schedule.outline)
            .iter()
            .filter_map(|it| self.recording.roots.get(it.root));
        let nodes = self.schedule.nodes(step).map(|node| &self.recording.nodes[node].origin);
        roots.map(|root| &root.origin).chain(nodes).any(|origin| origin.label.is_some())
    }

    /// Such as `Blur + Sharpen`, or `clear histogram`.
    pub fn name(&self, step: &Step) -> String {
        let origin = |node: usize| &self.recording.nodes[node].origin;
        let names = self.schedule.tasks(step).map(|task| match task.work {
            Work::Dispatch(node) => origin(node).name().to_owned(),
            Work::PrepareLaunch(node) => format!("grid of {}", origin(node).name()),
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
        });
        names.collect::<Vec<_>>().join(" + ")
    }

    /// Its name, its threads, and what it reads and writes.
    pub fn describe(&self, step: &Step) -> String {
        let mut text = self.name(step);
        if let Work::Dispatch(node) = self.schedule.work(step) {
            let threads = self.recording.dispatch(node).threads().ok().flatten();
            text += &format!(
                " on {} threads",
                threads.map_or("indirect".to_owned(), |it| spell(it.map(u128::from)))
            );
        }
        for (verb, writes) in [("reads", false), ("writes", true)] {
            let uses = step.uses(&self.schedule.outline).iter().filter(|it| it.writes() == writes);
            let names: Vec<_> = uses.map(|it| self.use_name(it)).collect();
            if !names.is_empty() {
                text += &format!("; {verb} {}", names.join(", "));
            }
        }
        text
    }

    /// Its label, or else `s` and its number.
    pub fn root_name(&self, root: usize) -> String {
        match (self.recording.roots.get(root), self.schedule.outline.roots[root].role) {
            (Some(recorded), _) => {
                recorded.origin.label.as_deref().map_or_else(|| format!("s{root}"), str::to_owned)
            }
            (None, RootRole::Constant(original)) => {
                format!("original {}", self.root_name(original))
            }
            (None, RootRole::Launch(_)) => "grid".to_owned(),
            (None, _) => "temporary".to_owned(),
        }
    }

    fn use_name(&self, it: &Use) -> String {
        let part = self.recording.roots.get(it.root).filter(|root| it.bytes != (0..root.bytes()));
        let range = part.map(|root| format!("[{:?}]", root.element.indices(it.bytes.clone())));
        self.root_name(it.root) + &range.unwrap_or_default()
    }
}

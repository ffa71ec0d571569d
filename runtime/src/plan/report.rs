//! What a plan says about itself: in figures, as text and as a Graphviz graph.

use super::Plan;
use crate::ordering::distinct;
use crate::recording::Op;
use crate::schedule::{RootRole, Work};
use std::fmt;

/// How far a loop's body is set in.
const INDENT: usize = 4;

/// What the planner made of a graph.
///
/// ```
/// use kernelgraph::prelude::*;
///
/// let g = Graph::new(&Device::cpu());
/// let (wanted, unwanted) = (g.scratch(100), g.scratch(100));
/// g.fill(wanted, 1);
/// g.fill(unwanted, 2);
/// g.read(wanted);
/// let summary = g.compile()?.summary();
/// assert_eq!((summary.steps, summary.dropped_nodes), (2, 1));
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanSummary {
    /// Everything that a run does: dispatches, copies, fills, clears, reads and loops. A loop's body
    /// counts once, here and below.
    pub steps: usize,
    /// The steps that run kernels. A fused chain counts once.
    pub dispatches: usize,
    /// How often a GPU waits for all earlier steps. It is zero on the CPU executor, which runs them
    /// one by one.
    pub barriers: usize,
    /// The maps, and the calls of `algo`, that share a dispatch with others.
    pub fused_nodes: usize,
    /// The nodes that do not run, because nothing depends on them.
    pub dropped_nodes: usize,
    /// The buffers that hold `scratch`, `zeros`, and working copies of uploads and inputs.
    pub transient_buffers: usize,
    /// The size of those together: the most that a run needs beside uploads, inputs and imports.
    pub peak_bytes: usize,
}

impl Plan {
    /// Its steps, barriers and memory, in figures.
    pub fn summary(&self) -> PlanSummary {
        let schedule = &self.script.schedule;
        let steps = || (0..schedule.order.len()).map(|turn| schedule.step(turn));
        PlanSummary {
            steps: steps().filter(|step| !matches!(schedule.work(step), Work::EndLoop(_))).count(),
            dispatches: steps()
                .filter(|step| matches!(schedule.work(step), Work::Dispatch(_)))
                .count(),
            barriers: (0..schedule.order.len())
                .filter(|&turn| self.replay.has_barrier_before(turn))
                .count(),
            fused_nodes: schedule.chains().map(|chain| chain.tasks.len()).sum(),
            dropped_nodes: self.dropped_nodes().count(),
            transient_buffers: schedule
                .memory
                .buffers
                .iter()
                .filter(|buffer| buffer.role.is_transient())
                .count(),
            peak_bytes: schedule.memory.transient_bytes(),
        }
    }

    /// Its steps and what each waits for, in Graphviz's DOT language.
    pub fn to_dot(&self) -> String {
        let (script, steps) = (&self.script, &self.script.schedule.steps);
        let mut lines = vec!["digraph plan {".to_owned(), "    node [shape=box];".to_owned()];
        for index in steps.node_indices() {
            let step = &steps[index];
            let look = match step.tasks.len() {
                0 => "shape=point".to_owned(),
                _ if script.schedule.work(step).is_dispatch() => {
                    format!("label={}", dot_string(&script.describe(step)))
                }
                _ => format!("label={}, style=rounded", dot_string(&script.describe(step))),
            };
            lines.push(format!("    n{} [{look}];", index.index()));
        }
        let edges = steps
            .raw_edges()
            .iter()
            .map(|edge| (edge.source().index(), edge.target().index()))
            .collect();
        lines
            .extend(distinct(edges).into_iter().map(|(from, to)| format!("    n{from} -> n{to};")));
        lines.join("\n") + "\n}\n"
    }

    /// A call of `algo` is one node, which runs if any of its parts does.
    fn dropped_nodes(&self) -> impl Iterator<Item = usize> {
        let nodes = &self.script.recording.nodes;
        let mut runs = vec![false; nodes.len()];
        for node in self.script.schedule.outline.tasks.iter().filter_map(|task| task.work.node()) {
            runs[nodes[node].call] = true;
        }
        (0..nodes.len()).filter(move |&node| {
            !(runs[nodes[node].call]
                || nodes[node].is_part()
                || nodes[node].is_derived()
                || matches!(nodes[node].op, Op::EndLoop))
        })
    }

    fn write_buffers(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let memory = &self.script.schedule.memory;
        let mut tenants = vec![Vec::new(); memory.buffers.len()];
        for (root, home) in memory.homes.iter().enumerate() {
            if let &Some(buffer) = home {
                tenants[buffer].push(self.script.root_name(root));
            }
        }
        memory.buffers.iter().zip(tenants).try_for_each(|(buffer, tenants)| {
            let role = match buffer.role {
                RootRole::Constant(root) | RootRole::Import(root) => {
                    self.script.recording.roots[root].origin.what
                }
                RootRole::Zeros | RootRole::Uncleared => "transient",
                RootRole::Kept => "kept",
            };
            write!(
                f,
                "\n  {:>12} bytes  {role:<9}  {}",
                buffer.bytes,
                one_line(&tenants.join(", "))
            )
        })
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (script, summary) = (&self.script, self.summary());
        let PlanSummary { steps, barriers, fused_nodes, peak_bytes, .. } = summary;
        write!(
            f,
            "plan for {}\nsteps: {steps}, barriers: {barriers}, fused maps: {fused_nodes}",
            self.device
        )?;
        let (mut number, mut indent) = (0, 0);
        for turn in 0..script.schedule.order.len() {
            let step = script.schedule.step(turn);
            if self.replay.has_barrier_before(turn) {
                write!(f, "\n       {:indent$}---- barrier", "")?;
            }
            let (text, work) = (one_line(&script.describe(step)), script.schedule.work(step));
            if let Work::EndLoop(_) = work {
                indent -= INDENT;
                write!(f, "\n       {:indent$}{text}", "")?;
                continue;
            }
            write!(f, "\n  {number:>3}  {:indent$}{text}", "")?;
            for remark in self.replay.remarks(turn) {
                write!(f, "; {}", one_line(remark))?;
            }
            number += 1;
            indent += if let Work::BeginLoop(_) = work { INDENT } else { 0 };
        }
        for node in self.dropped_nodes() {
            let origin = &script.recording.nodes[node].origin;
            write!(f, "\ndropped, as nothing depends on it: {origin} at {}", origin.line())?;
        }
        write!(f, "\nbuffers, with a peak of {peak_bytes} transient bytes:")?;
        self.write_buffers(f)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("device", &self.device)
            .field("summary", &self.summary())
            .finish_non_exhaustive()
    }
}

/// A label may hold line breaks and other controls, which would break a table.
pub(super) fn one_line(text: &str) -> String {
    let shown = |character: char| {
        if character.is_control() {
            character.escape_default().to_string()
        } else {
            character.into()
        }
    };
    text.chars().map(shown).collect()
}

/// Each clause goes on a line of its own.
fn dot_string(text: &str) -> String {
    let escaped = one_line(text).replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace("; ", "\\n").replace('&', "&amp;"))
}

//! Gives every root a buffer, and lets transient roots with separate lifetimes share one.
//!
//! A buffer changes hands only between levels, so recycling adds no hazard within one. Buffers are
//! shared whole, because wgpu tracks them whole: slices of an arena would all wait for each other.

use super::fusion::Steps;
use super::task::{Outline, PlannedRoot, RootRole, Work, occupied};
use crate::builtins::texture::layout::TextureLayout;
use crate::ordering::distinct;
use petgraph::graph::NodeIndex;
use std::collections::BTreeSet;

/// How many times larger than a root its buffer may be. Beyond that, a large buffer is kept for a
/// large root.
const WASTE_LIMIT: usize = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct MemoryPlan {
    /// What each buffer is for. A transient one has the role `Uncleared`, whatever it holds.
    pub buffers: Vec<PlannedRoot>,
    /// For each root, its buffer, unless no step touches it.
    pub homes: Vec<Option<usize>>,
}

impl MemoryPlan {
    pub fn transient_bytes(&self) -> usize {
        self.buffers
            .iter()
            .filter(|it| it.role.is_transient())
            .fold(0, |sum, it| sum.saturating_add(it.bytes))
    }
}

pub(super) fn assign(outline: &Outline, steps: &Steps, levels: &[Vec<NodeIndex>]) -> MemoryPlan {
    let mut last_level = vec![0; outline.roots.len()];
    let mut uses = Vec::with_capacity(2 * steps.node_count());
    let mut first_level = vec![usize::MAX; outline.roots.len()];
    // For each open loop, its level and the index of its first use.
    let mut open_loops = Vec::new();
    for (level, members) in levels.iter().enumerate() {
        let first_use = uses.len();
        let roots = members.iter().flat_map(|&step| occupied(steps[step].uses(outline)));
        uses.extend(roots.map(|it| (level, it.root)));
        match outline.tasks[steps[members[0]].tasks[0]].work {
            Work::BeginLoop(_) => open_loops.push((level, first_use)),
            Work::EndLoop(_) => {
                // What a loop found alive, its next pass needs again.
                let (head, first_use) = open_loops.pop().expect("every loop has a beginning");
                let roots = uses[first_use..].iter().map(|&(_, root)| root);
                let kept = distinct(roots.filter(|&root| first_level[root] <= head).collect());
                uses.extend(kept.into_iter().map(|root| (level, root)));
            }
            _ => {}
        }
        for &(_, root) in &uses[first_use..] {
            (first_level[root], last_level[root]) = (first_level[root].min(level), level);
        }
    }
    let mut memory = MemoryPlan { buffers: Vec::new(), homes: vec![None; outline.roots.len()] };
    let mut free = FreeBuffers::default();
    for level in uses.chunk_by(|a, b| a.0 == b.0) {
        for &(_, root) in level {
            memory.homes[root]
                .get_or_insert_with(|| free.take(outline.roots[root], &mut memory.buffers));
        }
        for &(level, root) in level {
            if last_level[root] == level && outline.roots[root].role.is_transient() {
                let home = memory.homes[root].map(|buffer| (memory.buffers[buffer], buffer));
                free.0.extend(home.map(|(it, buffer)| (it.texture, it.bytes, buffer)));
            }
        }
    }
    memory
}

/// Kinds of texture, sizes and indices.
#[derive(Default)]
struct FreeBuffers(BTreeSet<(Option<TextureLayout>, usize, usize)>);

impl FreeBuffers {
    /// The smallest free buffer that fits; else the largest that does not, grown; else a new one.
    fn take(&mut self, root: PlannedRoot, buffers: &mut Vec<PlannedRoot>) -> usize {
        if !root.role.is_transient() {
            buffers.push(root);
            return buffers.len() - 1;
        }
        let sized = |bytes| (root.texture, bytes, 0);
        let fitting = self.0.range(sized(root.bytes)..=sized(usize::MAX)).next();
        let fitting = fitting.filter(|(_, size, _)| size / WASTE_LIMIT <= root.bytes);
        match fitting.or_else(|| self.0.range(sized(0)..sized(root.bytes)).next_back()).copied() {
            Some(free @ (_, size, buffer)) => {
                self.0.remove(&free);
                buffers[buffer].bytes = size.max(root.bytes);
                buffer
            }
            None => {
                buffers.push(PlannedRoot { role: RootRole::Uncleared, ..root });
                buffers.len() - 1
            }
        }
    }
}

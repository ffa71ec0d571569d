//! What it takes to make one graph of another, as `compile` does for gradients.

use super::{Expansion, Graph, GraphState};
use crate::error::Result;
use crate::recording::{Op, Recorded, Recording, Renaming, RootSlot};
use std::any::Any;
use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

/// How many nodes and roots a graph had at some point.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub nodes: usize,
    pub roots: usize,
}

impl Graph {
    pub(crate) fn recording(&self) -> Arc<Recording> {
        self.state.borrow().recording.clone()
    }

    pub(crate) fn edit<R>(&self, edit: impl FnOnce(&mut Recording) -> R) -> R {
        edit(Arc::make_mut(&mut self.state.borrow_mut().recording))
    }

    pub(crate) fn is_in_loop(&self) -> bool {
        self.state.borrow().open_loops > 0
    }

    /// Has `compile` plan the graph that `differentiate` makes of this one.
    pub(crate) fn differentiate_with(&self, differentiate: fn(&Self) -> Result<Self>) {
        self.state.borrow_mut().differentiate = Some(differentiate);
    }

    /// Gives a derivative to the call of `algo` that was just recorded. Its parts need none.
    pub(crate) fn set_derivative(&self, derivative: impl FnOnce() -> Arc<dyn Any + Send + Sync>) {
        if self.state.borrow().expanding.is_none() {
            let derivative = derivative();
            self.edit(|recording| {
                if let Some(Op::Composite(call)) = recording.nodes.last_mut().map(|it| &mut it.op) {
                    call.derivative = Some(derivative);
                }
            });
        }
    }

    /// A graph that takes this one's handles, and goes on from here by itself.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn fork(&self) -> Self {
        Self { device: self.device.clone(), state: self.state.clone() }
    }

    /// The same, with no nodes.
    pub(crate) fn emptied(&self) -> Self {
        let state = self.state.borrow().clone();
        let state = GraphState { expansions: HashMap::new(), differentiate: None, ..state };
        let copy = Self { device: self.device.clone(), state: RefCell::new(state) };
        copy.edit(|recording| recording.nodes.clear());
        copy
    }

    pub(crate) fn expansion(&self, node: usize) -> Option<Expansion> {
        self.state.borrow().expansions.get(&node).cloned()
    }

    /// Adds another graph's node.
    pub(crate) fn push(&self, node: Recorded, expansion: Option<Expansion>) {
        let position = self.mark().nodes;
        self.edit(|recording| recording.nodes.push(Recorded { position, ..node }));
        self.state.borrow_mut().expansions.extend(expansion.map(|it| (position, it)));
    }

    /// Adds a root that starts as `root` does, and is made at this point.
    pub(crate) fn duplicate_root(&self, root: usize) -> usize {
        let Mark { nodes: made_before, roots: copy } = self.mark();
        self.edit(|it| it.roots.push(RootSlot { made_before, ..it.roots[root].clone() }));
        let resident = &mut self.state.borrow_mut().resident;
        resident.push(resident[root].clone());
        copy
    }

    pub(crate) fn mark(&self) -> Mark {
        let recording = &self.state.borrow().recording;
        Mark { nodes: recording.nodes.len(), roots: recording.roots.len() }
    }

    /// Takes back all that was recorded since, and gives its nodes.
    pub(crate) fn take_back(&self, mark: Mark) -> Vec<Recorded> {
        let state = &mut *self.state.borrow_mut();
        let recording = Arc::make_mut(&mut state.recording);
        (mark.nodes..recording.nodes.len()).for_each(|node| drop(state.expansions.remove(&node)));
        state.resident.truncate(mark.roots);
        recording.roots.truncate(mark.roots);
        recording.nodes.split_off(mark.nodes)
    }

    /// Renames the roots of the nodes since `mark`, and of those that they will expand into.
    pub(crate) fn rename_since(&self, mark: Mark, renaming: &Renaming) {
        if renaming.is_empty() {
            return;
        }
        self.edit(|it| it.nodes[mark.nodes..].iter_mut().for_each(|it| renaming.apply(&mut it.op)));
        for node in mark.nodes..self.mark().nodes {
            let Some(expand) = self.expansion(node) else { continue };
            let renaming = renaming.clone();
            let renamed = move |g: &Self| {
                let first = g.mark().nodes;
                expand(g);
                g.edit(|it| it.nodes[first..].iter_mut().for_each(|it| renaming.apply(&mut it.op)));
            };
            self.state.borrow_mut().expansions.insert(node, Arc::new(renamed));
        }
    }
}

//! What `algo` may ask of a graph, beyond what users can.

use super::{Culprit, Graph};
use crate::error::{KernelRoute, Origin, Problem};
use crate::recording::{Dispatch, GraphId, Grid, Kernel, Op, RootSource, Slot};
use bytemuck::Pod;
use std::sync::Arc;

impl Graph {
    /// Scratch that is never cleared. The caller's nodes write all of it that anything can read,
    /// which the sanitizer verifies.
    #[track_caller]
    pub(crate) fn workspace<T: Pod>(&self, len: usize) -> Slot<T> {
        self.add_root(RootSource::Workspace, len, Origin::here("scratch"), Ok(None))
    }

    /// As [`Graph::dispatch`], but no barrier orders one atomic parameter against another, even if
    /// they are the same slot. That spares each barrier a wait for buffer memory.
    #[track_caller]
    pub(crate) fn dispatch_with_unordered_aliases<K: Kernel>(&self, kernel: K, grid: Grid) {
        let dispatch = Dispatch { orders_aliases: false, ..Dispatch::new(kernel, Some(grid)) };
        self.add_node(Op::Dispatch(dispatch), K::info().name);
    }

    pub(crate) fn id(&self) -> GraphId {
        self.state.borrow().recording.id
    }

    /// Makes `compile` fail, for a mistake in a call to `what` that none of its nodes would show.
    #[track_caller]
    pub(crate) fn refuse(&self, what: &'static str, problem: Problem) {
        let call = Culprit::Call(Origin::here(what));
        self.state.borrow_mut().failure.get_or_insert((problem, call));
    }

    /// Until the answer is dropped, what is recorded is the work of the function `algorithm`.
    pub(crate) fn on_behalf_of(&self, algorithm: &'static str) -> AlgorithmScope<'_> {
        let recording = &self.state.borrow().recording;
        let (first_root, first_node) = (recording.roots.len(), recording.nodes.len());
        AlgorithmScope { graph: self, algorithm, first_root, first_node }
    }

    /// Where the next node will be, for [`Graph::assign_route`].
    pub(crate) fn node_count(&self) -> usize {
        self.state.borrow().recording.nodes.len()
    }

    /// Has the nodes from `first` on run only if the plan takes `route`.
    pub(crate) fn assign_route(&self, first: usize, route: KernelRoute) {
        let state = &mut *self.state.borrow_mut();
        for node in &mut Arc::make_mut(&mut state.recording).nodes[first..] {
            node.origin.route = Some(route);
        }
    }
}

/// Where scopes nest, the outermost ends last, so errors name the function that the user called.
#[must_use]
pub(crate) struct AlgorithmScope<'a> {
    graph: &'a Graph,
    algorithm: &'static str,
    first_root: usize,
    first_node: usize,
}

impl Drop for AlgorithmScope<'_> {
    fn drop(&mut self) {
        let state = &mut *self.graph.state.borrow_mut();
        let recording = Arc::make_mut(&mut state.recording);
        let roots = recording.roots[self.first_root..].iter_mut().map(|root| &mut root.origin);
        let nodes = recording.nodes[self.first_node..].iter_mut().map(|node| &mut node.origin);
        for origin in roots.chain(nodes) {
            origin.algorithm = Some(self.algorithm);
            // A kernel's tuning arguments would only clutter plans and profiles.
            origin.what = origin.what.split_once('<').map_or(origin.what, |(name, _)| name);
        }
    }
}

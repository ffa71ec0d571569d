//! Changes to a plan's nodes and imports between runs.

use super::Plan;
use crate::device::Buffer;
use crate::error::{Origin, Problem, Result};
use crate::exec::{Replay, Storage};
use crate::info::Param;
use crate::recording::{
    Argument, Derivation, Dispatch, Grid, Kernel, Node, NodeRef, Op, Recording, RootSource, Slot,
};
use crate::schedule::Script;
use bytemuck::Pod;
use std::collections::HashMap;
use std::sync::Arc;

impl Plan {
    /// Changes a node's values for the runs that are submitted from now on.
    ///
    /// # Errors
    ///
    /// If `change` alters a slot or a `#[spec]` field, or the node is another graph's.
    #[track_caller]
    pub fn set<K: Kernel>(&mut self, node: Node<K>, change: impl FnOnce(&mut K)) -> Result<()> {
        let (node, old, origin) = self.node(node.inner, "set")?;
        let mut kernel =
            *old.kernel.downcast_ref::<K>().expect("a node has the type that it was recorded with");
        change(&mut kernel);
        let mut new = Dispatch::new(kernel, old.grid.as_deref().copied());
        new.absent_slots().for_each(|(at, slot)| slot.place_in(&old.arguments.slots[at]));
        let graph = self.script.recording.id;
        new.bindings()
            .try_for_each(|binding| binding.slot.check(graph, binding.name))
            .and_then(|()| new.arguments.check_widths(new.info))
            .and_then(|()| only_values_differ(old, &new))
            .map_err(|it| origin.blame(it))?;
        let (values, kernel) = (new.arguments.values.clone(), new.kernel.clone());
        self.replace(node, new, Replay::set_values)?;
        // The CPU executor may call the user's own function, with the binding struct.
        self.change_mirrors(node, Replay::set_values, |it| {
            (it.arguments.values, it.kernel) = (values.clone(), kernel.clone());
        })
    }

    /// Changes a dispatch's grid for the runs that are submitted from now on.
    ///
    /// # Errors
    ///
    /// If [`Graph::dispatch`](crate::Graph::dispatch) would refuse the grid, if the node is a
    /// `map`, or if either grid follows a slot or a [`Length`](crate::Length).
    #[track_caller]
    pub fn set_grid<K: Kernel>(&mut self, node: Node<K>, grid: impl Into<Grid>) -> Result<()> {
        let (node, old, origin) = self.node(node.inner, "set_grid")?;
        let grid = grid.into();
        let new = Dispatch { grid: Some(Box::new(grid)), ..old.clone() };
        let refuse = |reason| Err(Problem::FixedGrid { reason });
        let checked = match old.grid.as_deref() {
            None => refuse("a `map` has none; record it with `dispatch`"),
            Some(old) if old.sides.iter().chain(&grid.sides).any(|it| it.size.is_counted()) => {
                refuse("one of these is read from a slot; write that slot instead")
            }
            Some(old) if old.varies() || grid.varies() => {
                refuse("one of these follows a length; call `set_length` instead")
            }
            Some(_) => {
                let op = Op::Dispatch(new.clone());
                let checked =
                    self.script.recording.check_handles(&op).and_then(|()| op.check_sizes());
                checked.and_then(|()| op.at_lengths(&self.script.lengths).map(drop))
            }
        };
        checked.map_err(|problem| origin.blame(problem))?;
        self.replace(node, new, Replay::set_grid)?;
        self.change_mirrors(node, Replay::set_grid, |it| it.grid = Some(Box::new(grid)))
    }

    /// Makes the same change to the dispatches with which a gradient goes back through `node`.
    fn change_mirrors(
        &mut self,
        node: usize,
        follow: fn(&mut Replay, &Script, usize) -> Result<()>,
        change: impl Fn(&mut Dispatch),
    ) -> Result<()> {
        let nodes = &self.script.recording.nodes;
        let mirror = Derivation::Mirrors(nodes[node].call);
        let mirrors: Vec<_> =
            (0..nodes.len()).filter(|&at| nodes[at].derivation == mirror).collect();
        mirrors.into_iter().try_for_each(|node| {
            let mut new = self.script.recording.dispatch(node).clone();
            change(&mut new);
            self.replace(node, new, follow)
        })
    }

    /// Puts another buffer of the same length behind an [`import`](crate::Graph::import).
    ///
    /// Two imports may share a buffer between two calls, but not in a run.
    ///
    /// # Errors
    ///
    /// If `import` is not the whole of one of this graph's imports, or `buffer` has another length
    /// or device.
    #[track_caller]
    pub fn rebind<T: Pod>(&mut self, import: Slot<T>, buffer: &Buffer<T>) -> Result<()> {
        let (index, root) = self.whole_root(import, RootSource::Import, "rebind")?;
        if !buffer.device.executor().is(self.device.executor()) {
            return Err(root.origin.blame(Problem::ForeignBuffer));
        }
        let expected = root.bytes().checked_div(size_of::<T>()).unwrap_or(import.len());
        if buffer.len() != expected {
            return Err(root.origin.blame(Problem::WrongLength { given: buffer.len(), expected }));
        }
        self.put_behind(&[(index, buffer.storage.clone())])?;
        self.rebound = true;
        Ok(())
    }

    /// Exchanges the buffers behind two [`import`](crate::Graph::import)s, as a simulation does
    /// with its old and its new state. No data moves.
    ///
    /// # Errors
    ///
    /// If either is not the whole of one of this graph's imports, or their lengths differ.
    #[track_caller]
    pub fn swap<T: Pod>(&mut self, a: Slot<T>, b: Slot<T>) -> Result<()> {
        let (a, first) = self.whole_root(a, RootSource::Import, "swap")?;
        let (b, second) = self.whole_root(b, RootSource::Import, "swap")?;
        if first.bytes() != second.bytes() {
            let problem = Problem::UnequalSwap { first: first.len, second: second.len };
            return Err(Origin::here("swap").blame(problem));
        }
        let storage = |root: usize| self.resident[root].clone().expect("an import is resident");
        self.put_behind(&[(a, storage(b)), (b, storage(a))][..if a == b { 0 } else { 2 }])
    }

    /// Gives each of these roots its storage, or none of them.
    pub(super) fn put_behind(&mut self, imports: &[(usize, Storage)]) -> Result<()> {
        let homes = &self.script.schedule.memory.homes;
        let used = imports.iter().filter_map(|(root, storage)| Some((homes[*root]?, storage)));
        self.replay.rebind(&self.script, used)?;
        imports.iter().for_each(|(root, storage)| self.resident[*root] = Some(storage.clone()));
        Ok(())
    }

    pub(super) fn check_imports_differ(&self) -> Result<()> {
        let (roots, mut seen) = (&self.script.recording.roots, HashMap::new());
        for (root, storage) in
            roots.iter().zip(&self.resident).filter(|(root, _)| root.source == RootSource::Import)
        {
            if let Some(other) =
                storage.as_ref().and_then(|storage| seen.insert(storage.identity(), root))
            {
                return Err(root.origin.blame(Problem::ImportedTwice { other: other.describe() }));
            }
        }
        Ok(())
    }

    #[track_caller]
    fn node(&self, handle: NodeRef, method: &'static str) -> Result<(usize, &Dispatch, &Origin)> {
        let recording = &self.script.recording;
        let problem = match recording.node_of_call(handle.index) {
            _ if handle.graph != recording.id => Problem::ForeignHandle { param: "node" },
            Some(node) => {
                return Ok((node, recording.dispatch(node), &recording.nodes[node].origin));
            }
            None => Problem::RecordedLater { param: "node" },
        };
        Err(Origin::here(method).blame(problem))
    }

    /// Puts `new` in the place of a node, and has the replay `follow`.
    fn replace(
        &mut self,
        node: usize,
        new: Dispatch,
        follow: fn(&mut Replay, &Script, usize) -> Result<()>,
    ) -> Result<()> {
        let recording = &self.script.recording;
        if recording.would_lose_coverage(recording.dispatch(node), &new) {
            return self.plan_with_clears(|recording| *recording.dispatch_mut(node) = new);
        }
        // Whether it fills its scratch may now depend on the lengths in another way.
        self.lengths.has_changed |= new.varies();
        let swap = |script: &mut Script, with| {
            std::mem::replace(Arc::make_mut(&mut script.recording).dispatch_mut(node), with)
        };
        let old = swap(&mut self.script, new);
        follow(&mut self.replay, &self.script, node)
            .inspect_err(|_| drop(swap(&mut self.script, old)))
    }

    /// Makes the plan anew after `change`, which leaves holes in scratch that was filled before.
    pub(super) fn plan_with_clears(&mut self, change: impl FnOnce(&mut Recording)) -> Result<()> {
        let mut recording = Recording::clone(&self.script.recording);
        change(&mut recording);
        recording.has_lost_coverage = true;
        let (executor, recording) = (self.device.executor(), Arc::new(recording));
        let (script, replay) =
            executor.prepare(&recording, self.settings.fusion, &self.resident)?;
        (self.script, self.replay) =
            (Script { lengths: self.script.lengths.clone(), ..script }, replay);
        self.lengths.forget_coverage();
        Ok(())
    }
}

fn only_values_differ(old: &Dispatch, new: &Dispatch) -> Result<(), Problem> {
    let fixed = |(param, pair): (&Param, (Argument, Argument))| {
        let what = match pair {
            (Argument::Slot { slot: old, .. }, Argument::Slot { slot: new, .. }) if old != new => {
                "a slot"
            }
            (Argument::Spec(old), Argument::Spec(new)) if old != new => "a `#[spec]` field",
            _ => return None,
        };
        Some(Problem::FixedField { param: param.name, what })
    };
    old.info
        .params
        .iter()
        .zip(old.arguments().zip(new.arguments()))
        .find_map(fixed)
        .map_or(Ok(()), Err)
}

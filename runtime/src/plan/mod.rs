//! A compiled graph, its runs, and the ways to look at both.
//!
//! A call that fails leaves the plan as it was.

mod pending;
mod profile;
mod report;
mod results;

pub use pending::Pending;
pub use profile::{Profile, Span, SpanKind};
pub use report::PlanSummary;
pub use results::Results;

use crate::device::{Buffer, Device};
use crate::error::{ErrorKind, KernelRoute, Origin, Problem, Result};
use crate::exec::{Arrays, Replay, Storage};
use crate::info::Param;
use crate::recording::{
    Argument, Dispatch, Grid, Kernel, Node, NodeRef, Op, Recording, RootSlot, RootSource, Sides,
    Slot,
};
use crate::schedule::{RootRole, Script};
use bytemuck::Pod;
use results::Spares;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub fusion: bool,
    pub profiling: bool,
}

/// A compiled [`Graph`](crate::Graph), which is cheap to run again and again.
///
/// It prints as its steps, barriers and buffers.
///
/// ```
/// use kernelgraph::prelude::*;
///
/// #[kernel]
/// fn scale(by: u32, #[each] x: &mut u32) {
///     *x *= by;
/// }
///
/// fn main() -> kernelgraph::Result<()> {
///     let g = Graph::new(&Device::cpu());
///     let x = g.input(3);
///     let scaling = g.map(Scale { by: 2, x });
///     let out = g.read(x);
///     let mut plan = g.compile()?;
///
///     plan.write(x, &[1, 2, 3])?;
///     assert_eq!(plan.run()?[out], [2, 4, 6]);
///     plan.set(scaling, |kernel| kernel.by = 10)?;
///     assert_eq!(plan.run()?[out], [10, 20, 30]);
///     Ok(())
/// }
/// ```
pub struct Plan {
    device: Device,
    script: Script,
    replay: Replay,
    /// For each recorded upload, input and import, its memory.
    resident: Vec<Option<Storage>>,
    unwritten_inputs: BTreeSet<usize>,
    /// The nodes that are reads.
    reads: Vec<usize>,
    spares: Spares,
    /// An import was rebound since the last check that all of them differ.
    rebound: bool,
    settings: Settings,
}

impl Plan {
    pub(crate) fn new(
        device: &Device,
        mut recording: Arc<Recording>,
        resident: &[Option<Storage>],
        settings: Settings,
    ) -> Result<Self> {
        match Self::on_route(device, recording.clone(), resident.to_vec(), settings) {
            Err(error)
                if error.route() == Some(KernelRoute::Preferred)
                    && matches!(error.kind(), ErrorKind::Backend | ErrorKind::Unsupported) =>
            {
                log::warn!("compiling again with portable kernels, after: {error}");
                Arc::make_mut(&mut recording).route = KernelRoute::Portable;
                Self::on_route(device, recording, resident.to_vec(), settings)
            }
            plan => plan,
        }
    }

    fn on_route(
        device: &Device,
        recording: Arc<Recording>,
        mut resident: Vec<Option<Storage>>,
        settings: Settings,
    ) -> Result<Self> {
        let (executor, capabilities) = (device.executor(), device.capabilities());
        recording.check(&capabilities.graph_limits, |dispatch| capabilities.check(dispatch))?;
        let inputs = || {
            recording.roots.iter().enumerate().filter(|(_, root)| root.source == RootSource::Input)
        };
        for (index, root) in inputs() {
            resident[index] = Some(
                executor.recycled(root.bytes()).map_err(|problem| root.origin.blame(problem))?,
            );
        }
        let (script, replay) = executor.prepare(&recording, settings.fusion, &resident)?;
        let is_read = |&node: &usize| matches!(recording.nodes[node].op, Op::Read { .. });
        Ok(Self {
            device: device.clone(),
            script,
            replay,
            resident,
            unwritten_inputs: inputs()
                .filter(|(_, root)| root.len > 0)
                .map(|(index, _)| index)
                .collect(),
            reads: (0..recording.nodes.len()).filter(is_read).collect(),
            spares: Spares::default(),
            rebound: false,
            settings,
        })
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Runs it, and waits.
    ///
    /// # Errors
    ///
    /// Those of [`Plan::submit`] and [`Pending::wait`].
    pub fn run(&mut self) -> Result<Results> {
        self.submit()?.wait()
    }

    /// Enqueues a run with the inputs and values of this moment. Several may be in flight.
    ///
    /// # Errors
    ///
    /// If an input was never written, if two imports were rebound to one buffer, if memory runs
    /// out, or if the device is lost.
    pub fn submit(&mut self) -> Result<Pending> {
        if let Some(&input) = self.unwritten_inputs.first() {
            return Err(self.script.recording.roots[input].origin.blame(Problem::UnwrittenInput));
        }
        if self.rebound {
            self.check_imports_differ()?;
            self.rebound = false;
        }
        let arrays = self.arrays()?;
        let flight = self.replay.submit(&self.script, arrays, self.settings.profiling)?;
        Ok(Pending::new(
            flight,
            self.script.clone(),
            self.spares.lend(),
            self.settings.profiling.then(|| self.device.clone()),
        ))
    }

    /// Gives an [`input`](crate::Graph::input) its content for the runs that are submitted from now
    /// on.
    ///
    /// # Errors
    ///
    /// If `input` is not the whole of one of this graph's inputs, or `data` has another length.
    #[track_caller]
    pub fn write<T: Pod>(&mut self, input: Slot<T>, data: &[T]) -> Result<()> {
        let (index, root) = self.whole_root(input, RootSource::Input, "write")?;
        if data.len() != input.len() {
            return Err(root
                .origin
                .blame(Problem::WrongLength { given: data.len(), expected: input.len() }));
        }
        let storage = self.resident[index].as_ref().expect("an input is resident");
        storage.write(bytemuck::cast_slice(data), self.settings.profiling)?;
        self.unwritten_inputs.remove(&index);
        Ok(())
    }

    /// Changes a node's values for the runs that are submitted from now on.
    ///
    /// # Errors
    ///
    /// If `change` alters a slot or a `#[spec]` field, or the node is another graph's.
    #[track_caller]
    pub fn set<K: Kernel>(&mut self, node: Node<K>, change: impl FnOnce(&mut K)) -> Result<()> {
        let (old, origin) = self.node(node.inner, "set")?;
        let mut kernel =
            *old.kernel.downcast_ref::<K>().expect("a node has the type that it was recorded with");
        change(&mut kernel);
        let mut new = Dispatch::new(kernel, old.grid);
        new.absent_slots().for_each(|(at, slot)| slot.place_in(&old.arguments.slots[at]));
        let graph = self.script.recording.id;
        new.bindings()
            .try_for_each(|binding| binding.slot.check(graph, binding.name))
            .and_then(|()| new.arguments.check_widths(new.info))
            .and_then(|()| only_values_differ(old, &new))
            .map_err(|it| origin.blame(it))?;
        self.replace(node.inner.index, new, Replay::set_values)
    }

    /// Changes a dispatch's grid for the runs that are submitted from now on.
    ///
    /// # Errors
    ///
    /// If [`Graph::dispatch`](crate::Graph::dispatch) would refuse the grid, if the node is a
    /// `map`, or if either grid is read from a slot.
    #[track_caller]
    pub fn set_grid<K: Kernel>(&mut self, node: Node<K>, grid: impl Into<Grid>) -> Result<()> {
        let (old, origin) = self.node(node.inner, "set_grid")?;
        let grid = grid.into();
        let new = Dispatch { grid: Some(grid), ..old.clone() };
        let checked = match (old.grid.map(|old| old.sides), grid.sides) {
            (Some(Sides::Fixed(_)), Sides::Fixed(_)) => new.threads(),
            (None, _) => {
                Err(Problem::FixedGrid { reason: "a `map` has none; record it with `dispatch`" })
            }
            _ => Err(Problem::FixedGrid {
                reason: "one of these is read from a slot; write that slot instead",
            }),
        };
        checked.map_err(|problem| origin.blame(problem))?;
        self.replace(node.inner.index, new, Replay::set_grid)
    }

    /// Puts another buffer of the same length behind an [`import`](crate::Graph::import).
    ///
    /// Two imports may share a buffer between two calls, as when they are swapped, but not in a
    /// run.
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
        if buffer.len() != import.len() {
            return Err(root
                .origin
                .blame(Problem::WrongLength { given: buffer.len(), expected: import.len() }));
        }
        if let Some(home) = self.script.schedule.memory.homes[index] {
            debug_assert_eq!(
                self.script.schedule.memory.buffers[home].role,
                RootRole::Import(index)
            );
            self.replay.rebind(&self.script, home, &buffer.storage)?;
        }
        self.resident[index] = Some(buffer.storage.clone());
        self.rebound = true;
        Ok(())
    }

    /// Whether the writes and runs that follow are timed, for [`Results::profile`].
    pub fn set_profiling(&mut self, on: bool) {
        self.settings.profiling = on;
    }

    #[track_caller]
    fn whole_root<T>(
        &self,
        slot: Slot<T>,
        source: RootSource,
        method: &'static str,
    ) -> Result<(usize, &RootSlot)> {
        let (slot, recording, call) = (slot.erased(), &self.script.recording, Origin::here(method));
        slot.check(recording.id, "slot").map_err(|problem| call.blame(problem))?;
        let source_method = if source == RootSource::Input { "input" } else { "import" };
        match recording.roots.get(slot.root) {
            Some(root) if root.source == source && slot.bytes() == (0..root.bytes()) => {
                Ok((slot.root, root))
            }
            Some(root) => Err(root.origin.blame(Problem::WrongSlot { method, source_method })),
            None => Err(call.blame(Problem::RecordedLater { param: "slot" })),
        }
    }

    #[track_caller]
    fn node(&self, node: NodeRef, method: &'static str) -> Result<(&Dispatch, &Origin)> {
        let recording = &self.script.recording;
        let problem = match recording.nodes.get(node.index) {
            _ if node.graph != recording.id => Problem::ForeignHandle { param: "node" },
            Some(recorded) => return Ok((recording.dispatch(node.index), &recorded.origin)),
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
            return self.plan_with_clears(node, new);
        }
        let swap = |script: &mut Script, with| {
            std::mem::replace(Arc::make_mut(&mut script.recording).dispatch_mut(node), with)
        };
        let old = swap(&mut self.script, new);
        follow(&mut self.replay, &self.script, node)
            .inspect_err(|_| drop(swap(&mut self.script, old)))
    }

    /// As [`Plan::replace`], for a dispatch that leaves holes in scratch which the old one filled.
    fn plan_with_clears(&mut self, node: usize, new: Dispatch) -> Result<()> {
        let mut recording = Recording::clone(&self.script.recording);
        *recording.dispatch_mut(node) = new;
        recording.has_lost_coverage = true;
        let (executor, recording) = (self.device.executor(), Arc::new(recording));
        (self.script, self.replay) =
            executor.prepare(&recording, self.settings.fusion, &self.resident)?;
        Ok(())
    }

    fn check_imports_differ(&self) -> Result<()> {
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

    /// Host memory for every read, from earlier results where they have been dropped.
    fn arrays(&self) -> Result<Arrays> {
        let mut spares = self.spares.take();
        let array = |&node: &usize| {
            let recorded = &self.script.recording.nodes[node];
            let Op::Read { from, new_array } = recorded.op else {
                unreachable!("node {node} was recorded as a read")
            };
            let array = spares.remove(&node).map_or_else(|| new_array(from.len), Ok);
            Ok((node, array.map_err(|problem| recorded.origin.blame(problem))?))
        };
        self.reads.iter().map(array).collect()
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

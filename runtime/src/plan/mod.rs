//! A compiled graph, its runs, and the ways to look at both.
//!
//! A call that fails leaves the plan as it was.

mod changes;
mod inputs;
mod lengths;
mod pending;
mod profile;
mod report;
mod results;
mod textures;

pub use pending::Pending;
pub use profile::{Profile, Span, SpanKind};
pub use report::PlanSummary;
pub use results::Results;

use crate::device::Device;
use crate::error::{Origin, Problem, Result};
use crate::exec::{Arrays, Flight, Replay, Storage};
use crate::recording::{Op, Recording, RootSlot, RootSource, Slot};
use crate::schedule::Script;
use inputs::Inputs;
use lengths::Followers;
use results::Spares;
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
    inputs: Inputs,
    lengths: Followers,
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
        recording: Arc<Recording>,
        resident: &[Option<Storage>],
        settings: Settings,
    ) -> Result<Self> {
        let (executor, capabilities) = (device.executor(), device.capabilities());
        recording.check(&capabilities.graph_limits, |dispatch| capabilities.check(dispatch))?;
        let (inputs, mut resident) = (Inputs::of(&recording), resident.to_vec());
        for index in inputs.roots() {
            let root = &recording.roots[index];
            let storage = executor.recycled(root.bytes());
            resident[index] = Some(storage.map_err(|problem| root.origin.blame(problem))?);
        }
        let (script, replay) = executor.prepare(&recording, settings.fusion, &resident)?;
        let is_read = |&node: &usize| matches!(recording.nodes[node].op, Op::Read { .. });
        Ok(Self {
            device: device.clone(),
            script,
            replay,
            resident,
            inputs,
            lengths: Followers::of(&recording),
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
    #[cfg(not(target_family = "wasm"))]
    pub fn run(&mut self) -> Result<Results> {
        self.submit()?.wait()
    }

    /// Runs it, and awaits its results.
    ///
    /// In a browser it also awaits what the host has to learn on the way, such as whether a loop has
    /// ended. Dropped at such a point, it leaves the rest of the run undone. Elsewhere it blocks for
    /// those, as [`Plan::submit`] does.
    ///
    /// # Errors
    ///
    /// Those of [`Plan::run`].
    pub async fn run_async(&mut self) -> Result<Results> {
        let arrays = self.prepare_run()?;
        let flight =
            self.replay.submit_async(&self.script, arrays, self.settings.profiling).await?;
        self.pending(flight).await
    }

    /// Enqueues a run with the inputs, values and lengths of this moment. Several may be in flight.
    ///
    /// On a GPU it waits where the host has to learn something from the device: whether a
    /// [`repeat_while`](crate::Graph::repeat_while) has ended, and the count of a read that has room
    /// for more than 256 KiB. It also waits in a loop that has got far ahead of the device.
    ///
    /// In a browser it never waits. It encodes every pass that a loop may make, of which those after
    /// the end do nothing, and it copies all the room of a read.
    ///
    /// # Errors
    ///
    /// If an input was not written, if lengths do not suit each other, if two imports were rebound
    /// to one buffer, if memory runs out, or if the device is lost. In a browser, also if its loops
    /// come to more than 100,000 commands.
    pub fn submit(&mut self) -> Result<Pending> {
        let arrays = self.prepare_run()?;
        let flight = self.replay.submit(&self.script, arrays, self.settings.profiling)?;
        Ok(self.pending(flight))
    }

    /// Checks that it can run, and gives the host memory for its reads.
    fn prepare_run(&mut self) -> Result<Arrays> {
        self.settle_lengths()?;
        self.inputs.check(&self.script.recording, &self.script.lengths)?;
        if self.rebound {
            self.check_imports_differ()?;
            self.rebound = false;
        }
        self.arrays()
    }

    fn pending(&self, flight: Flight) -> Pending {
        let profiled_on = self.settings.profiling.then(|| self.device.clone());
        Pending::new(flight, self.script.clone(), self.spares.lend(), profiled_on)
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
        // `first` may have cut it short of its root, but it still stands for that.
        let is_whole = |root: &RootSlot| {
            slot.bytes() == (0..root.bytes()) || (slot.offset == 0 && slot.size().varies())
        };
        // What the algorithms made took the indices that the graph's later slots have.
        match recording.roots.get(slot.root).filter(|root| root.origin.algorithm.is_none()) {
            Some(root) if root.source == source && is_whole(root) => Ok((slot.root, root)),
            Some(root) => Err(root.origin.blame(Problem::WrongSlot { method, source_method })),
            None => Err(call.blame(Problem::RecordedLater { param: "slot" })),
        }
    }

    /// Host memory for every read, from earlier results where they have been dropped.
    fn arrays(&self) -> Result<Arrays> {
        let mut spares = self.spares.take();
        let array = |&node: &usize| {
            let recorded = &self.script.recording.nodes[node];
            let Op::Read { from, new_array } = recorded.op else {
                unreachable!("node {node} was recorded as a read")
            };
            let mut array = spares.remove(&recorded.call).unwrap_or_else(new_array);
            let size = from.size().at_lengths(&self.script.lengths);
            // Only the executor learns a count.
            if !size.is_counted() {
                array.set_len(size.most).map_err(|problem| recorded.origin.blame(problem))?;
            }
            Ok((recorded.call, array))
        };
        self.reads.iter().map(array).collect()
    }
}

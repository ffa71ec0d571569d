//! A schedule, ready to be run on the CPU, and its runs in the queue.

use super::queue::Promise;
use super::run::CpuRun;
use super::{Cpu, CpuStorage};
use crate::error::{Problem, Result};
use crate::exec::cpu::twin::Sanitizer;
use crate::exec::{Arrays, RunOutcome};
use crate::fault::Printed;
use crate::recording::Recording;
use crate::schedule::{self, DispatchTraits, Outline, PlannedRoot, RootRole, Script, Strategy};
use std::{sync::Arc, task::Waker};

pub(crate) struct CpuReplay {
    cpu: Arc<Cpu>,
    sanitizer: Option<Sanitizer>,
    /// One for each of the schedule's buffers, and one more that stands in for empty slots.
    buffers: Arc<Vec<Arc<CpuStorage>>>,
}

pub(crate) struct CpuFlight(Promise<RunOutcome>);

impl CpuReplay {
    /// Schedules a checked recording, and readies its memory.
    pub fn prepare(
        cpu: &Arc<Cpu>,
        recording: &Arc<Recording>,
        resident: impl Fn(usize) -> Arc<CpuStorage>,
    ) -> Result<(Script, Self)> {
        let sanitizer = cpu.sanitizer.clone().transpose()?;
        let outline = Outline::of(recording, |dispatch| DispatchTraits {
            observable: dispatch.can_report() || sanitizer.is_some(),
            fusible: None,
            host: None,
        });
        let script = Script::new(recording, schedule::plan(outline, Strategy::Serial));
        let stand_in = PlannedRoot { bytes: 0, role: RootRole::Uncleared, texture: None };
        let buffers = script.schedule.memory.buffers.iter().chain([&stand_in]).map(|buffer| {
            match buffer.role {
                RootRole::Constant(root) | RootRole::Import(root) => Ok(resident(root)),
                RootRole::Zeros | RootRole::Uncleared => CpuStorage::recycled(cpu, buffer.bytes),
                RootRole::Kept => unreachable!("a fault here could leave such a root half changed"),
            }
        });
        let buffers = Arc::new(buffers.collect::<Result<_, _>>()?);
        Ok((script, Self { cpu: cpu.clone(), sanitizer, buffers }))
    }

    pub fn rebind(&mut self, buffer: usize, storage: Arc<CpuStorage>) {
        Arc::make_mut(&mut self.buffers)[buffer] = storage;
    }

    pub fn submit(&self, script: &Script, arrays: Arrays, timed: bool) -> Result<CpuFlight> {
        self.cpu.pool.count_run();
        let outcome =
            RunOutcome { arrays, printed: Printed::default(), failure: None, timings: Vec::new() };
        let (cpu, sanitizer, buffers) = (self.cpu.clone(), self.sanitizer, self.buffers.clone());
        let run = CpuRun { cpu, sanitizer, buffers, script: script.clone(), timed };
        Ok(CpuFlight(self.cpu.queue.push(move || run.all(outcome))?))
    }
}

impl CpuFlight {
    pub fn is_done(&self) -> bool {
        self.0.is_done()
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn wait_for(&self, limit: std::time::Duration) -> bool {
        self.0.wait_for(limit)
    }

    pub fn done_or_wake(&self, waker: &Waker) -> bool {
        self.0.done_or_wake(waker)
    }

    pub fn finish(self) -> Result<RunOutcome, Problem> {
        self.0.wait()
    }
}

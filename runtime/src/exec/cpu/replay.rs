//! Carries a schedule out on the CPU. Its steps are single tasks in recorded order, so the first
//! fault is the earliest node's, and the run stops there.

use super::queue::Promise;
use super::{Cpu, CpuStorage};
use crate::error::{Error, Problem, Result};
use crate::exec::cpu::twin::{
    self, CpuCode, HostMemory, Invocation, KernelOutline, Sanitizer, TwinArgument,
};
use crate::exec::{Arrays, RunOutcome, Subject, Timing};
use crate::fault::Printed;
use crate::info::KernelInfo;
use crate::lock;
use crate::recording::{Argument, Op, Recording};
use crate::schedule::{
    self, DispatchTraits, Outline, PlannedRoot, RootRole, Script, Strategy, Task, Use, Work,
    occupied,
};
use std::{sync::Arc, task::Waker, time::Duration};

#[derive(Clone)]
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
        });
        let schedule = Arc::new(schedule::plan(outline, Strategy::Serial));
        let script = Script { recording: recording.clone(), schedule };
        let stand_in = PlannedRoot { bytes: 0, role: RootRole::Uncleared };
        let buffers = script.schedule.memory.buffers.iter().chain([&stand_in]).map(|buffer| {
            match buffer.role {
                RootRole::Constant(root) | RootRole::Import(root) => Ok(resident(root)),
                RootRole::Launch(_) => CpuStorage::recycled(cpu, size_of::<[u32; 3]>()),
                RootRole::Zeros | RootRole::Uncleared => CpuStorage::recycled(cpu, buffer.bytes),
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
        let run = CpuRun { replay: self.clone(), script: script.clone(), timed };
        Ok(CpuFlight(self.cpu.queue.push(move || run.all(outcome))?))
    }
}

impl CpuFlight {
    pub fn wait_for(&self, limit: Duration) -> bool {
        self.0.wait_for(limit)
    }

    pub fn done_or_wake(&self, waker: &Waker) -> bool {
        self.0.done_or_wake(waker)
    }

    pub fn finish(self) -> Result<RunOutcome, Problem> {
        self.0.wait()
    }
}

struct CpuRun {
    replay: CpuReplay,
    script: Script,
    timed: bool,
}

impl CpuRun {
    fn all(self, mut outcome: RunOutcome) -> RunOutcome {
        let (schedule, opened) = (&*self.script.schedule, self.replay.cpu.opened);
        if self.timed {
            outcome.timings.extend(self.upload_times());
        }
        let mut alive = vec![false; schedule.outline.roots.len()];
        for (index, &step) in schedule.order.iter().enumerate() {
            let start = self.timed.then(|| opened.elapsed());
            for task in schedule.tasks(&schedule.steps[step]) {
                if self.replay.sanitizer.is_some() {
                    self.mark_new_scratch(task, &mut alive);
                }
                if let Err(problem) = self.task(task, &mut outcome) {
                    let origin =
                        task.work.node().map(|node| &self.script.recording.nodes[node].origin);
                    outcome.failure = Some(Error::new(problem, origin));
                    return outcome;
                }
            }
            outcome.timings.extend(start.map(|start| Timing {
                subject: Subject::Turn(index),
                time: start..opened.elapsed(),
            }));
        }
        outcome
    }

    fn upload_times(&self) -> impl Iterator<Item = Timing> {
        self.script.schedule.memory.buffers.iter().zip(&*self.replay.buffers).filter_map(
            |(buffer, storage)| {
                let RootRole::Constant(root) = buffer.role else { return None };
                Some(Timing {
                    subject: Subject::Upload(root),
                    time: lock(&storage.write_time).take()?,
                })
            },
        )
    }

    fn mark_new_scratch(&self, task: &Task, alive: &mut [bool]) {
        for it in occupied(&task.uses) {
            let PlannedRoot { bytes, role } = self.script.schedule.outline.roots[it.root];
            let is_new = !std::mem::replace(&mut alive[it.root], true);
            if is_new && (role == RootRole::Uncleared || self.is_scratch(it.root)) {
                self.memory(it).mark_unwritten(0..bytes);
            }
        }
    }

    fn is_scratch(&self, root: usize) -> bool {
        self.script.recording.roots.get(root).is_some_and(|root| root.source.is_scratch())
    }

    fn task(&self, task: &Task, outcome: &mut RunOutcome) -> Result<(), Problem> {
        let recording = &*self.script.recording;
        match (task.work, &task.uses[..]) {
            (Work::Dispatch(node), uses) => return self.dispatch(node, uses, &mut outcome.printed),
            (_, uses) if occupied(uses).next().is_none() => {}
            (Work::PrepareLaunch(node), [sides, launch]) => {
                let words = &mut [0u32; 3][..sides.bytes.len() / 4];
                self.read(sides, bytemuck::cast_slice_mut(words), node)?;
                let threads = recording.dispatch(node).indirect_threads(words)?;
                self.memory(launch).write(0, bytemuck::bytes_of(&threads));
            }
            (Work::Copy(_) | Work::Restore { .. }, [from, to]) => {
                self.memory(to).copy_from(to.bytes.start, self.memory(from), from.bytes.clone());
            }
            (Work::Clear { root }, [to]) => {
                self.memory(to).fill(to.bytes.clone(), &[0]);
                // These zeros are no node's, so a kernel that reads them still has a bug.
                if self.replay.sanitizer.is_some() && self.is_scratch(root) {
                    self.memory(to).mark_unwritten(to.bytes.clone());
                }
            }
            (Work::Fill(node), [to]) => {
                self.memory(to).fill(to.bytes.clone(), recording.fill_value(node))
            }
            (Work::Read(node), [from]) => {
                let array = outcome.arrays.get_mut(&node).expect("every read has an array");
                self.read(from, array.bytes_mut(), node)?;
            }
            (work, _) => unreachable!("the planner gave {work:?} the wrong number of uses"),
        }
        Ok(())
    }

    /// `from` is the first slot of `node`.
    fn read(&self, from: &Use, into: &mut [u8], node: usize) -> Result<(), Problem> {
        let (memory, recording) = (self.memory(from), &self.script.recording);
        if let Some(byte) = memory.first_unwritten(from.bytes.clone()) {
            let size =
                Op::slots(&recording.nodes[node].op).next().map_or(1, |it| it.slot.element.size);
            let slot = recording.roots[from.root].describe();
            return Err(Problem::UnwrittenRead { index: (byte - from.bytes.start) / size, slot });
        }
        memory.read(from.bytes.start, into);
        Ok(())
    }

    fn dispatch(&self, node: usize, uses: &[Use], printed: &mut Printed) -> Result<(), Problem> {
        let dispatch = self.script.recording.dispatch(node);
        let threads = dispatch.threads()?.unwrap_or_else(|| {
            let mut threads = [0; 3];
            self.memory(&uses[uses.len() - 1]).read(0, bytemuck::bytes_of_mut(&mut threads));
            threads
        });
        let arguments = dispatch.arguments().map(|argument| match argument {
            Argument::Value(words) => TwinArgument::Words(words),
            Argument::Spec(word) => TwinArgument::Words(std::slice::from_ref(word)),
            Argument::Slot { index, slot } => {
                let offset = if uses[index].bytes.is_empty() { 0 } else { slot.offset };
                TwinArgument::Buffer { memory: self.memory(&uses[index]), offset, len: slot.len }
            }
        });
        let KernelInfo { name, params, sites, cpu: code, .. } = dispatch.info;
        let CpuCode { regions, places, location, .. } = *code;
        let invocation = Invocation {
            kernel: KernelOutline { name, params, sites, regions, places, location },
            binding: &*dispatch.kernel,
            arguments: &arguments.collect::<Vec<_>>(),
            threads,
            workgroup: dispatch.workgroup(),
        };
        twin::run(code, &invocation, self.replay.sanitizer.as_ref(), printed)
            .map_err(|fault| Problem::Fault(Box::new(fault)))
    }

    fn memory(&self, it: &Use) -> &HostMemory {
        let buffers = &self.replay.buffers;
        &buffers[self.script.schedule.buffer(it).unwrap_or(buffers.len() - 1)].memory
    }
}

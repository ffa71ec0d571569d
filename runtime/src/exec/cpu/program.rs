//! Carries a schedule out on the CPU. Its steps are single tasks in recorded order, so the first
//! fault is the earliest node's, and the run stops there.

use super::queue::Promise;
use super::{Cpu, Storage};
use crate::error::{Problem, Result};
use crate::exec::cpu::twin::{self, Memory, Sanitizer};
use crate::exec::pool::Purpose;
use crate::exec::{Arrays, Outcome, Script, Subject, Timing};
use crate::fault::Printed;
use crate::lock;
use crate::recording::{Argument, Op};
use crate::schedule::{Role, Root, Task, Use, Work, occupied};
use std::{sync::Arc, task::Waker, time::Duration};

#[derive(Clone)]
pub(crate) struct Program {
    cpu: Arc<Cpu>,
    sanitizer: Option<Sanitizer>,
    /// One for each of the schedule's buffers, and one more that stands in for empty slots.
    buffers: Arc<Vec<Arc<Storage>>>,
}

pub(crate) struct Flight(Promise<Outcome>);

impl Program {
    pub fn new(
        cpu: &Arc<Cpu>,
        script: &Script,
        resident: impl Fn(usize) -> Arc<Storage>,
    ) -> Result<Self> {
        let sanitizer = cpu.sanitizer.clone().transpose()?;
        let stand_in = Root { bytes: 0, role: Role::Scratch };
        let buffers = script.schedule.memory.buffers.iter().chain([&stand_in]).map(|buffer| {
            match buffer.role {
                Role::Constant(root) | Role::Import(root) => Ok(resident(root)),
                Role::Launch(_) => Storage::new(cpu, Purpose::Storage, size_of::<[u32; 3]>()),
                Role::Zeros | Role::Scratch => Storage::new(cpu, Purpose::Storage, buffer.bytes),
            }
        });
        Ok(Self {
            cpu: cpu.clone(),
            sanitizer,
            buffers: Arc::new(buffers.collect::<Result<_, _>>()?),
        })
    }

    pub fn rebind(&mut self, buffer: usize, storage: Arc<Storage>) {
        Arc::make_mut(&mut self.buffers)[buffer] = storage;
    }

    pub fn submit(&self, script: &Script, arrays: Arrays, timed: bool) -> Result<Flight> {
        self.cpu.pool.count_run();
        let outcome =
            Outcome { arrays, printed: Printed::default(), failure: None, timings: Vec::new() };
        let run = Run { program: self.clone(), script: script.clone(), timed };
        Ok(Flight(self.cpu.queue.push(move || run.all(outcome))?))
    }
}

impl Flight {
    pub fn wait_for(&self, limit: Duration) -> bool {
        self.0.wait_for(limit)
    }

    pub fn done_or_wake(&self, waker: &Waker) -> bool {
        self.0.done_or_wake(waker)
    }

    pub fn finish(self) -> Result<Outcome, Problem> {
        self.0.wait()
    }
}

struct Run {
    program: Program,
    script: Script,
    timed: bool,
}

impl Run {
    fn all(self, mut outcome: Outcome) -> Outcome {
        let (schedule, opened) = (&*self.script.schedule, self.program.cpu.opened);
        if self.timed {
            outcome.timings.extend(self.upload_times());
        }
        let mut alive = vec![false; schedule.outline.roots.len()];
        for (index, turn) in schedule.order.iter().enumerate() {
            let start = self.timed.then(|| opened.elapsed());
            for task in schedule.tasks(&schedule.steps[turn.step]) {
                if self.program.sanitizer.is_some() {
                    self.mark_new_scratch(task, &mut alive);
                }
                if let Err(problem) = self.task(task, &mut outcome) {
                    let origin =
                        task.work.node().map(|node| &self.script.recording.nodes[node].origin);
                    outcome.failure = Some(crate::Error::new(problem, origin));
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
        self.script.schedule.memory.buffers.iter().zip(&*self.program.buffers).filter_map(
            |(buffer, storage)| {
                let Role::Constant(root) = buffer.role else { return None };
                Some(Timing {
                    subject: Subject::Upload(root),
                    time: lock(&storage.write_time).take()?,
                })
            },
        )
    }

    fn mark_new_scratch(&self, task: &Task, alive: &mut [bool]) {
        for it in occupied(&task.uses) {
            let Root { bytes, role } = self.script.schedule.outline.roots[it.root];
            if !std::mem::replace(&mut alive[it.root], true) && role == Role::Scratch {
                self.memory(it).mark_unwritten(0..bytes);
            }
        }
    }

    fn task(&self, task: &Task, outcome: &mut Outcome) -> Result<(), Problem> {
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
            (Work::Clear { .. }, [to]) => self.memory(to).fill(to.bytes.clone(), &[0]),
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
            Argument::Value(words) => twin::Argument::Words(words),
            Argument::Spec(word) => twin::Argument::Words(std::slice::from_ref(word)),
            Argument::Slot { index, slot } => {
                let offset = if uses[index].bytes.is_empty() { 0 } else { slot.offset };
                twin::Argument::Buffer { memory: self.memory(&uses[index]), offset, len: slot.len }
            }
        });
        let call = twin::Dispatch {
            kernel: dispatch.info,
            binding: &*dispatch.kernel,
            arguments: &arguments.collect::<Vec<_>>(),
            threads,
            workgroup: dispatch.workgroup(),
        };
        twin::run(&call, self.program.sanitizer.as_ref(), printed)
            .map_err(|fault| Problem::Fault(Box::new(fault)))
    }

    fn memory(&self, it: &Use) -> &Memory {
        let buffers = &self.program.buffers;
        &buffers[self.script.schedule.buffer(it).unwrap_or(buffers.len() - 1)].memory
    }
}

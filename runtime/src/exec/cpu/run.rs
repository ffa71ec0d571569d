//! Carries a schedule out on the CPU. Its steps are single tasks in recorded order, so the first
//! fault is the earliest, and the run stops there.

use super::{Cpu, CpuStorage};
use crate::error::{Error, Problem};
use crate::exec::cpu::twin::{
    self, CpuCode, HostMemory, Invocation, KernelOutline, Sanitizer, TwinArgument,
};
use crate::exec::{RunOutcome, Subject, Timing};
use crate::fault::Printed;
use crate::info::KernelInfo;
use crate::lock;
use crate::recording::{Argument, CountPlace, Dispatch, Op};
use crate::schedule::{PlannedRoot, RootRole, Script, Task, Use, Work, occupied};
use std::borrow::Cow;
use std::collections::HashMap;
use std::{ops::Range, sync::Arc};

pub(super) struct CpuRun {
    pub cpu: Arc<Cpu>,
    pub sanitizer: Option<Sanitizer>,
    /// One for each of the schedule's buffers, and one more that stands in for empty slots.
    pub buffers: Arc<Vec<Arc<CpuStorage>>>,
    pub script: Script,
    pub timed: bool,
}

/// How far a run has got.
#[derive(Default)]
struct Progress {
    loop_partners: HashMap<usize, usize>,
    /// For each open loop, the turn that began it and the passes that it has finished.
    loops: Vec<(usize, u64)>,
    /// By the task that read them.
    counts: HashMap<usize, Vec<(CountPlace, u32)>>,
    /// For the sanitizer: the first turn that uses each root.
    first_turns: HashMap<usize, usize>,
    /// By turn, the index of its timing.
    timings: HashMap<usize, usize>,
}

impl CpuRun {
    pub fn all(self, mut outcome: RunOutcome) -> RunOutcome {
        let (schedule, opened) = (&*self.script.schedule, self.cpu.opened);
        if self.timed {
            outcome.timings.extend(self.upload_times());
        }
        let mut progress =
            Progress { loop_partners: schedule.loop_partners(), ..Progress::default() };
        let mut turn = 0;
        while turn < schedule.order.len() {
            let (start, task) =
                (self.timed.then(|| opened.elapsed()), schedule.lead(schedule.step(turn)));
            if self.sanitizer.is_some() {
                self.mark_new_scratch(turn, task, &mut progress);
            }
            let next = match self.step(turn, &mut progress, &mut outcome) {
                Ok(next) => next,
                Err(problem) => {
                    let origin =
                        task.work.node().map(|node| &self.script.recording.nodes[node].origin);
                    outcome.failure = Some(Error::new(problem, origin));
                    return outcome;
                }
            };
            if let Some(start) = start.filter(|_| !task.work.bounds_loop()) {
                let index = *progress.timings.entry(turn).or_insert_with(|| {
                    outcome
                        .timings
                        .push(Timing { subject: Subject::Turn(turn), time: start..start });
                    outcome.timings.len() - 1
                });
                outcome.timings[index].time.end += opened.elapsed() - start;
            }
            turn = next;
        }
        outcome
    }

    fn upload_times(&self) -> impl Iterator<Item = Timing> {
        self.script.schedule.memory.buffers.iter().zip(&*self.buffers).filter_map(
            |(buffer, storage)| {
                let RootRole::Constant(root) = buffer.role else { return None };
                Some(Timing {
                    subject: Subject::Upload(root),
                    time: lock(&storage.write_time).take()?,
                })
            },
        )
    }

    /// A root whose first use lies in a loop keeps nothing from one pass to the next.
    fn mark_new_scratch(&self, turn: usize, task: &Task, progress: &mut Progress) {
        for it in occupied(&task.uses) {
            let PlannedRoot { bytes, role, .. } = self.script.schedule.outline.roots[it.root];
            let is_new = *progress.first_turns.entry(it.root).or_insert(turn) == turn;
            if is_new && (role == RootRole::Uncleared || self.is_scratch(it.root)) {
                self.memory(it).mark_unwritten(0..bytes);
            }
        }
    }

    fn is_scratch(&self, root: usize) -> bool {
        self.script.recording.roots.get(root).is_some_and(|root| root.source.is_scratch())
    }

    /// Gives the turn that comes next.
    fn step(
        &self,
        turn: usize,
        progress: &mut Progress,
        outcome: &mut RunOutcome,
    ) -> Result<usize, Problem> {
        let (schedule, step) = (&self.script.schedule, self.script.schedule.step(turn));
        let task = schedule.lead(step);
        match task.work {
            Work::BeginLoop(node) => {
                let open = progress.loops.pop_if(|(head, _)| *head == turn);
                let (_, finished) = open.unwrap_or((turn, 0));
                let is_over = finished == schedule.outline.loops[&node].passes
                    || task.uses.first().map(|flag| self.word(flag)).transpose()? == Some(0);
                if is_over {
                    return Ok(progress.loop_partners[&turn] + 1);
                }
                progress.loops.push((turn, finished));
            }
            Work::EndLoop(_) => {
                let (head, finished) =
                    progress.loops.last_mut().expect("every loop has a beginning");
                *finished += 1;
                return Ok(*head);
            }
            Work::ReadCounts(_) => {
                let place = |it: &Use| CountPlace { root: it.root, offset: it.bytes.start };
                let counts = task.uses.iter().map(|it| Ok((place(it), self.word(it)?)));
                progress.counts.insert(step.tasks[0], counts.collect::<Result<_, Problem>>()?);
            }
            _ => {
                let counts = task.counted_by.map_or(&[][..], |reader| &progress.counts[&reader]);
                self.task(task, counts, outcome)?;
            }
        }
        Ok(turn + 1)
    }

    fn task(
        &self,
        task: &Task,
        counts: &[(CountPlace, u32)],
        outcome: &mut RunOutcome,
    ) -> Result<(), Problem> {
        let Script { recording, lengths, .. } = &self.script;
        let op = task.work.node().map(|node| match &recording.nodes[node].op {
            op if lengths.is_empty() && counts.is_empty() => Ok(Cow::Borrowed(op)),
            op => op.in_run(lengths, counts).map(Cow::Owned),
        });
        let bytes = |it: &Use| {
            it.size().value(lengths, counts).map(|len| it.bytes.start..it.bytes.start + len)
        };
        match (task.work, op.transpose()?.as_deref(), &task.uses[..]) {
            (_, Some(Op::Dispatch(dispatch)), uses) => {
                self.dispatch(dispatch, uses, &mut outcome.printed)?
            }
            (Work::Read(node), Some(Op::Read { from: slot, .. }), [from]) => {
                let array = outcome.arrays.get_mut(&recording.nodes[node].call);
                let array = array.expect("every read has an array");
                array.set_len(slot.len)?;
                if !slot.bytes().is_empty() {
                    self.read(from, slot.bytes(), slot.element.size, array.bytes_mut())?;
                }
            }
            (_, _, uses) if occupied(uses).count() < uses.len() => {}
            (Work::Copy(_) | Work::Restore { .. }, _, [from, to]) => {
                self.memory(to).copy_from(to.bytes.start, self.memory(from), bytes(from)?);
            }
            (Work::Clear { root }, _, [to]) => {
                self.memory(to).fill(bytes(to)?, &[0]);
                // These zeros are no node's, so a kernel that reads them still has a bug.
                if self.sanitizer.is_some() && self.is_scratch(root) {
                    self.memory(to).mark_unwritten(bytes(to)?);
                }
            }
            (_, Some(Op::Fill { value, .. }), [to]) => self.memory(to).fill(bytes(to)?, value),
            (work, ..) => unreachable!("the planner gave {work:?} the wrong number of uses"),
        }
        Ok(())
    }

    /// A count or a flag.
    fn word(&self, it: &Use) -> Result<u32, Problem> {
        let mut word = 0;
        self.read(it, it.bytes.clone(), size_of::<u32>(), bytemuck::bytes_of_mut(&mut word))?;
        Ok(word)
    }

    fn read(
        &self,
        from: &Use,
        bytes: Range<usize>,
        element_bytes: usize,
        into: &mut [u8],
    ) -> Result<(), Problem> {
        let memory = self.memory(from);
        if let Some(byte) = memory.first_unwritten(bytes.clone()) {
            let slot = self.script.recording.roots[from.root].describe();
            return Err(Problem::UnwrittenRead {
                index: (byte - bytes.start) / element_bytes,
                slot,
            });
        }
        memory.read(bytes.start, into);
        Ok(())
    }

    /// Nothing of `dispatch` varies any more.
    fn dispatch(
        &self,
        dispatch: &Dispatch,
        uses: &[Use],
        printed: &mut Printed,
    ) -> Result<(), Problem> {
        let threads = dispatch.threads()?.expect("its counts were read");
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
        twin::run(code, &invocation, self.sanitizer.as_ref(), printed)
            .map_err(|fault| Problem::Fault(Box::new(fault)))
    }

    fn memory(&self, it: &Use) -> &HostMemory {
        let buffers = &self.buffers;
        &buffers[self.script.schedule.buffer(it).unwrap_or(buffers.len() - 1)].memory
    }
}

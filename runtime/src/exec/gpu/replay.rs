//! A schedule, ready to be replayed on a GPU: one command for each of its turns, always up to date.

use super::ahead::Ahead;
use super::barriers::Turn;
use super::bind::{Binder, Resources};
use super::commands::{Action, Command};
use super::constants::Constants;
use super::cursor::{Histories, Route};
use super::download::Downloads;
use super::lower::involves_control;
use super::shader::report;
use super::{Gpu, GpuStorage, check_backend, planning};
use crate::error::{ErrorKind, Problem, Result};
use crate::exec::Lifetime;
use crate::ordering::distinct;
use crate::recording::{Op, Recording};
use crate::schedule::{RootRole, Script, Step, Work};
use std::sync::Arc;

/// A plan of fewer steps is encoded in less time than it takes to notice.
const LONG_PLAN: usize = 8;

pub(crate) struct GpuReplay {
    pub(super) resources: Resources,
    /// One for each step, in the schedule's order, as are the commands.
    turns: Vec<Turn>,
    commands: Vec<Command>,
    /// The turns that are reads.
    reads: Vec<usize>,
    /// For each node that is a dispatch and was not dropped, its turn.
    turn_of: Vec<Option<usize>>,
    histories: Histories,
    pub(super) ahead: Option<Ahead>,
    /// The staging that `ahead` would hold, so that a plan's memory does not change as it runs.
    pub(super) staging: Downloads<()>,
    pub(super) has_run: bool,
    /// It has run, and no command has changed since.
    pub(super) is_steady: bool,
}

impl GpuReplay {
    /// Schedules a checked recording, and readies its memory and pipelines.
    pub fn prepare(
        gpu: &Arc<Gpu>,
        recording: &Arc<Recording>,
        fuse: bool,
        resident: &dyn Fn(usize) -> Arc<GpuStorage>,
    ) -> Result<(Script, Self)> {
        check_backend(gpu.backend)?;
        let (script, turns) = planning::plan(recording, &gpu.capabilities, fuse);
        let has_chains = script.schedule.chains().next().is_some();
        match Self::new(gpu, &script, turns, resident) {
            Ok(replay) => Ok((script, replay)),
            // A device may refuse a chain although it takes each of its kernels.
            Err(error)
                if has_chains
                    && matches!(error.kind(), ErrorKind::Backend | ErrorKind::Unsupported) =>
            {
                log::warn!("compiling again without fusion, after: {error}");
                Self::prepare(gpu, recording, false, resident)
            }
            Err(error) => Err(error),
        }
    }

    fn new(
        gpu: &Arc<Gpu>,
        script: &Script,
        turns: Vec<Turn>,
        resident: impl Fn(usize) -> Arc<GpuStorage>,
    ) -> Result<Self> {
        let (recording, schedule) = (&script.recording, &script.schedule);
        let buffers = schedule.memory.buffers.iter().map(|buffer| match buffer.role {
            RootRole::Constant(root) | RootRole::Import(root) => Ok(resident(root)),
            _ if let Some(layout) = buffer.texture => {
                GpuStorage::new_texture(gpu, layout, Lifetime::Recycled)
            }
            RootRole::Zeros | RootRole::Uncleared => GpuStorage::recycled(gpu, buffer.bytes),
            RootRole::Kept => GpuStorage::zeroed(gpu, buffer.bytes),
        });
        let resources = Resources {
            gpu: gpu.clone(),
            buffers: buffers.collect::<Result<_, Problem>>()?,
            constants: Constants::default(),
            spare_cells: Vec::new(),
            is_tuned: vec![false; recording.nodes.len()],
            report: None,
            prints: recording
                .nodes
                .iter()
                .any(|node| matches!(&node.op, Op::Dispatch(it) if it.info.gpu.prints)),
            stand_ins: Default::default(),
            texture_stand_ins: Default::default(),
        };
        let mut replay = Self {
            resources,
            turns,
            commands: Vec::new(),
            reads: Vec::new(),
            turn_of: vec![None; recording.nodes.len()],
            histories: Histories::new(),
            ahead: None,
            staging: Downloads::new(),
            has_run: false,
            is_steady: false,
        };
        for turn in 0..schedule.order.len() {
            for task in schedule.tasks(schedule.step(turn)) {
                match task.work {
                    Work::Dispatch(node) => replay.turn_of[node] = Some(turn),
                    Work::Read(_) => replay.reads.push(turn),
                    _ => {}
                }
            }
        }
        replay.commands = replay.lower(script, &Vec::from_iter(0..schedule.order.len()))?;
        replay.hold_staging(script);
        Ok(replay)
    }

    /// If memory is short, the next run tries again, and reports that.
    pub(super) fn hold_staging(&mut self, script: &Script) {
        if self.ahead.is_none() {
            let bytes = Ahead::staged_bytes(self.route(script).0);
            let _ = self.staging.reserve(&self.resources.gpu, bytes.unwrap_or(0));
        }
    }

    pub(super) fn route<'a>(&'a mut self, script: &'a Script) -> (Route<'a>, &'a mut Histories) {
        let Self { resources, turns, commands, reads, histories, .. } = self;
        let bytes = report::size(resources.prints) as usize;
        let report = resources.report.as_deref().map(|buffer| (buffer, bytes));
        (Route { commands, turns, reads, report, lengths: &script.lengths }, histories)
    }

    pub fn set_values(&mut self, script: &Script, node: usize) -> Result<()> {
        let Some(turn) = self.turn_of[node] else { return Ok(()) };
        // Set between runs, its values move to a buffer, where they do not undo a run encoded ahead.
        self.resources.is_tuned[node] |= self.has_run && self.commands.len() >= LONG_PLAN;
        let gpu = self.resources.gpu.clone();
        let mut binder = Binder::new(&mut self.resources, script);
        let drafts = gpu.catching(|| binder.drafts(script.schedule.step(turn)))?;
        let Action::Dispatch(calls) = &mut self.commands[turn].action else {
            unreachable!("a dispatch is lowered to calls")
        };
        // With the same pipelines, values change nothing but the launch words.
        let is_alike = calls.len() == drafts.len()
            && calls.iter().zip(&drafts).all(|(call, draft)| call.is_like(draft, &script.lengths));
        if !is_alike {
            return self.replace_dispatch(script, turn);
        }
        let (constants, mut has_changed) = (&mut self.resources.constants, false);
        for (call, draft) in calls.iter_mut().zip(drafts) {
            has_changed |= call.take_template(draft.template, &script.lengths, constants)?;
        }
        self.note_change(script, has_changed);
        Ok(())
    }

    pub fn set_grid(&mut self, script: &Script, node: usize) -> Result<()> {
        self.turn_of[node].map_or(Ok(()), |turn| self.replace_dispatch(script, turn))
    }

    /// Takes up the script's lengths, which have been checked.
    pub fn set_lengths(&mut self, script: &Script) -> Result<()> {
        let mut has_changed = false;
        for command in &mut self.commands {
            if let Action::Dispatch(calls) = &mut command.action {
                for call in calls {
                    has_changed |=
                        call.take_lengths(&script.lengths, &mut self.resources.constants)?;
                }
            }
        }
        self.note_change(script, has_changed);
        Ok(())
    }

    /// Replaces the memory of some of the schedule's buffers.
    pub fn rebind(
        &mut self,
        script: &Script,
        mut new: Vec<(usize, Arc<GpuStorage>)>,
    ) -> Result<()> {
        let schedule = &script.schedule;
        let is_new = |buffer| new.iter().any(|(index, _)| Some(*index) == buffer);
        let touches =
            |step: &Step| step.uses(&schedule.outline).iter().any(|it| is_new(schedule.buffer(it)));
        let stale = (0..self.commands.len()).filter(|&turn| touches(schedule.step(turn))).collect();
        let mut exchange = |resources: &mut Resources| {
            new.iter_mut().for_each(|(at, it)| std::mem::swap(&mut resources.buffers[*at], it));
        };
        exchange(&mut self.resources);
        self.replace(script, stale).inspect_err(|_| exchange(&mut self.resources))
    }

    /// Whether the device waits for all earlier steps before this index of the schedule's order.
    pub fn has_barrier_before(&self, turn: usize) -> bool {
        self.turns[turn].barrier
    }

    /// What is slow about the step at this index of the schedule's order.
    pub fn remarks(&self, turn: usize) -> &[String] {
        self.commands[turn].calls().first().map_or(&[], |call| call.remarks())
    }

    /// Spares the other steps that the device steers, where it can. Otherwise a change to each node
    /// of a loop would take time by the square of their number.
    fn replace_dispatch(&mut self, script: &Script, turn: usize) -> Result<()> {
        let (resources, old) = (&mut self.resources, self.commands[turn].calls());
        let programs = old.iter().filter_map(|call| call.control.program());
        let programs: Vec<_> =
            programs.map(|it| (it, resources.constants.read(it).to_vec())).collect();
        match lowering(resources, script, |binder| binder.lower_in_place(turn, old)) {
            Ok(Some(command)) => self.put(script, turn, command),
            Ok(None) => return self.replace(script, vec![turn]),
            Err(error) => {
                programs.iter().for_each(|(cell, words)| resources.constants.write(*cell, words));
                return Err(error);
            }
        }
        Ok(())
    }

    /// Replaces the commands of all these turns, or of none.
    fn replace(&mut self, script: &Script, mut turns: Vec<usize>) -> Result<()> {
        let is_controlled =
            |&turn: &usize| involves_control(&script.schedule, script.schedule.step(turn));
        if turns.iter().any(is_controlled) {
            turns.extend((0..self.commands.len()).filter(is_controlled));
            turns = distinct(turns);
        }
        for (command, &turn) in self.lower(script, &turns)?.into_iter().zip(&turns) {
            self.put(script, turn, command);
        }
        Ok(())
    }

    fn put(&mut self, script: &Script, turn: usize, command: Command) {
        let old = std::mem::replace(&mut self.commands[turn], command);
        self.resources.spare_cells.extend(old.cells());
        self.note_change(script, true);
    }

    fn note_change(&mut self, script: &Script, has_changed: bool) {
        self.is_steady &= !has_changed;
        if self.ahead.take_if(|_| has_changed).is_some() {
            self.hold_staging(script);
        }
    }

    fn lower(&mut self, script: &Script, turns: &[usize]) -> Result<Vec<Command>> {
        lowering(&mut self.resources, script, |binder| binder.lower(turns))
    }
}

/// Does `work`, which may make pipelines.
fn lowering<R>(
    resources: &mut Resources,
    script: &Script,
    work: impl FnOnce(&mut Binder) -> Result<R>,
) -> Result<R> {
    let gpu = resources.gpu.clone();
    let made = gpu.catching(|| work(&mut Binder::new(resources, script)));
    if let Some(disk) = &gpu.pipelines.disk {
        disk.save_if_changed();
    }
    made
}

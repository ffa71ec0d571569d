//! A schedule, ready to be replayed on a GPU: one command for each of its turns, always up to date.

use super::barriers::Turn;
use super::bind::{Binder, Resources};
use super::buffers::Purpose;
use super::commands::{Action, Command};
use super::constants::Constants;
use super::download::words_around;
use super::{Gpu, GpuStorage, check_backend, planning};
use crate::error::{ErrorKind, KernelRoute, Problem, Result};
use crate::exec::gpu::shader::indirect;
use crate::recording::{Op, Recording};
use crate::schedule::{RootRole, Script, Step, Work, occupied};
use std::sync::Arc;

pub(crate) struct GpuReplay {
    pub(super) resources: Resources,
    /// One for each step, in the schedule's order, as are the commands.
    pub(super) turns: Vec<Turn>,
    pub(super) commands: Vec<Command>,
    /// What the reads of a run take in staging.
    pub(super) read_bytes: usize,
    /// For each node that is a dispatch and was not dropped, its turn.
    turn_of: Vec<Option<usize>>,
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
        let (script, turns) = planning::plan(recording, &gpu.capabilities.limits, fuse);
        let has_chains = script.schedule.chains().next().is_some();
        match Self::new(gpu, &script, turns, resident) {
            Ok(replay) => Ok((script, replay)),
            // A driver may refuse a chain although it takes each of its maps.
            Err(error)
                if error.kind() == ErrorKind::Backend
                    && has_chains
                    && error.route() != Some(KernelRoute::Preferred) =>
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
            RootRole::Launch(_) => {
                Ok(GpuStorage::new(gpu, gpu.lease(Purpose::Launch, indirect::GRID_BYTES as usize)?))
            }
            RootRole::Zeros | RootRole::Uncleared => GpuStorage::recycled(gpu, buffer.bytes),
        });
        let resources = Resources {
            gpu: gpu.clone(),
            buffers: buffers.collect::<Result<_, Problem>>()?,
            constants: Constants::default(),
            spare_cells: Vec::new(),
            report: None,
            prints: recording
                .nodes
                .iter()
                .any(|node| matches!(&node.op, Op::Dispatch(it) if it.info.gpu.prints)),
            stand_ins: Default::default(),
        };
        let mut replay = Self {
            resources,
            commands: Vec::new(),
            read_bytes: 0,
            turns,
            turn_of: vec![None; recording.nodes.len()],
        };
        for (index, &step) in schedule.order.iter().enumerate() {
            for task in schedule.tasks(&schedule.steps[step]) {
                match task.work {
                    Work::Dispatch(node) => replay.turn_of[node] = Some(index),
                    Work::Read(_) => {
                        replay.read_bytes += occupied(&task.uses)
                            .map(|it| words_around(&it.bytes).len())
                            .sum::<usize>()
                    }
                    _ => {}
                }
            }
        }
        replay.commands = replay.lower(script, 0..schedule.order.len())?;
        Ok(replay)
    }

    pub fn set_values(&mut self, script: &Script, node: usize) -> Result<()> {
        let Some(turn) = self.turn_of[node] else { return Ok(()) };
        let launch = Binder::new(&mut self.resources, script).launch(script.schedule.step(turn))?;
        if launch.as_ref().is_some_and(|launch| launch.variant.depends_on_values()) {
            return self.replace(script, vec![turn]);
        }
        let Action::Dispatch(calls) = &mut self.commands[turn].action else {
            unreachable!("a dispatch is lowered to calls")
        };
        // Other values change nothing but the launch words.
        let chunks = launch.map_or(Vec::new(), |launch| launch.chunks);
        for (call, chunk) in calls.iter_mut().rev().zip(chunks.into_iter().rev()) {
            match call.cells.first() {
                Some(&cell) => self.resources.constants.write(cell, &chunk.words),
                None => call.immediates = chunk.words,
            }
        }
        Ok(())
    }

    pub fn set_grid(&mut self, script: &Script, node: usize) -> Result<()> {
        self.replace(script, self.turn_of[node].into_iter().collect())
    }

    pub fn rebind(
        &mut self,
        script: &Script,
        buffer: usize,
        storage: Arc<GpuStorage>,
    ) -> Result<()> {
        let schedule = &script.schedule;
        let touches = |step: &Step| {
            step.uses(&schedule.outline).iter().any(|it| schedule.buffer(it) == Some(buffer))
        };
        // A new buffer can change how a dispatch is tiled, which the preparation of its grid must
        // follow.
        let stale =
            |step: &Step| touches(step) || matches!(schedule.work(step), Work::PrepareLaunch(_));
        let old = std::mem::replace(&mut self.resources.buffers[buffer], storage);
        let replaced = self.replace(
            script,
            (0..self.commands.len()).filter(|&turn| stale(schedule.step(turn))).collect(),
        );
        replaced.inspect_err(|_| self.resources.buffers[buffer] = old)
    }

    /// Whether the device waits for all earlier steps before this index of the schedule's order.
    pub fn has_barrier_before(&self, turn: usize) -> bool {
        self.turns[turn].barrier
    }

    /// Replaces the commands of all these turns, or of none.
    fn replace(&mut self, script: &Script, turns: Vec<usize>) -> Result<()> {
        for (command, turn) in self.lower(script, turns.iter().copied())?.into_iter().zip(turns) {
            let old = std::mem::replace(&mut self.commands[turn], command);
            self.resources.spare_cells.extend(old.calls().iter().flat_map(|call| &call.cells));
        }
        Ok(())
    }

    fn lower(
        &mut self,
        script: &Script,
        turns: impl Iterator<Item = usize>,
    ) -> Result<Vec<Command>> {
        let gpu = self.resources.gpu.clone();
        let mut binder = Binder::new(&mut self.resources, script);
        let commands = gpu.catching(|| {
            turns.map(|turn| binder.command(script.schedule.step(turn), &self.turn_of)).collect()
        });
        if let Some(disk) = &gpu.pipelines.disk {
            disk.save_if_changed();
        }
        commands
    }
}

impl Binder<'_> {
    fn command(&mut self, step: &Step, turn_of: &[Option<usize>]) -> Result<Command> {
        let Script { recording, schedule } = self.script;
        self.label = self.script.is_labelled(step).then(|| self.script.describe(step));
        let action =
            self.action(step, turn_of).map_err(|error| match schedule.work(step).node() {
                Some(node) => error.or_blame(&recording.nodes[node].origin),
                None => error,
            })?;
        Ok(Command { action, label: self.label.take() })
    }

    fn action(&mut self, step: &Step, turn_of: &[Option<usize>]) -> Result<Action> {
        let Script { recording, schedule } = self.script;
        Ok(match (schedule.work(step), step.uses(&schedule.outline)) {
            (Work::Dispatch(_), _) => Action::Dispatch(self.dispatch(step)?),
            (_, uses) if occupied(uses).next().is_none() => Action::Dispatch(Vec::new()),
            (Work::PrepareLaunch(node), [sides, grid]) => {
                let dispatch = schedule
                    .step(turn_of[node].expect("a grid is prepared only for a dispatch that runs"));
                Action::Dispatch(vec![self.prepare_launch(node, dispatch, sides, grid)?])
            }
            (Work::Copy(_) | Work::Restore { .. }, [from, to]) => self.copy(from, to)?,
            (Work::Clear { .. }, [to]) => self.fill(to, &[0])?,
            (Work::Fill(node), [to]) => self.fill(to, recording.fill_value(node))?,
            (Work::Read(node), [from]) => {
                Action::Read { from: self.buffer(from).clone(), bytes: from.bytes.clone(), node }
            }
            (work, _) => unreachable!("the planner gave {work:?} the wrong number of uses"),
        })
    }
}

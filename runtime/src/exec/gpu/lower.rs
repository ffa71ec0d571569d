//! Turns steps into commands.
//!
//! A controller's program has a part for each call that it steers, so a controller and those steps
//! are lowered together. One of them can be lowered again alone if it fits the parts that it has.

use super::bind::Binder;
use super::call::{Call, Control, Draft};
use super::commands::{Action, Command, LoopHead, ReadBack, Station};
use super::control::Controller;
use super::texture::TextureCopies;
use crate::error::Result;
use crate::recording::Op;
use crate::schedule::{Schedule, Script, Step, Work, occupied};
use std::collections::HashMap;

/// What a loop with a flag counts for, in passes, in the weight of a loop round it.
const LIKELY_PASSES: u64 = 16;

/// Whether the step steers others on the device, or is steered.
pub(super) fn involves_control(schedule: &Schedule, step: &Step) -> bool {
    let task = schedule.lead(step);
    task.controller().is_some()
        || task.work.bounds_loop()
        || matches!(task.work, Work::ReadCounts(_))
}

/// The state of one call of [`Binder::lower`]. Controllers go by their tasks.
#[derive(Default)]
struct Lowering {
    /// For each controller, the turns that it steers and their calls.
    steered: HashMap<usize, Vec<(usize, Vec<Draft>)>>,
    /// For each such turn, its calls and what the controller gives them.
    ready: HashMap<usize, Vec<(Draft, Control)>>,
    answers: HashMap<usize, wgpu::Buffer>,
    loop_partners: HashMap<usize, usize>,
}

impl Binder<'_> {
    /// `turns` rise, and have either all that [`involves_control`] or none of those.
    pub fn lower(&mut self, turns: &[usize]) -> Result<Vec<Command>> {
        let (schedule, mut lowering) = (&*self.script.schedule, Lowering::default());
        for &turn in turns {
            let task = schedule.lead(schedule.step(turn));
            if let Some(controller) = task.controller() {
                let drafts = self.blaming(turn, |binder| binder.drafts(schedule.step(turn)))?;
                lowering.steered.entry(controller).or_default().push((turn, drafts));
            }
            if task.work.bounds_loop() && lowering.loop_partners.is_empty() {
                lowering.loop_partners = schedule.loop_partners();
            }
        }
        let command = |&turn: &usize| {
            let step = schedule.step(turn);
            self.label = self.script.is_labelled(step).then(|| self.script.describe(step));
            let (action, station) =
                self.blaming(turn, |binder| binder.action(turn, &mut lowering))?;
            let copies = self.blaming(turn, |binder| binder.texture_copies(step))?;
            Ok(Command { action, label: self.label.take(), station, copies })
        };
        turns.iter().map(command).collect()
    }

    /// A dispatch anew, under the controls of its `old` calls. `None` if it does not fit those.
    pub fn lower_in_place(&mut self, turn: usize, old: &[Call]) -> Result<Option<Command>> {
        let script = self.script;
        let step = script.schedule.step(turn);
        self.blaming(turn, |binder| {
            let drafts = binder.drafts(step)?;
            let fits = |(call, draft): (&Call, &Draft)| {
                call.control.has_room_for(&draft.template, &script.lengths)
            };
            if old.len() != drafts.len() || !old.iter().zip(&drafts).all(fits) {
                return Ok(None);
            }
            binder.label = script.is_labelled(step).then(|| script.describe(step));
            let calls = drafts.into_iter().zip(old);
            let calls = calls.map(|(draft, old)| binder.call(draft, old.control.clone()));
            let action = Action::Dispatch(calls.collect::<Result<_, _>>()?);
            let copies = binder.texture_copies(step)?;
            Ok(Some(Command { action, label: binder.label.take(), station: None, copies }))
        })
    }

    fn blaming<R>(&mut self, turn: usize, work: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let Script { recording, schedule, .. } = self.script;
        work(self).map_err(|error| match schedule.work(schedule.step(turn)).node() {
            Some(node) => error.or_blame(&recording.nodes[node].origin),
            None => error,
        })
    }

    fn texture_copies(&mut self, step: &Step) -> Result<Option<Box<TextureCopies>>> {
        let task = self.script.schedule.lead(step);
        let copies = match self.texture_transfer(task)? {
            Some(transfer) => transfer.copies,
            None => self.stand_in_copies(task)?,
        };
        Ok((!copies.is_empty()).then(|| Box::new(copies)))
    }

    /// The calls of a step that runs kernels, or that copies or fills in a shader.
    pub fn drafts(&mut self, step: &Step) -> Result<Vec<Draft>> {
        let Script { recording, schedule, .. } = self.script;
        if let Some(transfer) = self.texture_transfer(schedule.lead(step))? {
            return Ok(transfer.drafts);
        }
        let work = schedule.work(step);
        Ok(match (work, step.uses(&schedule.outline)) {
            (Work::Dispatch(_), _) => self.dispatch(step)?,
            (Work::Copy(node), [from, to]) if from.bytes.is_empty() && !to.bytes.is_empty() => {
                self.copy_nothing(from, &self.target(to, Some(node)))?
            }
            (_, uses) if occupied(uses).count() < uses.len() => Vec::new(),
            (Work::Copy(_) | Work::Restore { .. }, [from, to]) => {
                self.copy(from, &self.target(to, work.node()))?
            }
            (Work::Clear { .. }, [to]) => self.fill(&self.target(to, None), &[0])?,
            (Work::Fill(node), [to]) => {
                self.fill(&self.target(to, Some(node)), recording.fill_value(node))?
            }
            _ => Vec::new(),
        })
    }

    fn action(
        &mut self,
        turn: usize,
        lowering: &mut Lowering,
    ) -> Result<(Action, Option<Station>)> {
        let Script { recording, schedule, .. } = self.script;
        let (step, task) = (schedule.step(turn), schedule.lead(schedule.step(turn)));
        let is_plain = !task.is_computed() && occupied(&task.uses).count() == task.uses.len();
        let plain = match (task.work, &task.uses[..]) {
            (Work::ReadCounts(_), _) => {
                let (station, calls) = self.controller(step, lowering)?;
                return Ok((Action::Dispatch(calls), Some(station)));
            }
            (Work::BeginLoop(node), flag) => {
                let gate = flag.first().map(|_| self.controller(step, lowering)).transpose()?;
                let ((station, tests), end) = (gate.unzip(), lowering.loop_partners[&turn]);
                let (passes, tests) =
                    (schedule.outline.loops[&node].passes, tests.unwrap_or_default());
                let weight = weight(schedule, turn + 1..end) + tests.len().min(1) as u64;
                return Ok((Action::BeginLoop(LoopHead { passes, end, weight, tests }), station));
            }
            (Work::EndLoop(_), _) => {
                let head = lowering.loop_partners[&turn];
                let nodes = (head..turn).flat_map(|turn| schedule.nodes(schedule.step(turn)));
                let mut ops = nodes.map(|node| &recording.nodes[node].op);
                let reports = ops.any(|op| matches!(op, Op::Dispatch(it) if it.can_report()));
                let calls = reports.then(|| self.end_of_pass()).transpose()?;
                Some(Action::EndLoop { head, calls: calls.into_iter().collect() })
            }
            (Work::Read(node), [it]) => {
                let Op::Read { from, .. } = &recording.nodes[node].op else {
                    unreachable!("node {node} was recorded as a read")
                };
                Some(Action::Read(Box::new(ReadBack {
                    from: (!it.bytes.is_empty()).then(|| self.buffer(it).clone()),
                    start: from.offset,
                    size: from.size(),
                    element_bytes: from.element.size,
                    node,
                    count: task.counted_by.map(|reader| lowering.answers[&reader].clone()),
                })))
            }
            _ if !is_plain || task.uses.iter().any(|it| self.texture_part(it).is_some()) => None,
            (Work::Copy(_) | Work::Restore { .. }, [from, to]) => self.plain_copy(from, to),
            (Work::Clear { .. }, [to]) => self.plain_fill(to, &[0]),
            (Work::Fill(node), [to]) => self.plain_fill(to, recording.fill_value(node)),
            (work, _) => unreachable!("the planner gave {work:?} the wrong number of uses"),
        };
        if let Some(action) = plain {
            return Ok((action, None));
        }
        let drafts = match lowering.ready.remove(&turn) {
            Some(steered) => steered,
            None => self.drafts(step)?.into_iter().map(|draft| (draft, Control::None)).collect(),
        };
        let calls = drafts.into_iter().map(|(draft, control)| self.call(draft, control));
        Ok((Action::Dispatch(calls.collect::<Result<_, _>>()?), None))
    }

    /// Makes the controller that a step is, and readies the calls that it steers.
    fn controller(&mut self, step: &Step, lowering: &mut Lowering) -> Result<(Station, Vec<Call>)> {
        let (index, task) = (step.tasks[0], self.script.schedule.lead(step));
        let steered = lowering.steered.remove(&index).unwrap_or_default();
        let drafts = steered.iter().flat_map(|(_, drafts)| drafts);
        let outer = task.gate.map(|gate| &lowering.answers[&gate]);
        let Controller { station, calls, controls } = match task.work {
            Work::BeginLoop(_) => self.gate(&task.uses[0], outer, drafts.count())?,
            _ => self.count_reader(&task.uses, outer, drafts)?,
        };
        let mut controls = controls.into_iter();
        for (turn, drafts) in steered {
            lowering.ready.insert(turn, drafts.into_iter().zip(controls.by_ref()).collect());
        }
        lowering.answers.insert(index, (*station.answers).clone());
        Ok((station, calls))
    }
}

/// About how many commands these turns encode, with the passes of the loops among them.
fn weight(schedule: &Schedule, turns: std::ops::Range<usize>) -> u64 {
    // For each open loop, how often a turn in it is encoded.
    let (mut repeats, mut weight) = (vec![1_u64], 0_u64);
    for turn in turns {
        let here = repeats[repeats.len() - 1];
        match schedule.work(schedule.step(turn)) {
            Work::BeginLoop(node) => {
                let shape = &schedule.outline.loops[&node];
                let most = if shape.is_conditional { LIKELY_PASSES } else { u64::MAX };
                repeats.push(here.saturating_mul(shape.passes.min(most)));
            }
            Work::EndLoop(_) => drop(repeats.pop()),
            _ => weight = weight.saturating_add(here),
        }
    }
    weight.min(u32::MAX.into())
}

//! Describes the tasks of a step to [`Launch`]: their arguments, and where each slot lies.

use super::bind::Binder;
use super::shader::{
    self, BufferName, Launch, Place, SlotExtent, Stage, StageArgument, ThreadCount, Unfit,
};
use crate::error::{Error, Problem, Result};
use crate::info::{Access, ParamKind, Shape};
use crate::recording::{Argument, Dispatch, Recording, SlotRef};
use crate::schedule::{Step, Task, Use};
use std::cmp::Ordering;

/// Where the task at `position` of a step stands in its shader.
pub(super) fn place_of(step: &Step, position: usize) -> Place {
    match step.hosting.map(|hosting| position.cmp(&hosting.position)) {
        Some(Ordering::Less) => Place::LoadHook,
        Some(Ordering::Greater) => Place::StoreHook,
        Some(Ordering::Equal) | None => Place::Entry,
    }
}

impl Binder<'_> {
    /// `None` if the step never has threads.
    pub fn launch(&self, step: &Step) -> Result<Option<Launch>> {
        let (recording, schedule) = (&self.script.recording, &self.script.schedule);
        let nodes: Vec<usize> = schedule.nodes(step).collect();
        let arguments = (0..nodes.len()).map(|position| self.arguments(step, position));
        let arguments: Vec<_> = arguments.collect();
        let stage = |(position, &node): (usize, &usize)| {
            let dispatch = recording.dispatch(node);
            Ok(Stage {
                kernel: dispatch.info,
                node: node as u32,
                arguments: &arguments[position],
                place: place_of(step, position),
                threads: match dispatch.threads()? {
                    Some(threads) if !dispatch.has_varying_threads() => {
                        ThreadCount::Exactly(threads)
                    }
                    _ => ThreadCount::Varying(dispatch.most_threads()),
                },
            })
        };
        let stages = nodes.iter().enumerate().map(stage).collect::<Result<Vec<_>, Problem>>()?;
        if let ThreadCount::Exactly([0, ..]) = stages[step.lead()].threads {
            return Ok(None);
        }
        let may_change =
            |&node: &usize| self.resources.is_tuned[node] || recording.dispatch(node).varies();
        let launch = Launch::new(&self.gpu().target, &stages, nodes.iter().any(may_change));
        launch.map(Some).map_err(|unfit| explain(unfit, recording, &nodes))
    }

    fn arguments(&self, step: &Step, position: usize) -> Vec<StageArgument<'_>> {
        let task = &self.script.schedule.outline.tasks[step.tasks[position]];
        let dispatch = self.script.recording.dispatch(task.work.node().expect("it is a dispatch"));
        let (copied, mut word) = (private_copies(dispatch), 0);
        let arguments = dispatch.arguments().map(|argument| match argument {
            Argument::Value(words) => {
                word += words.len();
                let own = word - words.len()..word;
                let varies = dispatch.arguments.followers.iter().any(|(at, _)| own.contains(at));
                StageArgument::Value { words, varies }
            }
            Argument::Spec(&word) => StageArgument::Spec(word),
            Argument::Slot { slot, .. }
                if self.script.recording.roots[slot.root].texture.is_some() =>
            {
                StageArgument::Texture
            }
            Argument::Slot { index, slot } if copied.contains(&index) => {
                StageArgument::Buffer(SlotExtent {
                    buffer: BufferName::Private(index),
                    buffer_size: copy_size(&task.uses[index]),
                    offset: 0,
                    discard: true,
                    ..unbacked(slot)
                })
            }
            Argument::Slot { index, slot } => {
                StageArgument::Buffer(self.extent(step, (position, task, index), slot))
            }
        });
        arguments.collect()
    }

    /// For one use of the task at `position` of the step.
    fn extent(
        &self,
        step: &Step,
        (position, task, index): (usize, &Task, usize),
        slot: &SlotRef,
    ) -> SlotExtent {
        let (schedule, it) = (&self.script.schedule, &task.uses[index]);
        let (hook, is_host) = (self.hook_of(step, position, index), position == step.lead());
        let in_memory = step.uses(&schedule.outline).iter().filter(|used| used.same_range(it));
        let mut in_memory =
            in_memory.filter(|used| used.each == it.each || (is_host && hook.is_some()));
        let discard = it.each.is_some() && !in_memory.clone().any(Use::writes);
        // A host stores only what no map of its hook then replaces.
        let is_left_to_maps = |place| {
            let mut later = schedule.tasks(step).skip(position + 1).flat_map(|task| &task.uses);
            place == Place::LoadHook || later.any(|used| used.writes() && used.same_range(it))
        };
        let buffer = in_memory.next().filter(|_| !(is_host && hook.is_some_and(is_left_to_maps)));
        let extent = SlotExtent { discard, hook, ..unbacked(slot) };
        match buffer.and_then(|used| schedule.buffer(used)) {
            Some(buffer) => SlotExtent {
                buffer: BufferName::Planned(buffer),
                buffer_size: self.resources.buffers[buffer].buffer().size(),
                ..extent
            },
            None => extent,
        }
    }

    /// The hook that stands for one use of the task at `position`.
    fn hook_of(&self, step: &Step, position: usize, index: usize) -> Option<Place> {
        let (schedule, hosting) = (&self.script.schedule, step.hosting?);
        let (host, task) = (schedule.lead(step), &schedule.outline.tasks[step.tasks[position]]);
        let has_store_hook = hosting.position + 1 < step.tasks.len();
        let stored = host.host.as_ref()?.store.filter(|_| has_store_hook).map(|hook| hook.index);
        let is_hooked = |&(place, hooked): &(Place, Option<usize>)| match place_of(step, position) {
            Place::Entry => hooked == Some(index),
            own => {
                let it = &task.uses[index];
                own == place
                    && it.each.is_some()
                    && hooked.is_some_and(|at| host.uses[at].same_range(it))
            }
        };
        let hooks = [(Place::LoadHook, hosting.loaded), (Place::StoreHook, stored)];
        hooks.into_iter().find(is_hooked).map(|(place, _)| place)
    }
}

/// A slot that is empty, or lives in registers while its root's buffer may hold another root.
fn unbacked(slot: &SlotRef) -> SlotExtent {
    SlotExtent {
        buffer: BufferName::Unbacked(slot.root),
        buffer_size: u64::MAX,
        offset: slot.offset as u64,
        len: slot.len as u64,
        varies: slot.size().varies(),
        hook: None,
        discard: false,
    }
}

fn explain(unfit: Unfit, recording: &Recording, nodes: &[usize]) -> Error {
    let name =
        |stage: usize, param: usize| recording.dispatch(nodes[stage]).info.params[param].name;
    let (stage, problem) = match unfit {
        Unfit::Binding { stage, param, bytes, limit } => {
            (stage, Problem::BindingTooLarge { param: name(stage, param), bytes, limit })
        }
        Unfit::Misaligned { stage, param, offset, alignment } => {
            (stage, Problem::MisalignedMatrices { param: name(stage, param), offset, alignment })
        }
        Unfit::PartialSubgroup { threads, subgroup } => {
            (0, Problem::PartialSubgroup { threads, subgroup })
        }
        Unfit::WorkgroupSpansBinding => (0, Problem::WorkgroupSpansBinding),
        Unfit::Locals { bytes, limit } => {
            let what = "bytes for the local variables of threads that run together";
            (0, Problem::OverLimit { what, needed: bytes, limit })
        }
        Unfit::Bundle { bytes, limit } => {
            let what = "bytes for the read-only buffers that have to share a binding";
            (0, Problem::OverLimit { what, needed: bytes, limit })
        }
        Unfit::Values { bytes, limit } => {
            (0, Problem::OverLimit { what: "bytes of values", needed: bytes, limit })
        }
    };
    recording.nodes[nodes[stage]].origin.blame(problem)
}

/// The buffer parameters, by index, that need a copy of their slot to themselves.
///
/// `#[each]` parameters may be bound to the very same elements. Each then sees only its own changes,
/// and the last `&mut` one decides the result. A shader sees to that for elements that pass through
/// variables, but a large element is used where it lies.
pub(super) fn private_copies(dispatch: &Dispatch) -> Vec<usize> {
    let codes = dispatch.info.params.iter().zip(dispatch.info.gpu.params);
    let is_in_place = codes.filter_map(|(param, code)| match (param.kind, code) {
        (ParamKind::Buffer { shape, .. }, shader::ParamCode::Buffer { stream, .. }) => {
            Some(shape == Shape::Each && stream.is_none())
        }
        (_, shader::ParamCode::Texture(_)) => Some(false),
        _ => None,
    });
    if !is_in_place.clone().any(|is_in_place| is_in_place) {
        return Vec::new();
    }
    let each: Vec<_> = (dispatch.bindings().zip(is_in_place).enumerate())
        .filter(|(_, (it, _))| it.shape == Shape::Each && !it.slot.bytes().is_empty())
        .map(|(index, (it, is_in_place))| {
            (index, (it.slot.root, it.slot.bytes()), it.access != Access::Read, is_in_place)
        })
        .collect();
    let mut copied = Vec::new();
    for (index, range, ..) in &each {
        let mut sharers = each.iter().filter(|(_, other, ..)| other == range);
        let decider = sharers.clone().rfind(|&&(.., writes, _)| writes).map(|&(index, ..)| index);
        if decider.is_some_and(|it| it != *index) && sharers.any(|&(.., is_in_place)| is_in_place) {
            copied.push(*index);
        }
    }
    copied
}

/// A buffer ends on a whole word.
pub(super) fn copy_size(original: &Use) -> u64 {
    original.bytes.len().next_multiple_of(4) as u64
}

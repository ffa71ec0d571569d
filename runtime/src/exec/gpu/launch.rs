//! Turns a dispatch, or a fused chain of them, into calls.

use super::bind::{Binder, Entry, StandIn};
use super::buffers::Bound;
use super::commands::{Call, Workgroups};
use super::pipelines::Shader;
use crate::error::{Problem, Result};
use crate::exec::gpu::shader::{
    self, BindingSource, BufferName, Launch, SlotExtent, Stage, StageArgument, ThreadCount, Unfit,
    indirect,
};
use crate::info::{Access, ParamKind, Shape};
use crate::recording::{self, Dispatch, Unit};
use crate::schedule::{Step, Task, Use};

impl Binder<'_> {
    /// The calls of a step that dispatches kernels. The last ones are those of its launch's chunks.
    pub fn dispatch(&mut self, step: &Step) -> Result<Vec<Call>> {
        let script = self.script;
        let Some(launch) = self.launch(step)? else { return Ok(Vec::new()) };
        let names =
            || script.schedule.nodes(step).map(|node| script.recording.dispatch(node).info.name);
        let immediate = launch.variant.immediate_size() > 0;
        let pipeline = self.gpu().pipeline(&Shader::Kernels(launch.variant), || {
            names().collect::<Vec<_>>().join(" + ")
        })?;
        let grid = self.launch_buffer(step);
        let (mut calls, mut copies) = (Vec::new(), Vec::new());
        for (node, task) in script.schedule.nodes(step).zip(script.schedule.tasks(step)) {
            for index in private_copies(script.recording.dispatch(node)) {
                let original = &task.uses[index];
                let copy = self.stand_in(StandIn::Private(index), copy_size(original))?;
                calls.extend(self.copy_in_calls(original, &copy, 0)?);
                copies.push((index, copy));
            }
            for &(index, start) in &launch.bundled {
                let bundle = self.stand_in(StandIn::Bundle, launch.bundle_size)?;
                calls.extend(self.copy_in_calls(&task.uses[index], &bundle, start as usize)?);
            }
        }
        for chunk in launch.chunks {
            let entries = chunk
                .bindings
                .iter()
                .map(|&binding| self.entry(binding, &chunk.words, grid.as_ref(), &copies));
            let entries = entries.collect::<Result<_, _>>()?;
            let workgroups =
                grid.clone().map_or(Workgroups::Fixed(chunk.workgroups), Workgroups::Indirect);
            let call = self.call(pipeline.clone(), entries, workgroups)?;
            calls.push(Call {
                immediates: if immediate { chunk.words } else { Vec::new() },
                ..call
            });
        }
        Ok(calls)
    }

    /// The call that turns a node's counts into its grid.
    pub fn prepare_launch(
        &mut self,
        node: usize,
        step: &Step,
        sides: &Use,
        grid: &Use,
    ) -> Result<Call> {
        let dispatch = self.script.recording.dispatch(node);
        let launch = self.launch(step)?.expect("an indirect dispatch is never known to be empty");
        let (counts, start) = self.around(self.buffer(sides), sides.bytes.clone());
        let workgroups_if =
            |unit| if dispatch.unit() == unit { dispatch.workgroup() } else { [1; 3] };
        let shortest = dispatch.each_bindings().map(|binding| binding.slot.len).min();
        let words = indirect::words(
            &launch,
            indirect::Counts {
                first: start as u32 / 4,
                axes: sides.bytes.len() as u32 / 4,
                scale: workgroups_if(Unit::Groups),
                round_to: workgroups_if(Unit::Covering),
                limit: shortest.and_then(|len| len.try_into().ok()).unwrap_or(launch.most_threads),
                node: node as u32,
            },
        );
        let pipeline =
            self.gpu().pipeline(&Shader::PrepareLaunch, || "indirect grid".to_owned())?;
        let grid = Entry::start_of(self.buffer(grid), indirect::GRID_BYTES);
        let entries = vec![Entry::Constants(words.into()), counts, grid, self.report()?];
        Ok(self.call(pipeline, entries, Workgroups::Fixed([1; 3]))?)
    }

    /// `None` if the step has no threads.
    pub fn launch(&self, step: &Step) -> Result<Option<Launch>> {
        let (recording, schedule) = (&self.script.recording, &self.script.schedule);
        let nodes: Vec<usize> = schedule.nodes(step).collect();
        let threads = match recording.dispatch(nodes[0]).threads()? {
            Some([0, ..]) => return Ok(None),
            threads => threads.map_or(ThreadCount::Indirect, ThreadCount::Exactly),
        };
        let arguments = nodes
            .iter()
            .zip(schedule.tasks(step))
            .map(|(&node, task)| self.arguments(step, node, task));
        let arguments: Vec<_> = arguments.collect();
        let stages = nodes.iter().zip(&arguments);
        let stages = stages.map(|(&node, arguments)| Stage {
            kernel: recording.dispatch(node).info,
            node: node as u32,
            arguments,
            orders_aliases: recording.dispatch(node).orders_aliases,
        });
        let launch = Launch::new(&self.gpu().target, &stages.collect::<Vec<_>>(), threads);
        launch.map(Some).map_err(|unfit| {
            let name = |stage: usize, param: usize| {
                recording.dispatch(nodes[stage]).info.params[param].name
            };
            let (stage, problem) = match unfit {
                Unfit::Binding { stage, param, bytes, limit } => {
                    (stage, Problem::BindingTooLarge { param: name(stage, param), bytes, limit })
                }
                Unfit::Misaligned { stage, param, offset, alignment } => (
                    stage,
                    Problem::MisalignedMatrices { param: name(stage, param), offset, alignment },
                ),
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
        })
    }

    fn arguments(&self, step: &Step, node: usize, task: &Task) -> Vec<StageArgument<'_>> {
        let dispatch = self.script.recording.dispatch(node);
        let copied = private_copies(dispatch);
        let arguments = dispatch.arguments().map(|argument| match argument {
            recording::Argument::Value(words) => StageArgument::Value(words),
            recording::Argument::Spec(&word) => StageArgument::Spec(word),
            recording::Argument::Slot { index, slot } if copied.contains(&index) => {
                StageArgument::Buffer(SlotExtent {
                    buffer: BufferName::Private(index),
                    buffer_size: copy_size(&task.uses[index]),
                    offset: 0,
                    len: slot.len as u64,
                    discard: true,
                })
            }
            recording::Argument::Slot { index, slot } => {
                StageArgument::Buffer(self.extent(step, &task.uses[index], slot.len))
            }
        });
        arguments.collect()
    }

    fn extent(&self, step: &Step, it: &Use, len: usize) -> SlotExtent {
        let (schedule, buffers) = (&self.script.schedule, &self.resources.buffers);
        let mut in_memory = step
            .uses(&schedule.outline)
            .iter()
            .filter(|used| (used.root, &used.bytes, used.each) == (it.root, &it.bytes, it.each));
        let discard = it.each.is_some() && !in_memory.clone().any(Use::writes);
        let (offset, len) = (it.bytes.start as u64, len as u64);
        match in_memory.next().and_then(|used| schedule.buffer(used)) {
            Some(buffer) => SlotExtent {
                buffer: BufferName::Planned(buffer),
                buffer_size: buffers[buffer].buffer().size(),
                offset,
                len,
                discard,
            },
            // It is empty, or lives in registers while its root's buffer may hold another root.
            None => SlotExtent {
                buffer: BufferName::Unbacked(it.root),
                buffer_size: u64::MAX,
                offset,
                len,
                discard,
            },
        }
    }

    /// Where an indirect dispatch finds its grid.
    fn launch_buffer(&self, step: &Step) -> Option<wgpu::Buffer> {
        let schedule = &self.script.schedule;
        self.script.recording.dispatch(schedule.nodes(step).next()?).grid_slot()?;
        step.uses(&schedule.outline).last().map(|launch| self.buffer(launch).clone())
    }

    fn entry(
        &mut self,
        binding: BindingSource,
        words: &[u32],
        grid: Option<&wgpu::Buffer>,
        copies: &[(usize, wgpu::Buffer)],
    ) -> Result<Entry, Problem> {
        Ok(match binding {
            BindingSource::Launch => Entry::Constants(words.to_vec()),
            BindingSource::Grid => Entry::start_of(
                grid.expect("only an indirect variant binds a grid"),
                shader::indirect::GRID_BYTES,
            ),
            BindingSource::Report => self.report()?,
            BindingSource::Tables(contents) => {
                Entry::start_of(&self.gpu().table_buffer(contents)?, contents.len() as u64)
            }
            BindingSource::Bundle { size } => {
                Entry::start_of(&self.stand_in(StandIn::Bundle, size)?, size)
            }
            BindingSource::Spill { size } => {
                Entry::start_of(&self.stand_in(StandIn::Spill, size)?, size)
            }
            BindingSource::Empty { writable, size } => {
                Entry::start_of(&self.stand_in(StandIn::Empty { writable }, size)?, size)
            }
            BindingSource::Slot { buffer, offset, size } => {
                let buffer = match buffer {
                    BufferName::Planned(index) => Some(self.resources.buffers[index].buffer()),
                    BufferName::Private(index) => {
                        copies.iter().find(|(owner, _)| *owner == index).map(|(_, copy)| copy)
                    }
                    BufferName::Unbacked(_) => None,
                };
                let buffer = buffer.expect("a slot that is bound has a buffer").clone();
                Entry::Bound(Bound { buffer, offset, size })
            }
        })
    }
}

/// The buffer parameters, by index, that need a copy of their slot to themselves.
///
/// `#[each]` parameters may be bound to the very same elements. Each then sees only its own changes,
/// and the last `&mut` one decides the result. A shader sees to that for elements that pass through
/// variables, but a large element is used where it lies.
fn private_copies(dispatch: &Dispatch) -> Vec<usize> {
    let codes = dispatch.info.params.iter().zip(dispatch.info.gpu.params);
    let is_in_place = codes.filter_map(|(param, code)| match (param.kind, code) {
        (ParamKind::Buffer { shape, .. }, shader::ParamCode::Buffer { stream, .. }) => {
            Some(shape == Shape::Each && stream.is_none())
        }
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
fn copy_size(original: &Use) -> u64 {
    original.bytes.len().next_multiple_of(4) as u64
}

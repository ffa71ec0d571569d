//! Turns a dispatch, or a fused chain of them, into calls.

use super::bind::{Binder, Entry};
use super::buffers::Bound;
use super::commands::{Call, Workgroups};
use super::pipelines::Shader;
use crate::error::{Problem, Result};
use crate::exec::gpu::shader::{
    self, Argument, Binding, Launch, Stage, Threads, Unfit, View, indirect,
};
use crate::recording::{self, Unit};
use crate::schedule::{Step, Task, Use};

impl Binder<'_> {
    /// The calls of a step that dispatches kernels.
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
        let calls = launch.chunks.into_iter().map(|chunk| {
            let entries = chunk
                .bindings
                .iter()
                .map(|&binding| self.entry(binding, &chunk.words, grid.as_ref()));
            let entries = entries.collect::<Result<_, _>>()?;
            let workgroups =
                grid.clone().map_or(Workgroups::Fixed(chunk.workgroups), Workgroups::Indirect);
            let call = self.call(pipeline.clone(), entries, workgroups)?;
            Ok(Call { immediates: if immediate { chunk.words } else { Vec::new() }, ..call })
        });
        calls.collect()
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
        let (counts, start) = self.around(sides, sides.bytes.clone());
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
                limit: shortest.and_then(|len| len.try_into().ok()).unwrap_or(u32::MAX),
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
            threads => threads.map_or(Threads::Indirect, Threads::Exactly),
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
                Unfit::Values { bytes, limit } => {
                    (0, Problem::OverLimit { what: "bytes of values", needed: bytes, limit })
                }
            };
            recording.nodes[nodes[stage]].origin.blame(problem)
        })
    }

    fn arguments(&self, step: &Step, node: usize, task: &Task) -> Vec<Argument<'_>> {
        let arguments =
            self.script.recording.dispatch(node).arguments().map(|argument| match argument {
                recording::Argument::Value(words) => Argument::Value(words),
                recording::Argument::Spec(&word) => Argument::Spec(word),
                recording::Argument::Slot { index, slot } => {
                    Argument::Buffer(self.view(step, &task.uses[index], slot.len))
                }
            });
        arguments.collect()
    }

    fn view(&self, step: &Step, it: &Use, len: usize) -> View {
        let (schedule, buffers) = (&self.script.schedule, &self.resources.buffers);
        let mut in_memory = step
            .uses(&schedule.outline)
            .iter()
            .filter(|used| (used.root, &used.bytes, used.each) == (it.root, &it.bytes, it.each));
        let discard = it.each.is_some() && !in_memory.clone().any(Use::writes);
        let (offset, len) = (it.bytes.start as u64, len as u64);
        match in_memory.next().and_then(|used| schedule.buffer(used)) {
            Some(buffer) => {
                View { buffer, buffer_size: buffers[buffer].buffer().size(), offset, len, discard }
            }
            // It is empty, or lives in registers while its root's buffer may hold another root.
            // So it gets a number that is no buffer's.
            None => View {
                buffer: buffers.len() + it.root,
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
        binding: Binding,
        words: &[u32],
        grid: Option<&wgpu::Buffer>,
    ) -> Result<Entry, Problem> {
        Ok(match binding {
            Binding::Launch => Entry::Constants(words.to_vec()),
            Binding::Grid => Entry::start_of(
                grid.expect("only an indirect variant binds a grid"),
                shader::indirect::GRID_BYTES,
            ),
            Binding::Report => self.report()?,
            Binding::Empty { writable, size } => self.stand_in(writable, size)?,
            Binding::Slot { buffer, offset, size } => Entry::Bound(Bound {
                buffer: self.resources.buffers[buffer].buffer().clone(),
                offset,
                size,
            }),
        })
    }
}

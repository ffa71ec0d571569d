//! Turns a dispatch, or several that are fused, into calls.

use super::aliasing::Detours;
use super::bind::{Binder, Entry, StandIn};
use super::blit::Target;
use super::buffers::Bound;
use super::call::Draft;
use super::pipelines::Shader;
use super::shader::{BindingSource, BufferName, Effect, GridRule, Launch, Place, Rule, Template};
use super::stages::{copy_size, place_of, private_copies};
use crate::error::{Problem, Result};
use crate::info::{ParamKind, Shape};
use crate::recording::{Argument, Dispatch, Size};
use crate::schedule::{Step, Use};

impl Binder<'_> {
    /// The calls of a step that dispatches kernels.
    pub fn dispatch(&mut self, step: &Step) -> Result<Vec<Draft>> {
        let script = self.script;
        let Some(launch) = self.launch(step)? else { return Ok(Vec::new()) };
        let (grid, rules) = self.rules(step, &launch)?;
        let names =
            || script.schedule.nodes(step).map(|node| script.recording.dispatch(node).info.name);
        let turns = launch.variant.turns();
        let pipeline = self.gpu().pipeline(&Shader::Kernels(launch.variant), || {
            names().collect::<Vec<_>>().join(" + ")
        })?;
        let (mut drafts, mut copies) = (Vec::new(), Vec::new());
        for (node, task) in script.schedule.nodes(step).zip(script.schedule.tasks(step)) {
            let target = |buffer, start, from: &Use| Target {
                buffer,
                start,
                size: from.size(),
                node: node as u32,
            };
            for index in private_copies(script.recording.dispatch(node)) {
                let original = &task.uses[index];
                let copy = self.stand_in(StandIn::Private(index), copy_size(original))?;
                drafts.extend(self.copy(original, &target(copy.clone(), 0, original))?);
                copies.push((index, copy));
            }
            for &(index, start) in &launch.bundled {
                let slots = script.recording.dispatch(node).bindings().zip(&task.uses);
                let mut buffers = slots.filter(|(it, _)| !matches!(it.shape, Shape::Texture(_)));
                let (from, bundle) = (
                    buffers.nth(index).expect("it is a buffer").1,
                    self.stand_in(StandIn::Bundle, launch.bundle_size)?,
                );
                drafts.extend(self.copy(from, &target(bundle, start as usize, from))?);
            }
        }
        for chunk in launch.chunks {
            let entries = chunk.bindings.iter().map(|&binding| self.entry(step, binding, &copies));
            let mut entries = entries.collect::<Result<Vec<_>, _>>()?;
            let Detours { before, after } = match self.gpu().backend {
                wgpu::Backend::BrowserWebGpu => self.keep_apart(&chunk.bindings, &mut entries)?,
                _ => Detours::default(),
            };
            drafts.extend(before);
            drafts.push(Draft {
                pipeline: pipeline.clone(),
                entries,
                template: Template {
                    words: chunk.words,
                    turns,
                    grid: grid.clone(),
                    rules: rules.clone(),
                },
            });
            drafts.extend(after);
        }
        Ok(drafts)
    }

    /// How lengths and counts change the words of a step's launch.
    fn rules(&self, step: &Step, launch: &Launch) -> Result<(Option<Box<GridRule>>, Vec<Rule>)> {
        let (recording, schedule) = (&self.script.recording, &self.script.schedule);
        let (mut grid, mut rules) = (None, Vec::new());
        let stages = || schedule.nodes(step).map(|node| (node as u32, recording.dispatch(node)));
        for (position, (node, dispatch)) in stages().enumerate().filter(|(_, it)| it.1.varies()) {
            let mut add = |size, effect| rules.push(Rule { size, effect, node });
            for (word, size) in varying_words(dispatch, &launch.first_words[position]) {
                add(size, Effect::Word(word));
            }
            let (place, sides) = (place_of(step, position), dispatch.sides()?);
            if place != Place::Entry {
                if let Some(word) = launch.hook_len_word(place) {
                    // They agree unless a count passes the length of one, which the device then sees.
                    let sizes = dispatch.each_bindings().map(|binding| binding.slot.size());
                    let counted = sizes.filter(|size| size.is_counted() && *size != sides[0]);
                    counted.chain([sides[0]]).for_each(|size| add(size, Effect::Word(word)));
                }
                continue;
            }
            // The host compares what it knows, and the device the rest.
            let effect = if dispatch.grid.is_some() { Effect::AtMost } else { Effect::Exactly };
            if schedule.lead(step).counted_by.is_some() {
                dispatch.each_bindings().for_each(|binding| add(binding.slot.size(), effect));
            }
            if position == step.lead() && dispatch.has_varying_threads() {
                let Launch { tiling, most_threads, most_reach, .. } = *launch;
                let (unit, workgroup) = (dispatch.unit(), dispatch.workgroup());
                grid = Some(GridRule {
                    sides,
                    unit,
                    workgroup,
                    tiling,
                    most_threads,
                    most_reach,
                    node,
                });
            }
        }
        Ok((grid.map(Box::new), rules))
    }

    fn entry(
        &mut self,
        step: &Step,
        binding: BindingSource,
        copies: &[(usize, wgpu::Buffer)],
    ) -> Result<Entry, Problem> {
        Ok(match binding {
            BindingSource::Launch => Entry::Launch,
            BindingSource::Report => self.report()?,
            BindingSource::Texture { slot, binding } => {
                self.texture_entry(self.script.schedule.lead(step), slot, binding)?
            }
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
            BindingSource::Slot { buffer, offset, size, .. } => {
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

/// The launch words of a dispatch that vary, given where those of each parameter start.
fn varying_words(dispatch: &Dispatch, first_words: &[usize]) -> Vec<(usize, Size)> {
    let (mut varying, mut value_word) = (Vec::new(), 0);
    let params = dispatch.info.params.iter().zip(first_words);
    for (argument, (param, &first)) in dispatch.arguments().zip(params) {
        match (argument, param.kind) {
            (Argument::Value(words), _) => {
                let own = value_word..value_word + words.len();
                let followers =
                    dispatch.arguments.followers.iter().filter(|it| own.contains(&it.0));
                varying.extend(followers.map(|&(at, size)| (first + at - own.start, size)));
                value_word = own.end;
            }
            (Argument::Slot { slot, .. }, ParamKind::Buffer { shape: Shape::Slice, .. }) => {
                varying.extend(slot.size().varies().then_some((first, slot.size())));
            }
            _ => {}
        }
    }
    varying
}

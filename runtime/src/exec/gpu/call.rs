//! One call of `dispatch_workgroups`, and where its launch words lie.
//!
//! Words that stay as they are ride in the command stream. Those that a plan changes between runs
//! lie in its constants, so that a run which was encoded ahead still finds the new ones. Those that
//! follow counts are written by the device.

use super::bind::{Binder, Entry};
use super::buffers::Bound;
use super::constants::{ConstantCell, Constants};
use super::encoding::Encoding;
use super::pipelines::Pipeline;
use super::shader::{Template, counts};
use crate::error::Problem;
use crate::recording::CountPlace;
use std::sync::Arc;

/// A call that has no place for its words yet. They are immediates unless an entry is for them.
pub(super) struct Draft {
    pub pipeline: Arc<Pipeline>,
    pub entries: Vec<Entry>,
    pub template: Template,
}

/// What the device decides of a call. Each has a part of its controller's program, and the word of
/// that one's buffer from which on it gets the answer.
#[derive(Clone)]
pub(super) enum Control {
    None,
    /// Whether it runs at all.
    Gated {
        program: ConstantCell,
        answer: (wgpu::Buffer, usize),
    },
    /// All of its words.
    Counted {
        program: ConstantCell,
        answer: (wgpu::Buffer, usize),
        answer_words: usize,
        places: Arc<[CountPlace]>,
    },
}

impl Control {
    /// Its part of the controller's program.
    pub fn program(&self) -> Option<ConstantCell> {
        match *self {
            Self::None => None,
            Self::Gated { program, .. } | Self::Counted { program, .. } => Some(program),
        }
    }

    /// Whether it can steer a call of `template`.
    pub fn has_room_for(&self, template: &Template, lengths: &[usize]) -> bool {
        let Self::Counted { program, answer_words, places, .. } = self else { return true };
        template.words.len() == *answer_words
            && counts::record(template, lengths, places, 0).is_ok_and(|it| it.len() == program.len)
    }
}

pub(super) struct Call {
    pipeline: Arc<Pipeline>,
    bindings: wgpu::BindGroup,
    workgroups: Workgroups,
    immediates: Vec<u32>,
    /// Where the host keeps the launch words, if they are not immediates.
    launch: Option<ConstantCell>,
    pub control: Control,
    /// Kept if it follows the host's lengths.
    template: Option<Box<Template>>,
    /// What it reads from the plan's constants, which it owns.
    pub cells: Vec<ConstantCell>,
}

enum Workgroups {
    Fixed([u32; 3]),
    /// At this byte of the buffer.
    Indirect(wgpu::Buffer, u64),
}

impl Binder<'_> {
    pub fn call(&mut self, draft: Draft, control: Control) -> Result<Call, Problem> {
        let Draft { pipeline, entries, template } = draft;
        let (mut cells, mut launch, mut bound) = (Vec::new(), None, None);
        let mut workgroups = Workgroups::Fixed([0; 3]);
        if let Control::Counted { answer: (buffer, word), .. } = &control {
            let (offset, size) = (4 * *word as u64, size_of_val(&template.words[..]) as u64);
            bound = Some(Bound { buffer: buffer.clone(), offset, size });
        } else if entries.iter().any(|entry| matches!(entry, Entry::Launch)) {
            let cell = *launch.insert(*cells.push_mut(self.cell(template.words.len())?));
            let Bound { buffer, offset, .. } = bound.insert(self.resources.constants.binding(cell));
            if template.grid.is_some() && !self.gpu().checks_indirect_calls {
                workgroups = Workgroups::Indirect(buffer.clone(), *offset);
            }
        }
        if let Control::Gated { answer, .. } | Control::Counted { answer, .. } = &control {
            workgroups = Workgroups::Indirect(answer.0.clone(), 4 * answer.1 as u64);
        }
        let bindings = self.bind_group(&pipeline, entries, bound, &mut cells)?;
        let (immediates, kept) = (Vec::new(), None);
        let mut call = Call {
            pipeline,
            bindings,
            workgroups,
            immediates,
            launch,
            control,
            template: kept,
            cells,
        };
        call.take_template(template, &self.script.lengths, &mut self.resources.constants)?;
        Ok(call)
    }

    /// A call of one of the executor's own shaders, which has no launch words.
    pub fn helper_call(
        &mut self,
        pipeline: Arc<Pipeline>,
        entries: Vec<Entry>,
        workgroups: usize,
    ) -> Result<Call, Problem> {
        let mut cells = Vec::new();
        Ok(Call {
            bindings: self.bind_group(&pipeline, entries, None, &mut cells)?,
            pipeline,
            workgroups: Workgroups::Fixed([workgroups as u32, 1, 1]),
            immediates: Vec::new(),
            launch: None,
            control: Control::None,
            template: None,
            cells,
        })
    }
}

impl Call {
    /// Takes other words for the same pipeline and bindings. Says whether that changes what it
    /// encodes.
    pub fn take_template(
        &mut self,
        template: Template,
        lengths: &[usize],
        constants: &mut Constants,
    ) -> Result<bool, Problem> {
        let has_changed = self.write(&template, lengths, constants)?;
        self.template = template.follows_lengths().then(|| Box::new(template));
        Ok(has_changed)
    }

    /// As [`Call::take_template`], for new lengths.
    pub fn take_lengths(
        &mut self,
        lengths: &[usize],
        constants: &mut Constants,
    ) -> Result<bool, Problem> {
        let Some(template) = self.template.take() else { return Ok(false) };
        let has_changed = self.write(&template, lengths, constants);
        self.template = Some(template);
        has_changed
    }

    /// Whether it can [take](Call::take_template) the words of `draft`, which is for the same step.
    pub fn is_like(&self, draft: &Draft, lengths: &[usize]) -> bool {
        self.control.has_room_for(&draft.template, lengths)
            && Arc::ptr_eq(&self.pipeline, &draft.pipeline)
    }

    pub fn remarks(&self) -> &[String] {
        &self.pipeline.remarks
    }

    fn write(
        &mut self,
        template: &Template,
        lengths: &[usize],
        constants: &mut Constants,
    ) -> Result<bool, Problem> {
        if let Control::Counted { program, answer, places, .. } = &self.control {
            constants.write(*program, &counts::record(template, lengths, places, answer.1)?);
            return Ok(false);
        }
        let (words, mut has_changed) = (template.words_at(lengths), false);
        let groups = [words[0].div_ceil(template.turns), words[1], words[2]];
        if let Workgroups::Fixed(old) = &mut self.workgroups {
            has_changed |= std::mem::replace(old, groups) != groups;
        }
        if let Control::Gated { program, .. } = self.control {
            constants.write(program, &groups);
        }
        match self.launch {
            Some(cell) => constants.write(cell, &words),
            None => {
                has_changed |= std::mem::replace(&mut self.immediates, words) != self.immediates
            }
        }
        Ok(has_changed)
    }

    pub fn encode(&self, encoding: &mut Encoding) {
        let pass = encoding.pass_with(&self.pipeline.pipeline, &self.immediates);
        pass.set_bind_group(0, &self.bindings, &[]);
        match &self.workgroups {
            &Workgroups::Fixed([x, y, z]) => pass.dispatch_workgroups(x, y, z),
            Workgroups::Indirect(buffer, at) => pass.dispatch_workgroups_indirect(buffer, *at),
        }
    }
}

//! The commands by which the device steers others: the test of a loop's flag, and the reading of
//! counts. Each has a program among the plan's constants, with a part for each call that it steers,
//! and a buffer for its answers.

use super::bind::{Binder, Entry};
use super::buffers::Purpose;
use super::call::{Call, Control, Draft};
use super::commands::Station;
use super::helpers::Helper;
use super::shader::counts;
use crate::error::Problem;
use crate::recording::{CountPlace, MOST_COUNTS};
use crate::schedule::Use;
use std::sync::Arc;

/// As `gate.wgsl` has them: the words at the start and for each call, and the threads of a workgroup.
const GATE_WORDS: usize = 4;
const GATE_WORKGROUP: usize = 64;

/// A controller's own calls, and what it gives to each of the calls that it steers.
pub(super) struct Controller {
    pub station: Station,
    pub calls: Vec<Call>,
    pub controls: Vec<Control>,
}

impl Binder<'_> {
    /// The gate of a loop, for `calls` calls. `outer` has the answers of the gate round it.
    pub fn gate(
        &mut self,
        flag: &Use,
        outer: Option<&wgpu::Buffer>,
        calls: usize,
    ) -> Result<Controller, Problem> {
        let words = GATE_WORDS * (1 + calls);
        let station = self.station(words, words)?;
        // The first word opens the gate, and also stands in for an outer one.
        self.resources.constants.write(station.program.part(0..1), &[1]);
        let controls = (GATE_WORDS..words).step_by(GATE_WORDS).map(|at| Control::Gated {
            program: station.program.part(at..at + 3),
            answer: ((*station.answers).clone(), at),
        });
        let controls = controls.collect();
        let tests = [true, false].map(|is_first_pass| {
            let (flags, start) = self.around(self.buffer(flag), flag.bytes.clone());
            let test = vec![start as u32 / 4, is_first_pass.into(), words as u32, 0];
            let entries = vec![
                Entry::Constants(test),
                self.program(&station),
                self.outer_gate(&station, outer),
                flags,
                self.report()?,
                Entry::start_of(&station.answers, 4 * words as u64),
            ];
            self.helper_call(
                self.gpu().helper(Helper::Gate)?,
                entries,
                words.div_ceil(GATE_WORKGROUP),
            )
        });
        Ok(Controller { station, calls: tests.into_iter().collect::<Result<_, _>>()?, controls })
    }

    /// The reading of `counts`, which are in the order of their places, for these calls.
    pub fn count_reader<'d>(
        &mut self,
        counts: &[Use],
        gate: Option<&wgpu::Buffer>,
        drafts: impl Iterator<Item = &'d Draft>,
    ) -> Result<Controller, Problem> {
        let place = |it: &Use| CountPlace { root: it.root, offset: it.bytes.start };
        let places: Arc<[_]> = counts.iter().map(place).collect();
        let (mut record_lens, mut outputs, mut output_words) =
            (Vec::new(), Vec::new(), counts::OUTPUT_HEAD_WORDS);
        for Draft { template, .. } in drafts {
            record_lens.push(counts::record(template, &self.script.lengths, &places, 0)?.len());
            let start = output_words.next_multiple_of(self.gpu().binding_step_words());
            output_words = start + template.words.len();
            outputs.push(start..output_words);
        }
        let sources = counts.iter().map(|it| self.around(self.buffer(it), it.bytes.clone()));
        let (mut sources, starts): (Vec<_>, Vec<_>) =
            sources.map(|(entry, start)| (entry, start as u32 / 4)).unzip();
        let head = counts::head(&starts, &record_lens);
        let station = self.station(head.len() + record_lens.iter().sum::<usize>(), output_words)?;
        self.resources.constants.write(station.program.part(0..head.len()), &head);

        let mut end = head.len();
        let controls = record_lens.iter().zip(outputs).map(|(len, output)| {
            end += len;
            let (program, answer) =
                (station.program.part(end - len..end), ((*station.answers).clone(), output.start));
            Control::Counted { program, answer, answer_words: output.len(), places: places.clone() }
        });
        let controls: Vec<_> = controls.collect();
        sources.resize_with(MOST_COUNTS, || self.program(&station));
        let mut entries = vec![self.program(&station), self.outer_gate(&station, gate)];
        entries.extend(sources);
        entries
            .extend([Entry::start_of(&station.answers, 4 * output_words as u64), self.report()?]);
        let workgroups = controls.len().div_ceil(counts::WORKGROUP).max(1);
        let call = self.helper_call(self.gpu().helper(Helper::Counts)?, entries, workgroups)?;
        Ok(Controller { station, calls: vec![call], controls })
    }

    /// What ends each pass of a loop whose kernels can report.
    pub fn end_of_pass(&mut self) -> Result<Call, Problem> {
        let entries = vec![self.report()?];
        self.helper_call(self.gpu().helper(Helper::EndPass)?, entries, 1)
    }

    fn station(&mut self, program_words: usize, answer_words: usize) -> Result<Station, Problem> {
        let answers = self.gpu().lease(Purpose::Control, 4 * answer_words)?;
        Ok(Station { program: self.cell(program_words)?, answers })
    }

    fn program(&self, station: &Station) -> Entry {
        Entry::Bound(self.resources.constants.binding(station.program))
    }

    fn outer_gate(&self, station: &Station, gate: Option<&wgpu::Buffer>) -> Entry {
        gate.map_or_else(|| self.program(station), |gate| Entry::start_of(gate, 4))
    }
}

//! One run on a GPU, from its last submission to reading what it left.

use super::commands::{Destination, ReadBack};
use super::download::Downloads;
use super::platform::Completion;
use super::submission::Submitted;
use super::timer::{Timer, intervals};
use super::{Gpu, GpuReplay};
use crate::error::Result;
use crate::exec::{Arrays, RunOutcome, Subject, Timing};
use crate::fault::Printed;
use crate::schedule::Script;
use std::{collections::HashMap, sync::Arc, task::Waker};

pub(crate) struct GpuFlight {
    gpu: Arc<Gpu>,
    completion: Completion,
    downloads: Vec<Downloads<Destination>>,
    arrays: Arrays,
    /// The reads that follow counts, and the lengths of those that the host has asked for.
    counted_reads: Vec<ReadBack>,
    read_lens: HashMap<usize, usize>,
    report_bytes: usize,
    /// What each downloaded pair of timestamps measured.
    subjects: Vec<Subject>,
    /// Their query sets count as alive for as long as the device may use them.
    _timers: Vec<Timer>,
}

impl GpuFlight {
    /// `arrays` have their lengths, but for those that follow counts.
    pub(super) fn new(
        gpu: Arc<Gpu>,
        Submitted { last, downloads, read_lens, clocks, mut next_run }: Submitted,
        replay: &mut GpuReplay,
        script: &Script,
        arrays: Arrays,
    ) -> Self {
        let (route, histories) = replay.route(script);
        let reads = route.reads.iter().filter_map(|&turn| route.commands[turn].read());
        let counted_reads = reads.filter(|read| read.count.is_some()).cloned().collect();
        let report_bytes = route.report.map_or(0, |(_, bytes)| bytes);
        next_run.encode_if_wanted(&gpu, route, histories);
        (replay.ahead, replay.has_run, replay.is_steady) = (next_run.ahead, true, true);
        replay.hold_staging(script);
        let (subjects, _timers) = clocks.map(|it| (it.subjects, it.timers)).unwrap_or_default();
        Self {
            completion: Completion::of(&gpu, last),
            gpu,
            downloads,
            arrays,
            counted_reads,
            read_lens,
            report_bytes,
            subjects,
            _timers,
        }
    }

    pub fn is_done(&self) -> bool {
        self.completion.is_reached(&self.gpu)
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn wait_for(&self, limit: std::time::Duration) -> bool {
        self.completion.wait_for(&self.gpu, limit)
    }

    pub fn done_or_wake(&mut self, waker: &Waker) -> bool {
        self.completion.reached_or_wake(&self.gpu, waker)
    }

    pub fn finish(self, script: &Script) -> Result<RunOutcome> {
        #[cfg(target_family = "wasm")]
        self.completion.outcome(&self.gpu)?;
        let Self { gpu, downloads, mut arrays, counted_reads, report_bytes, subjects, .. } = self;
        let (recording, lengths) = (&script.recording, &script.lengths);
        let mut resize = |node: usize, len: usize| {
            let array = arrays.get_mut(&recording.nodes[node].call).expect("a read has an array");
            array.set_len(len).map_err(|problem| recording.nodes[node].origin.blame(problem))
        };
        for read in &counted_reads {
            let asked = self.read_lens.get(&read.node).copied();
            resize(read.node, asked.unwrap_or(read.size.at_lengths(lengths).most))?;
        }
        let (mut report, mut ticks) =
            (vec![0u32; report_bytes / 4], vec![[0u64; 2]; subjects.len()]);
        let mut counts = vec![0u32; counted_reads.len()];
        let node_of = |call| recording.node_of_call(call).expect("every array is a node's");
        let mut room: HashMap<_, _> = arrays
            .iter_mut()
            .map(|(&call, array)| (Destination::Array(node_of(call)), array.bytes_mut()))
            .collect();
        room.extend([
            (Destination::Report, bytemuck::cast_slice_mut(&mut report)),
            (Destination::Timestamps, bytemuck::cast_slice_mut(&mut ticks)),
        ]);
        let of_counts = counted_reads.iter().map(|read| Destination::Count(read.node));
        room.extend(of_counts.zip(counts.iter_mut().map(bytemuck::bytes_of_mut)));
        for downloads in downloads {
            downloads.receive(&gpu, |target, len| {
                let room = room.get_mut(&target).expect("every download has room");
                room.split_off_mut(..len.min(room.len())).unwrap_or_default()
            })?;
        }

        let mut bad_read = None;
        for (read, count) in counted_reads.iter().zip(counts) {
            let array = arrays.get_mut(&recording.nodes[read.node].call).expect("it has an array");
            let failure = read.len_for(count, lengths).and_then(|len| array.set_len(len)).err();
            let failures = bad_read.into_iter().chain(failure.map(|it| (read.node as u32, it)));
            bad_read = failures.min_by_key(|(node, _)| *node);
        }
        let times = intervals(&ticks, gpu.queue.get_timestamp_period());
        let timings = subjects
            .into_iter()
            .zip(times)
            .filter_map(|(subject, time)| Some(Timing { subject, time: time? }));
        let mut outcome = RunOutcome {
            arrays,
            printed: Printed::default(),
            failure: None,
            timings: timings.collect(),
        };
        // Reading a count takes a report buffer, so a bad one is never lost here.
        if !report.is_empty() {
            super::faults::decode(&report, script, bad_read, &mut outcome);
        }
        Ok(outcome)
    }
}

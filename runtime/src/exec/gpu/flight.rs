//! One run on a GPU, from submitting it to reading what it left.

use super::ahead::{Ahead, NextRun};
use super::clocks::Clocks;
use super::commands::{Destination, ReadBack};
use super::cursor::{Cursor, Output};
use super::download::Downloads;
use super::encoding::Encoding;
use super::submission::{Submission, Submitted};
use super::timer::{Timer, intervals};
use super::upload::Unsubmitted;
use super::waiter::WakerCell;
use super::{Gpu, GpuReplay};
use crate::error::{Problem, Result};
use crate::exec::{Arrays, RunOutcome, Subject, Timing};
use crate::fault::Printed;
use crate::lock;
use crate::schedule::{RootRole, Script};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::{task::Waker, time::Duration};

pub(crate) struct GpuFlight {
    gpu: Arc<Gpu>,
    last: wgpu::SubmissionIndex,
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
    /// Set once a future has had to wait.
    waker: Option<WakerCell>,
}

impl GpuFlight {
    /// `arrays` have their lengths, but for those that follow counts.
    pub fn submit(
        replay: &mut GpuReplay,
        script: &Script,
        arrays: Arrays,
        timed: bool,
    ) -> Result<Self, Problem> {
        let gpu = replay.resources.gpu.clone();
        gpu.pool.count_run();
        let clocks = if timed { clocks(replay, script)? } else { None };
        let (mut out, cursor, pause) = match replay.ahead.take().filter(|_| !timed) {
            Some(Ahead { commands, downloads, cursor, pause, .. }) => {
                let encoding = Encoding::after(&gpu, commands);
                (Output { encoding, downloads, clocks }, cursor, Some(pause))
            }
            None => {
                let (encoding, downloads) = (Encoding::new(&gpu), Downloads::new());
                (Output { encoding, downloads, clocks }, Cursor::default(), None)
            }
        };
        // The run finds it in the pool.
        replay.staging = Downloads::new();
        let clock_bytes = out.clocks.as_ref().map_or(0, Clocks::bytes);
        out.downloads.reserve(&gpu, replay.route(script).0.staged_bytes(0) + clock_bytes)?;
        // A plan that has run twice with the same commands is likely to do so again.
        let mut next_run = NextRun { is_wanted: replay.is_steady && !timed, ahead: None };
        let (Submitted { last, downloads, read_lens }, clocks) = gpu.catching(|| {
            let mut unsubmitted = gpu.turn();
            replay.resources.constants.send(&gpu, &mut unsubmitted)?;
            *unsubmitted = Unsubmitted::default();
            let (route, histories) = replay.route(script);
            let mut submission =
                Submission { route, histories, cursor, out, next_run: &mut next_run };
            Ok::<_, Problem>((submission.run(pause)?, submission.out.clocks))
        })?;

        let (route, histories) = replay.route(script);
        let reads = route.reads.iter().filter_map(|&turn| route.commands[turn].read());
        let counted_reads = reads.filter(|read| read.count.is_some()).cloned().collect();
        let report_bytes = route.report.map_or(0, |(_, bytes)| bytes);
        next_run.encode_if_wanted(&gpu, route, histories);
        (replay.ahead, replay.has_run, replay.is_steady) = (next_run.ahead, true, true);
        replay.hold_staging(script);
        let (subjects, _timers) = clocks.map(|it| (it.subjects, it.timers)).unwrap_or_default();
        Ok(Self {
            gpu,
            last,
            downloads,
            arrays,
            counted_reads,
            read_lens,
            report_bytes,
            subjects,
            _timers,
            waker: None,
        })
    }

    pub fn wait_for(&self, limit: Duration) -> bool {
        self.gpu.wait(&self.last, Some(limit)).unwrap_or(true)
    }

    pub fn done_or_wake(&mut self, waker: &Waker) -> bool {
        if let Some(cell) = &self.waker {
            // The waiter's thread takes the waker away once the run is over.
            let Some(waiting) = &mut *lock(cell) else { return true };
            waiting.clone_from(waker);
            return false;
        }
        if self.wait_for(Duration::ZERO) {
            return true;
        }
        let cell = self.waker.insert(Arc::new(Mutex::new(Some(waker.clone()))));
        // With no thread to wait for it, the caller has to block.
        !self.gpu.waiter.watch((self.gpu.clone(), self.last.clone(), cell.clone()))
    }

    pub fn finish(self, script: &Script) -> Result<RunOutcome> {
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

/// The timers for a run, with those of the uploads since the last one that was profiled.
fn clocks(replay: &GpuReplay, script: &Script) -> Result<Option<Clocks>, Problem> {
    let Some(mut clocks) = Clocks::new(&replay.resources.gpu, script.schedule.order.len())? else {
        return Ok(None);
    };
    for (buffer, storage) in script.schedule.memory.buffers.iter().zip(&replay.resources.buffers) {
        if let (RootRole::Constant(root), Some(timer)) =
            (buffer.role, lock(&storage.write_timer).take())
        {
            clocks.add_upload(root, timer);
        }
    }
    Ok(Some(clocks))
}

//! One run on a GPU, from encoding it to reading what it left.

use super::buffers::{BufferLease, Purpose};
use super::commands::{Action, Command, Destination};
use super::download::Downloads;
use super::encoding::Encoding;
use super::timer::{QueryPair, Timer, intervals};
use super::upload::Unsubmitted;
use super::waiter::WakerCell;
use super::{Gpu, GpuReplay};
use crate::error::{Problem, Result};
use crate::exec::gpu::shader::report;
use crate::exec::{Arrays, RunOutcome, Subject, Timing};
use crate::fault::Printed;
use crate::lock;
use crate::schedule::{RootRole, Script};
use std::sync::{Arc, Mutex};
use std::{collections::BTreeMap, task::Waker, time::Duration};

/// A long run is submitted in pieces, so that the device works on one while the host encodes the
/// next. The first is short, to start the device early. A submission costs the host as much as
/// dozens of commands, so each later piece is longer.
const FIRST_PIECE: usize = 192;
const LONGEST_PIECE: usize = 768;
const GROWTH: usize = 4;

/// What a command with a barrier counts for in a piece; one without counts for one.
const BARRIER_WEIGHT: usize = 4;

pub(crate) struct GpuFlight {
    gpu: Arc<Gpu>,
    last: wgpu::SubmissionIndex,
    downloads: Downloads<Destination>,
    arrays: Arrays,
    report_bytes: usize,
    /// What each downloaded pair of timestamps measured.
    subjects: Vec<Subject>,
    /// Their query sets count as alive for as long as the device may use them.
    _timers: Vec<Timer>,
    /// Set once a future has had to wait.
    waker: Option<WakerCell>,
}

impl GpuFlight {
    pub fn submit(
        replay: &mut GpuReplay,
        script: &Script,
        arrays: Arrays,
        timed: bool,
    ) -> Result<Self, Problem> {
        let gpu = replay.resources.gpu.clone();
        gpu.pool.count_run();
        let report_bytes = replay
            .resources
            .report
            .as_ref()
            .map_or(0, |_| report::size(replay.resources.prints) as usize);
        let clocks = if timed { Clocks::new(replay, script)? } else { None };
        let clock_bytes =
            clocks.iter().flat_map(|clocks| &clocks.timers).map(Timer::bytes).sum::<usize>();
        let mut downloads = Downloads::new(&gpu, replay.read_bytes + report_bytes + clock_bytes)?;
        let last = gpu.catching(|| {
            let mut unsubmitted = gpu.turn();
            replay.resources.constants.send(&gpu, &mut unsubmitted)?;
            *unsubmitted = Unsubmitted::default();
            let mut encoding = Encoding::new(&gpu);
            let report = replay.resources.report.as_deref();
            if let Some(report) = report {
                encoding.encoder().clear_buffer(report, 0, Some(report_bytes as u64));
            }
            encode(replay, clocks.as_ref(), &mut encoding, &mut downloads)?;
            if let Some(report) = report {
                downloads.push(&mut encoding, report, 0..report_bytes, Destination::Report)?;
            }
            if let Some(clocks) = &clocks {
                clocks.download(&mut encoding, &mut downloads)?;
            }
            downloads.submit(&mut encoding)
        })?;
        let (subjects, _timers) = clocks.map(|it| (it.subjects, it.timers)).unwrap_or_default();
        Ok(Self { gpu, last, downloads, arrays, report_bytes, subjects, _timers, waker: None })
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
        let Self { gpu, downloads, mut arrays, report_bytes, subjects, .. } = self;
        let (mut report, mut ticks) =
            (vec![0u32; report_bytes / 4], vec![[0u64; 2]; subjects.len()]);
        let mut room: BTreeMap<_, _> = arrays
            .iter_mut()
            .map(|(&node, array)| (Destination::Node(node), array.bytes_mut()))
            .collect();
        room.extend([
            (Destination::Report, bytemuck::cast_slice_mut(&mut report)),
            (Destination::Timestamps, bytemuck::cast_slice_mut(&mut ticks)),
        ]);
        downloads.receive(&gpu, |target, len| {
            room.get_mut(&target)
                .and_then(|room| room.split_off_mut(..len))
                .expect("every download has room")
        })?;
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
        if !report.is_empty() {
            super::faults::decode(&report, &script.recording, &mut outcome);
        }
        Ok(outcome)
    }
}

fn encode(
    replay: &GpuReplay,
    clocks: Option<&Clocks>,
    encoding: &mut Encoding,
    downloads: &mut Downloads<Destination>,
) -> Result<(), Problem> {
    let (mut piece, mut filled) = (FIRST_PIECE, 0);
    for (index, (command, turn)) in replay.commands.iter().zip(&replay.turns).enumerate() {
        if filled >= piece {
            encoding.submit()?;
            (piece, filled) = (LONGEST_PIECE.min(piece + piece / GROWTH), 0);
        }
        filled += if turn.barrier { BARRIER_WEIGHT } else { 1 };
        if turn.begins_pass {
            encoding.end_pass();
        }
        match clocks {
            Some(clocks) => clocks.encode(command, index, encoding, downloads)?,
            None => command.encode(encoding, downloads)?,
        }
    }
    Ok(())
}

/// The timers of a profiled run: first those of its turns, then those of its uploads.
struct Clocks {
    timers: Vec<Timer>,
    subjects: Vec<Subject>,
    resolved: BufferLease,
    /// Every timed pass claims to write this, so that none overlaps the one before.
    baton: BufferLease,
}

impl Clocks {
    /// `None` if the device has no timestamps.
    fn new(replay: &GpuReplay, script: &Script) -> Result<Option<Self>, Problem> {
        let (gpu, turns) = (&*replay.resources.gpu, replay.commands.len());
        let timers = (0..turns).step_by(Timer::PAIRS).map(|first| Timer::new(gpu, turns - first));
        let mut timers: Vec<Timer> =
            timers.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        if timers.is_empty() {
            return Ok(None);
        }
        let mut subjects: Vec<_> = (0..turns).map(Subject::Turn).collect();
        for (buffer, storage) in
            script.schedule.memory.buffers.iter().zip(&replay.resources.buffers)
        {
            if let (RootRole::Constant(root), Some(timer)) =
                (buffer.role, lock(&storage.write_timer).take())
            {
                subjects.extend((0..timer.pairs()).map(|_| Subject::Upload(root)));
                timers.push(timer);
            }
        }
        let resolved = gpu.lease(Purpose::Timestamps, Timer::PAIRS * size_of::<[u64; 2]>())?;
        Ok(Some(Self { timers, subjects, resolved, baton: gpu.lease(Purpose::Storage, 4)? }))
    }

    fn encode(
        &self,
        command: &Command,
        turn: usize,
        encoding: &mut Encoding,
        downloads: &mut Downloads<Destination>,
    ) -> Result<(), Problem> {
        let pair: Option<QueryPair> = self.timers[turn / Timer::PAIRS].pair(turn % Timer::PAIRS);
        let baton = wgpu::BufferTransition {
            buffer: &*self.baton,
            state: wgpu::BufferUses::STORAGE_READ_WRITE,
        };
        encoding.encoder().transition_resources([baton].into_iter(), std::iter::empty());
        match (&command.action, &pair) {
            (Action::Dispatch(_), Some(pair)) => {
                encoding.begin_timed_pass(pair);
                command.encode(encoding, downloads)
            }
            _ => encoding.timed(pair.as_ref(), |encoding| command.encode(encoding, downloads)),
        }
    }

    fn download(
        &self,
        encoding: &mut Encoding,
        downloads: &mut Downloads<Destination>,
    ) -> Result<(), Problem> {
        self.timers.iter().try_for_each(|timer| {
            timer.resolve(encoding.encoder(), &self.resolved);
            downloads.push(encoding, &self.resolved, 0..timer.bytes(), Destination::Timestamps)
        })
    }
}

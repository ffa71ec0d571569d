//! The timers of a profiled run. Each command that is encoded takes the next pair of queries, so a
//! step in a loop has one for each pass.

use super::Gpu;
use super::buffers::{BufferLease, Purpose};
use super::commands::Destination;
use super::download::Downloads;
use super::encoding::Encoding;
use super::timer::{QueryPair, Timer};
use crate::error::Problem;
use crate::exec::Subject;
use std::collections::VecDeque;

pub(super) struct Clocks {
    /// Those that are used up, or timed an upload.
    pub timers: Vec<Timer>,
    /// What each of their pairs measured, and then each used pair of the first fresh one.
    pub subjects: Vec<Subject>,
    fresh: VecDeque<Timer>,
    used_pairs: usize,
    resolved: BufferLease,
    /// Every timed pass claims to write this, so that none overlaps the one before.
    baton: BufferLease,
}

impl Clocks {
    /// `None` if the device has no timestamps, or there is nothing to time.
    pub fn new(gpu: &Gpu, turns: usize) -> Result<Option<Self>, Problem> {
        let timers = (0..turns).step_by(Timer::PAIRS).map(|first| Timer::new(gpu, turns - first));
        let fresh: VecDeque<_> = timers.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        if fresh.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self {
            timers: Vec::new(),
            subjects: Vec::new(),
            fresh,
            used_pairs: 0,
            resolved: gpu.lease(Purpose::Timestamps, Timer::PAIRS * size_of::<[u64; 2]>())?,
            baton: gpu.lease(Purpose::Storage, 4)?,
        }))
    }

    /// Call this before any command is timed.
    pub fn add_upload(&mut self, root: usize, timer: Timer) {
        self.subjects.extend((0..timer.pairs()).map(|_| Subject::Upload(root)));
        self.timers.push(timer);
    }

    /// What they take in staging, unless a loop calls for more.
    pub fn bytes(&self) -> usize {
        self.timers.iter().chain(&self.fresh).map(Timer::bytes).sum()
    }

    /// Times what `encode` encodes for one turn.
    pub fn time<R>(
        &mut self,
        turn: usize,
        is_dispatch: bool,
        encoding: &mut Encoding,
        encode: impl FnOnce(&mut Encoding) -> R,
    ) -> R {
        let pair = self.next_pair(encoding.gpu, turn);
        let baton = wgpu::BufferTransition {
            buffer: &*self.baton,
            state: wgpu::BufferUses::STORAGE_READ_WRITE,
        };
        encoding.encoder().transition_resources([baton].into_iter(), std::iter::empty());
        match pair {
            Some(pair) if is_dispatch => {
                encoding.begin_timed_pass(&pair);
                encode(encoding)
            }
            pair => encoding.timed(pair.as_ref(), encode),
        }
    }

    /// A run cannot stop halfway, so the passes for which no timer can be had go untimed.
    fn next_pair(&mut self, gpu: &Gpu, turn: usize) -> Option<QueryPair> {
        if self.fresh.is_empty() {
            self.fresh.push_back(Timer::new(gpu, self.subjects.len()).ok()??);
        }
        let pair = self.fresh[0].pair(self.used_pairs);
        self.subjects.push(Subject::Turn(turn));
        self.used_pairs += 1;
        if self.used_pairs == self.fresh[0].pairs() {
            self.retire();
        }
        pair
    }

    fn retire(&mut self) {
        if let (Some(mut timer), used @ 1..) = (self.fresh.pop_front(), self.used_pairs) {
            timer.truncate(used);
            self.timers.push(timer);
        }
        self.used_pairs = 0;
    }

    pub fn download(
        &mut self,
        encoding: &mut Encoding,
        downloads: &mut Downloads<Destination>,
    ) -> Result<(), Problem> {
        self.retire();
        self.timers.iter().try_for_each(|timer| {
            timer.resolve(encoding.encoder(), &self.resolved);
            downloads.push(encoding, &self.resolved, 0..timer.bytes(), Destination::Timestamps)
        })
    }
}

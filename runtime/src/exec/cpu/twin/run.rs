//! One dispatch of a twin: what its workers share, and how they divide the workgroups.
//!
//! Workgroups start in order, so one that waits for an earlier one always gets its answer.

use super::memory::Locked;
use super::sanitizer::{Permutation, Sanitizer};
use super::{Dispatch, SUBGROUP_SIZE, bitmap::Bitmap, pool, schedule, view};
use crate::fault::{Fault, Printed, Site};
use crate::lock;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

pub struct Run<'a> {
    pub dispatch: &'a Dispatch<'a>,
    pub sanitizer: Option<Sanitizer>,
    /// One for each parameter; empty for a value.
    pub buffers: Vec<Buffer<'a>>,
    pub grid: [usize; 3],
    pub workgroup: [usize; 3],
    /// How many workgroups lie along each axis.
    pub groups: [usize; 3],
    pub subgroup_size: usize,
    fault: Mutex<Option<Fault>>,
    /// The thread of `fault`, or `usize::MAX`.
    faulted: AtomicUsize,
    /// How often loops have polled an atomic since the first fault.
    polls_since_fault: AtomicUsize,
    printed: Mutex<Printed>,
}

#[derive(Default)]
pub struct Buffer<'a> {
    pub words: &'a [AtomicU64],
    pub bytes: Range<usize>,
    /// Over the whole memory; `None` if all of `bytes` are written.
    pub unwritten: Option<&'a Bitmap>,
}

pub fn twin(
    dispatch: &Dispatch,
    sanitizer: Option<&Sanitizer>,
    printed: &mut Printed,
) -> Result<(), Fault> {
    let (locked, first_line) = (&mut Locked::new(dispatch), printed.len());
    let [grid, workgroup] =
        [dispatch.threads, dispatch.workgroup].map(|sides| sides.map(|n| n as usize));
    let run = Run {
        dispatch,
        sanitizer: sanitizer.copied(),
        buffers: buffers(dispatch, locked),
        grid,
        workgroup,
        groups: [0, 1, 2].map(|axis| grid[axis].div_ceil(workgroup[axis])),
        subgroup_size: sanitizer.map_or(SUBGROUP_SIZE, Sanitizer::lanes) as usize,
        fault: Mutex::new(None),
        faulted: AtomicUsize::new(usize::MAX),
        polls_since_fault: AtomicUsize::new(0),
        printed: Mutex::new(std::mem::take(printed)),
    };
    if sanitizer.is_some() || run.mixes_atomic_sizes() {
        run.one_group_at_a_time();
    } else {
        run.on_all_cores();
    }
    *printed = std::mem::take(&mut lock(&run.printed));
    printed.sort_from(first_line);
    lock(&run.fault).take().map_or(Ok(()), Err)
}

fn buffers<'a>(dispatch: &Dispatch, locked: &'a mut Locked) -> Vec<Buffer<'a>> {
    let bound: Vec<_> = (0..dispatch.arguments.len())
        .map(|param| dispatch.buffer(param).map(|(memory, bytes)| (locked.position(memory), bytes)))
        .collect();
    let memories: Vec<_> = (locked.contents.iter_mut().map(|contents| &mut **contents))
        .map(|contents| (view::share(&mut contents.blocks), contents.unwritten.as_ref()))
        .collect();
    let buffer = |(memory, bytes): (usize, Range<usize>)| {
        let (words, unwritten) = memories[memory];
        let unwritten = unwritten.filter(|bits| bits.first_set(bytes.clone()).is_some());
        Buffer { words, bytes, unwritten }
    };
    bound.into_iter().map(|bound| bound.map(buffer).unwrap_or_default()).collect()
}

impl Run<'_> {
    /// Whether atomics of two sizes share bytes: the one way that threads can race on the same
    /// bytes through two parameters.
    fn mixes_atomic_sizes(&self) -> bool {
        let atomics = || {
            let regions = self.buffers.iter().zip(self.dispatch.kernel.cpu.regions);
            regions
                .filter_map(|(buffer, region)| Some((buffer, region.layout.smallest_scalar(true)?)))
        };
        atomics().any(|(a, a_size)| {
            atomics().any(|(b, b_size)| a_size != b_size && std::ptr::eq(a.words, b.words))
        })
    }

    fn group_count(&self) -> usize {
        self.groups.iter().product()
    }

    fn one_group_at_a_time(&self) {
        let seed = self.sanitizer.and_then(|sanitizer| sanitizer.order_seed());
        let order = Permutation::new(self.group_count(), seed);
        let turns = (0..self.group_count()).take_while(|_| !self.has_faulted());
        schedule::work(self, &mut turns.map(|turn| order.get(turn)));
    }

    fn on_all_cores(&self) {
        let (count, next) = (self.group_count(), AtomicUsize::new(0));
        let longest = (8192 / self.workgroup.iter().product::<usize>()).max(1);
        let batch = (count / (16 * pool::thread_count())).clamp(1, longest);
        pool::spread(&|before_each| {
            let batches = std::iter::from_fn(|| {
                let first = next.fetch_add(batch, Relaxed);
                (first < count).then(&mut *before_each)?;
                Some(first..count.min(first + batch))
            });
            // A workgroup that starts above the faulting thread cannot hold a lower one.
            let matters = |&group: &usize| {
                !self.has_faulted()
                    || self.first_thread(self.group_id(group)) < self.faulted.load(Relaxed)
            };
            schedule::work(self, &mut batches.flatten().take_while(matters));
        });
    }

    pub fn group_id(&self, index: usize) -> [usize; 3] {
        match self.groups {
            [_, 1, 1] => [index, 0, 0],
            [width, height, _] => [index % width, index / width % height, index / width / height],
        }
    }

    /// The global index of a workgroup's first thread.
    pub fn first_thread(&self, [x, y, z]: [usize; 3]) -> usize {
        x * self.workgroup[0] + self.row_start(y * self.workgroup[1], z * self.workgroup[2])
    }

    pub fn row_start(&self, y: usize, z: usize) -> usize {
        self.grid[0] * (y + self.grid[1] * z)
    }

    #[inline]
    pub fn has_faulted(&self) -> bool {
        self.faulted.load(Relaxed) != usize::MAX
    }

    /// Keeps the lowest thread's fault. The sanitizer keeps its first, which may cause the rest.
    pub fn report(&self, fault: Fault) {
        let mut kept = lock(&self.fault);
        if kept
            .as_ref()
            .is_none_or(|kept| self.sanitizer.is_none() && fault.thread() < kept.thread())
        {
            self.faulted.store(fault.thread(), Relaxed);
            *kept = Some(fault);
        }
    }

    /// Whether loops should stop polling, since they may be waiting for a thread that faulted.
    pub fn is_hopeless(&self) -> bool {
        self.has_faulted() && self.polls_since_fault.fetch_add(1, Relaxed) > 1 << 20
    }

    pub fn print(&self, site: &Site, thread: usize, operands: &[u64]) {
        let mut printed = lock(&self.printed);
        if printed.len() < Printed::LIMIT {
            printed.push(site, thread as u32, site.message(operands));
        } else {
            printed.add_dropped(1);
        }
    }
}

//! What all the workers of one dispatch share: its shape, its buffers, its fault and its lines.

use super::collective::SUBGROUP_SIZE;
use super::memory::Locked;
use super::sanitizer::Sanitizer;
use super::{bitmap::Bitmap, invocation::Invocation, view};
use crate::fault::{Fault, Printed, Site};
use crate::lock;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

pub struct TwinRun<'a> {
    pub invocation: &'a Invocation<'a>,
    pub sanitizer: Option<Sanitizer>,
    /// One for each parameter; empty for a value.
    pub buffers: Vec<SharedBuffer<'a>>,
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
pub struct SharedBuffer<'a> {
    pub words: &'a [AtomicU64],
    pub bytes: Range<usize>,
    /// Over the whole memory; `None` if all of `bytes` are written.
    pub unwritten: Option<&'a Bitmap>,
}

fn buffers<'a>(invocation: &Invocation, locked: &'a mut Locked) -> Vec<SharedBuffer<'a>> {
    let bound: Vec<_> = (0..invocation.arguments.len())
        .map(|param| {
            invocation.buffer(param).map(|(memory, bytes)| (locked.position(memory), bytes))
        })
        .collect();
    let memories: Vec<_> = (locked.contents.iter_mut().map(|contents| &mut **contents))
        .map(|contents| (view::share(&mut contents.blocks), contents.unwritten.as_ref()))
        .collect();
    let buffer = |(memory, bytes): (usize, Range<usize>)| {
        let (words, unwritten) = memories[memory];
        let unwritten = unwritten.filter(|bits| bits.first_set(bytes.clone()).is_some());
        SharedBuffer { words, bytes, unwritten }
    };
    bound.into_iter().map(|bound| bound.map(buffer).unwrap_or_default()).collect()
}

impl<'a> TwinRun<'a> {
    /// `printed` has the lines of the run so far.
    pub fn new(
        invocation: &'a Invocation<'a>,
        sanitizer: Option<&Sanitizer>,
        locked: &'a mut Locked,
        printed: Printed,
    ) -> Self {
        let [grid, workgroup] =
            [invocation.threads, invocation.workgroup].map(|sides| sides.map(|n| n as usize));
        Self {
            invocation,
            sanitizer: sanitizer.copied(),
            buffers: buffers(invocation, locked),
            grid,
            workgroup,
            groups: [0, 1, 2].map(|axis| grid[axis].div_ceil(workgroup[axis])),
            subgroup_size: sanitizer.map_or(SUBGROUP_SIZE, Sanitizer::lanes) as usize,
            fault: Mutex::new(None),
            faulted: AtomicUsize::new(usize::MAX),
            polls_since_fault: AtomicUsize::new(0),
            printed: Mutex::new(printed),
        }
    }

    /// The lines, this dispatch's included, and its fault.
    pub fn finish(self) -> (Printed, Option<Fault>) {
        (std::mem::take(&mut lock(&self.printed)), lock(&self.fault).take())
    }

    /// Whether atomics of two sizes share bytes: the one way that threads can race on the same
    /// bytes through two parameters.
    pub fn mixes_atomic_sizes(&self) -> bool {
        let atomics = || {
            let regions = self.buffers.iter().zip(self.invocation.kernel.regions);
            regions
                .filter_map(|(buffer, region)| Some((buffer, region.layout.smallest_scalar(true)?)))
        };
        atomics().any(|(a, a_size)| {
            atomics().any(|(b, b_size)| a_size != b_size && std::ptr::eq(a.words, b.words))
        })
    }

    pub fn group_count(&self) -> usize {
        self.groups.iter().product()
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

    /// Whether a workgroup could still give the lowest thread's fault. One that starts above the
    /// faulting thread cannot.
    pub fn needs_group(&self, group: usize) -> bool {
        !self.has_faulted() || self.first_thread(self.group_id(group)) < self.faulted.load(Relaxed)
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

//! The workgroup that a worker is running. One value serves all of that worker's workgroups.

use super::{run::Run, sanitizer::Watcher, view::View};
use crate::fault::Fault;
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub struct Group<'a> {
    pub run: &'a Run<'a>,
    pub watcher: Option<Watcher<'a>>,
    /// One for each region.
    pub views: Vec<View<'a>>,
    shared: &'a [Vec<AtomicU64>],
    pub index: Cell<usize>,
    pub id: Cell<[usize; 3]>,
    /// The global index of its first thread.
    pub first_thread: Cell<usize>,
    /// Its size, less what lies outside the grid.
    pub extent: Cell<[usize; 3]>,
    /// One of its threads has faulted, so the others need not go on.
    pub abandoned: Cell<bool>,
}

/// Memory for each `#[shared]` parameter.
pub fn allocate_shared(run: &Run) -> Result<Vec<Vec<AtomicU64>>, Fault> {
    let regions = &run.dispatch.kernel.cpu.regions[run.buffers.len()..];
    let allocate = |len: usize| {
        let mut words = Vec::new();
        words.try_reserve_exact(len).map_err(|_| run.dispatch.out_of_memory("shared memory"))?;
        words.resize_with(len, AtomicU64::default);
        Ok(words)
    };
    regions.iter().map(|region| allocate(region.layout.size().div_ceil(8))).collect()
}

impl<'a> Group<'a> {
    pub fn new(run: &'a Run<'a>, shared: &'a [Vec<AtomicU64>]) -> Result<Self, Fault> {
        let watcher = run.sanitizer.map(|_| Watcher::new(run)).transpose()?;
        let buffers = run.buffers.iter().map(|buffer| (buffer.words, buffer.bytes.clone()));
        let regions = buffers.chain(shared.iter().map(|words| (&words[..], 0..words.len() * 8)));
        let views = regions.enumerate().map(|(region, (words, bytes))| {
            let watched = watcher.as_ref().is_some_and(|watcher| watcher.watches(region));
            View::new(words, bytes, region, watched)
        });
        Ok(Self {
            run,
            views: views.collect(),
            watcher,
            shared,
            index: Cell::default(),
            id: Cell::default(),
            first_thread: Cell::default(),
            extent: Cell::default(),
            abandoned: Cell::default(),
        })
    }

    /// Becomes the workgroup at `index`, with its shared memory zeroed.
    pub fn enter(&self, index: usize) {
        let Run { grid, workgroup, .. } = self.run;
        let id = self.run.group_id(index);
        let side = |axis: usize| workgroup[axis].min(grid[axis] - id[axis] * workgroup[axis]);
        self.index.set(index);
        self.id.set(id);
        self.first_thread.set(self.run.first_thread(id));
        self.extent.set([side(0), side(1), side(2)]);
        self.abandoned.set(false);
        self.watcher.iter().for_each(Watcher::enter_group);
        for words in self.shared {
            for word in words {
                word.store(0, Relaxed);
            }
        }
    }

    /// Whether the thread with this global index is one of its own.
    #[inline]
    pub fn contains(&self, thread: usize) -> bool {
        let [width, height, depth] = self.extent.get();
        let Some(offset) = thread.checked_sub(self.first_thread.get()) else { return false };
        if offset < width || (height == 1 && depth == 1) {
            return offset < width;
        }
        let [grid_width, grid_height, _] = self.run.grid;
        let row = offset / grid_width;
        offset % grid_width < width && row % grid_height < height && row / grid_height < depth
    }

    pub fn abandon(&self, fault: Fault) {
        self.abandoned.set(true);
        self.run.report(fault);
    }
}

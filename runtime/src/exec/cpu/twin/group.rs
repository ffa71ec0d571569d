//! The workgroup that a worker is running. One value serves all of that worker's workgroups.

use super::run::TwinRun;
use crate::fault::{Fault, FaultKind};
use std::cell::Cell;

pub struct Workgroup<'a> {
    pub run: &'a TwinRun<'a>,
    pub index: Cell<usize>,
    pub id: Cell<[usize; 3]>,
    /// The global index of its first thread.
    pub first_thread: Cell<usize>,
    /// Its size, less what lies outside the grid.
    pub extent: Cell<[usize; 3]>,
    /// One of its threads has faulted, so the others need not go on.
    pub abandoned: Cell<bool>,
}

impl<'a> Workgroup<'a> {
    pub fn new(run: &'a TwinRun<'a>) -> Self {
        Self {
            run,
            index: Cell::default(),
            id: Cell::default(),
            first_thread: Cell::default(),
            extent: Cell::default(),
            abandoned: Cell::default(),
        }
    }

    /// Becomes the workgroup at `index`.
    pub fn enter(&self, index: usize) {
        let TwinRun { grid, workgroup, .. } = self.run;
        let id = self.run.group_id(index);
        let side = |axis: usize| workgroup[axis].min(grid[axis] - id[axis] * workgroup[axis]);
        self.index.set(index);
        self.id.set(id);
        self.first_thread.set(self.run.first_thread(id));
        self.extent.set([side(0), side(1), side(2)]);
        self.abandoned.set(false);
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

    /// Reports what the executor itself caught one of its threads doing.
    #[cold]
    pub fn blame(&self, thread: usize, kind: FaultKind, place: u16, message: String) {
        let invocation = self.run.invocation;
        let location = invocation.kernel.places[usize::from(place)];
        self.abandon(invocation.fault(kind, location, thread, message));
    }

    pub fn abandon(&self, fault: Fault) {
        self.abandoned.set(true);
        self.run.report(fault);
    }
}

//! What a twin knows of the thread that it runs: its ids, its arguments, and how to wait or fail.

use super::collective::{Meeting, Number, Point, SubgroupOp, ThreadState};
use super::{
    group::Workgroup, invocation::TwinArgument, sanitizer::Polls, view::View, worker::Worker,
};
use crate::fault::{Fault, FaultKind};
use std::cell::Cell;
use std::pin::Pin;
use std::task::{Context, Poll};

pub struct Thread<'a> {
    pub(super) worker: &'a Worker<'a>,
    /// The worker's.
    pub(super) group: &'a Workgroup<'a>,
    global_index: Cell<usize>,
    row: Cell<ThreadRow>,
    pub(super) state: Cell<ThreadState>,
    /// What it gives to a subgroup operation, and then what it gets back.
    pub(super) exchange: Cell<[u32; 4]>,
    polls: Polls,
}

#[derive(Clone, Copy, Default)]
struct ThreadRow {
    y: usize,
    z: usize,
    /// The local index of the row's first thread, and then its global one.
    local_start: usize,
    global_start: usize,
}

/// Hands control to the scheduler once.
pub struct Pause(bool);

impl Future for Pause {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        if std::mem::replace(&mut self.0, true) { Poll::Ready(()) } else { Poll::Pending }
    }
}

impl<'a> Thread<'a> {
    pub(super) fn new(worker: &'a Worker<'a>) -> Self {
        Self {
            worker,
            group: &worker.group,
            global_index: Cell::default(),
            row: Cell::default(),
            state: Cell::new(ThreadState::Ready),
            exchange: Cell::default(),
            polls: Polls::default(),
        }
    }

    /// Becomes the thread of the current workgroup that has this local id.
    #[inline]
    pub(super) fn move_to(&self, [x, y, z]: [usize; 3]) {
        let run = self.group.run;
        let local_start = run.workgroup[0] * (y + run.workgroup[1] * z);
        let global_start = self.group.first_thread.get() + run.row_start(y, z);
        self.row.set(ThreadRow { y, z, local_start, global_start });
        self.global_index.set(global_start + x);
    }

    /// Becomes another thread of the same row.
    #[inline]
    pub fn enter(&self, global_index: usize) {
        self.global_index.set(global_index);
    }

    #[inline]
    pub fn global_index(&self) -> usize {
        self.global_index.get()
    }

    #[inline]
    fn x(&self) -> usize {
        self.global_index.get() - self.row.get().global_start
    }

    #[inline]
    pub fn local_index(&self) -> usize {
        self.row.get().local_start + self.x()
    }

    #[inline]
    pub fn group_index(&self) -> usize {
        self.group.index.get()
    }

    #[inline]
    pub fn global_id(&self, axis: usize) -> usize {
        self.group_id(axis) * self.group.run.workgroup[axis] + self.local_id(axis)
    }

    #[inline]
    pub fn local_id(&self, axis: usize) -> usize {
        [self.x(), self.row.get().y, self.row.get().z][axis]
    }

    #[inline]
    pub fn group_id(&self, axis: usize) -> usize {
        self.group.id.get()[axis]
    }

    #[inline]
    pub fn grid_size(&self, axis: usize) -> usize {
        self.group.run.grid[axis]
    }

    #[inline]
    pub fn subgroup_size(&self) -> usize {
        self.group.run.subgroup_size
    }

    #[inline]
    pub fn subgroup_lane(&self) -> usize {
        self.local_index() & (self.subgroup_size() - 1)
    }

    #[inline]
    pub fn subgroup_index(&self) -> usize {
        self.local_index() >> self.subgroup_size().trailing_zeros()
    }

    pub fn subgroup_count(&self) -> usize {
        self.group.run.workgroup.iter().product::<usize>().div_ceil(self.subgroup_size())
    }

    #[inline]
    pub fn view(&self, region: usize) -> View<'a> {
        self.worker.views[region]
    }

    /// How many elements a buffer has.
    pub fn count(&self, param: usize) -> usize {
        match self.group.run.invocation.arguments[param] {
            TwinArgument::Buffer { len, .. } => len,
            TwinArgument::Words(_) => 0,
        }
    }

    pub fn words(&self, param: usize) -> &'a [u32] {
        match self.group.run.invocation.arguments[param] {
            TwinArgument::Words(words) => words,
            TwinArgument::Buffer { .. } => &[],
        }
    }

    /// Whether an overflow is a fault even without debug assertions.
    #[inline]
    pub fn is_strict(&self) -> bool {
        self.worker.watcher.is_some()
    }

    /// Reports a failed check, after which the twin returns.
    #[cold]
    pub fn fail(&self, site: usize, operands: &[u64]) {
        let invocation = self.group.run.invocation;
        let (site, thread) =
            (&invocation.kernel.sites[site], invocation.thread_id(self.global_index()));
        self.group.abandon(Fault::at(invocation.kernel.name, site, thread, site.message(operands)));
    }

    /// Reports what the executor itself caught this thread doing.
    #[cold]
    pub(super) fn blame(&self, kind: FaultKind, place: u16, message: String) {
        self.group.blame(self.global_index(), kind, place, message);
    }

    pub fn print(&self, site: usize, operands: &[u64]) {
        let run = self.group.run;
        run.print(&run.invocation.kernel.sites[site], self.global_index(), operands);
    }

    /// Asked before each pass of a loop that uses atomics. If true, the twin returns.
    pub fn gives_up(&self) -> bool {
        let group = self.group;
        if let Some(watcher) = &self.worker.watcher {
            watcher.end_pass(group, self.global_index(), &self.polls);
        } else if group.run.is_hopeless() {
            group.abandoned.set(true);
        }
        group.abandoned.get()
    }

    pub(super) fn note_poll(&self, offset: usize, value: u64, place: u16) {
        self.polls.note([self.global_index() as u64, offset as u64, value], place);
    }

    #[inline]
    pub fn barrier(&self, id: u32, place: u16) -> Pause {
        self.pause(ThreadState::AtBarrier(Point { id, place }))
    }

    /// Afterwards [`Self::received`] gives the result.
    #[inline]
    pub fn subgroup(
        &self,
        id: u32,
        place: u16,
        op: SubgroupOp,
        ty: Number,
        bits: u32,
        lane: u32,
    ) -> Pause {
        self.exchange.set([bits, lane, 0, 0]);
        self.pause(ThreadState::AtSubgroup(Point { id, place }, Meeting::Exchange(op, ty)))
    }

    /// Brings the subgroup together for a matrix operation.
    #[inline]
    pub fn converge(&self, id: u32, place: u16) -> Pause {
        self.pause(ThreadState::AtSubgroup(Point { id, place }, Meeting::Matrix))
    }

    #[inline]
    pub fn received(&self) -> [u32; 4] {
        self.exchange.get()
    }

    /// Ends this thread. The task goes on as the same lane of the next workgroup.
    #[inline]
    pub fn finish(&self) -> Pause {
        self.pause(ThreadState::Finished)
    }

    #[inline]
    fn pause(&self, state: ThreadState) -> Pause {
        self.state.set(state);
        Pause(false)
    }
}

//! Finds races by remembering, for each scalar, who wrote it last and who has read it.
//!
//! Two accesses are ordered only if one thread made both, or a barrier of their one workgroup
//! stands between them: atomics are relaxed and order nothing. Workgroups run one after another,
//! so one read by an earlier workgroup, or two by this one, stand for all the rest.

use super::super::group::Group;
use bytemuck::Zeroable;
use std::cell::Cell;

/// The stretch between two barriers of a workgroup. It is even, and never 0.
#[derive(Clone, Copy)]
pub struct Epoch(u16);

impl Epoch {
    pub const FIRST: Self = Self(2);

    /// `None` once they are used up; see [`Shadow::age`].
    pub fn next(self) -> Option<Self> {
        self.0.checked_add(2).map(Self)
    }
}

/// One access. All zeros stands for none.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(8))]
pub struct Mark {
    /// The global index, plus one.
    thread: u32,
    /// The epoch, plus one for a write.
    stamp: u16,
    pub place: u16,
}

impl Mark {
    #[inline]
    pub fn new(thread: usize, epoch: Epoch, place: u16) -> Self {
        Self { thread: thread as u32 + 1, stamp: epoch.0, place }
    }

    #[inline]
    pub fn thread(self) -> usize {
        self.thread as usize - 1
    }

    #[inline]
    pub fn wrote(self) -> bool {
        self.stamp & 1 != 0
    }
}

/// How an earlier access stands to the present one.
#[derive(Clone, Copy)]
enum Relation {
    /// There was none, or a barrier has passed since.
    Settled,
    /// The same thread, since the last barrier.
    Own,
    /// Another thread of the workgroup, since the last barrier.
    Neighbour,
    /// Another workgroup.
    Foreign,
}

/// Each table has one mark for each `1 << shift` bytes. Most kernels touch only the first, and
/// pages that stay untouched cost no memory.
pub struct Shadow {
    shift: u32,
    /// Each workgroup has a copy of its own, so other workgroups' marks mean nothing.
    is_shared: bool,
    /// The last write or, until there is one, a read.
    marks: Vec<Cell<Mark>>,
    reads_after_write: Vec<Cell<Mark>>,
    /// Another reader in the same epoch, in case the first writes after a subgroup operation.
    second_reads: Vec<Cell<Mark>>,
    has_more_reads: Cell<bool>,
}

impl Shadow {
    /// `None` if the host has too little memory.
    pub fn new(
        bytes: usize,
        smallest_scalar: usize,
        is_shared: bool,
        threads: usize,
    ) -> Option<Self> {
        let len = bytes.div_ceil(smallest_scalar);
        let table = || bytemuck::try_zeroed_vec::<Cell<Mark>>(len).ok();
        let marks = table()?;
        // A fresh page that is read before it is written faults twice.
        if threads >= len / 16 {
            marks
                .iter()
                .step_by(512)
                .for_each(|mark| std::hint::black_box(mark).set(Mark::zeroed()));
        }
        Some(Self {
            shift: smallest_scalar.trailing_zeros(),
            is_shared,
            marks,
            reads_after_write: table()?,
            second_reads: table()?,
            has_more_reads: Cell::new(false),
        })
    }

    /// Gives the write that it races with, if any.
    #[inline(always)]
    pub fn read(&self, offset: usize, now: Mark, group: &Group) -> Option<Mark> {
        let at = offset >> self.shift;
        let mut reader = self.marks.get(at)?;
        if reader.get().wrote() {
            match self.relation(reader.get(), now, group) {
                Relation::Neighbour | Relation::Foreign => return Some(reader.get()),
                Relation::Own => return None,
                Relation::Settled => reader = &self.reads_after_write[at],
            }
            self.has_more_reads.set(true);
        }
        match self.relation(reader.get(), now, group) {
            Relation::Settled => reader.set(now),
            Relation::Neighbour => {
                self.second_reads[at].set(now);
                self.has_more_reads.set(true);
            }
            Relation::Own | Relation::Foreign => {}
        }
        None
    }

    /// Gives an access that it races with, if any.
    #[inline(always)]
    pub fn write(&self, offset: usize, now: Mark, group: &Group) -> Option<Mark> {
        let at = offset >> self.shift;
        let races = |&mark: &Mark| {
            matches!(self.relation(mark, now, group), Relation::Neighbour | Relation::Foreign)
        };
        let last = self.marks.get(at)?.replace(Mark { stamp: now.stamp | 1, ..now });
        if races(&last) {
            Some(last)
        } else if self.has_more_reads.get() {
            [self.reads_after_write[at].get(), self.second_reads[at].get()].into_iter().find(races)
        } else {
            None
        }
    }

    /// Moves every mark into the past, so that epochs can be used again.
    pub fn age(&self) {
        let marks = self.marks.iter().chain(&self.reads_after_write).chain(&self.second_reads);
        for mark in marks.filter(|mark| mark.get().stamp > 1) {
            mark.update(|mark| Mark { stamp: mark.stamp & 1, ..mark });
        }
    }

    #[inline(always)]
    fn relation(&self, mark: Mark, now: Mark, group: &Group) -> Relation {
        let is_current = mark.stamp & !1 == now.stamp;
        if mark.thread == now.thread {
            if is_current { Relation::Own } else { Relation::Settled }
        } else if mark.thread == 0 || (self.is_shared && !is_current) {
            Relation::Settled
        } else if group.contains(mark.thread()) {
            if is_current { Relation::Neighbour } else { Relation::Settled }
        } else if self.is_shared {
            Relation::Settled
        } else {
            Relation::Foreign
        }
    }
}

//! Finds races by remembering, for each scalar, who wrote it last and who has read it.
//!
//! Two accesses are ordered only if one thread made both, or a barrier of their one workgroup
//! stands between them: atomics are relaxed and order nothing. Workgroups run one after another,
//! so one read by an earlier workgroup, or two by this one, stand for all the rest.

use super::super::group::Group;
use bytemuck::{Pod, Zeroable};

/// One access. All zeros stands for none.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Mark {
    /// The global index, plus one.
    thread: u32,
    /// Changes at each barrier, and is never 0 while it is current.
    epoch: u16,
    pub place: u16,
}

impl Mark {
    #[inline]
    pub fn new(thread: usize, epoch: u16, place: u16) -> Self {
        Self { thread: thread as u32 + 1, epoch, place }
    }

    #[inline]
    pub fn thread(self) -> usize {
        self.thread as usize - 1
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

/// The earlier of two accesses that race.
pub struct Conflict {
    pub mark: Mark,
    pub wrote: bool,
}

/// Each table has one mark for each `1 << shift` bytes. Pages that stay zero cost no memory.
pub struct Shadow {
    shift: u32,
    /// Each workgroup has a copy of its own, so other workgroups' marks mean nothing.
    is_shared: bool,
    writes: Vec<Mark>,
    reads: Vec<Mark>,
    /// A second reader in one epoch, for when the first goes on to write after a subgroup operation.
    other_reads: Vec<Mark>,
    has_writes: bool,
    has_reads: bool,
    has_other_reads: bool,
}

impl Shadow {
    /// `None` if the host has too little memory.
    pub fn new(bytes: usize, smallest_scalar: usize, is_shared: bool) -> Option<Self> {
        let table = || bytemuck::try_zeroed_vec(bytes.div_ceil(smallest_scalar)).ok();
        Some(Self {
            shift: smallest_scalar.trailing_zeros(),
            is_shared,
            writes: table()?,
            reads: table()?,
            other_reads: table()?,
            has_writes: false,
            has_reads: false,
            has_other_reads: false,
        })
    }

    #[inline]
    pub fn read(&mut self, offset: usize, now: Mark, group: &Group) -> Option<Conflict> {
        let at = offset >> self.shift;
        match self.relation(*self.reads.get(at)?, now, group) {
            Relation::Settled => (self.reads[at], self.has_reads) = (now, true),
            Relation::Neighbour => (self.other_reads[at], self.has_other_reads) = (now, true),
            Relation::Own | Relation::Foreign => {}
        }
        if self.has_writes { self.conflict(self.writes[at], true, now, group) } else { None }
    }

    #[inline]
    pub fn write(&mut self, offset: usize, now: Mark, group: &Group) -> Option<Conflict> {
        let at = offset >> self.shift;
        let last = std::mem::replace(self.writes.get_mut(at)?, now);
        self.has_writes = true;
        let mut conflict = self.conflict(last, true, now, group);
        if conflict.is_none() && self.has_reads {
            conflict = self.conflict(self.reads[at], false, now, group);
        }
        if conflict.is_none() && self.has_other_reads {
            conflict = self.conflict(self.other_reads[at], false, now, group);
        }
        conflict
    }

    /// Moves the workgroup's marks into the past, so that epochs can be used again.
    pub fn age(&mut self) {
        let marks = self.writes.iter_mut().chain(&mut self.reads).chain(&mut self.other_reads);
        marks.filter(|mark| mark.epoch != 0).for_each(|mark| mark.epoch = 0);
    }

    #[inline]
    fn conflict(&self, mark: Mark, wrote: bool, now: Mark, group: &Group) -> Option<Conflict> {
        match self.relation(mark, now, group) {
            Relation::Neighbour | Relation::Foreign => Some(Conflict { mark, wrote }),
            Relation::Settled | Relation::Own => None,
        }
    }

    #[inline]
    fn relation(&self, mark: Mark, now: Mark, group: &Group) -> Relation {
        let is_current = mark.epoch == now.epoch;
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

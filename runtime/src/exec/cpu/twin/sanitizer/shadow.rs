//! Finds races by remembering, for each scalar, who wrote it last and who has read it.
//!
//! Two accesses are ordered only if one thread made both, or a barrier of their one workgroup
//! stands between them: atomics are relaxed and order nothing. Workgroups run one after another,
//! so one read by an earlier workgroup, or two by this one, stand for all the rest.

use super::super::group::Workgroup;
use bytemuck::{Zeroable, try_zeroed_vec};
use std::cell::{Cell, OnceCell, RefCell};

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
pub struct AccessMark {
    /// The global index, plus one.
    thread: u32,
    /// The epoch, plus one for a write.
    stamp: u16,
    pub place: u16,
}

impl AccessMark {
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

type MarkTable = Vec<Cell<AccessMark>>;

thread_local! {
    /// The tables of recent dispatches. Fresh pages cost more than all the watching does.
    static SPARE_TABLES: RefCell<Vec<MarkTable>> = const { RefCell::new(Vec::new()) };
}

const MOST_SPARE_TABLES: usize = 4;

/// Each table has one mark for each `1 << shift` bytes.
pub struct Shadow {
    shift: u32,
    /// Each workgroup has a copy of its own, so other workgroups' marks mean nothing.
    is_shared: bool,
    /// The last write or, until there is one, a read.
    marks: MarkTable,
    /// A read since that write, and a second reader of one epoch, in case the first goes on to
    /// write after a subgroup operation. Most kernels need neither.
    more_reads: OnceCell<Vec<[Cell<AccessMark>; 2]>>,
}

/// Why an access cannot be let through.
pub enum Trouble {
    /// With this earlier access.
    Race(AccessMark),
    OutOfMemory,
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
        // A few threads in a large buffer touch few pages, and the others are best left alone.
        let marks =
            if threads < len / 64 { try_zeroed_vec(len).ok()? } else { cleared_table(len)? };
        Some(Self {
            shift: smallest_scalar.trailing_zeros(),
            is_shared,
            marks,
            more_reads: OnceCell::new(),
        })
    }

    /// `offset` is in range, here and in [`Self::write`].
    #[inline(always)]
    pub fn read(&self, offset: usize, now: AccessMark, group: &Workgroup) -> Result<(), Trouble> {
        let at = offset >> self.shift;
        let mut reader = &self.marks[at];
        if reader.get().wrote() {
            match self.relation(reader.get(), now, group) {
                Relation::Neighbour | Relation::Foreign => return Err(Trouble::Race(reader.get())),
                Relation::Own => return Ok(()),
                Relation::Settled => reader = &self.more_reads()?[at][0],
            }
        }
        match self.relation(reader.get(), now, group) {
            Relation::Settled => reader.set(now),
            Relation::Neighbour => self.more_reads()?[at][1].set(now),
            Relation::Own | Relation::Foreign => {}
        }
        Ok(())
    }

    #[inline(always)]
    pub fn write(&self, offset: usize, now: AccessMark, group: &Workgroup) -> Result<(), Trouble> {
        let at = offset >> self.shift;
        let check = |mark: AccessMark| match self.relation(mark, now, group) {
            Relation::Neighbour | Relation::Foreign => Err(Trouble::Race(mark)),
            Relation::Settled | Relation::Own => Ok(()),
        };
        check(self.marks[at].replace(AccessMark { stamp: now.stamp | 1, ..now }))?;
        match self.more_reads.get() {
            Some(reads) => check(reads[at][0].get()).and(check(reads[at][1].get())),
            None => Ok(()),
        }
    }

    /// Moves every mark into the past, so that epochs can be used again.
    pub fn age(&self) {
        let marks = self.marks.iter().chain(self.more_reads.get().into_iter().flatten().flatten());
        for mark in marks.filter(|mark| mark.get().stamp > 1) {
            mark.update(|mark| AccessMark { stamp: mark.stamp & 1, ..mark });
        }
    }

    fn more_reads(&self) -> Result<&[[Cell<AccessMark>; 2]], Trouble> {
        if let Some(reads) = self.more_reads.get() {
            return Ok(reads);
        }
        let reads = try_zeroed_vec(self.marks.len()).map_err(|()| Trouble::OutOfMemory)?;
        Ok(self.more_reads.get_or_init(|| reads))
    }

    #[inline(always)]
    fn relation(&self, mark: AccessMark, now: AccessMark, group: &Workgroup) -> Relation {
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

impl Drop for Shadow {
    fn drop(&mut self) {
        SPARE_TABLES.with_borrow_mut(|spares| {
            spares.push(std::mem::take(&mut self.marks));
            spares.sort_unstable_by_key(Vec::capacity);
            spares.drain(..spares.len().saturating_sub(MOST_SPARE_TABLES));
        });
    }
}

/// Uses the smallest spare table that is large enough.
fn cleared_table(len: usize) -> Option<MarkTable> {
    let mut table = SPARE_TABLES.with_borrow_mut(|spares| {
        let fit = spares.iter().position(|spare| spare.capacity() >= len);
        fit.map(|index| spares.remove(index)).unwrap_or_default()
    });
    table.clear();
    table.try_reserve_exact(len).ok()?;
    table.resize(len, Cell::zeroed());
    Some(table)
}

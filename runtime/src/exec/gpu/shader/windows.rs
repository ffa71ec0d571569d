//! Splits a dispatch whose `#[each]` slots, or whose threads' locals, are too large to bind whole.
//!
//! Each call then takes the threads whose global indices lie in one window, and binds only their
//! elements. Its shader sends all other threads home. Threads that cooperate cannot be parted, so
//! their workgroup goes whole to the window of its first thread, and reaches beyond that window.

use super::ShaderTarget;
use super::grid::{GroupTiling, product};
use super::slots::BoundSlot;
use super::spill;
use super::stage::{Stage, ThreadCount, Unfit};
use std::ops::Range;

/// How many windows a grid gets if only the device knows its size, and no `#[each]` slot bounds it.
const UNBOUNDED_WINDOWS: u64 = 64;

/// The share of one call.
#[derive(Clone, Debug)]
pub(super) struct Window {
    /// The global indices that belong to it.
    pub threads: Range<u64>,
    /// The elements that those threads, and the rest of their workgroups, can touch.
    pub elements: Range<u64>,
}

/// How a dispatch is cut.
#[derive(Clone, Copy, Debug)]
pub(super) struct Windows {
    /// The most threads that can run.
    pub total: u64,
    /// The threads of each window, or `None` if there is no need for windows.
    len: Option<u64>,
    /// How many elements, from its first thread's on, a workgroup that goes whole can touch.
    pub reach: u64,
    /// Every window starts at the same place within a binding, and at a whole batch.
    pub are_aligned: bool,
    whole_workgroups: bool,
    /// The bytes of the buffer of locals, if there is one.
    pub spill_size: Option<u64>,
}

impl Windows {
    /// `lead` is the stage whose grid runs. `spills` says that its large locals lie in a buffer.
    pub fn new(
        target: &ShaderTarget,
        lead: &Stage,
        slots: &[BoundSlot],
        workgroup: [u32; 3],
        spills: bool,
    ) -> Result<Self, Unfit> {
        let (each, threads) = (|| slots.iter().filter(|slot| slot.is_windowed()), lead.threads);
        let bound = || each().filter(|slot| slot.form.bound && slot.bytes() > 0);
        let whole_workgroups = lead.kernel.whole_workgroups;
        let known_reach = match (threads.most(), workgroup) {
            _ if !whole_workgroups => Some(1),
            (Some(threads), _) => Some(global_index(workgroup.map(|n| n - 1), threads) + 1),
            (None, [width, 1, 1]) => Some(width.into()),
            (None, _) => None,
        };
        let least_reach = known_reach.unwrap_or(product(workgroup).into());
        let spill_bytes = lead.kernel.gpu.spill_bytes;
        // How many threads the buffer of locals has room for.
        let spill_room =
            if spills { spill::room(target, spill_bytes, least_reach)? } else { u64::MAX };
        let total = match threads {
            ThreadCount::Exactly(threads) => product(threads).into(),
            ThreadCount::Varying(most) => {
                let most = most.map(|threads| product(threads).into());
                let shortest = each().map(BoundSlot::len).chain(most).min();
                shortest
                    .unwrap_or(spill_room.saturating_mul(UNBOUNDED_WINDOWS))
                    .min(u32::MAX.into())
            }
        };
        let spill_size =
            spills.then(|| spill::size(target, spill_bytes, total.clamp(1, spill_room)));
        let uncut =
            Self { total, len: None, reach: 1, are_aligned: true, whole_workgroups, spill_size };
        if total <= spill_room && bound().all(|slot| slot.fits_whole(target, total)) {
            return Ok(uncut);
        }

        let mut most = spill_room;
        if let Some(widest) = bound().max_by_key(|slot| slot.element_size) {
            // A binding may start before its first element, and end after its last.
            let room = target.binding_bytes.saturating_sub(target.binding_alignment);
            if room < widest.element_size {
                return Err(widest.too_large(widest.element_size, room));
            }
            most = most.min(room / widest.element_size);
        }
        // Otherwise only the device will know how long a row is. It refuses a grid that needs more.
        let reach = known_reach.unwrap_or(most.div_ceil(2).max(least_reach));
        if reach > most {
            return Err(Unfit::WorkgroupSpansBinding);
        }
        let len = most - (reach - 1);
        let aligned_step =
            |slot: &BoundSlot| target.binding_alignment >> slot.element_size.trailing_zeros();
        let step = bound().map(aligned_step).fold(lead.kernel.gpu.lanes.into(), u64::max);
        let are_aligned = len >= step;
        let len = if are_aligned { len - len % step } else { len };
        Ok(Self { len: Some(len), reach, are_aligned, ..uncut })
    }

    pub fn are_needed(&self) -> bool {
        self.len.is_some()
    }

    /// The window in which a global index lies.
    pub fn around(&self, thread: u64) -> Window {
        let Some(len) = self.len else {
            return Window { threads: 0..self.total, elements: 0..self.total };
        };
        let start = thread - thread % len;
        let end = self.total.min(start + len);
        Window { threads: start..end, elements: start..self.total.min(end + self.reach - 1) }
    }

    /// Every window that has threads. For a grid that varies, that may be any of them.
    pub fn all(&self) -> impl Iterator<Item = Window> {
        let next =
            |last: &Window| (last.threads.end < self.total).then(|| self.around(last.threads.end));
        std::iter::successors(Some(self.around(0)), next)
    }

    /// The workgroups, numbered in a line, from the first that runs in `window` to the last.
    pub fn groups_of(&self, window: &Window, tiling: GroupTiling, threads: [u32; 3]) -> Range<u32> {
        let (groups, threads) = (tiling.groups(threads), tiling.shape(threads));
        // Both of these rise with the workgroup's number.
        let first_thread = |group| global_index(tiling.origin(group, groups), threads);
        let last_thread = |group| {
            let origin = tiling.origin(group, groups);
            let last = |axis: usize| {
                origin[axis].saturating_add(tiling.per_group[axis]).min(threads[axis]) - 1
            };
            global_index([0, 1, 2].map(last), threads)
        };
        let count = product(groups);
        let start = if self.whole_workgroups {
            first_where(count, |group| first_thread(group) >= window.threads.start)
        } else {
            first_where(count, |group| last_thread(group) >= window.threads.start)
        };
        start..first_where(count, |group| first_thread(group) >= window.threads.end)
    }
}

fn global_index(id: [u32; 3], threads: [u32; 3]) -> u64 {
    let ([x, y, z], [width, height, _]) = (id.map(u64::from), threads.map(u64::from));
    x + width * (y + height * z)
}

/// The first number below `count` from which on `holds` is true, or else `count`.
fn first_where(count: u32, holds: impl Fn(u32) -> bool) -> u32 {
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if holds(middle) { (low, middle) } else { (middle + 1, high) };
    }
    low
}

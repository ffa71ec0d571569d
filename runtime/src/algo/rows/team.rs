//! What a workgroup does with its rows. Elements are combined in order, unless they are dealt out in
//! turn, and nothing depends on subgroups.

use crate::gpu;

pub use device::{Teams, fold_part};

#[gpu]
mod device {
    use crate::{barrier, group_id, local_index};
    use core::array::from_fn;

    /// The elements that a thread loads before it uses any.
    const AHEAD: usize = 4;

    /// How the rows lie, and how threads share them. The grid has the rows along x and their parts
    /// along y.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Teams {
        pub rows: usize,
        pub len: usize,
        /// From one row to the next, and from one of its elements to the next.
        pub stride: usize,
        pub step: usize,
        /// The threads of a team, which is a power of two, and how far apart they are.
        pub size: usize,
        pub apart: usize,
        /// The elements of a part that each takes.
        pub share: usize,
        /// They take them in turn, and not in one stretch each.
        pub takes_turns: bool,
        /// From one part's totals to the next.
        pub totals_stride: usize,
    }

    /// Combines the part of a row that belongs to this thread's team. One of its members gets the
    /// total, and the place for that. `load` takes an element's index in memory and in its row.
    pub fn fold_part<T: Copy, const THREADS: usize>(
        teams: Teams,
        cells: &mut [T; THREADS],
        identity: T,
        load: impl Fn(usize, usize) -> T,
        combine: &impl Fn(T, T) -> T,
    ) -> Option<(usize, T)> {
        let ([group, part, _], lane) = (group_id(), local_index());
        let member = lane / teams.apart % teams.size;
        let team = if teams.apart == 1 { lane / teams.size } else { lane % teams.apart };
        let row = group * (THREADS / teams.size) + team;
        let (offset, hop) =
            if teams.takes_turns { (member, teams.size) } else { (member * teams.share, 1) };
        let first = part * teams.size * teams.share + offset;
        let end = if row < teams.rows { teams.len.min(first + teams.share * hop) } else { 0 };

        let mut total = identity;
        for start in (first..end).step_by(AHEAD * hop) {
            let values: [T; AHEAD] = from_fn(|k| {
                let column = start + k * hop;
                if column < end {
                    load(row * teams.stride + column * teams.step, column)
                } else {
                    identity
                }
            });
            total = combine(
                total,
                combine(combine(values[0], values[1]), combine(values[2], values[3])),
            );
        }

        cells[lane] = total;
        for level in 0..teams.size.trailing_zeros() {
            barrier();
            if member.is_multiple_of(2 << level) {
                total = combine(total, cells[lane + (teams.apart << level)]);
                cells[lane] = total;
            }
        }
        (member == 0 && row < teams.rows).then_some((part * teams.totals_stride + row, total))
    }
}

//! Fits a reduction of rows to the device: enough workgroups to fill it, and slots that can be bound.

use super::team::Teams;
use crate::algo::Matrix;
use crate::algo::pieces::{MAX_LEN, binding_room};
use crate::error::Problem;
use crate::recording::Size;
use crate::{Graph, Grid, Slot};
use std::ops::Range;

/// So many workgroups keep a large GPU busy.
const ENOUGH_GROUPS: usize = 2048;

/// A thread takes so many elements sooner than leave a further pass.
const SHARE_OF_ONE_PASS: usize = 32;

/// What it takes of a part otherwise: enough to be worth adding up, and few enough for the loops of
/// Mesa's software driver.
const LEAST_SHARE: usize = 8;
const MOST_SHARE: usize = 4096;

/// Rows whose elements may lie any distance apart.
#[derive(Clone, Copy)]
pub(super) struct Rows<T> {
    data: Slot<T>,
    pub count: Size,
    len: Size,
    stride: usize,
    step: usize,
}

/// It leaves the total of each part of each row: first all those of part 0, and so on.
pub(super) struct Pass<T> {
    pub pieces: Vec<Piece<T>>,
    rows: Size,
    parts: Size,
}

/// One dispatch of a pass.
pub(super) struct Piece<T> {
    pub data: Slot<T>,
    pub teams: Teams,
    pub followers: [(&'static str, usize, Size); 2],
    pub grid: Grid,
    /// Where its totals go among those of the pass.
    pub totals: Range<usize>,
    /// Where in each row it starts.
    pub first_column: usize,
}

impl<T: Copy> Rows<T> {
    pub fn of(x: Matrix<T>) -> Self {
        let ([count, len], apart) = (x.sizes(), x.lines.stride);
        let (stride, step) = if x.has_contiguous_rows() { (apart, 1) } else { (1, apart) };
        Self { data: x.data, count, len, stride, step }
    }

    pub fn single(data: Slot<T>) -> Self {
        Self { data, count: 1.into(), len: data.size(), stride: data.len(), step: 1 }
    }

    pub fn check(&self) -> Result<(), Problem> {
        match self.count.most.max(self.len.most) {
            len if len > MAX_LEN => Err(Problem::TooManyElements { len, limit: MAX_LEN }),
            _ => Ok(()),
        }
    }

    /// Whether every element of its slot is in exactly one row.
    pub fn is_dense(&self) -> bool {
        let (count, len) = (self.count.most, self.len.most);
        let is_tight = [(len, 1), (1, count)].contains(&(self.stride, self.step));
        is_tight && self.data.len() == count * len
    }

    /// The elements that one binding can hold, of these or of a pass's totals.
    fn room(g: &Graph) -> usize {
        binding_room(g) / size_of::<T>().max(size_of::<[u32; 2]>())
    }

    /// Stretches of rows that start close enough together for a binding, each with its results.
    pub fn in_bands<U>(
        self,
        g: &Graph,
        results: Slot<U>,
    ) -> impl Iterator<Item = (Self, Slot<U>)> + use<T, U> {
        let band = (Self::room(g) / 4 / self.stride.max(1)).max(1);
        (0..self.count.most).step_by(band).map(move |first| {
            let rows = first..self.count.most.min(first + band);
            (self.block(rows.clone(), 0..self.len.most), results.slice(rows))
        })
    }

    fn block(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        let start = rows.start * self.stride + columns.start * self.step;
        let data = match columns.len() {
            0 => self.data.slice(..0),
            len => self
                .data
                .slice(start..=start + (rows.len() - 1) * self.stride + (len - 1) * self.step),
        };
        Self { data, count: self.count.slice(rows), len: self.len.slice(columns), ..self }
    }

    /// For workgroups of `threads`. It has at least one row.
    pub fn pass(self, g: &Graph, threads: usize, commutes: bool) -> Pass<T> {
        let (count, len) = (self.count.most, self.len.most);
        let longest = (Self::room(g) / 2 / self.step.max(1)).max(1);
        // Neighbouring threads take neighbouring elements, whichever way those run.
        let is_contiguous = self.step == 1;
        let most_size =
            if is_contiguous { threads } else { threads / count.next_power_of_two().min(32) };
        let size = len.div_ceil(4).next_power_of_two().min(most_size).min(1 << longest.ilog2());
        let groups = self.count.div_ceil(threads / size);
        let share = len.div_ceil(size * ENOUGH_GROUPS.div_ceil(groups.most));
        let least = if len <= size * SHARE_OF_ONE_PASS { SHARE_OF_ONE_PASS } else { LEAST_SHARE };
        let share =
            share.clamp(least, MOST_SHARE).min(len.div_ceil(size).max(1)).min(longest / size);

        let (span, piece_len) = (size * share, longest - longest % (size * share));
        // Even an empty row has a total.
        let parts_of = |of: Size| if len > span { of.div_ceil(span) } else { 1.into() };
        let piece = |first_column: usize| {
            let block = self.block(0..count, first_column..len.min(first_column + piece_len));
            let (first_part, parts) = (first_column / span, parts_of(block.len));
            Piece {
                data: block.data,
                teams: Teams {
                    rows: count,
                    len: block.len.most,
                    // Neither is of any use in one row or column, where it could be any number.
                    stride: if count > 1 { self.stride } else { 0 },
                    step: if block.len.most > 1 { self.step } else { 0 },
                    size,
                    apart: if is_contiguous { 1 } else { threads / size },
                    share,
                    takes_turns: commutes && is_contiguous,
                    totals_stride: count,
                },
                followers: [("teams", 0, self.count), ("teams", 1, block.len)],
                grid: Grid::groups((g.side(groups), g.side(parts))),
                totals: first_part * count..(first_part + parts.most) * count,
                first_column,
            }
        };
        let pieces = (0..len.max(1)).step_by(piece_len).map(piece).collect();
        Pass { pieces, rows: self.count, parts: parts_of(self.len) }
    }
}

impl<T> Pass<T> {
    pub fn is_last(&self) -> bool {
        self.parts.most == 1
    }

    pub fn totals(&self) -> usize {
        self.parts.most * self.rows.most
    }

    /// What the next pass has to combine.
    pub fn next<U>(&self, totals: Slot<U>) -> Rows<U> {
        Rows { data: totals, count: self.rows, len: self.parts, stride: 1, step: self.rows.most }
    }
}

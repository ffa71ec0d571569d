//! A matrix times a vector, on any device. Both kernels read the matrix once, where it lies, with
//! neighbouring threads on neighbouring chunks of `W` elements.

use super::blocks::{Block, Choice, Method, Sums};
use super::stored::Stored;
use crate::algo::Matrix;
use crate::algo::layout::{Lines, Parts, origins, read_chunk};
use crate::graph::Part;
use crate::recording::{Hooks, Size};
use crate::{Graph, Kernel, barrier, f16, gpu, group_id, kernel, local_index};
use core::array::from_fn;

#[gpu]
pub(super) const THREADS: usize = 256;

/// The most chunks of a row that a thread loads before it uses any.
#[gpu]
pub(super) const AHEAD: usize = 3;

/// Adds up the sums of a team, whose `size` members are threads `apart`. Member 0 gets the total.
#[gpu]
pub(super) fn team_total<const N: usize>(
    table: &mut [[f32; N]; THREADS],
    mut sums: [f32; N],
    size: usize,
    apart: usize,
) -> [f32; N] {
    let lane = local_index();
    let member = lane / apart % size;
    table[lane] = sums;
    for level in 0..size.trailing_zeros() {
        let half = size >> (level + 1);
        barrier();
        if member < half {
            let other = table[lane + half * apart];
            for i in 0..N {
                sums[i] += other[i];
            }
            table[lane] = sums;
        }
    }
    sums
}

/// For a matrix whose lines are rows: `team` neighbouring threads share each. Only if it
/// `is_aligned` can a thread load more than one chunk `ahead`.
#[kernel(workgroup = THREADS, instances = [<f32, f32, 4>, <f16, f16, 8>, <f16, f32, 8>])]
#[allow(clippy::too_many_arguments)]
pub(super) fn dot_rows<A: Stored, B: Stored, const W: usize>(
    #[__hook] a: &[A],
    x: &[B],
    #[__hook] y: &mut [f32],
    rows: Lines,
    parts: Parts,
    aparts: [u32; 2],
    #[spec] team: usize,
    #[spec] ahead: usize,
    #[spec] is_batch: bool,
    #[spec] is_aligned: bool,
    #[spec] a_is_brain: bool,
    #[spec] x_is_brain: bool,
    #[shared] table: &mut [[f32; 1]; THREADS],
) {
    let ([group, _, part], member) = (group_id(), local_index() % team);
    let row = group * (THREADS / team) + local_index() / team;
    let (start, origins) = (part * parts.step / W, origins(part, aparts, is_batch));
    let end = rows.len.div_ceil(W).min(start + parts.depth / W);
    let add = |sum: f32, left: A, right: B| sum + left.value(a_is_brain) * right.value(x_is_brain);
    let add_chunk = |sum: f32, left: [A; W], right: [B; W]| {
        (0..W).fold(sum, |sum, i| add(sum, left[i], right[i]))
    };
    let mut sum = 0.0;
    if row < rows.count && is_aligned {
        for first in (start + member..end).step_by(ahead * team) {
            let chunk = |k: usize| (first + k * team).min(end - 1);
            let of_x = |chunk: usize| read_chunk(x, (rows, origins[1]), 0, chunk, true);
            let mut lefts = [[A::default(); W]; AHEAD];
            lefts[0] = read_chunk(a, (rows, origins[0]), row, first, true);
            let right = of_x(first);
            for k in (1..AHEAD).filter(|&k| k < ahead) {
                lefts[k] = read_chunk(a, (rows, origins[0]), row, chunk(k), true);
            }
            sum = add_chunk(sum, lefts[0], right);
            for k in (1..AHEAD).filter(|&k| k < ahead) {
                let more = add_chunk(sum, lefts[k], of_x(chunk(k)));
                sum = if first + k * team < end { more } else { sum };
            }
        }
    } else if row < rows.count {
        // The row is read in those of the slot's chunks that lie within it, and its ends singly.
        let (origin, width) = ((origins[0] + row * rows.stride) as u32, W as u32);
        let (low, high) = (origin + (start * W) as u32, origin + rows.len.min(end * W) as u32);
        let of_x = |at: u32| x[(origins[1] as u32 + (at - origin)) as usize];
        let (head, chunks) =
            (low.next_multiple_of(width).min(high), low.div_ceil(width)..high / width);
        for chunk in (chunks.start + member as u32..chunks.end).step_by(team) {
            let left = from_fn(|i| a[chunk as usize * W + i]);
            sum = add_chunk(sum, left, from_fn(|i| of_x(chunk * width + i as u32)));
        }
        for ends in [low..head, (chunks.end * width).max(head)..high] {
            for at in (ends.start + member as u32..ends.end).step_by(team) {
                sum = add(sum, a[at as usize], of_x(at));
            }
        }
    }
    let [total] = team_total(table, [sum], team, 1);
    if member == 0 && row < rows.count {
        y[part * parts.size + row * parts.stride] = total;
    }
}

/// For a matrix whose lines are columns: a workgroup takes `breadth` chunks of each.
#[kernel(workgroup = THREADS, instances = [<f32, f32, 4>, <f16, f16, 8>, <f16, f32, 8>])]
#[allow(clippy::too_many_arguments)]
pub(super) fn sum_columns<A: Stored, B: Stored, const W: usize>(
    #[__hook] a: &[A],
    x: &[B],
    #[__hook] y: &mut [f32],
    columns: Lines,
    parts: Parts,
    aparts: [u32; 2],
    breadth: usize,
    #[spec] is_batch: bool,
    #[spec] is_aligned: bool,
    #[spec] a_is_brain: bool,
    #[spec] x_is_brain: bool,
    #[shared] table: &mut [[f32; W]; THREADS],
) {
    let ([group, _, part], member) = (group_id(), local_index() / breadth);
    let (chunk, team) = (group * breadth + local_index() % breadth, THREADS / breadth);
    let (start, origins) = (part * parts.step, origins(part, aparts, is_batch));
    let end = columns.count.min(start + parts.depth);
    let mut sums = [0.0; W];
    if chunk * W < columns.len {
        for column in (start + member..end).step_by(team) {
            let values: [A; W] = read_chunk(a, (columns, origins[0]), column, chunk, is_aligned);
            let weight = x[origins[1] + column].value(x_is_brain);
            for i in 0..W {
                sums[i] += values[i].value(a_is_brain) * weight;
            }
        }
    }
    let totals = team_total(table, sums, team, breadth);
    for i in 0..W {
        if member == 0 && chunk * W + i < columns.len {
            y[part * parts.size + (chunk * W + i) * parts.stride] = totals[i];
        }
    }
}

/// Every line reads the vector again, so a map that makes that is better left by itself. So is one
/// that makes a matrix which is read element by element.
fn hooks<A: Stored>(a: Matrix<A>, is_aligned: bool, sums: Sums) -> Hooks {
    Hooks::new((is_aligned && a.is_dense()).then_some("a"), sums.is_dense.then_some("y"))
}

impl<A: Stored, B: Stored, const W: usize> DotRows<A, B, W> {
    /// Whether its time goes in waiting for loads, since there are too few threads to hide that.
    fn is_small(rows: Lines) -> bool {
        rows.count * rows.len <= 1 << 23
    }

    /// In a large matrix, larger teams spend more on adding up than they gain.
    fn team(rows: Lines) -> usize {
        let (each, most) = if Self::is_small(rows) { (AHEAD, THREADS) } else { (2, 64) };
        rows.len.div_ceil(each * W).next_power_of_two().min(most)
    }
}

impl<A: Stored, B: Stored, const W: usize> DotRows<A, B, W>
where
    Self: Kernel,
{
    /// How many workgroups keep a large GPU busy, and the least depth that is worth one.
    const ENOUGH_GROUPS: usize = 1024;
    const SHORTEST_PART: usize = 4096;

    pub(super) fn choice(a: Matrix<A>) -> Choice<A, B> {
        let parts =
            (Self::ENOUGH_GROUPS / Self::groups(a)[0].most).min(a.columns() / Self::SHORTEST_PART);
        Choice { method: Method { grain: 1, dispatch: Self::dispatch }, parts }
    }

    fn groups(a: Matrix<A>) -> [Size; 2] {
        [a.sizes()[0].div_ceil(THREADS / Self::team(a.lines)), 1.into()]
    }

    fn dispatch(g: &Graph, block: Block<A, B>, sums: Sums) {
        let (a, x, [a_is_brain, x_is_brain]) = (block.a.first, block.b.first, block.are_brains);
        let (Sums { slot: y, parts, .. }, rows) = (sums, a.lines);
        let (aparts, is_batch) =
            ([block.a.apart as u32, block.b.apart as u32], block.members() > 1);
        let (team, is_aligned) = (
            Self::team(rows),
            rows.is_aligned(W) && aparts.iter().all(|it| it.is_multiple_of(W as u32)),
        );
        let kernel = Self {
            a: a.data,
            x: x.data,
            y,
            rows,
            parts,
            aparts,
            team,
            ahead: if is_aligned && Self::is_small(rows) { AHEAD } else { 1 },
            is_batch,
            is_aligned,
            a_is_brain,
            x_is_brain,
        };
        let part = Part {
            followers: &[("rows", 0, a.count)],
            hooks: hooks(a, is_aligned && !is_batch, sums),
            ..Part::default()
        };
        g.dispatch_part(kernel, Some(sums.grid(g, Self::groups(a), 1)), part);
    }
}

impl<A: Stored, B: Stored, const W: usize> SumColumns<A, B, W> {
    /// At most 512 bytes of a column, which memory delivers at its full rate.
    fn breadth(columns: Lines) -> usize {
        columns.len.div_ceil(W).next_power_of_two().min(32)
    }
}

impl<A: Stored, B: Stored, const W: usize> SumColumns<A, B, W>
where
    Self: Kernel,
{
    const ENOUGH_GROUPS: usize = 2048;
    const SHORTEST_PART: usize = 128;

    pub(super) fn choice(a: Matrix<A>) -> Choice<A, B> {
        let parts =
            (Self::ENOUGH_GROUPS / Self::groups(a)[0].most).min(a.columns() / Self::SHORTEST_PART);
        Choice { method: Method { grain: 1, dispatch: Self::dispatch }, parts }
    }

    fn groups(a: Matrix<A>) -> [Size; 2] {
        [a.sizes()[0].div_ceil(W * Self::breadth(a.lines)), 1.into()]
    }

    fn dispatch(g: &Graph, block: Block<A, B>, sums: Sums) {
        let (a, x, [a_is_brain, x_is_brain]) = (block.a.first, block.b.first, block.are_brains);
        let (Sums { slot: y, parts, .. }, columns) = (sums, a.lines);
        let (aparts, is_batch) =
            ([block.a.apart as u32, block.b.apart as u32], block.members() > 1);
        let (breadth, is_aligned) =
            (Self::breadth(columns), columns.is_aligned(W) && block.a.apart.is_multiple_of(W));
        let kernel = Self {
            a: a.data,
            x: x.data,
            y,
            columns,
            parts,
            aparts,
            breadth,
            is_batch,
            is_aligned,
            a_is_brain,
            x_is_brain,
        };
        let part = Part {
            followers: &[("columns", 0, a.count)],
            hooks: hooks(a, is_aligned && !is_batch, sums),
            ..Part::default()
        };
        g.dispatch_part(kernel, Some(sums.grid(g, Self::groups(a), 1)), part);
    }
}

//! A matrix times a vector, on any device. Both kernels read the matrix once, where it lies, with
//! neighbouring threads on neighbouring chunks of `W` elements.

use super::Factor;
use super::blocks::{Choice, Method, Sums};
use crate::algo::Matrix;
use crate::algo::layout::{Lines, Parts, read_chunk};
use crate::graph::Part;
use crate::recording::{Hooks, Size};
use crate::{Graph, Kernel, barrier, f16, gpu, group_id, kernel, local_index};

#[gpu]
const THREADS: usize = 256;

/// Adds up the sums of a team, whose `size` members are threads `apart`. Member 0 gets the total.
#[gpu]
fn team_total<const N: usize>(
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

/// For a matrix whose lines are rows: `team` neighbouring threads share each.
#[kernel(workgroup = THREADS, instances = [<f32, 4>, <f16, 8>])]
#[allow(clippy::too_many_arguments)]
pub(super) fn dot_rows<T: Copy + Default + Into<f32>, const W: usize>(
    #[__hook] a: &[T],
    x: &[T],
    #[__hook] y: &mut [f32],
    rows: Lines,
    parts: Parts,
    team: usize,
    #[spec] is_aligned: bool,
    #[shared] table: &mut [[f32; 1]; THREADS],
) {
    let ([group, _, part], member) = (group_id(), local_index() % team);
    let row = group * (THREADS / team) + local_index() / team;
    let start = part * parts.depth / W;
    let end = rows.len.div_ceil(W).min(start + parts.depth / W);
    let mut sum = 0.0;
    if row < rows.count {
        for chunk in (start + member..end).step_by(team) {
            let left: [T; W] = read_chunk(a, rows, row, chunk, is_aligned);
            let right: [T; W] = read_chunk(x, rows, 0, chunk, is_aligned);
            for i in 0..W {
                let (left, right): (f32, f32) = (left[i].into(), right[i].into());
                sum += left * right;
            }
        }
    }
    let [total] = team_total(table, [sum], team, 1);
    if member == 0 && row < rows.count {
        y[part * parts.size + row * parts.stride] = total;
    }
}

/// For a matrix whose lines are columns: a workgroup takes `breadth` chunks of each.
#[kernel(workgroup = THREADS, instances = [<f32, 4>, <f16, 8>])]
#[allow(clippy::too_many_arguments)]
pub(super) fn sum_columns<T: Copy + Default + Into<f32>, const W: usize>(
    #[__hook] a: &[T],
    x: &[T],
    #[__hook] y: &mut [f32],
    columns: Lines,
    parts: Parts,
    breadth: usize,
    #[spec] is_aligned: bool,
    #[shared] table: &mut [[f32; W]; THREADS],
) {
    let ([group, _, part], member) = (group_id(), local_index() / breadth);
    let (chunk, team) = (group * breadth + local_index() % breadth, THREADS / breadth);
    let start = part * parts.depth;
    let end = columns.count.min(start + parts.depth);
    let mut sums = [0.0; W];
    if chunk * W < columns.len {
        for column in (start + member..end).step_by(team) {
            let values: [T; W] = read_chunk(a, columns, column, chunk, is_aligned);
            let weight: f32 = x[column].into();
            for i in 0..W {
                let value: f32 = values[i].into();
                sums[i] += value * weight;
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
fn hooks<T: Factor>(a: Matrix<T>, is_aligned: bool, sums: Sums) -> Hooks {
    Hooks::new((is_aligned && a.is_dense()).then_some("a"), sums.is_dense.then_some("y"))
}

impl<T: Factor, const W: usize> DotRows<T, W> {
    /// Larger teams spend more on adding up than they gain.
    fn team(rows: Lines) -> usize {
        rows.len.div_ceil(2 * W).next_power_of_two().min(64)
    }
}

impl<T: Factor, const W: usize> DotRows<T, W>
where
    Self: Kernel,
{
    /// How many workgroups keep a large GPU busy, and the least depth that is worth one.
    const ENOUGH_GROUPS: usize = 1024;
    const SHORTEST_PART: usize = 4096;

    pub(super) fn choice(a: Matrix<T>) -> Choice<T> {
        let parts =
            (Self::ENOUGH_GROUPS / Self::groups(a)[0].most).min(a.columns() / Self::SHORTEST_PART);
        Choice { method: Method { grain: [1, 1], dispatch: Self::dispatch }, parts }
    }

    fn groups(a: Matrix<T>) -> [Size; 2] {
        [a.sizes()[0].div_ceil(THREADS / Self::team(a.lines)), 1.into()]
    }

    fn dispatch(g: &Graph, a: Matrix<T>, x: Matrix<T>, sums: Sums) {
        let (Sums { slot: y, parts, .. }, rows) = (sums, a.lines);
        let (team, is_aligned) = (Self::team(rows), rows.is_aligned(W));
        let kernel = Self { a: a.data, x: x.data, y, rows, parts, team, is_aligned };
        let part = Part {
            followers: &[("rows", 0, a.count)],
            hooks: hooks(a, is_aligned, sums),
            ..Part::default()
        };
        g.dispatch_part(kernel, Some(sums.grid(g, Self::groups(a), 1)), part);
    }
}

impl<T: Factor, const W: usize> SumColumns<T, W> {
    /// At most 512 bytes of a column, which memory delivers at its full rate.
    fn breadth(columns: Lines) -> usize {
        columns.len.div_ceil(W).next_power_of_two().min(32)
    }
}

impl<T: Factor, const W: usize> SumColumns<T, W>
where
    Self: Kernel,
{
    const ENOUGH_GROUPS: usize = 2048;
    const SHORTEST_PART: usize = 128;

    pub(super) fn choice(a: Matrix<T>) -> Choice<T> {
        let parts =
            (Self::ENOUGH_GROUPS / Self::groups(a)[0].most).min(a.columns() / Self::SHORTEST_PART);
        Choice { method: Method { grain: [1, 1], dispatch: Self::dispatch }, parts }
    }

    fn groups(a: Matrix<T>) -> [Size; 2] {
        [a.sizes()[0].div_ceil(W * Self::breadth(a.lines)), 1.into()]
    }

    fn dispatch(g: &Graph, a: Matrix<T>, x: Matrix<T>, sums: Sums) {
        let (Sums { slot: y, parts, .. }, columns) = (sums, a.lines);
        let (breadth, is_aligned) = (Self::breadth(columns), columns.is_aligned(W));
        let kernel = Self { a: a.data, x: x.data, y, columns, parts, breadth, is_aligned };
        let part = Part {
            followers: &[("columns", 0, a.count)],
            hooks: hooks(a, is_aligned, sums),
            ..Part::default()
        };
        g.dispatch_part(kernel, Some(sums.grid(g, Self::groups(a), 1)), part);
    }
}

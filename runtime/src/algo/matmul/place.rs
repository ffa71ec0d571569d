//! Moves packed sums to their places in a matrix or a batch, and touches none of its gaps.

use crate::algo::Batch;
use crate::algo::pieces::binding_room;
use crate::{Graph, Slot, global_index, kernel};

/// Spreads packed `sums` over `c`, in parts that each fit a binding.
pub(super) fn place(g: &Graph, sums: Slot<f32>, c: Batch<f32>, adds: bool) {
    let (members, [rows, columns]) = (c.members(), c.first.shape());
    let is_too_large = c.first.data.len() > binding_room(g) / size_of::<f32>();
    let sums_of = |start: usize, end: usize| sums.slice(start.min(sums.len())..end.min(sums.len()));
    if is_too_large && members > 1 {
        for half in [0..members / 2, members / 2..members] {
            let each = rows * columns;
            place(g, sums_of(half.start * each, half.end * each), c.some(half), adds);
        }
    } else if is_too_large && rows > 1 {
        for half in [0..rows / 2, rows / 2..rows] {
            let sum = sums_of(half.start * columns, half.end * columns);
            place(g, sum, c.first.block(half, 0..columns).into(), adds);
        }
    } else if is_too_large && adds {
        g.map(Accumulate { sum: sums, c: c.first.data });
    } else if is_too_large {
        g.copy(sums, c.first.data);
    } else {
        let (stride, apart) = (c.first.lines.stride, c.apart);
        g.map(Place { sum: sums, c: c.first.data, rows, columns, stride, apart, adds });
    }
}

#[kernel]
pub(super) fn accumulate(#[each] sum: f32, #[each] c: &mut f32) {
    *c += sum;
}

#[kernel(name = Place)]
fn place_sum(
    #[each] sum: f32,
    c: &mut [f32],
    rows: usize,
    columns: usize,
    stride: usize,
    apart: usize,
    #[spec] adds: bool,
) {
    let (line, column) = (global_index() / columns, global_index() % columns);
    let at = line / rows * apart + line % rows * stride + column;
    c[at] = if adds { c[at] + sum } else { sum };
}

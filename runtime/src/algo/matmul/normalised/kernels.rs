//! The kernels that normalise a row. In both, a whole workgroup finds its mean and its variance.

use crate::algo::layout::{Lines, read_chunk};
use crate::algo::matmul::stored::Stored;
use crate::algo::matmul::vector::team_total;
use crate::ops::group_sum;
use crate::{f16, gpu, group_index, kernel, local_index};
use core::array::from_fn;

pub(super) use crate::algo::matmul::vector::{AHEAD, THREADS};

/// The weights in one load.
#[gpu]
pub const CHUNK: usize = 8;

/// The mean of the row at `start`, and what gives its elements a variance of one.
#[gpu]
fn mean_and_scale(x: &[f32], start: usize, width: usize, epsilon: f32) -> (f32, f32) {
    // Every thread loads in every pass, so that the driver can start all of its loads at once.
    let column = |pass: usize| pass * THREADS + local_index();
    let value = |pass: usize| x[start + column(pass).min(width - 1)];
    let within = |pass: usize, term: f32| if column(pass) < width { term } else { 0.0 };
    let passes = || 0..width.div_ceil(THREADS);
    let mean = group_sum(passes().map(|it| within(it, value(it))).sum::<f32>()) / width as f32;
    let squares = passes().map(|it| within(it, value(it) - mean).powi(2));
    (mean, (group_sum(squares.sum::<f32>()) / width as f32 + epsilon).sqrt().recip())
}

/// A workgroup takes a row.
#[kernel(workgroup = THREADS, instances = [f32, f16])]
#[allow(clippy::too_many_arguments)]
pub fn normalise<T: Stored>(
    x: &[f32],
    stride: usize,
    gain: &[f32],
    shift: &[f32],
    epsilon: f32,
    #[spec] width: usize,
    y: &mut [T],
) {
    let start = group_index() * stride;
    let (mean, scale) = mean_and_scale(x, start, width, epsilon);
    for i in (local_index()..width).step_by(THREADS) {
        y[group_index() * width + i] =
            T::nearest((x[start + i] - mean) * scale * gain[i] + shift[i]);
    }
}

/// `team` neighbouring threads share a row of `a`, which takes each at most [`AHEAD`] loads.
#[kernel(workgroup = THREADS)]
#[allow(clippy::too_many_arguments)]
pub fn dot_normalised(
    a: &[f16],
    rows: Lines,
    x: &[f32],
    gain: &[f32],
    shift: &[f32],
    epsilon: f32,
    #[__hook] y: &mut [f32],
    #[spec] width: usize,
    #[spec] team: usize,
    #[spec] is_brain: bool,
    #[shared] table: &mut [[f32; 1]; THREADS],
) {
    let (row, member) =
        (group_index() * (THREADS / team) + local_index() / team, local_index() % team);
    let chunk = |k: usize| (member + k * team).min(width / CHUNK - 1);
    // The weights are on their way from memory while the row is measured.
    let weights: [[f16; CHUNK]; AHEAD] =
        from_fn(|k| read_chunk(a, (rows, 0), row.min(rows.count - 1), chunk(k), true));
    let (mean, scale) = mean_and_scale(x, 0, width, epsilon);
    let mut sum = 0.0;
    for (k, own) in weights.into_iter().enumerate() {
        let read = |all| read_chunk::<f32, CHUNK>(all, (rows, 0), 0, chunk(k), true);
        let (x, gain, shift) = (read(x), read(gain), read(shift));
        let term = |i: usize| own[i].value(is_brain) * ((x[i] - mean) * scale * gain[i] + shift[i]);
        let with_these = (0..CHUNK).fold(sum, |sum, i| sum + term(i));
        sum = if member + k * team < width / CHUNK { with_these } else { sum };
    }
    let [total] = team_total(table, [sum], team, 1);
    if member == 0 && row < rows.count {
        y[row] = total;
    }
}

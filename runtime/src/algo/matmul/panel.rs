//! Fetches the panels of a factor: the stretch of its depth that a workgroup multiplies at one time.
//!
//! Factors arrive as aligned chunks, copied if need be, so that a kernel's main loop has only wide
//! loads and no branch around them.

use super::layout::{Lines, read_chunk};
use super::{Factor, Matrix};
use crate::{Graph, Kernel, Slot, f16, global_index, gpu, kernel};

pub(super) use device::{Strip, Tiling};

#[gpu]
mod device {
    use crate::algo::matmul::layout::Lines;
    use crate::local_index;

    /// The sizes of a kernel's panels.
    #[derive(Clone, Copy)]
    pub struct Tiling {
        /// The rows of `a`, or the columns of `b`, in one.
        pub side: usize,
        /// The depth of one.
        pub step: usize,
        /// The elements in a chunk.
        pub width: usize,
        pub threads: usize,
        /// Lines along the depth go to the threads in the order 0, 4, 1, 5, 2, 6, 3, 7.
        pub interleaves: bool,
    }

    impl Tiling {
        /// Which line of a panel, and which chunk of that, is the `n`th that this thread moves.
        pub fn place(self, along_depth: bool, n: usize) -> (usize, usize) {
            let len = (if along_depth { self.step } else { self.side }) / self.width;
            let mut line = local_index() / len;
            if self.interleaves && along_depth {
                line = line / 8 * 8 + line % 2 * 4 + line % 8 / 2;
            }
            (line + n * (self.threads / len), local_index() % len)
        }
    }

    /// The rows of `a`, or the columns of `b`, that belong to one workgroup.
    #[derive(Clone, Copy)]
    pub struct Strip {
        pub tiling: Tiling,
        /// Those of the whole factor, counted in chunks.
        pub lines: Lines,
        /// The lines run along the depth.
        pub along_depth: bool,
        pub first: usize,
    }

    impl Strip {
        /// As [`Tiling::place`], but in the whole factor, for the panel at depth `k`.
        fn place(self, k: usize, n: usize) -> (usize, usize) {
            let (line, chunk) = self.tiling.place(self.along_depth, n);
            let (top, left) = if self.along_depth { (self.first, k) } else { (k, self.first) };
            (top + line, left / self.tiling.width + chunk)
        }

        /// This thread's chunks of the panel at depth `k`. Past an edge, the last one is repeated.
        pub fn fetch<C: Copy, const N: usize>(self, data: &[C], k: usize) -> [C; N] {
            core::array::from_fn(|n| {
                let ((line, chunk), all) = (self.place(k, n), self.lines);
                data[line.min(all.count - 1) * all.stride + chunk.min(all.len - 1)]
            })
        }

        /// Zeroes what was repeated past the depth. Other repeats reach no sum that is kept.
        pub fn trim<C: Copy, const N: usize>(self, chunks: &mut [C; N], k: usize, zero: C) {
            for (n, values) in chunks.iter_mut().enumerate() {
                let ((line, chunk), all) = (self.place(k, n), self.lines);
                if if self.along_depth { chunk >= all.len } else { line >= all.count } {
                    *values = zero;
                }
            }
        }
    }
}

/// The length of a line's copy: whole 16-byte loads and, where that adds little, whole cache lines.
pub(super) fn copied_len<T>(len: usize) -> usize {
    let unit = if len * size_of::<T>() < 1024 { 16 } else { 128 };
    len.next_multiple_of(unit / size_of::<T>())
}

/// A factor as a kernel takes it: see [`Strip`].
pub(super) struct ChunkedFactor<T, const W: usize> {
    pub data: Slot<[T; W]>,
    pub lines: Lines,
    pub along_depth: bool,
}

/// Both factors of `a·b`, in chunks of `W`.
#[track_caller]
pub(super) fn chunked_factors<T: Factor, const W: usize>(
    g: &Graph,
    a: Matrix<T>,
    b: Matrix<T>,
) -> [ChunkedFactor<T, W>; 2]
where
    Align<T, W>: Kernel,
{
    let ((a_data, a_lines), (b_data, b_lines)) = (chunks(g, a), chunks(g, b));
    [
        ChunkedFactor { data: a_data, lines: a_lines, along_depth: a.has_contiguous_rows() },
        ChunkedFactor { data: b_data, lines: b_lines, along_depth: !b.has_contiguous_rows() },
    ]
}

/// The matrix as chunks of `W`, and its lines counted in those. Zeros may follow each line.
#[track_caller]
fn chunks<T: Factor, const W: usize>(g: &Graph, matrix: Matrix<T>) -> (Slot<[T; W]>, Lines)
where
    Align<T, W>: Kernel,
{
    let (data, lines) = (matrix.data, matrix.lines);
    if lines.is_aligned(W) {
        return (data.cast(), Lines { len: lines.len / W, stride: lines.stride / W, ..lines });
    }
    let len = copied_len::<T>(lines.len) / W;
    let copy = g.scratch(lines.count * len);
    g.map(Align { data, lines, len, copy });
    (copy, Lines { len, stride: len, ..lines })
}

/// Copies each line into `len` chunks.
#[kernel(instances = [<f32, 4>, <f16, 4>, <f16, 8>])]
pub(super) fn align<T: Copy + Default, const W: usize>(
    data: &[T],
    lines: Lines,
    len: usize,
    #[each] copy: &mut [T; W],
) {
    *copy = read_chunk(data, lines, global_index() / len, global_index() % len, false);
}

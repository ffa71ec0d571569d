//! Fetches the panels of a factor: the stretch of its depth that a workgroup multiplies at one time.
//!
//! A kernel moves them in chunks of `W` elements, and takes its factors as arrays of `L`. Mostly `L`
//! is `W`, so that its main loop has only wide loads and no branch around them; a factor that is not
//! aligned is then copied first. A kernel whose `L` is 1 takes any factor where it lies.

use super::Factor;
use crate::algo::Matrix;
use crate::algo::layout::{Lines, read_chunk};
use crate::graph::Part;
use crate::recording::{Hooks, Size};
use crate::{Graph, Grid, Kernel, Slot, f16, global_index, gpu, kernel};
use bytemuck::Pod;

pub(super) use device::{Share, Strip, Tiling};

#[gpu]
mod device {
    use crate::algo::layout::Lines;
    use crate::local_index;
    use core::array::from_fn;

    /// The chunks of a panel that one thread moves: the first [`Tiling::share`] of these.
    pub type Share<T, const W: usize> = [[T; W]; 8];

    /// The sizes of a kernel's panels of one factor.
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
        pub fn share(self) -> usize {
            self.side * self.step / self.width / self.threads
        }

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
        /// Those of the whole factor, counted in arrays of `L`.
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

        /// Loads this thread's chunks of the panel at depth `k`. Past an edge, the last is repeated.
        pub fn fetch<T: Copy, const L: usize, const W: usize>(
            self,
            chunks: &mut Share<T, W>,
            data: &[[T; L]],
            k: usize,
        ) {
            for n in 0..self.tiling.share() {
                let ((line, chunk), all) = (self.place(k, n), self.lines);
                let start = line.min(all.count - 1) * all.stride;
                if L == W {
                    let whole = data[start + chunk.min(all.len - 1)];
                    chunks[n] = from_fn(|i| whole[i % L]);
                } else {
                    chunks[n] = from_fn(|i| data[start + (chunk * W + i).min(all.len - 1)][0]);
                }
            }
        }

        /// Zeroes what was repeated past the depth. Other repeats reach no sum that is kept.
        pub fn trim<T: Copy + Default, const L: usize, const W: usize>(
            self,
            chunks: &mut Share<T, W>,
            k: usize,
        ) {
            for n in 0..self.tiling.share() {
                let ((line, chunk), all) = (self.place(k, n), self.lines);
                let is_past =
                    |at: usize| if self.along_depth { at >= all.len } else { line >= all.count };
                if L < W {
                    let loaded = chunks[n];
                    chunks[n] =
                        from_fn(|i| if is_past(chunk * W + i) { T::default() } else { loaded[i] });
                } else if is_past(chunk) {
                    chunks[n] = [T::default(); W];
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
    /// How many lines it has.
    count: Size,
    /// A kernel loads each of its slot's elements once, in every run.
    is_loaded_once: bool,
}

/// Both factors of `a·b`, in chunks of `W`, for a grid that has `groups` along x and y.
pub(super) fn chunked_factors<T: Factor, const W: usize>(
    g: &Graph,
    [a, b]: [Matrix<T>; 2],
    groups: [Size; 2],
) -> [ChunkedFactor<T, W>; 2]
where
    [T; W]: Chunk<T>,
{
    let factors =
        [(a, a.has_contiguous_rows(), groups[0]), (b, !b.has_contiguous_rows(), groups[1])];
    factors.map(|(matrix, along_depth, readers)| {
        let (data, lines, is_copy) = chunks(g, matrix);
        // A kernel that loads single elements has too many loads to put a map in each.
        let is_loaded_once = readers == 1.into() && matrix.is_dense() && !is_copy && W > 1;
        ChunkedFactor { data, lines, along_depth, count: matrix.count, is_loaded_once }
    })
}

/// Dispatches a kernel that has the parameters `a`, `b`, `a_lines`, `b_lines`, `rows`, `depth` and
/// `columns`. `store` is the one that can have a hook.
pub(super) fn dispatch_panels<K: Kernel, T: Factor, const W: usize>(
    g: &Graph,
    (kernel, grid): (K, Grid),
    [a, b]: &[ChunkedFactor<T, W>; 2],
    [rows, depth, columns]: [Size; 3],
    (store, has_fallback): (Option<&'static str>, bool),
) {
    let followers = &[
        ("a_lines", 0, a.count),
        ("b_lines", 0, b.count),
        ("rows", 0, rows),
        ("depth", 0, depth),
        ("columns", 0, columns),
    ];
    let hooks =
        Hooks { loads: [a.is_loaded_once.then_some("a"), b.is_loaded_once.then_some("b")], store };
    g.dispatch_part(kernel, Some(grid), Part { followers, hooks, has_fallback, ..Part::default() });
}

/// The matrix as chunks of `W`, its lines counted in those, and whether that took a copy. Zeros may
/// follow each line.
fn chunks<T: Factor, const W: usize>(g: &Graph, matrix: Matrix<T>) -> (Slot<[T; W]>, Lines, bool)
where
    [T; W]: Chunk<T>,
{
    let (data, lines) = (matrix.data, matrix.lines);
    if is_aligned(matrix, W) {
        let lines = Lines { len: lines.len / W, stride: lines.stride / W, ..lines };
        return (data.cast(), lines, false);
    }
    let len = copied_len::<T>(lines.len) / W;
    let copy = g.workspace(matrix.count.times(len));
    Chunk::align(g, matrix, len, copy);
    (copy, Lines { len, stride: len, ..lines }, true)
}

/// Whether the matrix can be read, where it lies, as arrays of `width` elements.
pub(super) fn is_aligned<T>(matrix: Matrix<T>, width: usize) -> bool {
    matrix.lines.is_aligned(width) && matrix.data.size().exact_div(width).is_some()
}

/// An array of `T`s in which a kernel takes its factors.
pub(super) trait Chunk<T>: Pod {
    /// Copies each line of `matrix` into `len` of them.
    fn align(g: &Graph, matrix: Matrix<T>, len: usize, copy: Slot<Self>);
}

impl<T: Pod> Chunk<T> for [T; 1] {
    fn align(_: &Graph, _: Matrix<T>, _: usize, _: Slot<Self>) {
        unreachable!("any matrix is aligned to single elements")
    }
}

macro_rules! wide_chunks {
    ($([$ty:ty; $width:literal]),*) => {$(
        impl Chunk<$ty> for [$ty; $width] {
            fn align(g: &Graph, matrix: Matrix<$ty>, len: usize, copy: Slot<Self>) {
                g.map(Align { data: matrix.data, lines: matrix.lines, len, copy });
            }
        }
    )*};
}

wide_chunks!([f32; 4], [f16; 4], [f16; 8]);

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

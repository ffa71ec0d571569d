//! Fetches the panels of a factor: the stretch of its depth that a workgroup multiplies at one time.
//!
//! A kernel moves them in chunks of `W` elements, and takes its factors as arrays of `L`. Mostly `L`
//! is `W`, so that its main loop has only wide loads and no branch around them; a factor that is not
//! aligned is then copied first. A kernel whose `L` is 1 takes any factor where it lies.

use super::blocks::Block;
use crate::algo::Batch;
use crate::algo::layout::{Lines, copied_len, read_chunk};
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
        /// Where that factor starts, in the same units.
        pub origin: usize,
        /// The lines run along the depth.
        pub along_depth: bool,
        pub first: usize,
    }

    #[expect(clippy::needless_range_loop, reason = "`n` also decides each chunk's place")]
    impl Strip {
        /// As [`Tiling::place`], but in the whole factor, for the panel at depth `k`.
        /// As `usize`s they could pass 32 bits, and the main loop would have to test for that.
        fn place(self, k: usize, n: usize) -> (u32, u32) {
            let (line, chunk) = self.tiling.place(self.along_depth, n);
            let (top, left) = if self.along_depth { (self.first, k) } else { (k, self.first) };
            (top as u32 + line as u32, left as u32 / self.tiling.width as u32 + chunk as u32)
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
                let start = self.origin as u32 + line.min(all.count as u32 - 1) * all.stride as u32;
                let load = |at: u32| data[(start + at.min(all.len as u32 - 1)) as usize];
                if L == W {
                    let whole = load(chunk);
                    chunks[n] = from_fn(|i| whole[i % L]);
                } else {
                    chunks[n] = from_fn(|i| load(chunk * W as u32 + i as u32)[0]);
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
                let is_past = |at: u32| {
                    if self.along_depth { at >= all.len as u32 } else { line >= all.count as u32 }
                };
                if L < W {
                    let loaded = chunks[n];
                    chunks[n] = from_fn(|i| {
                        if is_past(chunk * W as u32 + i as u32) { T::default() } else { loaded[i] }
                    });
                } else if is_past(chunk) {
                    chunks[n] = [T::default(); W];
                }
            }
        }
    }
}

/// A factor as a kernel takes it: see [`Strip`].
pub(super) struct ChunkedFactor<T, const W: usize> {
    pub data: Slot<[T; W]>,
    pub lines: Lines,
    /// From one member of its batch to the next.
    pub apart: usize,
    pub along_depth: bool,
    /// A kernel loads each of its slot's elements once, in every run.
    pub is_loaded_once: bool,
}

/// Both factors in chunks of `W`, for a grid that has `groups` along x and y.
pub(super) fn chunked_factors<A: Pod, B: Pod, const W: usize>(
    g: &Graph,
    block @ Block { a, b, .. }: Block<A, B>,
    groups: [Size; 2],
) -> (ChunkedFactor<A, W>, ChunkedFactor<B, W>)
where
    [A; W]: Chunk<A>,
    [B; W]: Chunk<B>,
{
    let has_one_reader = groups.map(|readers| readers == 1.into() && block.members() == 1);
    (
        ChunkedFactor::new(g, a, a.first.has_contiguous_rows(), has_one_reader[0]),
        ChunkedFactor::new(g, b, !b.first.has_contiguous_rows(), has_one_reader[1]),
    )
}

impl<T: Pod, const W: usize> ChunkedFactor<T, W>
where
    [T; W]: Chunk<T>,
{
    /// In a copy, zeros may follow each line.
    fn new(g: &Graph, factor: Batch<T>, along_depth: bool, has_one_reader: bool) -> Self {
        let (data, lines) = (factor.first.data, factor.first.lines);
        if factor.is_aligned(W) {
            let lines = Lines { len: lines.len / W, stride: lines.stride / W, ..lines };
            // A kernel that loads single elements has too many loads to put a map in each.
            let is_loaded_once = has_one_reader && factor.is_dense() && W > 1;
            return Self {
                data: data.cast(),
                lines,
                apart: factor.apart / W,
                along_depth,
                is_loaded_once,
            };
        }
        let len = copied_len::<T>(lines.len) / W;
        let data = g.workspace(factor.first.count.times(len * factor.members()));
        Chunk::align(g, factor, len, data);
        let apart = if factor.count.is_some() { lines.count * len } else { 0 };
        Self {
            data,
            lines: Lines { len, stride: len, ..lines },
            apart,
            along_depth,
            is_loaded_once: false,
        }
    }
}

/// Dispatches a kernel that has the parameters `a`, `b`, `a_lines`, `b_lines`, `rows`, `depth` and
/// `columns`. The factors that are loaded once, and `store`, can have hooks.
pub(super) fn dispatch_panels<K: Kernel, A: Pod, B: Pod>(
    g: &Graph,
    (kernel, grid): (K, Grid),
    (block, are_loaded_once): (Block<A, B>, [bool; 2]),
    (store, has_fallback): (Option<&'static str>, bool),
) {
    let [rows, depth, columns] = block.sizes();
    let followers = &[
        ("a_lines", 0, block.a.first.count),
        ("b_lines", 0, block.b.first.count),
        ("rows", 0, rows),
        ("depth", 0, depth),
        ("columns", 0, columns),
    ];
    let loads = [are_loaded_once[0].then_some("a"), are_loaded_once[1].then_some("b")];
    let hooks = Hooks { loads, store };
    g.dispatch_part(kernel, Some(grid), Part { followers, hooks, has_fallback });
}

/// An array of `T`s in which a kernel takes its factors.
pub(super) trait Chunk<T>: Pod {
    /// Copies each line of `factor` into `len` of them.
    fn align(g: &Graph, factor: Batch<T>, len: usize, copy: Slot<Self>);
}

impl<T: Pod> Chunk<T> for [T; 1] {
    fn align(_: &Graph, _: Batch<T>, _: usize, _: Slot<Self>) {
        unreachable!("any matrix is aligned to single elements")
    }
}

macro_rules! wide_chunks {
    ($([$ty:ty; $width:literal]),*) => {$(
        impl Chunk<$ty> for [$ty; $width] {
            fn align(g: &Graph, Batch { first, apart, .. }: Batch<$ty>, len: usize, copy: Slot<Self>) {
                g.map(Align { data: first.data, lines: first.lines, apart, len, copy });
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
    apart: usize,
    len: usize,
    #[each] copy: &mut [T; W],
) {
    let (line, chunk) = (global_index() / len, global_index() % len);
    *copy = read_chunk(data, (lines, line / lines.count * apart), line % lines.count, chunk, false);
}

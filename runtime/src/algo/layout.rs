//! How the host tells a kernel where its matrices lie, and the read that copes with any of them.

use crate::gpu;

pub(super) use device::{Lines, Parts, origins, read_chunk};

#[gpu]
mod device {
    use core::array::from_fn;

    /// The rows or the columns of a matrix: those whose elements are neighbours in memory.
    #[derive(Clone, Copy, Debug)]
    pub struct Lines {
        pub count: usize,
        pub len: usize,
        pub stride: usize,
    }

    /// A product's depth is shared out, and each part's sums make a matrix of their own.
    #[derive(Clone, Copy, Debug)]
    pub struct Parts {
        pub count: usize,
        /// The depth of each, but for the last.
        pub depth: usize,
        /// From where one starts in the depth to where the next does. In a batch, whose members take
        /// the place of parts, it is zero.
        pub step: usize,
        /// From one row of sums to the next.
        pub stride: usize,
        /// From one part's sums to the next.
        pub size: usize,
    }

    /// Where the factors start for the workgroups at one z of the grid. The members of each are
    /// `aparts` apart.
    pub fn origins(z: usize, aparts: [u32; 2], is_batch: bool) -> [usize; 2] {
        aparts.map(|apart| (if is_batch { z as u32 * apart } else { 0 }) as usize)
    }

    /// The `chunk`th `W` elements of a line, with zeros past its end. The first line starts at
    /// `origin`. If `is_aligned`, lines start and end with whole chunks, so that each is one load.
    pub fn read_chunk<T: Copy + Default, const W: usize>(
        data: &[T],
        (lines, origin): (Lines, usize),
        line: usize,
        chunk: usize,
        is_aligned: bool,
    ) -> [T; W] {
        let (start, left) =
            (origin + line * lines.stride + chunk * W, lines.len.saturating_sub(chunk * W));
        if is_aligned {
            from_fn(|i| data[(origin / W + line * (lines.stride / W) + chunk) * W + i])
        } else if left >= W {
            from_fn(|i| data[start + i])
        } else {
            from_fn(|i| if i < left { data[start + i] } else { T::default() })
        }
    }
}

impl Lines {
    pub(super) fn is_aligned(self, width: usize) -> bool {
        self.len.is_multiple_of(width) && self.stride.is_multiple_of(width)
    }
}

/// The length of a line's copy: whole 16-byte loads and, where that adds little, whole cache lines.
pub(super) fn copied_len<T>(len: usize) -> usize {
    let unit = if len * size_of::<T>() < 1024 { 16 } else { 128 };
    len.next_multiple_of(unit / size_of::<T>())
}

//! How the host tells a kernel where its matrices lie, and the read that copes with any of them.

use crate::gpu;

pub(super) use device::{Lines, Parts, read_chunk};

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
        /// From one row of sums to the next.
        pub stride: usize,
        /// From one part's sums to the next.
        pub size: usize,
    }

    /// The `chunk`th `W` elements of a line, with zeros past its end. If `is_aligned`, lines start
    /// and end with whole chunks, so that each is one load.
    pub fn read_chunk<T: Copy + Default, const W: usize>(
        data: &[T],
        lines: Lines,
        line: usize,
        chunk: usize,
        is_aligned: bool,
    ) -> [T; W] {
        let (start, left) = (line * lines.stride + chunk * W, lines.len.saturating_sub(chunk * W));
        if is_aligned {
            from_fn(|i| data[(line * (lines.stride / W) + chunk) * W + i])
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

//! Takes the sums of a product on cooperative matrices from shared memory to the result.
//!
//! That memory is the *shelf*, and holds one matrix of each patch at a time. From there neighbouring
//! threads store neighbouring sums. So an edge can cut a matrix or a map take it, and stores are
//! wider, and quicker, than those of a matrix itself.

use crate::gpu;

pub(super) use device::{Outlet, patch_place, shelf_pitch};

#[gpu]
mod device {
    use crate::local_index;
    use core::array::from_fn;

    /// The sums from one row of the shelf to the next. Four spare ones spread the rows over the banks
    /// of memory.
    pub const fn shelf_pitch(side: usize) -> usize {
        side + 4
    }

    /// How many of a tile's `patches` lie above this one, and to its left.
    pub fn patch_place(patch: usize, patches: usize) -> (usize, usize) {
        (patch / 2 % (patches / 2), patch % 2)
    }

    /// Where one workgroup's matrices of `N` by `N` belong.
    #[derive(Clone, Copy)]
    pub struct Outlet<const N: usize, const THREADS: usize> {
        /// The first row and column of its tile.
        pub corner: [usize; 2],
        pub patch_shape: [usize; 2],
        /// The run of the tile's patches that this workgroup has.
        pub first_patch: usize,
        pub own_patches: usize,
        /// The result's rows and columns, where it starts in its slot, and how far apart its rows are.
        pub shape: [usize; 2],
        pub start: usize,
        pub stride: usize,
    }

    impl<const N: usize, const THREADS: usize> Outlet<N, THREADS> {
        /// Calls `store` with the place of the shelf's `index`th sum, if it has one. `[i, j]` says
        /// which matrix of each patch is on the shelf.
        fn place(self, index: usize, [i, j]: [usize; 2], store: impl FnOnce(u32)) {
            let (owner, line, lane) = (index / (N * N), index / N % N, index % N);
            let (above, beside) = patch_place(self.first_patch + owner, THREADS / 32);
            let row = (self.corner[0] + above * self.patch_shape[0] + i * N + line) as u32;
            let column = (self.corner[1] + beside * self.patch_shape[1] + j * N + lane) as u32;
            let is_inside = (row < self.shape[0] as u32) & (column < self.shape[1] as u32);
            if (owner < self.own_patches) & is_inside {
                store(self.start as u32 + row * self.stride as u32 + column);
            }
        }

        pub fn store_fours(self, shelf: &[f32], matrix: [usize; 2], fours: &mut [[f32; 4]]) {
            let lines = THREADS / 32 * N;
            for n in 0..(lines * N).div_ceil(4 * THREADS) {
                let four = n * THREADS + local_index();
                let cell = four / (N / 4) % lines * (shelf_pitch(N) / 4) + four % (N / 4);
                let sums = from_fn(|k| shelf[4 * cell + k]);
                self.place(4 * four, matrix, |at| fours[(at / 4) as usize] = sums);
            }
        }

        pub fn store_singles(self, shelf: &[f32], matrix: [usize; 2], singles: &mut [f32]) {
            for index in (local_index()..self.own_patches * N * N).step_by(THREADS) {
                let cell = index / N * shelf_pitch(N) + index % N;
                self.place(index, matrix, |at| singles[at as usize] = shelf[cell]);
            }
        }
    }
}

//! The words through which the workgroups of one dispatch talk: a ticket counter, and two halves.
//!
//! A run uses one half, and zeroes the other for the next run. So a board is never cleared by itself.
//!
//! Relaxed atomics order nothing but themselves. So each word of a post carries three bytes of the
//! value under a tag of its own, and a post counts only when all its tags agree.

use crate::gpu;

pub use device::{HEAD, MISSING, PREFIX, TOTAL, Turn, draw_ticket, is_last_ticket, post_len};

/// The words of a board whose halves have `half` each.
pub fn board_len(half: usize) -> usize {
    HEAD + 2 * half
}

#[gpu]
mod device {
    use crate::ops::{group_size, uniform_load};
    use crate::{Atomic, global_index, grid_size, local_index};
    use bytemuck::Pod;

    /// The tag of a tile that has posted nothing, or half of something.
    pub const MISSING: u32 = 0;
    /// The value combines the tile's own elements.
    pub const TOTAL: u32 = 1;
    /// The value combines all elements up to the end of the tile.
    pub const PREFIX: u32 = 2;

    /// The words before the halves. The ticket counter has a cache line to itself.
    pub const HEAD: usize = 32;
    /// Each post has whole sectors of memory, since many workgroups poll its neighbours as it is written.
    const SECTOR: usize = 8;
    /// The bit of a ticket that says which half this run uses.
    const SECOND_HALF: u32 = 1 << 31;

    /// The words that the post of a value of `bytes` takes.
    pub fn post_len(bytes: usize) -> usize {
        bytes.div_ceil(3).next_multiple_of(SECTOR)
    }

    /// Whether every other workgroup has drawn its ticket before this one.
    pub fn is_last_ticket(number: u32) -> bool {
        number as usize + 1 == grid_size()[0] / group_size()[0]
    }

    /// Workgroups may start in any order, but every one with an earlier ticket has started.
    pub fn draw_ticket(board: &[Atomic<u32>], ticket: &mut u32) {
        if local_index() == 0 {
            let drawn = board[0].fetch_add(1);
            if is_last_ticket(drawn & !SECOND_HALF) {
                board[0].store(!drawn & SECOND_HALF);
            }
            *ticket = drawn;
        }
    }

    fn half_len(board: &[Atomic<u32>]) -> u32 {
        (board.len().saturating_sub(HEAD) / 2) as u32
    }

    /// What a ticket tells its workgroup.
    #[derive(Clone, Copy)]
    pub struct Turn {
        pub tile: u32,
        /// Where the half of this run starts.
        pub half: u32,
    }

    impl Turn {
        /// That of a workgroup which draws no ticket.
        pub const FIRST: Self = Self { tile: 0, half: HEAD as u32 };

        /// Shows all threads the ticket. It is a barrier.
        pub fn take(board: &[Atomic<u32>], ticket: &mut u32) -> Self {
            let drawn = uniform_load(ticket);
            let skipped = if drawn < SECOND_HALF { 0 } else { half_len(board) };
            Self { tile: drawn & !SECOND_HALF, half: HEAD as u32 + skipped }
        }

        /// The tile once more. The driver cannot tell that it is the same, so it keeps no indices in
        /// registers from an earlier use.
        pub fn tile_again(ticket: &u32) -> u32 {
            *ticket & !SECOND_HALF
        }

        /// Zeroes this thread's share of the other half. Nothing waits for that, so it comes last.
        pub fn finish(self, board: &[Atomic<u32>]) {
            // With a `usize` that could pass 32 bits, NVIDIA's driver would use a slower compiler.
            let (len, mut at) = (half_len(board), global_index() as u32);
            let other = HEAD as u32 + if self.half == HEAD as u32 { len } else { 0 };
            while at < len {
                board[(other + at) as usize].store(0);
                at += grid_size()[0] as u32;
            }
        }

        /// Brings this tile's post into the cache, which it may have left since it was zeroed. Those
        /// who wait for it would otherwise wait for memory too. The thread that will post has to call it.
        pub fn warm_post(self, board: &[Atomic<u32>], bytes: usize) {
            (0..post_len(bytes))
                .for_each(|word| board[self.place(self.tile, bytes) + word].store(0));
        }

        fn place(self, tile: u32, bytes: usize) -> usize {
            (self.half + tile * post_len(bytes) as u32) as usize
        }

        pub fn post<T: Pod, const BYTES: usize>(self, board: &[Atomic<u32>], tag: u32, value: T) {
            let bytes = bytemuck::cast::<T, [u8; BYTES]>(value);
            let start = self.place(self.tile, BYTES);
            for word in 0..BYTES.div_ceil(3) {
                let mut bits = tag << 24;
                for k in 0..(BYTES - 3 * word).min(3) {
                    bits |= u32::from(bytes[3 * word + k]) << (8 * k);
                }
                board[start + word].store(bits);
            }
        }

        /// The tag and the value that `tile` has posted.
        pub fn read<T: Pod, const BYTES: usize>(
            self,
            board: &[Atomic<u32>],
            tile: u32,
        ) -> (u32, T) {
            let (mut tag, mut bytes) = (TOTAL | PREFIX, [0; BYTES]);
            let start = self.place(tile, BYTES);
            for word in 0..BYTES.div_ceil(3) {
                let bits = board[start + word].load();
                tag &= bits >> 24;
                for k in 0..(BYTES - 3 * word).min(3) {
                    bytes[3 * word + k] = (bits >> (8 * k)) as u8;
                }
            }
            (tag, bytemuck::cast::<[u8; BYTES], T>(bytes))
        }
    }
}

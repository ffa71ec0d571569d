//! The words through which the workgroups of one dispatch talk: a ticket counter, and two halves.
//!
//! A run uses one half, and zeroes the other for the next run. That spares a short dispatch a clear.
//! A long one is quicker on a board that has just been cleared, and so lies in the cache.
//!
//! Relaxed atomics order nothing but themselves. So each word of a post carries three bytes of the
//! value under a tag of its own, and a post counts only when all its tags agree.

use crate::{Graph, Slot, gpu};
use device::post_len;

pub use device::{Claim, HEAD, MISSING, PREFIX, Start, TOTAL, Turn, is_last_ticket};

/// With more tiles than this for each core, a dispatch is long.
const MOST_TILES_A_CORE: usize = 16;

/// How the workgroups of a dispatch start, and its board, for at most so many `tiles` that each post `bytes`.
pub fn board(g: &Graph, tiles: usize, bytes: usize) -> (Start, Slot<u32>) {
    let half = tiles * post_len(bytes);
    match Start::of_many(g) {
        _ if tiles <= 1 => (Start::Alone, g.kept(0)),
        Start::ByIndex if tiles > MOST_TILES_A_CORE * g.device().capabilities().cores => {
            (Start::OnZeros, g.zeros(HEAD + half))
        }
        start => (start, g.kept(board_len(half))),
    }
}

impl Start {
    pub fn of_many(g: &Graph) -> Self {
        if g.device().capabilities().starts_in_order { Self::ByIndex } else { Self::ByTicket }
    }
}

/// The words of a board whose halves have `half` each.
pub fn board_len(half: usize) -> usize {
    HEAD + 2 * half
}

#[gpu]
mod device {
    use crate::ops::{group_size, uniform_load};
    use crate::{Atomic, global_index, grid_size, group_index, local_index};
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

    /// How a workgroup comes by its tile.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Start {
        /// It is the only one, and has no board.
        Alone,
        /// Workgroups may start in any order, but every one with an earlier ticket has started.
        ByTicket,
        /// It need not wait for its ticket before it loads. Should workgroups start out of order,
        /// they fall back on combining the missing tiles themselves.
        ByIndex,
        /// The same with no ticket at all, on a board of one half that is cleared for each run.
        OnZeros,
    }

    impl Start {
        /// Whether its board lasts from run to run, and has two halves.
        pub fn keeps_board(self) -> bool {
            self == Self::ByTicket || self == Self::ByIndex
        }
    }

    /// A workgroup's tile, before it knows its [`Turn`].
    #[derive(Clone, Copy)]
    pub struct Claim {
        pub tile: u32,
        start: Start,
        /// Only the first thread has it.
        ticket: u32,
    }

    impl Claim {
        /// All threads call it. `shown` is shared memory that [`Self::turn`] goes on to use.
        pub fn new(start: Start, board: &[Atomic<u32>], shown: &mut u32) -> Self {
            let (mut tile, mut ticket) = (group_index() as u32, 0);
            // The first thread draws. If the driver saw that it is alone, it would wait for the ticket at once.
            if start.keeps_board() && local_index() < board.len().min(1) {
                ticket = board[local_index()].fetch_add(1);
            }
            if start == Start::ByTicket {
                tile = show(board, ticket, ticket & !SECOND_HALF, shown) & !SECOND_HALF;
            }
            Self { tile, start, ticket }
        }

        /// Brings this tile's post into the cache, which it may have left since it was zeroed. Those
        /// who wait for it would otherwise wait for memory too. All threads call it.
        ///
        /// Should a zero land after the post, that counts as missing, which costs only time.
        pub fn warm_post(self, board: &[Atomic<u32>], bytes: usize) {
            if self.start.keeps_board() && local_index() < post_len(bytes) {
                for half in [HEAD as u32, HEAD as u32 + half_len(board)] {
                    let start = Turn { tile: self.tile, half }.place(self.tile, bytes);
                    board[start + local_index()].store(0);
                }
            }
        }

        /// All threads call it, and the later they do, the less they wait.
        pub fn turn(self, board: &[Atomic<u32>], shown: &mut u32) -> Turn {
            let word = match self.start {
                Start::Alone => 0,
                Start::ByTicket => *shown,
                Start::ByIndex | Start::OnZeros => show(board, self.ticket, self.tile, shown),
            };
            let skipped = if word < SECOND_HALF { 0 } else { half_len(board) };
            Turn { tile: self.tile, half: HEAD as u32 + skipped }
        }
    }

    /// Gives all threads the first one's `tile`, with the half that its `ticket` names.
    fn show(board: &[Atomic<u32>], ticket: u32, tile: u32, shown: &mut u32) -> u32 {
        if local_index() == 0 {
            if is_last_ticket(ticket & !SECOND_HALF) {
                board[0].store(!ticket & SECOND_HALF);
            }
            *shown = ticket & SECOND_HALF | tile;
        }
        uniform_load(shown)
    }

    fn half_len(board: &[Atomic<u32>]) -> u32 {
        (board.len().saturating_sub(HEAD) / 2) as u32
    }

    /// Where on the board a workgroup posts.
    #[derive(Clone, Copy)]
    pub struct Turn {
        pub tile: u32,
        /// Where the half of this run starts.
        pub half: u32,
    }

    impl Turn {
        /// That of a workgroup which draws no ticket.
        pub const FIRST: Self = Self { tile: 0, half: HEAD as u32 };

        /// The tile once more. The driver cannot tell that it is the same, so it keeps no indices in
        /// registers from an earlier use.
        pub fn tile_again(shown: &u32) -> u32 {
            *shown & !SECOND_HALF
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

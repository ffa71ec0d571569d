//! The words through which the workgroups of a scan talk: a ticket counter, then each tile's post.
//!
//! Relaxed atomics order nothing but themselves. So each word of a post carries three bytes of the
//! value under a tag of its own, and a post counts only when all its tags agree.

use crate::{Atomic, gpu};
use bytemuck::Pod;

/// The tag of a tile that has posted nothing, or half of something.
#[gpu]
pub const MISSING: u32 = 0;

/// The value combines the tile's own elements.
#[gpu]
pub const TOTAL: u32 = 1;

/// The value combines all elements up to the end of the tile.
#[gpu]
pub const PREFIX: u32 = 2;

/// Each post has whole sectors of memory, since many workgroups poll its neighbours as it is written.
#[gpu]
const SECTOR: usize = 8;

/// The ticket counter has a cache line to itself.
#[gpu]
const LINE: usize = 32;

/// Where the post of `tile` starts, for values of `bytes` bytes.
#[gpu]
pub fn place(tile: usize, bytes: usize) -> usize {
    (tile + LINE / SECTOR) * bytes.div_ceil(3).next_multiple_of(SECTOR)
}

/// The next tile. Workgroups may start in any order, but so every earlier tile has been started.
#[gpu]
pub fn take_ticket(board: &[Atomic<u32>]) -> u32 {
    board[0].fetch_add(1)
}

#[gpu]
pub fn post<T: Pod, const BYTES: usize>(board: &[Atomic<u32>], tile: u32, tag: u32, value: T) {
    let bytes = bytemuck::cast::<T, [u8; BYTES]>(value);
    let start = place(tile as usize, BYTES) as u32 as usize;
    for word in 0..BYTES.div_ceil(3) {
        let mut bits = tag << 24;
        for k in 0..(BYTES - 3 * word).min(3) {
            bits |= u32::from(bytes[3 * word + k]) << (8 * k);
        }
        board[start + word].store(bits);
    }
}

/// The tag and the value that `tile` has posted.
#[gpu]
pub fn read<T: Pod, const BYTES: usize>(board: &[Atomic<u32>], tile: u32) -> (u32, T) {
    let (mut tag, mut bytes) = (TOTAL | PREFIX, [0; BYTES]);
    let start = place(tile as usize, BYTES) as u32 as usize;
    for word in 0..BYTES.div_ceil(3) {
        let bits = board[start + word].load();
        tag &= bits >> 24;
        for k in 0..(BYTES - 3 * word).min(3) {
            bytes[3 * word + k] = (bits >> (8 * k)) as u8;
        }
    }
    (tag, bytemuck::cast::<[u8; BYTES], T>(bytes))
}

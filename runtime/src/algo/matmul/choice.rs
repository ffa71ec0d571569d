//! Chooses a product's tile, and into how many parts to share out its depth, by estimating the time
//! of each way.
//!
//! Times are in microseconds, fitted to an H100. Another device differs in the number of its cores,
//! and is taken to be otherwise in proportion. A wrong estimate costs only speed.

use super::blocks::{Block, Choice, Method, ROUND};
use crate::Capabilities;
use crate::algo::Batch;
use bytemuck::Pod;

/// What a further dispatch adds, with its barrier.
const DISPATCH: f32 = 4.0;
/// The bytes that one core's share of the memory moves in a microsecond.
const BANDWIDTH: f32 = 18_000.0;

/// The time of one step of one workgroup.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    /// For which it keeps a core busy.
    pub busy: f32,
    /// With its waits for memory and at barriers, where no other workgroup fills those.
    pub alone: f32,
}

/// An instance of a kernel that multiplies in tiles.
#[derive(Clone, Copy)]
pub(super) struct Tile<A, B> {
    pub method: Method<A, B>,
    /// Its rows, the depth of one step, and its columns.
    pub shape: [usize; 3],
    /// A factor is copied first unless it can be read as arrays of so many elements.
    pub alignment: usize,
    pub pace: Pace,
    pub is_supported: fn(&Capabilities) -> bool,
}

/// `None` if the device can run none of the tiles.
pub(super) fn fastest<A: Pod, B: Pod>(
    device: &Capabilities,
    tiles: &[Tile<A, B>],
    block: Block<A, B>,
) -> Option<Choice<A, B>> {
    let mut best = (f32::INFINITY, None);
    for tile in tiles.iter().filter(|tile| (tile.is_supported)(device)) {
        for parts in (0..=block.most_parts().ilog2()).map(|power| 1 << power) {
            let time = tile.time(device.cores, block, parts);
            if time < best.0 {
                best = (time, Some(Choice { method: tile.method, parts }));
            }
        }
    }
    best.1
}

impl<A: Pod, B: Pod> Tile<A, B> {
    fn time(&self, cores: usize, block: Block<A, B>, parts: usize) -> f32 {
        let ([rows, depth, columns], [height, step, width]) = (block.sides(), self.shape);
        let groups = rows.div_ceil(height) * columns.div_ceil(width) * parts * block.members();
        let steps = depth.div_ceil(parts).next_multiple_of(ROUND).min(depth).div_ceil(step);
        let busy = groups.div_ceil(cores) as f32 * self.pace.busy;
        let mut time = steps as f32 * busy.max(self.pace.alone);

        // Each of these is written once more and read once more.
        let detour = |bytes: f32| DISPATCH + 2.0 * bytes / (BANDWIDTH * cores as f32);
        if parts > 1 || !block.can_store_directly() {
            time += detour((rows * columns) as f32 * (parts * size_of::<f32>()) as f32);
        }
        match self.copied_bytes(block.a) + self.copied_bytes(block.b) {
            0 => time,
            bytes => time + detour(bytes as f32),
        }
    }

    fn copied_bytes<T: Pod>(&self, factor: Batch<T>) -> usize {
        let len = factor.members() * factor.first.rows() * factor.first.columns();
        if factor.is_aligned(self.alignment) { 0 } else { len * size_of::<T>() }
    }
}

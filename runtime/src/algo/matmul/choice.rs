//! Chooses a product's tile, and into how many parts to share out its depth, by estimating the time
//! of each way.
//!
//! Times are in microseconds, fitted to an H100. Another device differs in the number of its cores,
//! and is taken to be otherwise in proportion. A wrong estimate costs only speed.

use super::blocks::{Choice, MOST_PARTS, Method, Product, ROUND};
use super::panel::is_aligned;
use crate::Capabilities;
use bytemuck::Pod;

/// What a workgroup waits in each step, for memory and at barriers, unless others fill the time.
const WAIT: f32 = 0.35;
/// What a further dispatch adds, with its barrier.
const DISPATCH: f32 = 3.0;
/// The bytes that one core's share of the memory moves in a microsecond.
const BANDWIDTH: f32 = 20_000.0;

/// An instance of a kernel that multiplies in tiles.
#[derive(Clone, Copy)]
pub(super) struct Tile<T> {
    pub method: Method<T>,
    /// Its rows, the depth of one step, and its columns.
    pub shape: [usize; 3],
    /// A factor is copied first unless it can be read as arrays of so many elements.
    pub alignment: usize,
    /// The time for which one step keeps a core busy.
    pub pace: f32,
    pub is_supported: fn(&Capabilities) -> bool,
}

/// `None` if the device can run none of the tiles.
pub(super) fn fastest<T: Pod>(
    device: &Capabilities,
    tiles: &[Tile<T>],
    product: Product<T>,
) -> Option<Choice<T>> {
    let most_parts = product.sides()[1].div_ceil(ROUND).min(MOST_PARTS);
    let mut best = (f32::INFINITY, None);
    for tile in tiles.iter().filter(|tile| (tile.is_supported)(device)) {
        for parts in (0..=most_parts.ilog2()).map(|power| 1 << power) {
            let time = tile.time(device.cores, product, parts);
            if time < best.0 {
                best = (time, Some(Choice { method: tile.method, parts }));
            }
        }
    }
    best.1
}

impl<T: Pod> Tile<T> {
    fn time(&self, cores: usize, product: Product<T>, parts: usize) -> f32 {
        let ([rows, depth, columns], [height, step, width]) = (product.sides(), self.shape);
        let groups = rows.div_ceil(height) * columns.div_ceil(width) * parts;
        let steps = depth.div_ceil(parts).next_multiple_of(ROUND).min(depth).div_ceil(step);
        let busy = groups.div_ceil(cores) as f32 * self.pace;
        let mut time = steps as f32 * busy.max(self.pace + WAIT);

        // Each of these is written once more and read once more.
        let detour = |bytes: f32| DISPATCH + 2.0 * bytes / (BANDWIDTH * cores as f32);
        if parts > 1 || !product.can_store_directly() {
            time += detour((rows * columns) as f32 * (parts * size_of::<f32>()) as f32);
        }
        let factors = [(product.a, rows * depth), (product.b, depth * columns)];
        let copied = factors.iter().filter(|(matrix, _)| !is_aligned(*matrix, self.alignment));
        match copied.map(|(_, len)| len * size_of::<T>()).sum() {
            0_usize => time,
            bytes => time + detour(bytes as f32),
        }
    }
}

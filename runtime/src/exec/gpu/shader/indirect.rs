//! A one-thread shader that turns counts on the device into the grid of another dispatch.
//!
//! It writes [`GRID_BYTES`] bytes. They serve both as the arguments of
//! `dispatch_workgroups_indirect` and as [`BindingSource::Grid`](super::BindingSource::Grid). Counts that are
//! too large run nothing, and leave a [`BadGrid`](super::report::BadGrid) in the report buffer.

use super::Launch;
use kernelgraph_abi::launch::GRID_WORDS;

/// Its one entry point is `main`.
pub const SOURCE: &str = include_str!("indirect.wgsl");

pub const GRID_BYTES: u64 = 4 * GRID_WORDS as u64;

/// In order: a uniform of [`words`], the counts, the grid and the report buffer.
pub fn layout() -> Vec<wgpu::BindGroupLayoutEntry> {
    use wgpu::BufferBindingType::{Storage, Uniform};
    let [read, write] = [true, false].map(|read_only| Storage { read_only });
    super::variant::layout([Uniform, read, write, write])
}

/// How to read the counts.
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    /// Where they start in their binding, in words.
    pub first: u32,
    /// 1, 2 or 3.
    pub axes: u32,
    /// The threads that a count of one stands for: ones, or the workgroup's sides.
    pub scale: [u32; 3],
    /// Threads are rounded up to multiples of these: ones, or the workgroup's sides.
    pub round_to: [u32; 3],
    /// The most threads allowed in all: the length of the `#[each]` slots, or `u32::MAX`.
    pub limit: u32,
    /// The node to blame for more.
    pub node: u32,
}

/// The shader's uniform, for the grid of `launch`.
pub fn words(launch: &Launch, counts: Counts) -> [u32; 16] {
    let [a, b, c] = counts.scale;
    let [d, e, f] = counts.round_to;
    let [x, y, z] = launch.tiling.per_group;
    let linear = launch.tiling.linear.into();
    let Counts { first, axes, limit, node, .. } = counts;
    [a, b, c, first, d, e, f, axes, x, y, z, linear, limit, node, launch.most_reach, 0]
}

#[cfg(test)]
mod tests {
    use kernelgraph_abi::{launch, report};

    #[test]
    fn the_shader_repeats_the_shared_layouts_exactly() {
        let limit = format!("const AXIS_LIMIT = {}u;", launch::AXIS_LIMIT);
        let bad_grid = format!("const BAD_GRID = {}u;", report::BAD_GRID);
        for text in [launch::GRID_STRUCT, &limit, &bad_grid] {
            assert!(super::SOURCE.replace('\r', "").contains(text), "{text}");
        }
    }
}

//! Samples one level in software. The compiler's `wgsl/texture.rs` takes the same steps.
//!
//! No index leaves the level, whatever the coordinates are.

use super::channels::Lanes;
use super::layout::TextureLayout;
use kernelgraph_abi::texture::{Dimension, Edge, Sampler};

/// `at` has the bits of each `f32` coordinate, and then the layer unless there is a third of those.
/// `load` gives a texel of the level.
#[inline]
pub(crate) fn sample(
    layout: &TextureLayout,
    at: [u32; 3],
    level: u32,
    sampler: Sampler,
    load: &impl Fn([u32; 3]) -> Lanes,
) -> Lanes {
    let (sides, edge) = (layout.level_sides(level), sampler.edge());
    let has_depth = layout.dimension == Dimension::D3;
    let place = |axis: usize| fold(f32::from_bits(at[axis]), edge) * sides[axis] as f32;
    if !sampler.is_linear() {
        let nearest = |axis: usize| (place(axis) as u32).min(sides[axis] - 1);
        return load([nearest(0), nearest(1), if has_depth { nearest(2) } else { at[2] }]);
    }
    let around = |axis: usize| Neighbours::around(place(axis), sides[axis], edge);
    let (across, down) = (around(0), around(1));
    let in_layer = |z| down.blend(|y| across.blend(|x| load([x, y, z])));
    if has_depth { around(2).blend(in_layer) } else { in_layer(at[2]) }
}

/// Goes `share` of the way from one texel of floats to another.
#[inline]
pub(super) fn mix(from: Lanes, to: Lanes, share: f32) -> Lanes {
    std::array::from_fn(|lane| {
        let (from, to) = (f32::from_bits(from[lane]), f32::from_bits(to[lane]));
        (from + (to - from) * share).to_bits()
    })
}

/// Brings a coordinate within 0 to 1.
#[inline]
fn fold(at: f32, edge: Edge) -> f32 {
    match edge {
        Edge::Clamp => at.clamp(0.0, 1.0),
        Edge::Repeat => at - at.floor(),
        Edge::Mirror => {
            let phase = at - 2.0 * (0.5 * at).floor();
            phase.min(2.0 - phase)
        }
    }
}

/// The texels on either side of a place along one axis, and the share of the higher one.
struct Neighbours {
    low: u32,
    high: u32,
    share: f32,
}

impl Neighbours {
    /// `place` counts texels from the edge. The rule for the edges applies to each neighbour, which
    /// is what blends across a repeating seam.
    #[inline]
    fn around(place: f32, side: u32, edge: Edge) -> Self {
        let (before, beyond) = if edge == Edge::Repeat { (side - 1, 0) } else { (0, side - 1) };
        let shifted = place + 0.5;
        let next = (shifted as u32).min(side);
        Self {
            low: if next == 0 { before } else { next - 1 },
            high: if next == side { beyond } else { next },
            share: shifted - shifted.floor(),
        }
    }

    #[inline]
    fn blend(&self, load: impl Fn(u32) -> Lanes) -> Lanes {
        mix(load(self.low), load(self.high), self.share)
    }
}

//! Where each texel comes in a texture's order: row after row, layer after layer, level after level.
//!
//! The host keeps texels in that order, and the graph knows any part of a texture as a range of it.

use kernelgraph_abi::texture::{Dimension, TextureFormat};
use std::{fmt, ops::Range};

/// No side is zero, and it has 1 to [`Self::most_levels`] levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TextureLayout {
    pub format: TextureFormat,
    pub dimension: Dimension,
    /// The third is the depth, or the layers.
    pub sides: [u32; 3],
    pub levels: u32,
}

/// Some whole layers of one level. A slice of a 3D texture counts as a layer.
#[derive(Clone, Debug)]
pub(crate) struct Layers {
    pub level: u32,
    pub range: Range<u32>,
    pub width: u32,
    pub height: u32,
}

impl Layers {
    pub fn row_count(&self) -> usize {
        self.height as usize * self.range.len()
    }
}

impl TextureLayout {
    pub fn most_levels(&self) -> u32 {
        let halved = &self.sides[..if self.dimension == Dimension::D3 { 3 } else { 2 }];
        halved.iter().map(|side| side.ilog2() + 1).max().unwrap_or(1)
    }

    #[inline]
    pub fn level_sides(&self, level: u32) -> [u32; 3] {
        let ([width, height, depth], halve) = (self.sides, |side: u32| (side >> level).max(1));
        let depth = if self.dimension == Dimension::D3 { halve(depth) } else { depth };
        [halve(width), halve(height), depth]
    }

    /// How many texels come before a level.
    #[inline]
    pub fn level_start(&self, level: u32) -> usize {
        let len = |level| self.level_sides(level).iter().map(|&it| it as usize).product::<usize>();
        (0..level).map(len).sum()
    }

    /// Its texels, of all levels.
    pub fn len(&self) -> usize {
        self.level_start(self.levels)
    }

    pub fn bytes(&self) -> usize {
        self.len() * self.format.texel_bytes()
    }

    #[inline]
    pub fn index(&self, [x, y, z]: [u32; 3], level: u32) -> usize {
        let [width, height, _] = self.level_sides(level);
        let row = z as usize * height as usize + y as usize;
        self.level_start(level) + row * width as usize + x as usize
    }

    /// Such as `the texel [3, 1]`, or `the texel [0, 0, 2] of level 1`.
    pub fn describe_texel(&self, index: usize) -> String {
        let level = (0..self.levels).rfind(|&level| self.level_start(level) <= index).unwrap_or(0);
        let [width, height, _] = self.level_sides(level).map(|side| side as usize);
        let index = index - self.level_start(level);
        let at = [index % width, index / width % height, index / width / height];
        let at = &at[..if self.dimension == Dimension::D2 { 2 } else { 3 }];
        let level = if self.levels > 1 { format!(" of level {level}") } else { String::new() };
        format!("the texel {at:?}{level}")
    }

    /// The layers that hold any of `bytes`, level by level.
    pub fn layers_of(&self, bytes: &Range<usize>) -> Vec<Layers> {
        let texel_bytes = self.format.texel_bytes();
        let of_level = |level| {
            let [width, height, depth] = self.level_sides(level);
            let start = self.level_start(level) * texel_bytes;
            let layer_bytes = width as usize * height as usize * texel_bytes;
            let first = bytes.start.saturating_sub(start) / layer_bytes;
            let end = bytes.end.saturating_sub(start).div_ceil(layer_bytes).min(depth as usize);
            (first < end).then_some(Layers {
                level,
                range: first as u32..end as u32,
                width,
                height,
            })
        };
        (0..self.levels).filter_map(of_level).collect()
    }
}

/// Such as `64 x 32`, or `8 x 8 x 6 in 4 levels`.
impl fmt::Display for TextureLayout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height, depth] = self.sides;
        write!(f, "{width} x {height}")?;
        if self.dimension != Dimension::D2 {
            write!(f, " x {depth}")?;
        }
        if self.levels > 1 { write!(f, " in {} levels", self.levels) } else { Ok(()) }
    }
}

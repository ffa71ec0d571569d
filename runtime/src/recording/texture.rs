//! The handle for a texture. To the rest of the graph it is a slot of its texels, and each part that
//! it can be narrowed to is one range of those.

use super::flaw::{Flaw, half_open};
use super::{Arguments, Slot};
use crate::builtins::texture::layout::TextureLayout;
use crate::builtins::texture::{D2, D2Array, TexelFormat, TextureDimension};
use kernelgraph_abi::texture::Dimension;
use std::{fmt, marker::PhantomData, ops::RangeBounds};

/// A texture within one [`Graph`](crate::Graph), or some of its levels or layers: what a kernel's
/// struct takes for a [`Texture`](crate::texture::Texture) or a [`Texel`](crate::texture::Texel).
///
/// ```
/// use kernelgraph::{prelude::*, texture::*};
///
/// let g = Graph::new(&Device::cpu());
/// let shape = TextureShape::with_levels([2, 2], 2);
/// let image: TextureSlot<R8Unorm> = g.upload_texture(shape, &[10, 20, 30, 40, 25]);
/// let out = g.read_texture(image.level(1));
/// assert_eq!(g.run()?[out], [25]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
pub struct TextureSlot<F: TexelFormat, D = D2> {
    pub(crate) texels: Slot<F::Texel>,
    /// Of this part alone.
    pub(crate) layout: TextureLayout,
    dimension: PhantomData<fn() -> D>,
}

impl<F: TexelFormat, D: TextureDimension> TextureSlot<F, D> {
    pub(crate) fn new(texels: Slot<F::Texel>, layout: TextureLayout) -> Self {
        Self { texels, layout, dimension: PhantomData }
    }

    /// The width and the height of its first level, and then its depth or its layers if it has those.
    pub fn shape(&self) -> D::Index {
        D::index_of_axes(self.layout.sides.map(|side| side as usize))
    }

    /// How many mip levels it has.
    pub fn level_count(&self) -> usize {
        self.layout.levels as usize
    }

    /// How many texels all its levels have: the length of a slot that it is copied to or from.
    pub fn texel_count(&self) -> usize {
        self.texels.len()
    }

    /// The same memory, narrowed to one level. A kernel stores into one level at a time.
    ///
    /// A level that it does not have is an error when the graph is compiled.
    #[must_use]
    pub fn level(&self, level: usize) -> Self {
        self.levels(level..=level)
    }

    /// The same memory, narrowed to these levels, of which the first becomes level 0.
    ///
    /// A range that is empty or out of bounds is an error when the graph is compiled.
    #[must_use]
    pub fn levels(&self, levels: impl RangeBounds<usize>) -> Self {
        let (start, end, count) =
            (levels.start_bound().cloned(), levels.end_bound().cloned(), self.level_count());
        let range = half_open(start, end, count);
        if range.is_empty() || range.end > count as u128 {
            return Self::new(self.texels.flawed(Flaw::Levels { start, end, count }), self.layout);
        }
        let (first, end, whole) = (range.start as u32, range.end as u32, &self.layout);
        Self::new(
            self.texels.slice(whole.level_start(first)..whole.level_start(end)),
            TextureLayout { sides: whole.level_sides(first), levels: end - first, ..*whole },
        )
    }
}

impl<F: TexelFormat> TextureSlot<F, D2Array> {
    /// The same memory, narrowed to one layer of its first level.
    ///
    /// A layer that it does not have is an error when the graph is compiled.
    #[must_use]
    pub fn layer(&self, layer: usize) -> TextureSlot<F, D2> {
        let [width, height, count] = self.layout.sides;
        let (dimension, sides) = (Dimension::D2, [width, height, 1]);
        let layout = TextureLayout { dimension, sides, levels: 1, ..self.layout };
        let texels = match layer < count as usize {
            true => self.texels.slice(layer * layout.len()..),
            false => self.texels.flawed(Flaw::Layer { layer, count: count as usize }),
        };
        TextureSlot::new(texels.slice(..layout.len()), layout)
    }
}

impl Arguments {
    pub fn texture<F: TexelFormat, D>(&mut self, texture: TextureSlot<F, D>) {
        self.slot(texture.texels);
        self.values.extend(texture.layout.sides.into_iter().chain([texture.layout.levels]));
        self.textures.push(texture.layout);
    }
}

impl<F: TexelFormat, D> Clone for TextureSlot<F, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: TexelFormat, D> Copy for TextureSlot<F, D> {}

impl<F: TexelFormat, D> PartialEq for TextureSlot<F, D> {
    fn eq(&self, other: &Self) -> bool {
        self.texels == other.texels
    }
}

impl<F: TexelFormat, D> Eq for TextureSlot<F, D> {}

impl<F: TexelFormat, D> fmt::Debug for TextureSlot<F, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TextureSlot<{:?}>({}, {})", F::FORMAT, self.layout, self.texels.erased())
    }
}

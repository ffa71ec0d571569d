//! Textures on the host: what a kernel names, and the arithmetic that the CPU executor shares.
//!
//! A texture has at least one texel, and exactly as many as its shape asks for.

pub(crate) mod channels;
mod dimensions;
pub mod formats;
pub(crate) mod layout;
pub(crate) mod sampling;
mod shape;
mod texel;

pub use dimensions::{D2, D2Array, D3, TextureDimension};
pub use formats::TexelFormat;
pub use kernelgraph_abi::texture::Sampler;
pub use shape::TextureShape;
pub use texel::Texel;

use bytemuck::Zeroable;
use channels::Lanes;
use kernelgraph_abi::texture::Dimension;
use layout::TextureLayout;
use std::{fmt, marker::PhantomData};

/// Texels of the format `F`, in two dimensions, in three, or in layers.
///
/// A kernel loads and samples a `&Texture`, and stores into a `&mut Texture`. Its struct takes a
/// [`TextureSlot`](crate::texture::TextureSlot) for either. On the host a texture owns its texels,
/// so the same code can be called there.
///
/// ```
/// use kernelgraph::{prelude::*, texture::*};
///
/// let ramp: Texture<R8Unorm> = Texture::new([2, 1], vec![0, 255]);
/// assert_eq!(ramp.load([1, 0]), 1.0);
/// assert_eq!(ramp.sample(vec2(0.5, 0.5), Sampler::LinearClamp), 0.5);
/// ```
pub struct Texture<F: TexelFormat, D = D2> {
    texels: Vec<F::Texel>,
    layout: TextureLayout,
    dimension: PhantomData<D>,
}

/// For the host only.
impl<F: TexelFormat, D: TextureDimension> Texture<F, D> {
    /// Gives `texels` a shape. They run row after row, layer after layer and level after level.
    ///
    /// # Panics
    ///
    /// If no texture can have that shape, or it has another number of texels.
    #[must_use]
    #[track_caller]
    pub fn new(shape: impl Into<TextureShape<D>>, texels: Vec<F::Texel>) -> Self {
        let layout = shape.into().layout(F::FORMAT).unwrap_or_else(|why| panic!("{why}"));
        let len = texels.len();
        assert!(layout.len() == len, "a texture of {layout} does not fit {len} texels");
        Self { texels, layout, dimension: PhantomData }
    }

    /// Its texels, in the order that [`Texture::new`] takes.
    #[must_use]
    pub fn into_vec(self) -> Vec<F::Texel> {
        self.texels
    }
}

/// For kernels and the host. What names no level is about level 0, the largest.
impl<F: TexelFormat, D: TextureDimension> Texture<F, D> {
    /// Its width, its height, and then its depth or its layers if it has those.
    #[must_use]
    pub fn shape(&self) -> D::Index {
        self.level_shape(0)
    }

    /// How many mip levels it has.
    #[must_use]
    pub fn level_count(&self) -> usize {
        self.layout.levels as usize
    }

    /// The shape of one level.
    ///
    /// # Panics
    ///
    /// If it has no such level.
    #[must_use]
    #[track_caller]
    pub fn level_shape(&self, level: usize) -> D::Index {
        let count = self.level_count();
        assert!(
            level < count,
            "level out of bounds: the texture has {count} but the level is {level}"
        );
        D::index_of_axes(self.layout.level_sides(level as u32).map(|side| side as usize))
    }

    /// The texel at an index.
    ///
    /// # Panics
    ///
    /// If the index is out of range on any axis.
    #[must_use]
    #[track_caller]
    pub fn load(&self, at: D::Index) -> F::Value {
        self.load_level(at, 0)
    }

    /// The texel at an index of one level.
    ///
    /// # Panics
    ///
    /// If the level or the index is out of range.
    #[must_use]
    #[track_caller]
    pub fn load_level(&self, at: D::Index, level: usize) -> F::Value {
        value_of::<F>(self.lanes(self.checked(at, level), level as u32))
    }

    /// The texel at an index or, past an edge, the nearest one.
    #[must_use]
    pub fn clamped(&self, at: D::Offset) -> F::Value {
        self.load_near(at, |index, side| index.clamp(0, side - 1))
    }

    /// The texel at an index, as if the texture repeated along every axis.
    #[must_use]
    pub fn wrapped(&self, at: D::Offset) -> F::Value {
        self.load_near(at, i64::rem_euclid)
    }

    /// The value at a point. Each coordinate runs from 0 at one edge to 1 at the other, so the
    /// first of `n` texels has its centre at `0.5 / n`.
    ///
    /// # Panics
    ///
    /// If the point's layer is out of range, or a linear sampler is used on integers.
    #[must_use]
    #[track_caller]
    pub fn sample(&self, at: D::Point, sampler: Sampler) -> F::Value {
        self.sample_level(at, sampler, 0.0)
    }

    /// As [`Texture::sample`], at a level that is kept within those that it has. Between two levels,
    /// a nearest sampler takes the nearer and a linear one blends both.
    ///
    /// # Panics
    ///
    /// As [`Texture::sample`].
    #[must_use]
    #[track_caller]
    pub fn sample_level(&self, at: D::Point, sampler: Sampler, level: f32) -> F::Value {
        let ((point, layer), count) = (D::axes_of_point(at), self.layout.sides[2] as usize);
        assert!(
            layer < count,
            "layer out of bounds: the texture has {count} but the layer is {layer}"
        );
        let holds_floats = F::FORMAT.channel().in_kernel().is_float();
        assert!(holds_floats || !sampler.is_linear(), "integers cannot be filtered");
        let third = if D::DIMENSION == Dimension::D3 { point[2].to_bits() } else { layer as u32 };
        let at = [point[0].to_bits(), point[1].to_bits(), third];
        let of_level =
            |level| sampling::sample(&self.layout, at, level, sampler, &|at| self.lanes(at, level));

        let last = self.layout.levels - 1;
        let lower = (if sampler.is_linear() { level } else { level + 0.5 } as u32).min(last);
        let (lanes, share) = (of_level(lower), level - lower as f32);
        if sampler.is_linear() && lower < last && share > 0.0 {
            value_of::<F>(sampling::mix(lanes, of_level(lower + 1), share))
        } else {
            value_of::<F>(lanes)
        }
    }

    /// Sets the texel at an index to the nearest value that its format holds.
    ///
    /// # Panics
    ///
    /// If the index is out of range on any axis.
    #[track_caller]
    pub fn store(&mut self, at: D::Index, value: F::Value) {
        let index = self.layout.index(self.checked(at, 0), 0);
        let bytes = bytemuck::bytes_of_mut(&mut self.texels[index]);
        channels::encode_bytes(F::FORMAT, bytemuck::bytes_of(&value), bytes);
    }

    #[track_caller]
    fn checked(&self, at: D::Index, level: usize) -> [u32; 3] {
        let shape = self.level_shape(level);
        let (axes, sides) = (D::axes_of_index(at), self.layout.level_sides(level as u32));
        let is_inside = axes.into_iter().zip(sides).all(|(index, side)| index < side as usize);
        assert!(is_inside, "index out of bounds: the shape is {shape:?} but the index is {at:?}");
        axes.map(|index| index as u32)
    }

    fn load_near(&self, at: D::Offset, bring_in: fn(i64, i64) -> i64) -> F::Value {
        let (at, sides) = (D::axes_of_offset(at), self.layout.sides);
        let at = [0, 1, 2].map(|axis| bring_in(at[axis].into(), sides[axis].into()) as u32);
        value_of::<F>(self.lanes(at, 0))
    }

    fn lanes(&self, at: [u32; 3], level: u32) -> Lanes {
        let texel = &self.texels[self.layout.index(at, level)];
        channels::decode_bytes(F::FORMAT, bytemuck::bytes_of(texel))
    }
}

fn value_of<F: TexelFormat>(lanes: Lanes) -> F::Value {
    let mut value = F::Value::zeroed();
    let bytes = bytemuck::bytes_of_mut(&mut value);
    bytes.copy_from_slice(&bytemuck::bytes_of(&lanes)[..bytes.len()]);
    value
}

impl<F: TexelFormat, D> fmt::Debug for Texture<F, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture<{:?}>({})", F::FORMAT, self.layout)
    }
}

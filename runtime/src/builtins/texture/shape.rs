//! A shape as the user asked for it, which may be one that no texture can have.

use super::dimensions::{D2, D2Array, D3, TextureDimension};
use super::layout::TextureLayout;
use kernelgraph_abi::texture::TextureFormat;
use std::marker::PhantomData;

/// A system that overcommits would grant more, and end the process when it is touched.
const MOST_BYTES: u128 = 1 << 40;

/// The sides of a texture, and its mip levels.
///
/// `[width, height]` converts into one of a single level, and so do `[width, height, depth]` and
/// `[width, height, layers]`.
#[derive(Clone, Copy, Debug)]
pub struct TextureShape<D = D2> {
    sides: [i128; 3],
    levels: usize,
    dimension: PhantomData<D>,
}

impl<D: TextureDimension> TextureShape<D> {
    /// With so many levels, each half as large as the one before, rounded down to no less than 1.
    /// All levels of an array have the same layers.
    pub fn with_levels(sides: impl Into<Self>, levels: usize) -> Self {
        Self { levels, ..sides.into() }
    }

    pub(crate) fn of<I: TryInto<i128>>(sides: impl IntoIterator<Item = I>) -> Self {
        let mut sides = sides.into_iter().map(|side| side.try_into().unwrap_or(i128::MAX));
        Self {
            sides: [(); 3].map(|()| sides.next().unwrap_or(1)),
            levels: 1,
            dimension: PhantomData,
        }
    }

    /// Says why not, if no device could hold such a texture.
    pub(crate) fn layout(&self, format: TextureFormat) -> Result<TextureLayout, String> {
        if let Some(side) = self.sides.iter().find(|side| !(1..=i32::MAX.into()).contains(*side)) {
            return Err(format!("a texture cannot have a side of {side}"));
        }
        let sides = self.sides.map(|side| side as u32);
        let layout = TextureLayout { format, dimension: D::DIMENSION, sides, levels: 1 };
        let (levels, most) = (self.levels, layout.most_levels());
        if !(1..=most as usize).contains(&levels) {
            return Err(format!("a texture of {layout} can have 1 to {most} levels, not {levels}"));
        }
        let bytes = sides.map(u128::from).iter().product::<u128>() * format.texel_bytes() as u128;
        if bytes > MOST_BYTES || bytes * levels as u128 > isize::MAX as u128 {
            return Err(format!("a texture of {layout} takes {bytes} bytes, which is too many"));
        }
        Ok(TextureLayout { levels: levels as u32, ..layout })
    }
}

macro_rules! shape_from_sides {
    ($($dimension:ty: $axes:literal),*) => {$(
        impl<I: TryInto<i128>> From<[I; $axes]> for TextureShape<$dimension> {
            fn from(sides: [I; $axes]) -> Self {
                Self::of(sides)
            }
        }
    )*};
}

shape_from_sides!(D2: 2, D2Array: 3, D3: 3);

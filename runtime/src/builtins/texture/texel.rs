//! The one texel that belongs to a thread.

use super::dimensions::{D2, TextureDimension};
use super::formats::TexelFormat;

/// A thread's own texel of a texture: `#[each] t: &Texel<F>` or `#[each] t: &mut Texel<F>`.
///
/// The kernel's struct takes a [`TextureSlot`](crate::texture::TextureSlot) of one level for it, and
/// [`Graph::map`](crate::Graph::map) runs a thread for each texel of that.
///
/// ```
/// use kernelgraph::{prelude::*, texture::*};
///
/// #[kernel]
/// fn ramp(#[each] out: &mut Texel<R32Float>) {
///     out.store(out.center().x);
/// }
///
/// fn main() -> kernelgraph::Result<()> {
///     let g = Graph::new(&Device::cpu());
///     let out = g.scratch_texture([2, 1]);
///     g.map(Ramp { out });
///     let texels = g.read_texture(out);
///     assert_eq!(g.run()?[texels], [0.25, 0.75]);
///     Ok(())
/// }
/// ```
pub struct Texel<F: TexelFormat, D: TextureDimension = D2> {
    shape: D::Index,
    position: D::Index,
    value: F::Value,
}

/// For the host only.
impl<F: TexelFormat, D: TextureDimension> Texel<F, D> {
    /// The texel at `position` of a texture of this shape, with which the host can call a kernel.
    #[must_use]
    pub fn new(shape: D::Index, position: D::Index, value: F::Value) -> Self {
        Self { shape, position, value }
    }
}

/// For kernels and the host.
impl<F: TexelFormat, D: TextureDimension> Texel<F, D> {
    /// The shape of its texture.
    #[must_use]
    pub fn shape(&self) -> D::Index {
        self.shape
    }

    /// Its index in its texture.
    #[must_use]
    pub fn position(&self) -> D::Index {
        self.position
    }

    /// Its centre, as a point for [`Texture::sample`](crate::texture::Texture::sample). A GPU may be
    /// off by 3 ulp.
    #[must_use]
    pub fn center(&self) -> D::Point {
        let (at, sides) = (D::axes_of_index(self.position), D::axes_of_index(self.shape));
        D::point_of_axes([0, 1, 2].map(|axis| (at[axis] as f32 + 0.5) / sides[axis] as f32), at[2])
    }

    /// What it holds. After a [`store`](Texel::store), that is the value as it was given, unrounded.
    #[must_use]
    pub fn load(&self) -> F::Value {
        self.value
    }

    /// Sets it. The texture gets the nearest value that its format holds.
    pub fn store(&mut self, value: F::Value) {
        self.value = value;
    }
}

impl<F: TexelFormat, D: TextureDimension> std::fmt::Debug for Texel<F, D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Texel({:?} at {:?} of {:?})", self.value, self.position, self.shape)
    }
}

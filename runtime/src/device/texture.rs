//! Textures that outlive graphs.

use super::Device;
use crate::builtins::texture::layout::TextureLayout;
use crate::builtins::texture::{D2, TexelFormat, TextureDimension, TextureShape};
use crate::error::{Problem, Result};
use crate::exec::{Lifetime, Storage, gpu};
use std::{fmt, marker::PhantomData};

/// A texture on a device that outlives graphs, from [`Device::upload_texture`] or
/// [`Device::zeros_texture`].
///
/// [`Graph::import_texture`](crate::Graph::import_texture) lets kernels use it in place. A clone is
/// the same memory.
///
/// ```
/// use kernelgraph::{prelude::*, texture::*};
///
/// let device = Device::new()?;
/// let image: TextureBuffer<R8Unorm> = device.zeros_texture([3, 1])?;
/// image.write(&[1, 2, 3])?;
/// assert_eq!(image.to_vec()?, [1, 2, 3]);
/// # Ok::<(), kernelgraph::Error>(())
/// ```
pub struct TextureBuffer<F, D = D2> {
    pub(crate) device: Device,
    pub(crate) storage: Storage,
    pub(crate) layout: TextureLayout,
    texels: PhantomData<fn() -> (F, D)>,
}

/// Textures.
impl Device {
    /// A texture that holds a copy of `texels`: row after row, layer after layer and level after
    /// level.
    ///
    /// # Errors
    ///
    /// If the device can have no texture of that shape, if the shape has another number of texels,
    /// or if the device is lost.
    pub fn upload_texture<F: TexelFormat, D: TextureDimension>(
        &self,
        shape: impl Into<TextureShape<D>>,
        texels: &[F::Texel],
    ) -> Result<TextureBuffer<F, D>> {
        let texture = self.zeros_texture(shape)?;
        texture.write(texels)?;
        Ok(texture)
    }

    /// A texture of zeroed texels.
    ///
    /// # Errors
    ///
    /// If the device can have no texture of that shape, or is lost.
    pub fn zeros_texture<F: TexelFormat, D: TextureDimension>(
        &self,
        shape: impl Into<TextureShape<D>>,
    ) -> Result<TextureBuffer<F, D>> {
        let layout = self.texture_layout::<F, D>(shape.into())?;
        let storage = self.executor().texture(layout, Lifetime::Lasting)?;
        Ok(TextureBuffer { device: self.clone(), storage, layout, texels: PhantomData })
    }

    pub(crate) fn texture_layout<F: TexelFormat, D: TextureDimension>(
        &self,
        shape: TextureShape<D>,
    ) -> Result<TextureLayout, Problem> {
        let layout = shape.layout(F::FORMAT).map_err(Problem::BadTextureShape)?;
        self.capabilities().check_texture(&layout).map(|()| layout)
    }
}

impl<F: TexelFormat, D: TextureDimension> TextureBuffer<F, D> {
    /// Wraps an application's texture, with no copy.
    ///
    /// Its usage needs only what is done with it: `TEXTURE_BINDING` to load and sample,
    /// `STORAGE_BINDING` to store, and `COPY_SRC` and `COPY_DST` for copies out and in. Compiling a
    /// graph names any that it lacks.
    ///
    /// # Errors
    ///
    /// If it belongs to another device, is multisampled, or has another format or dimension.
    pub fn from_wgpu(device: &Device, texture: wgpu::Texture) -> Result<Self> {
        let gpu = device.executor().as_gpu().ok_or(Problem::NotWgpu)?;
        let wgpu::Extent3d { width, height, depth_or_array_layers: depth } = texture.size();
        let layout = TextureLayout {
            format: F::FORMAT,
            dimension: D::DIMENSION,
            sides: [width, height, depth],
            levels: texture.mip_level_count(),
        };
        let storage = Storage::Gpu(gpu::GpuStorage::wrap_texture(gpu, texture, layout)?);
        // wgpu has taken this shape, but the host must be able to count its bytes too.
        let shape =
            TextureShape::with_levels(TextureShape::of(layout.sides), layout.levels as usize);
        device.texture_layout::<F, D>(shape)?;
        Ok(Self { device: device.clone(), storage, layout, texels: PhantomData })
    }

    /// The wgpu texture itself, unless this is on the CPU executor.
    ///
    /// One that this crate made can be sampled and copied. Where its format allows, it can also be a
    /// storage texture and, unless it is 3D, a render target.
    pub fn as_wgpu(&self) -> Option<&wgpu::Texture> {
        match &self.storage {
            Storage::Gpu(storage) => storage.texture().map(|texture| texture.as_wgpu()),
            Storage::Cpu(_) => None,
        }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The width and the height of its first level, and then its depth or its layers if it has those.
    pub fn shape(&self) -> D::Index {
        D::index_of_axes(self.layout.sides.map(|side| side as usize))
    }

    /// How many mip levels it has.
    pub fn level_count(&self) -> usize {
        self.layout.levels as usize
    }

    /// Replaces all its texels, after everything that was submitted earlier.
    ///
    /// # Errors
    ///
    /// If it has another number of them, or the device is lost.
    pub fn write(&self, texels: &[F::Texel]) -> Result<()> {
        Problem::expect_texels(texels.len(), &self.layout)?;
        Ok(self.storage.write(bytemuck::cast_slice(texels), false)?)
    }
}

impl<F, D> Clone for TextureBuffer<F, D> {
    fn clone(&self) -> Self {
        Self { device: self.device.clone(), storage: self.storage.clone(), ..*self }
    }
}

impl<F, D> fmt::Debug for TextureBuffer<F, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TextureBuffer<{:?}>({} on {})", self.layout.format, self.layout, self.device)
    }
}

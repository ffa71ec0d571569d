//! A texture on the device, and the parts of it that are bound and copied.

use crate::builtins::texture::formats::in_wgpu;
use crate::builtins::texture::layout::{Layers, TextureLayout};
use crate::error::Problem;
use crate::exec::Lifetime;
use crate::exec::gpu::Gpu;
use crate::exec::gpu::buffers::Purpose;
use crate::exec::gpu::shader::view_dimension;
use crate::exec::pool::Lease;
use kernelgraph_abi::texture::{Dimension, Edge};
use std::ops::Range;
use wgpu::TextureUsages as Usage;

pub(crate) struct GpuTexture {
    lease: Lease<wgpu::Texture, Purpose>,
    pub layout: TextureLayout,
}

/// Whole layers of a texture, from each of a run of levels. There is at least one.
#[derive(Clone)]
pub(crate) struct TexturePart {
    pub texture: wgpu::Texture,
    pub texel_bytes: usize,
    pub levels: Vec<Layers>,
}

/// What a view is made from. It is only made if a bind group needs it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ViewRecipe {
    texture: wgpu::Texture,
    dimension: Dimension,
    levels: Range<u32>,
    layers: Range<u32>,
}

/// Describes a 2D texture of one texel. wgpu 30 and 31 have different fields there, so code that
/// should build on either can start from this.
///
/// ```
/// use kernelgraph::{texture::wgpu_descriptor, wgpu};
///
/// let descriptor = wgpu::TextureDescriptor {
///     size: wgpu::Extent3d { width: 640, height: 480, depth_or_array_layers: 1 },
///     ..wgpu_descriptor(wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::STORAGE_BINDING)
/// };
/// assert_eq!(descriptor.array_layer_count(), 1);
/// ```
pub fn wgpu_descriptor(
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        #[cfg(not(feature = "wgpu-30"))]
        texture_binding_view_dimension: None,
    }
}

impl GpuTexture {
    pub fn new(gpu: &Gpu, layout: TextureLayout, lifetime: Lifetime) -> Result<Self, Problem> {
        gpu.check_alive()?;
        let (format, [width, height, depth]) = (in_wgpu(layout.format), layout.sides);
        let mut wanted = Usage::TEXTURE_BINDING | Usage::STORAGE_BINDING;
        wanted |= Usage::COPY_SRC | Usage::COPY_DST;
        if lifetime == Lifetime::Lasting && layout.dimension != Dimension::D3 {
            wanted |= Usage::RENDER_ATTACHMENT;
        }
        let offered = format.guaranteed_format_features(gpu.capabilities.features).allowed_usages;
        let descriptor = wgpu::TextureDescriptor {
            label: Some("kernelgraph texture"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: depth },
            mip_level_count: layout.levels,
            dimension: view_dimension(layout.dimension).compatible_texture_dimension(),
            ..wgpu_descriptor(format, wanted & offered)
        };
        let class @ (_, bytes) = (Purpose::Texture(layout), layout.bytes());
        let create = || {
            gpu.catching_with(Problem::OutOfMemory { bytes }, || {
                Ok(gpu.device.create_texture(&descriptor))
            })
        };
        let lease = match lifetime {
            Lifetime::Lasting => gpu.pool.lease_new(class, create)?,
            Lifetime::Recycled => gpu.pool.lease(class, create)?,
        };
        Ok(Self { lease, layout })
    }

    /// Takes an application's texture, which does not count as this device's memory. `layout` has
    /// its size, and the format and the dimension that it was said to have.
    pub fn wrap(gpu: &Gpu, texture: wgpu::Texture, layout: TextureLayout) -> Result<Self, Problem> {
        let refuse = |reason| Err(Problem::UnusableTexture { reason });
        let (wanted, dimension) = (layout.dimension, texture.dimension());
        if texture.format() != in_wgpu(layout.format) {
            return refuse(format!(
                "its format is {:?}, not {:?}",
                texture.format(),
                layout.format
            ));
        }
        if dimension != view_dimension(wanted).compatible_texture_dimension() {
            return refuse(format!("its dimension is {dimension:?}, not {wanted:?}"));
        }
        if wanted == Dimension::D2 && layout.sides[2] > 1 {
            return refuse(format!("it has {} layers, so it is a `D2Array`", layout.sides[2]));
        }
        if texture.sample_count() > 1 {
            return refuse("it is multisampled; resolve it into another first".to_owned());
        }
        let probed = gpu.probe_owner(|encoder| {
            let state = wgpu::TextureUses::RESOURCE;
            let transition = wgpu::TextureTransition { texture: &texture, selector: None, state };
            encoder.transition_resources(std::iter::empty(), [transition].into_iter());
        });
        match probed {
            Err(Problem::Backend(cause)) => {
                refuse(format!("it belongs to another device, or is invalid; {cause}"))
            }
            Err(problem) => Err(problem),
            Ok(()) => Ok(Self { lease: gpu.pool.adopt((Purpose::Exported, 0), texture), layout }),
        }
    }

    pub fn as_wgpu(&self) -> &wgpu::Texture {
        &self.lease
    }

    /// The layers that hold any of `bytes`.
    pub fn part(&self, bytes: &Range<usize>) -> TexturePart {
        let (texel_bytes, levels) =
            (self.layout.format.texel_bytes(), self.layout.layers_of(bytes));
        TexturePart { texture: self.as_wgpu().clone(), texel_bytes, levels }
    }

    /// Replaces all of its texels.
    pub fn write(&self, gpu: &Gpu, mut bytes: &[u8]) -> Result<(), Problem> {
        let whole = self.part(&(0..bytes.len()));
        whole.require(Usage::COPY_DST, "it")?;
        let _turn = gpu.turn();
        gpu.catching(|| {
            for layers in &whole.levels {
                let row_bytes = whole.row_bytes(layers);
                let level = bytes.split_off(..row_bytes * layers.row_count());
                let rows = wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(row_bytes as u32),
                    rows_per_image: Some(layers.height),
                };
                let level = level.expect("there are bytes for every level");
                gpu.queue.write_texture(whole.origin(layers), level, rows, extent(layers));
            }
            // wgpu holds a copy of the texels until then.
            gpu.submit([]).map(drop)
        })
    }
}

impl TexturePart {
    pub fn row_bytes(&self, layers: &Layers) -> usize {
        layers.width as usize * self.texel_bytes
    }

    pub fn origin(&self, layers: &Layers) -> wgpu::TexelCopyTextureInfo<'_> {
        wgpu::TexelCopyTextureInfo {
            texture: &self.texture,
            mip_level: layers.level,
            origin: wgpu::Origin3d { x: 0, y: 0, z: layers.range.start },
            aspect: wgpu::TextureAspect::All,
        }
    }

    /// Only an application's texture can lack a usage. `subject` is how the message names it.
    pub fn require(&self, usage: Usage, subject: &str) -> Result<(), Problem> {
        match (usage - self.texture.usage()).iter_names().next() {
            Some((usage, _)) => Err(Problem::MissingUsage { subject: subject.to_owned(), usage }),
            None => Ok(()),
        }
    }

    /// It has the same layers of every level, and all of them if it is 3D.
    pub fn view(&self, dimension: Dimension) -> ViewRecipe {
        let Layers { level, range, .. } = &self.levels[0];
        let layers = if dimension == Dimension::D3 { 0..1 } else { range.clone() };
        let levels = *level..level + self.levels.len() as u32;
        ViewRecipe { texture: self.texture.clone(), dimension, levels, layers }
    }
}

pub(super) fn extent(layers: &Layers) -> wgpu::Extent3d {
    let Layers { width, height, ref range, .. } = *layers;
    wgpu::Extent3d { width, height, depth_or_array_layers: range.len() as u32 }
}

impl ViewRecipe {
    pub fn create(&self) -> wgpu::TextureView {
        self.texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(view_dimension(self.dimension)),
            base_mip_level: self.levels.start,
            mip_level_count: Some(self.levels.len() as u32),
            base_array_layer: self.layers.start,
            array_layer_count: Some(self.layers.len() as u32),
            ..Default::default()
        })
    }
}

impl Gpu {
    /// Shaders ask for whole levels, and blend those themselves.
    pub(in crate::exec::gpu) fn linear_sampler(&self, edge: Edge) -> &wgpu::Sampler {
        let mode = match edge {
            Edge::Clamp => wgpu::AddressMode::ClampToEdge,
            Edge::Repeat => wgpu::AddressMode::Repeat,
            Edge::Mirror => wgpu::AddressMode::MirrorRepeat,
        };
        self.samplers[edge as usize].get_or_init(|| {
            self.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("kernelgraph sampler"),
                address_mode_u: mode,
                address_mode_v: mode,
                address_mode_w: mode,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            })
        })
    }
}

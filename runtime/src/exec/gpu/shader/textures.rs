//! The bindings that a kernel's textures take, and whether a device has those.

use super::ParamCode;
use crate::builtins::texture::formats::in_wgpu;
use crate::error::Problem;
use crate::info::{KernelInfo, ParamKind, Shape};
use kernelgraph_abi::Scalar;
use kernelgraph_abi::texture::{Channel, Dimension, Edge, TextureBindings, TextureType};

/// One binding for a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureBinding {
    Read,
    Stored,
    /// A linear one.
    Sampler(Edge),
}

/// A parameter that is a texture.
#[derive(Clone, Copy)]
pub struct TextureParam {
    pub name: &'static str,
    /// Its place among the kernel's slots.
    pub slot: usize,
    pub ty: TextureType,
    pub bindings: TextureBindings,
}

pub fn texture_params(kernel: &KernelInfo) -> impl Iterator<Item = TextureParam> {
    let params = kernel.params.iter().zip(kernel.gpu.params);
    let slots = params.filter(|(param, _)| matches!(param.kind, ParamKind::Buffer { .. }));
    slots.enumerate().filter_map(|(slot, (param, code))| match (param.kind, *code) {
        (ParamKind::Buffer { shape: Shape::Texture(ty), .. }, ParamCode::Texture(bindings)) => {
            Some(TextureParam { name: param.name, slot, ty, bindings })
        }
        _ => None,
    })
}

impl TextureParam {
    /// In the order in which the shader declares them. Without a sampler, it blends texels itself.
    pub(super) fn bound(self, filters_floats: bool) -> impl Iterator<Item = TextureBinding> {
        let TextureBindings { is_read, is_stored, .. } = self.bindings;
        let can_filter = filters_floats || self.ty.format.channel() != Channel::F32;
        let edges = self.bindings.filtered_edges().filter(move |_| can_filter);
        let textures = [(is_read, TextureBinding::Read), (is_stored, TextureBinding::Stored)];
        let textures = textures.into_iter().filter_map(|(is_bound, it)| is_bound.then_some(it));
        textures.chain(edges.map(TextureBinding::Sampler))
    }

    pub(super) fn binding_types(
        self,
        filters_floats: bool,
    ) -> impl Iterator<Item = wgpu::BindingType> {
        let filterable =
            self.bound(filters_floats).any(|it| matches!(it, TextureBinding::Sampler(_)));
        let (format, view_dimension) = (self.ty.format, view_dimension(self.ty.dimension));
        self.bound(filters_floats).map(move |binding| match binding {
            TextureBinding::Read => wgpu::BindingType::Texture {
                sample_type: match format.channel().in_kernel() {
                    Scalar::U32 => wgpu::TextureSampleType::Uint,
                    Scalar::I32 => wgpu::TextureSampleType::Sint,
                    _ => wgpu::TextureSampleType::Float { filterable },
                },
                view_dimension,
                multisampled: false,
            },
            TextureBinding::Stored => wgpu::BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: in_wgpu(format.stored_as()),
                view_dimension,
            },
            TextureBinding::Sampler(_) => {
                wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)
            }
        })
    }
}

pub fn view_dimension(dimension: Dimension) -> wgpu::TextureViewDimension {
    match dimension {
        Dimension::D2 => wgpu::TextureViewDimension::D2,
        Dimension::D2Array => wgpu::TextureViewDimension::D2Array,
        Dimension::D3 => wgpu::TextureViewDimension::D3,
    }
}

/// Whether a GPU with these features and limits can bind the kernel's textures.
pub fn check_textures(
    kernel: &KernelInfo,
    features: wgpu::Features,
    limits: &wgpu::Limits,
) -> Result<(), Problem> {
    let (mut read, mut stored, mut samplers) = (0, 0, 0);
    for param in texture_params(kernel) {
        let offered = in_wgpu(param.ty.format.stored_as()).guaranteed_format_features(features);
        let can_store = offered.allowed_usages.contains(wgpu::TextureUsages::STORAGE_BINDING);
        if param.bindings.is_stored && !can_store {
            return Err(Problem::UnstorableFormat { param: param.name, format: param.ty.format });
        }
        for binding in param.bound(features.contains(wgpu::Features::FLOAT32_FILTERABLE)) {
            *match binding {
                TextureBinding::Read => &mut read,
                TextureBinding::Stored => &mut stored,
                TextureBinding::Sampler(_) => &mut samplers,
            } += 1_u32;
        }
    }
    let counts = [
        ("textures to read", read, limits.max_sampled_textures_per_shader_stage),
        ("textures to store into", stored, limits.max_storage_textures_per_shader_stage),
        ("linear samplers", samplers, limits.max_samplers_per_shader_stage),
    ];
    match counts.into_iter().find(|(_, needed, limit)| needed > limit) {
        Some((what, needed, limit)) => {
            Err(Problem::OverLimit { what, needed: needed.into(), limit: limit.into() })
        }
        None => Ok(()),
    }
}

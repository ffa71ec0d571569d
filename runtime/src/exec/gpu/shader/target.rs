//! What a kernel asks of a device, and what a device offers to a shader.

use super::{MatrixShape, ParamCode};
use crate::info::KernelInfo;
use kernelgraph_abi::launch::MOST_UNSPILLED_BYTES;

/// The traits of a device that shape a shader or its bindings.
#[derive(Clone, Debug)]
pub struct ShaderTarget {
    pub(super) immediate_bytes: u64,
    pub(super) uniform_bytes: u64,
    pub(super) binding_bytes: u64,
    pub(super) binding_alignment: u64,
    pub(super) dialect: Dialect,
    /// A workgroup with cooperative matrices must be a multiple of this many threads.
    pub(super) matrix_subgroup: u32,
    /// The driver may end a loop early without a word.
    pub(super) cuts_loops: bool,
    /// The driver takes seconds to compile a local of a few KiB.
    pub(super) slow_locals: bool,
    pub(super) storage_buffers: u32,
}

/// The choices that a device makes alike for all shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Dialect {
    /// Memory must be an array of scalars if single lanes are stored or matrices lie in it.
    ///
    /// WGSL lets a store to one lane disturb the others, Direct3D's FXC refuses one at a run-time
    /// index, and Metal's matrices take no pointer to a vector. Only Vulkan is free of all three.
    pub scalar_cells: bool,
    pub float_atomics: bool,
    /// It filters textures of `f32`.
    pub filters_floats: bool,
    /// `fma` is known to round only once. Elsewhere shaders do without it.
    pub fuses: bool,
    /// The same, for rounding to the nearest `f16`.
    pub rounds_halves: bool,
    pub int16: bool,
    pub int64: bool,
    pub subgroups: bool,
}

impl Dialect {
    fn new(info: &wgpu::AdapterInfo, features: wgpu::Features) -> Self {
        // NVIDIA's driver is tested for both roundings. Metal's specification promises the first.
        let is_nvidia = info.backend == wgpu::Backend::Vulkan && info.driver == "NVIDIA";
        Self {
            scalar_cells: info.backend != wgpu::Backend::Vulkan,
            float_atomics: features.contains(wgpu::Features::SHADER_FLOAT32_ATOMIC),
            filters_floats: features.contains(wgpu::Features::FLOAT32_FILTERABLE),
            fuses: is_nvidia || info.backend == wgpu::Backend::Metal,
            rounds_halves: is_nvidia,
            int16: features.contains(wgpu::Features::SHADER_I16),
            int64: features.contains(wgpu::Features::SHADER_INT64),
            subgroups: features.contains(wgpu::Features::SUBGROUP),
        }
    }
}

impl ShaderTarget {
    pub fn new(info: &wgpu::AdapterInfo, features: wgpu::Features, limits: &wgpu::Limits) -> Self {
        let immediates = features.contains(wgpu::Features::IMMEDIATES);
        Self {
            immediate_bytes: if immediates { limits.max_immediate_size.into() } else { 0 },
            uniform_bytes: limits.max_uniform_buffer_binding_size,
            // Shaders count bytes in 32 bits.
            binding_bytes: limits.max_storage_buffer_binding_size.min(u32::MAX.into()) & !3,
            binding_alignment: limits.min_storage_buffer_offset_alignment.max(16).into(),
            dialect: Dialect::new(info, features),
            matrix_subgroup: match info.backend {
                // Only Apple's GPUs have them there. wgpu gives the range for all of Metal.
                wgpu::Backend::Metal => 32,
                _ => info.subgroup_max_size.max(1),
            },
            // Which releases of Mesa have the limit is not documented, so all are watched.
            cuts_loops: info.name.contains("llvmpipe"),
            slow_locals: info.name.contains("llvmpipe"),
            storage_buffers: limits.max_storage_buffers_per_shader_stage,
        }
    }
}

/// What a device must have to run a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Needs {
    pub features: wgpu::Features,
    pub matrices: &'static [MatrixShape],
    pub workgroup_bytes: u64,
    /// The report buffer always counts, so that every build accepts the same kernels.
    pub storage_buffers: u32,
    /// How many of those can share one binding.
    pub bundled: u32,
    /// The size of the binding that holds its tables.
    pub table_bytes: u64,
    /// What the large locals of one thread take, if they have to lie in a buffer. Otherwise zero.
    pub spill_bytes: u64,
}

impl Needs {
    /// Lets it do without a buffer parameter whose slot is empty, if that is optional.
    pub fn leave_out(&mut self, empty: &ParamCode) {
        if let ParamCode::Buffer { can_be_absent: true, can_bundle, .. } = *empty {
            self.storage_buffers -= 1;
            self.bundled -= u32::from(can_bundle);
        }
    }
}

pub fn needs(kernel: &KernelInfo) -> Needs {
    let buffers = kernel.gpu.params.iter().filter(|code| matches!(code, ParamCode::Buffer { .. }));
    let must_spill = kernel.gpu.spill_bytes > MOST_UNSPILLED_BYTES;
    let can_bundle = |code: &&ParamCode| matches!(code, ParamCode::Buffer { can_bundle: true, .. });
    Needs {
        bundled: kernel.gpu.params.iter().filter(can_bundle).count() as u32,
        features: kernel.gpu.features,
        matrices: kernel.gpu.matrices,
        workgroup_bytes: kernel.gpu.workgroup_bytes,
        table_bytes: kernel.gpu.tables.len() as u64,
        spill_bytes: if must_spill { kernel.gpu.spill_bytes } else { 0 },
        storage_buffers: buffers.count() as u32
            + u32::from(!kernel.gpu.tables.is_empty())
            + u32::from(must_spill)
            + 1,
    }
}

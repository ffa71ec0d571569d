//! What a device can do, and whether a kernel keeps within that.

use crate::builtins::texture::layout::TextureLayout;
use crate::error::Problem;
use crate::exec::gpu::shader;
use crate::info::{Dimension, KernelInfo, Shape};
use crate::recording::{Argument, DeviceLimits, Dispatch, Kernel};
use kernelgraph_abi::launch::MOST_UNSPILLED_BYTES;
use std::ops::RangeInclusive;
use wgpu::Features;

/// Every optional feature that a kernel or the runtime can use.
pub(crate) const USEFUL_FEATURES: Features = Features::SHADER_F16
    .union(Features::SHADER_I16)
    .union(Features::SHADER_F64)
    .union(Features::SHADER_INT64)
    .union(Features::SHADER_INT64_ATOMIC_MIN_MAX)
    .union(Features::SHADER_INT64_ATOMIC_ALL_OPS)
    .union(Features::SHADER_FLOAT32_ATOMIC)
    .union(Features::FLOAT32_FILTERABLE)
    .union(Features::BGRA8UNORM_STORAGE)
    .union(Features::SUBGROUP)
    .union(Features::EXPERIMENTAL_COOPERATIVE_MATRIX)
    .union(Features::IMMEDIATES)
    .union(Features::PASSTHROUGH_SHADERS)
    .union(Features::PIPELINE_CACHE)
    .union(Features::TIMESTAMP_QUERY)
    .union(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

/// What runs a device's kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A wgpu adapter with hardware behind it.
    Gpu,
    /// A wgpu adapter that runs shaders on the CPU, such as Mesa's lavapipe.
    SoftwareGpu,
    /// The CPU executor.
    Cpu,
    /// The CPU executor, watching for races.
    Sanitizer,
}

/// What a device offers, for choosing between kernels. The CPU executor states its own in wgpu's
/// terms.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capabilities {
    /// The adapter's name, or the executor's.
    pub name: String,
    /// What runs the kernels.
    pub kind: DeviceKind,
    /// The optional features, such as `SHADER_F16` and `SHADER_INT64`.
    pub features: Features,
    /// The limits, such as the sizes of a workgroup and of a binding.
    pub limits: wgpu::Limits,
    /// The sizes that a subgroup may have, unless the device has no subgroup operations.
    pub subgroup_sizes: Option<RangeInclusive<u32>>,
    /// The shapes of the cooperative matrices that it multiplies.
    pub cooperative_matrices: Vec<wgpu::CooperativeMatrixProperties>,
    /// Those of the limits that graphs are checked against.
    pub(crate) graph_limits: DeviceLimits,
    /// A guess at how many workgroups it runs without their taking turns. wgpu does not say.
    #[cfg_attr(not(feature = "algo"), allow(dead_code))]
    pub(crate) cores: usize,
    /// It is known to start workgroups in the order of their indices. Nothing promises that, so only
    /// speed may rest on it.
    #[cfg_attr(not(feature = "algo"), allow(dead_code))]
    pub(crate) starts_in_order: bool,
}

impl Capabilities {
    /// Whether the device has the features, the workgroup memory and the bindings that `K` needs.
    ///
    /// It counts every optional buffer, and no shared memory whose length is a `#[spec]`.
    pub fn supports<K: Kernel>(&self) -> bool {
        self.check_needs(shader::needs(K::info())).is_ok()
            && self.check_bound_textures(K::info()).is_ok()
    }

    pub(crate) fn has_float_atomics(&self) -> bool {
        self.features.contains(Features::SHADER_FLOAT32_ATOMIC)
    }

    pub(crate) fn check(&self, dispatch: &Dispatch) -> Result<(), Problem> {
        let mut needs = shader::needs(dispatch.info);
        for (argument, code) in dispatch.arguments().zip(dispatch.info.gpu.params) {
            if matches!(argument, Argument::Slot { slot, .. } if slot.len == 0) {
                needs.leave_out(code);
            }
        }
        self.check_needs(needs)?;
        self.check_sized_shared(dispatch)?;
        if !dispatch.arguments.textures.is_empty() {
            self.check_bound_textures(dispatch.info)?;
        }
        let limit = self.graph_limits.binding_bytes;
        match dispatch.bindings().find(|it| {
            matches!(it.shape, Shape::Slice | Shape::Single) && it.slot.bytes().len() as u64 > limit
        }) {
            Some(it) => Err(Problem::BindingTooLarge {
                param: it.name,
                bytes: it.slot.bytes().len() as u64,
                limit,
            }),
            None => Ok(()),
        }
    }

    /// Whether the device can have a texture of that shape.
    pub(crate) fn check_texture(&self, &layout: &TextureLayout) -> Result<(), Problem> {
        let (limits, [width, height, depth]) = (&self.limits, layout.sides);
        let (side, most_side) = match layout.dimension {
            Dimension::D3 => (width.max(height).max(depth), limits.max_texture_dimension_3d),
            _ => (width.max(height), limits.max_texture_dimension_2d),
        };
        let (what, limit) = match layout.dimension {
            _ if side > most_side => ("texels a side", most_side),
            Dimension::D2Array if depth > limits.max_texture_array_layers => {
                ("layers", limits.max_texture_array_layers)
            }
            _ => return Ok(()),
        };
        Err(Problem::TextureTooLarge { layout, what, limit })
    }

    fn check_bound_textures(&self, kernel: &KernelInfo) -> Result<(), Problem> {
        match self.kind {
            DeviceKind::Gpu | DeviceKind::SoftwareGpu => {
                shader::check_textures(kernel, self.features, &self.limits)
            }
            DeviceKind::Cpu | DeviceKind::Sanitizer => Ok(()),
        }
    }

    fn check_sized_shared(&self, dispatch: &Dispatch) -> Result<(), Problem> {
        let (code, what) = (&dispatch.info.gpu, "bytes of workgroup memory");
        let (mut needed, mut limit) = (code.workgroup_bytes, self.graph_limits.shared_bytes.into());
        for memory in code.sized_shared {
            let len: u64 =
                memory.len.iter().map(|&factor| dispatch.extent(factor) as u64).product();
            needed =
                needed.saturating_add((len * memory.element_bytes).max(1).next_multiple_of(16));
            if len > memory.most.into() {
                limit = u64::min(limit, u64::from(memory.most) * memory.element_bytes);
            }
        }
        if needed > limit { Err(Problem::OverLimit { what, needed, limit }) } else { Ok(()) }
    }

    fn check_needs(&self, needs: shader::Needs) -> Result<(), Problem> {
        let limits = &self.graph_limits;
        let missing = needs.features - self.features;
        if !missing.is_empty() {
            let names: Vec<_> = missing.iter_names().map(|(name, _)| name).collect();
            return Err(Problem::MissingFeatures { features: names.join(" and ") });
        }
        if let Some(shape) =
            needs.matrices.iter().find(|shape| !shape.is_among(&self.cooperative_matrices))
        {
            let features = format!("EXPERIMENTAL_COOPERATIVE_MATRIX for {shape}");
            return Err(Problem::MissingFeatures { features });
        }
        let within = |what, needed, limit: u32| {
            let limit = u64::from(limit);
            if needed > limit { Err(Problem::OverLimit { what, needed, limit }) } else { Ok(()) }
        };
        within("bytes of workgroup memory", needs.workgroup_bytes, limits.shared_bytes)?;
        let binding_bytes = limits.binding_bytes.try_into().unwrap_or(u32::MAX);
        within("bytes of constant tables", needs.table_bytes, binding_bytes)?;
        let needed = needs.storage_buffers - needs.bundled.saturating_sub(1);
        if needed <= limits.bindings {
            return Ok(());
        }
        let (mut uses, mut remedies) = (String::new(), String::new());
        if needs.bundled > 1 {
            uses += "its read-only ones share one, ";
        }
        if needs.table_bytes > 0 {
            uses += "one holds its constant tables, ";
        }
        if needs.spill_bytes > 0 {
            uses +=
                &format!("one holds its {} bytes of large local variables, ", needs.spill_bytes);
            remedies = format!(", or keep those variables within {MOST_UNSPILLED_BYTES} bytes");
        }
        Err(Problem::TooManyBuffers { needed, limit: limits.bindings, uses, remedies })
    }
}

//! Compiles a shader so that its floats are exact without fences, which take a quarter of the time
//! of a kernel that is mostly arithmetic.
//!
//! WGSL cannot forbid a driver to regroup floats, but SPIR-V can. So naga is run here as wgpu would
//! run it, and `marks` adds that to its output. Only NVIDIA's driver, which the tests show to obey,
//! gets the result. On the way, `plain` rids byte buffers of the atomic loads that WGSL forces on them.

mod marks;
mod plain;
#[cfg(test)]
mod tests;
mod words;

use super::shader::Variant;
// On either version of wgpu, so that the driver gets the SPIR-V that it was tested with.
use wgpu_31::naga::back::{pipeline_constants, spv};
use wgpu_31::naga::{self, ShaderStage, valid};

const ENTRY_POINT: &str = "main";

/// The earliest of NVIDIA's drivers on which the tests have run. On every card that it supports, it
/// takes SPIR-V 1.6 and can keep infinities and NaN in floats of each width.
const TESTED_RELEASE: u32 = 580;

/// Whether a device can take such shaders, and is known to obey them.
pub(super) fn is_obeyed(info: &wgpu::AdapterInfo, features: wgpu::Features) -> bool {
    let release = info.driver_info.split('.').next().and_then(|it| it.parse().ok());
    features.contains(wgpu::Features::PASSTHROUGH_SHADERS)
        && info.backend == wgpu::Backend::Vulkan
        && info.driver == "NVIDIA"
        && release >= Some(TESTED_RELEASE)
}

/// `None` if naga refuses the shader. wgpu will then say why.
pub(super) fn module(
    device: &wgpu::Device,
    variant: &Variant,
    label: Option<&str>,
) -> Option<wgpu::ShaderModule> {
    let (words, [x, y, z]) = translate(&variant.precise_source(), variant.constants())?;
    let words = plain::with_plain_accesses(&words, &variant.byte_bindings());
    let entry_point =
        wgpu::PassthroughShaderEntryPoint { name: ENTRY_POINT.into(), workgroup_size: (x, y, z) };
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        label,
        entry_points: vec![entry_point].into(),
        spirv: Some(marks::forbid_regrouping(&words).into()),
        ..Default::default()
    };
    // SAFETY: naga has validated the shader, and the changes touch only rounding and caching.
    // `is_obeyed` admits only drivers that take this version of SPIR-V, and those marks. A
    // variant stays within its bindings, which are numbered from zero as wgpu numbers a layout's.
    // `compile` has checked its features, its workgroup and its shared memory against the device.
    Some(unsafe { device.create_shader_module_passthrough(descriptor) })
}

/// The SPIR-V, and the sides of the workgroup.
fn translate(source: &str, constants: Vec<(String, f64)>) -> Option<(Vec<u32>, [u32; 3])> {
    let module = naga::front::wgsl::parse_str(source).ok()?;
    let mut validator =
        valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all());
    let info = validator.validate(&module).ok()?;
    let (entry_point, constants) =
        (Some((ShaderStage::Compute, ENTRY_POINT)), constants.into_iter().collect());
    let (module, info) =
        pipeline_constants::process_overrides(&module, &info, entry_point, &constants).ok()?;
    // A kernel guards its own accesses, loops and divisions, and zeroes what it must.
    let options = spv::Options {
        lang_version: (1, 6),
        flags: spv::WriterFlags::empty(),
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: false,
        emit_int_div_checks: false,
        ..Default::default()
    };
    let words = spv::write_vec(&module, &info, &options, None).ok()?;
    Some((words, module.entry_points.first()?.workgroup_size))
}

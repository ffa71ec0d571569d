//! naga translates every kernel for Metal and Direct3D, where they have the features it needs.

use crate::shaders::{self, Shader};
use naga::back::{hlsl, msl, pipeline_constants::process_overrides};
use naga::valid::{Capabilities, ModuleInfo};

fn translate_all(
    capabilities: Capabilities,
    translate: impl Fn(&naga::Module, &ModuleInfo) -> Result<String, String>,
) {
    let shaders = shaders::all();
    let attempt = |shader: &Shader| {
        let info = shader.within(capabilities)?;
        let text = process_overrides(&shader.module, &info, None, &Default::default())
            .map_err(|error| error.to_string())
            .and_then(|(module, info)| translate(&module, &info));
        Some(text.map_err(|error| format!("{}: {error}", shader.name)))
    };
    let outcomes: Vec<_> = shaders.iter().filter_map(attempt).collect();
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    println!("translated {} of {} shaders", outcomes.len(), shaders.len());
    assert!(failures.is_empty(), "{failures:#?}");
    assert!(outcomes.len() * 2 > shaders.len(), "most shaders should need nothing special");
}

#[test]
fn every_kernel_translates_to_msl() {
    let options = msl::Options { lang_version: (3, 1), ..Default::default() };
    translate_all(msl::supported_capabilities(), |module, info| {
        let (text, entry_points) = msl::write_string(module, info, &options, &Default::default())
            .map_err(|error| error.to_string())?;
        entry_points.entry_point_names[0].as_ref().map_err(ToString::to_string)?;
        Ok(text)
    });
}

#[test]
fn every_kernel_translates_to_hlsl() {
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_6, ..Default::default() };
    // naga lists `f64`, but wgpu does not offer it on Direct3D.
    translate_all(hlsl::supported_capabilities() - Capabilities::FLOAT64, |module, info| {
        let mut text = String::new();
        let entry_points = hlsl::Writer::new(&mut text, &options, &Default::default())
            .write(module, info, None)
            .map_err(|error| error.to_string())?;
        entry_points.entry_point_names[0].as_ref().map_err(ToString::to_string)?;
        Ok(text)
    });
}

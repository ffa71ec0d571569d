//! Choosing a device, and its pipeline cache on disk.

use crate::kernels::*;
use crate::support::*;
use kernelgraph::prelude::*;
use kernelgraph::{ErrorKind, Result, wgpu};
use std::fs;

#[test]
fn adapters_can_be_listed_and_chosen() -> Result<()> {
    let adapters = Device::adapters();
    let name = &adapters[0].name;
    assert_eq!(gpu().name(), name);
    assert_eq!(Device::options().adapter(name.to_uppercase()).open_gpu()?.name(), name);
    assert_eq!(Device::options().adapter_index(0).open_gpu()?.name(), name);
    let error =
        assert_names(Device::options().adapter("no such card").open_gpu(), &["no such card", name]);
    assert_eq!(error.kind(), ErrorKind::NoDevice);
    assert_names(Device::options().adapter_index(adapters.len()).open_gpu(), &["index"]);
    Ok(())
}

#[test]
fn features_and_limits_can_be_lowered_but_not_raised() -> Result<()> {
    let options = Device::options().without(wgpu::Features::SUBGROUP);
    let device = options.clone().limits(wgpu::Limits::default()).open_gpu()?;
    assert_eq!(device.capabilities().subgroup_sizes, None);
    assert_eq!(device.capabilities().limits.max_storage_buffers_per_shader_stage, 8);
    let impossible = wgpu::Limits { max_bind_groups: 1000, ..Default::default() };
    assert_names(options.limits(impossible).open_gpu(), &["max_bind_groups"]);
    Ok(())
}

#[test]
#[ignore = "other tests run it under various environments"]
fn name_the_default_device() {
    println!("chose {:?}", Device::new());
}

#[test]
fn the_environment_overrides_the_choice() {
    let name = gpu().name().to_owned();
    let cases = [
        ("cpu", "CPU executor"),
        ("Sanitizer", "CPU sanitizer"),
        ("gpu", &name),
        ("", &name),
        (&name[1..5], &name),
    ];
    for (value, chosen) in cases {
        let (stdout, stderr) =
            pass_alone("devices::name_the_default_device", &[("KERNELGRAPH_DEVICE", value)]);
        assert!(
            stdout.contains(&format!("Ok(Device({chosen:?}))")) && !stderr.contains("kernelgraph:"),
            "{stdout}{stderr}"
        );
    }
    let (stdout, _) =
        pass_alone("devices::name_the_default_device", &[("KERNELGRAPH_DEVICE", "abacus")]);
    assert!(
        ["Err(KERNELGRAPH_DEVICE", "abacus", &name].iter().all(|item| stdout.contains(item)),
        "{stdout}"
    );
}

#[test]
fn with_no_adapter_the_cpu_executor_takes_over_and_says_so() {
    let no_adapters = ("WGPU_BACKEND", "noop");
    let (stdout, stderr) = pass_alone("devices::name_the_default_device", &[no_adapters]);
    assert!(
        stdout.contains("CPU executor") && stderr.contains("running on the CPU executor"),
        "{stdout}{stderr}"
    );
    let (stdout, _) = pass_alone(
        "devices::name_the_default_device",
        &[no_adapters, ("KERNELGRAPH_DEVICE", "gpu")],
    );
    assert!(stdout.contains("Err(no GPU adapter"), "{stdout}");
}

/// Mesa's software driver has such vectors on Arm. Any other driver ignores the setting.
#[test]
fn a_software_driver_with_short_vectors_opens() {
    let settings = [("LP_NATIVE_VECTOR_WIDTH", "128"), ("KERNELGRAPH_DEVICE", "gpu")];
    let (stdout, _) = pass_alone("devices::name_the_default_device", &settings);
    assert!(stdout.contains("Ok(Device("), "{stdout}");
}

/// Starts a device on the cache in `folder`, runs a kernel, and gives the file as it was found.
fn start_with_cache(folder: &std::path::Path) -> Result<Option<kernelgraph::PipelineCacheFile>> {
    let device = Device::options().pipeline_cache(folder).open_gpu()?;
    let g = Graph::new(&device);
    let x = g.zeros(2);
    g.map(Increment { x });
    assert_eq!(finish(&g, x)?, [1, 1]);
    Ok(device.pipeline_cache().cloned())
}

#[test]
fn the_pipeline_cache_is_reused_unless_it_is_damaged() -> Result<()> {
    let folder =
        std::env::temp_dir().join(format!("kernelgraph-cache-test-{}", std::process::id()));
    let Some(first) = start_with_cache(&folder)? else {
        skips::cannot_run(format!("{} has no pipeline cache", gpu()));
        return Ok(());
    };
    let loaded = || start_with_cache(&folder).map(|file| file.unwrap().loaded_bytes);
    assert!(first.loaded_bytes == 0 && loaded()? > 0);
    let good = fs::read(&first.path).unwrap();
    let flipped =
        good.iter().enumerate().map(|(at, byte)| byte ^ u8::from(at == good.len() / 2)).collect();
    for damaged in
        [good[..good.len() - 1].to_vec(), Vec::new(), b"someone else's file".to_vec(), flipped]
    {
        fs::write(&first.path, damaged).unwrap();
        assert!(loaded()? == 0 && loaded()? > 0);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    // A folder that cannot be made only costs the cache.
    assert_eq!(start_with_cache(&first.path.join("inside a file"))?.unwrap().loaded_bytes, 0);
    fs::remove_dir_all(folder).unwrap();
    Ok(())
}

#[kernel]
fn third(#[each] x: &mut f64) {
    *x /= 3.0;
}

/// The versions of wgpu differ in how a shader asks for `f64`.
#[test]
fn doubles_work_on_either_version_of_wgpu() -> Result<()> {
    let g = Graph::new(&Device::gpu()?);
    let x = g.upload(&[1.0, 1e200]);
    g.map(Third { x });
    let x = g.read(x);
    match g.run() {
        Err(error) if error.kind() == ErrorKind::Unsupported => skips::cannot_run(error),
        results => assert_eq!(results?[x], [1.0 / 3.0, 1e200 / 3.0]),
    }
    Ok(())
}

//! Runs random kernels in a browser, and compares them with rustc's build of the same code for wasm.

#[allow(dead_code, reason = "a few seeds use only a part")]
mod case;
#[allow(dead_code, reason = "a few seeds use only a part")]
mod shared;

#[allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all, reason = "random code")]
mod cases {
    include!(concat!(env!("OUT_DIR"), "/cases.rs"));
}

use kernelgraph::Device;

fn assert_all_match(device: &Device) {
    assert!(!cases::ALL.is_empty());
    let failures = cases::ALL.iter().filter_map(|case| {
        let what = case::compare(device, case).unwrap_or_else(|error| Some(error.to_string()))?;
        Some(format!("seed {} ({}): {what}\n    in {}", case.seed, case.family, case.file))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[harness::test]
fn kernels_match_rustc_on_the_gpu() {
    assert_all_match(&harness::block_on(Device::gpu_async()).unwrap());
}

#[harness::test]
fn kernels_match_rustc_on_the_cpu() {
    assert_all_match(&Device::cpu());
}

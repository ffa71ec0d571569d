//! What the shader writer adds to a kernel: layouts, offsets, grids and the GPU's own operations.

mod atomics;
mod grids;
mod holding;
mod layouts;
mod maps;
mod matrices;
mod shared;
mod sizes;
mod spec_enums;
mod subgroups;
mod tables;
mod values;
mod windows;

use kernelgraph::prelude::*;
use kernelgraph::wgpu;
use std::sync::LazyLock;

/// The CPU executor, an adapter with all it has, and the same with only what WebGPU promises.
fn devices() -> [(&'static str, &'static Device); 3] {
    static DEVICES: LazyLock<[Device; 3]> = LazyLock::new(|| {
        let adapter =
            pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()));
        let adapter = adapter.expect("these tests need a wgpu adapter");
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        [Device::cpu(), Device::gpu().unwrap(), Device::from_wgpu(device, queue)]
    });
    [("cpu", &DEVICES[0]), ("gpu", &DEVICES[1]), ("default limits", &DEVICES[2])]
}

/// Records a graph on each device and expects the slot that `record` gives to hold `expected`.
#[track_caller]
fn expect<T: bytemuck::Pod + std::fmt::Debug + Send + Sync>(
    expected: &[T],
    record: impl Fn(&Graph) -> Slot<T>,
) {
    expect_with(&[], expected, record);
}

/// As [`expect`], except that a GPU may say it lacks one of `features`.
#[track_caller]
fn expect_with<T: bytemuck::Pod + std::fmt::Debug + Send + Sync>(
    features: &[&str],
    expected: &[T],
    record: impl Fn(&Graph) -> Slot<T>,
) {
    for (name, device) in devices() {
        let g = Graph::new(device);
        let out = g.read(record(&g));
        let results = match g.run() {
            Err(error) if features.iter().any(|feature| error.to_string().contains(feature)) => {
                assert_ne!(name, "cpu", "{error}");
                if name == "gpu" {
                    skips::cannot_run(format!("on {device}: {error}"));
                }
                continue;
            }
            results => results.unwrap_or_else(|error| panic!("on {name}: {error}")),
        };
        let found = &results[out];
        assert_eq!(found.len(), expected.len(), "on {name}");
        let differs =
            |&at: &usize| bytemuck::bytes_of(&found[at]) != bytemuck::bytes_of(&expected[at]);
        if let Some(at) = (0..found.len()).find(differs) {
            panic!("on {name}, element {at} is {:?}, not {:?}", found[at], expected[at]);
        }
    }
}

/// Values of any bit pattern.
fn noise<T: bytemuck::Pod>(len: usize, seed: u64) -> Vec<T> {
    let mut values = vec![T::zeroed(); len];
    fastrand::Rng::with_seed(seed).fill(bytemuck::cast_slice_mut(&mut values));
    values
}

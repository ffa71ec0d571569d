//! The devices that the tests share, and their inputs.

use kernelgraph::bytemuck::{self, Pod};
use kernelgraph::{DeviceKind, Sanitizer, prelude::*, wgpu};
use std::fmt::Debug;
use std::sync::LazyLock;

/// The CPU executor, a GPU with all that it has, and one with WebGPU's defaults and no feature.
///
/// A software driver takes seconds over each shader, so it is only one of those two: an old Mesa
/// the bare one, and any other the full one. CI has both.
pub fn devices() -> &'static [Device] {
    static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
        let full = Device::gpu().expect("the tests need a GPU");
        let has_matrices = !full.capabilities().cooperative_matrices.is_empty();
        match full.kind() {
            DeviceKind::Gpu => vec![Device::cpu(), full, bare(wgpu::Limits::default())],
            _ if has_matrices || cfg!(target_family = "wasm") => vec![Device::cpu(), full],
            _ => vec![Device::cpu(), bare(wgpu::Limits::default())],
        }
    });
    &DEVICES
}

/// The GPU among [`devices`] that has the least.
pub fn least_gpu() -> &'static Device {
    &devices()[devices().len() - 1]
}

/// Sanitizers with subgroups of 4, 32 and 64, each with its own order of threads and workgroups.
pub fn sanitizers() -> impl Iterator<Item = Device> {
    let settings = |size| Sanitizer::default().subgroup_size(size).seed(size.into());
    [4, 32, 64].into_iter().map(move |size| Device::sanitizer_with(settings(size)).unwrap())
}

pub fn everywhere() -> impl Iterator<Item = Device> {
    devices().iter().cloned().chain(sanitizers())
}

/// A GPU that binds at most 256 KiB at a time.
pub fn small_bindings() -> Device {
    bare(wgpu::Limits { max_storage_buffer_binding_size: 256 << 10, ..wgpu::Limits::default() })
}

fn bare(limits: wgpu::Limits) -> Device {
    let options = Device::options().features(wgpu::Features::empty()).limits(limits);
    options.open_gpu().expect("the tests need a GPU")
}

/// A length that keeps a test quick on `device`.
pub fn sized(device: &Device, hardware: usize, software: usize, host: usize) -> usize {
    match device.kind() {
        DeviceKind::Gpu => hardware,
        DeviceKind::SoftwareGpu => software,
        _ => host,
    }
}

/// Seeded elements with every bit random.
pub fn random<T: Pod>(len: usize) -> Vec<T> {
    let mut values = vec![T::zeroed(); len];
    fastrand::Rng::with_seed(len as u64).fill(bytemuck::cast_slice_mut(&mut values));
    values
}

/// Runs what `record` makes of `x`, and checks that `x` is left alone.
pub fn run<T: Pod, U: Pod>(
    device: &Device,
    x: &[T],
    record: impl FnOnce(&Graph, Slot<T>) -> Slot<U>,
) -> Vec<U> {
    let g = Graph::new(device);
    let input = g.upload(x);
    let (output, input) = (g.read(record(&g, input)), g.read(input));
    let mut results = g.run().unwrap_or_else(|error| panic!("on {device}: {error}"));
    let bytes = bytemuck::cast_slice::<T, u8>;
    assert!(bytes(&results[input]) == bytes(x), "the input changed on {device}");
    results.take(output)
}

/// As `assert_eq!`, but shows only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(device: &Device, found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len(), "lengths on {device}");
    if let Some(i) = (0..found.len()).find(|&i| found[i] != expected[i]) {
        let (len, found, expected) = (found.len(), &found[i], &expected[i]);
        panic!("element {i} of {len} is {found:?} on {device}, not {expected:?}");
    }
}

/// The inclusive scan of `x`, on the host.
pub fn running<T: Copy>(x: &[T], combine: impl Fn(T, T) -> T) -> Vec<T> {
    let mut sums = x.to_vec();
    for i in 1..sums.len() {
        sums[i] = combine(sums[i - 1], sums[i]);
    }
    sums
}

//! Devices and assertions that the tests share.

use kernelgraph::bytemuck::Pod;
use kernelgraph::prelude::*;
use kernelgraph::{Error, Result, wgpu};
#[cfg(not(target_family = "wasm"))]
use std::process::{Command, Output};
use std::sync::LazyLock;

pub fn fresh_gpu() -> Device {
    Device::gpu().expect("these tests need a wgpu adapter; `tests/run` installs a software one")
}

pub fn gpu() -> Device {
    static GPU: LazyLock<Device> = LazyLock::new(fresh_gpu);
    GPU.clone()
}

/// A device as an application might open it: WebGPU's default limits, and no optional feature.
pub fn application() -> (wgpu::Device, wgpu::Queue) {
    static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(wgpu::Instance::default);
    let adapter = pollster::block_on(INSTANCE.request_adapter(&Default::default())).unwrap();
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
}

/// Another device of the same instance as [`plain_gpu`].
#[cfg(not(target_family = "wasm"))]
pub fn other_plain_gpu() -> Device {
    let (device, queue) = application();
    Device::from_wgpu(device, queue)
}

pub fn plain_gpu() -> Device {
    static PLAIN: LazyLock<Device> = LazyLock::new(|| {
        let (device, queue) = application();
        Device::from_wgpu(device, queue)
    });
    PLAIN.clone()
}

/// Runs `test` on the CPU executor, on the best GPU, and on a GPU with default limits and no
/// features.
pub fn everywhere(test: impl Fn(&Device) -> Result<()>) {
    on(&[Device::cpu(), gpu(), plain_gpu()], test);
}

pub fn on_gpus(test: impl Fn(&Device) -> Result<()>) {
    on(&[gpu(), plain_gpu()], test);
}

pub fn on(devices: &[Device], test: impl Fn(&Device) -> Result<()>) {
    for (index, device) in devices.iter().enumerate() {
        println!("on device {index}: {device}");
        test(device).unwrap();
    }
}

/// Runs `g`, and gives what `slot` holds at its end.
pub fn finish<T: Pod>(g: &Graph, slot: Slot<T>) -> Result<Vec<T>> {
    let out = g.read(slot);
    Ok(g.run()?.take(out))
}

/// Asserts that `result` is an error whose text has all of `items`.
#[track_caller]
pub fn assert_names<T>(result: Result<T>, items: &[&str]) -> Error {
    let Err(error) = result else { panic!("expected an error naming {items:?}") };
    let text = error.to_string();
    assert!(
        items.iter().all(|item| text.contains(item)),
        "{text:?} does not name all of {items:?}"
    );
    error
}

/// Asserts that the graph which `record` makes is refused, with all of `items` and with a line of
/// the closure, which starts on the line of this call.
#[track_caller]
pub fn assert_refused<R>(
    device: &Device,
    items: &[&str],
    record: impl FnOnce(&Graph) -> R,
) -> Error {
    let (g, call) = (Graph::new(device), std::panic::Location::caller());
    record(&g);
    let error = assert_names(g.run(), items);
    let at = error.recorded_at().expect("the error has no line");
    assert!(
        at.file() == call.file() && (call.line()..call.line() + 12).contains(&at.line()),
        "{error}"
    );
    assert!(error.to_string().contains(&format!("{}:{}", at.file(), at.line())));
    error
}

/// Runs one ignored test of this program in a process of its own.
#[cfg(not(target_family = "wasm"))]
pub fn run_alone(test: &str, environment: &[(&str, &str)]) -> Output {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test, "--ignored", "--nocapture"]).env_remove("KERNELGRAPH_DEVICE");
    let output = command.envs(environment.iter().copied()).output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("running 1 test"),
        "there is no test {test}"
    );
    output
}

/// As [`run_alone`], for a test that must pass. Gives its stdout and its stderr.
#[cfg(not(target_family = "wasm"))]
pub fn pass_alone(test: &str, environment: &[(&str, &str)]) -> (String, String) {
    let output = run_alone(test, environment);
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(output.status.success(), "{stdout}\n{stderr}");
    (stdout, stderr)
}

/// Whether this process was started by [`run_alone`], and not by `--ignored` on the whole program.
#[cfg(not(target_family = "wasm"))]
pub fn is_alone() -> bool {
    let alone = std::env::args().any(|argument| argument == "--exact");
    if !alone {
        println!("skipped: another test runs this one in a process of its own");
    }
    alone
}

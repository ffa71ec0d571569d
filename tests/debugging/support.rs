//! Devices, and the lines that tests expect a report to name.

use kernelgraph::{Device, Fault, Graph, Sanitizer};
use std::sync::LazyLock;

pub fn gpu() -> Device {
    static GPU: LazyLock<Device> =
        LazyLock::new(|| Device::gpu().expect("these tests need an adapter; use tests/run"));
    GPU.clone()
}

pub fn sanitizer(settings: Sanitizer) -> Device {
    Device::sanitizer_with(settings).unwrap()
}

/// In order, and in two shuffled orders.
pub fn sanitizers() -> [Device; 3] {
    let plain = Sanitizer::default();
    [plain, plain.seed(1), plain.seed(2)].map(sanitizer)
}

pub fn all_devices() -> [Device; 3] {
    [gpu(), Device::cpu(), sanitizer(Sanitizer::default())]
}

/// The devices that report a panic in this build. A GPU does so only with debug assertions.
pub fn checking_devices() -> Vec<Device> {
    all_devices().into_iter().skip(usize::from(!cfg!(debug_assertions))).collect()
}

/// The fault that ends a run of what `record` records.
#[track_caller]
pub fn fault_of(device: &Device, record: impl FnOnce(&Graph)) -> Fault {
    let g = Graph::new(device);
    record(&g);
    let Err(error) = g.run() else { panic!("{device:?} reported nothing") };
    let Some(fault) = error.fault() else { panic!("not a fault: {error}") };
    assert!(error.to_string().contains(&fault.to_string()), "{error}");
    fault.clone()
}

#[track_caller]
pub fn assert_says(fault: &Fault, parts: &[&str]) {
    let text = fault.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from: {text}");
    }
}

#[track_caller]
pub fn assert_at(fault: &Fault, place: &str) {
    assert_eq!(format!("{}:{}", fault.file(), fault.line()), place, "{fault}");
}

/// The `file:line` of the line in this file that ends in the comment `// <- TAG`.
macro_rules! at {
    ($tag:expr) => {
        $crate::support::tagged_line(file!(), $tag)
    };
}
pub(crate) use at;

pub fn tagged_line(file: &str, tag: &str) -> String {
    let (source, comment) = (std::fs::read_to_string(file).unwrap(), format!("// <- {tag}"));
    let index = source.lines().position(|line| line.ends_with(&comment));
    format!("{file}:{}", index.unwrap_or_else(|| panic!("no line is tagged {tag:?}")) + 1)
}

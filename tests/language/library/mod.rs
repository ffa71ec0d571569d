//! The built-ins that are read only when a kernel asks for them.

mod arithmetic;
mod collections;
mod fractions;
mod hashing;
mod namesakes;
mod random;
mod regrouping;
mod transforms;
mod wide;

use crate::oracle::DEVICES;
use kernelgraph::bytemuck::Pod;
use kernelgraph::prelude::*;
use std::fmt::Debug;

/// Expects the slot that `record` gives to hold `expected`, on each device and under the sanitizer.
#[track_caller]
fn expect<T: Pod + Debug + PartialEq + Send + Sync>(
    expected: &[T],
    record: impl Fn(&Graph) -> Slot<T>,
) {
    for device in DEVICES.iter().chain([&Device::sanitizer()]) {
        let g = Graph::new(device);
        let out = g.read(record(&g));
        let results = g.run().unwrap_or_else(|error| panic!("on {device}: {error}"));
        assert_eq!(&results[out], expected, "on {device}");
    }
}

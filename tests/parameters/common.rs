//! What the tests of parameters and of textures share.

use crate::support;
use kernelgraph::{Device, Result};

/// Runs `test` on the sanitizer, the CPU executor, and a GPU with and without optional features.
pub fn on_all(test: impl Fn(&Device) -> Result<()>) {
    support::on(&[Device::sanitizer()], &test);
    support::everywhere(test);
}

/// Values of any bit pattern.
pub fn noise<T: bytemuck::Pod>(len: usize, seed: u64) -> Vec<T> {
    let mut values = vec![T::zeroed(); len];
    fastrand::Rng::with_seed(seed).fill(bytemuck::cast_slice_mut(&mut values));
    values
}

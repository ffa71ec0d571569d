//! kernelgraph, with the calls that it lacks in a browser, each as a wait for its async form.
//!
//! The suites depend on this under the name `kernelgraph`, and its prelude brings them those calls.

#![cfg(target_family = "wasm")]

pub use kernelgraph::*;

use bytemuck::Pod;
use harness::block_on;
use texture::{TexelFormat, TextureBuffer, TextureDimension};

pub mod prelude {
    pub use crate::{
        BlockingBuffer as _, BlockingDevice as _, BlockingGraph as _, BlockingOptions as _,
        BlockingPending as _, BlockingPlan as _, BlockingTexture as _,
    };
    pub use kernelgraph::prelude::*;
}

pub trait BlockingDevice {
    fn gpu() -> Result<Device> {
        block_on(Device::gpu_async())
    }

    fn adapters() -> Vec<wgpu::AdapterInfo> {
        block_on(Device::adapters_async())
    }
}

impl BlockingDevice for Device {}

pub trait BlockingOptions {
    fn open_gpu(self) -> Result<Device>;
}

impl BlockingOptions for DeviceOptions {
    fn open_gpu(self) -> Result<Device> {
        block_on(self.open_gpu_async())
    }
}

pub trait BlockingGraph {
    fn run(&self) -> Result<Results>;
}

impl BlockingGraph for Graph {
    #[track_caller]
    fn run(&self) -> Result<Results> {
        block_on(self.run_async())
    }
}

pub trait BlockingPlan {
    fn run(&mut self) -> Result<Results>;
}

impl BlockingPlan for Plan {
    fn run(&mut self) -> Result<Results> {
        block_on(self.run_async())
    }
}

pub trait BlockingPending {
    fn wait(self) -> Result<Results>;
}

impl BlockingPending for Pending {
    fn wait(self) -> Result<Results> {
        block_on(self)
    }
}

pub trait BlockingBuffer<T> {
    fn to_vec(&self) -> Result<Vec<T>>;
    fn read_into(&self, data: &mut [T]) -> Result<()>;
    fn read_at(&self, offset: usize, data: &mut [T]) -> Result<()>;
}

impl<T: Pod> BlockingBuffer<T> for Buffer<T> {
    fn to_vec(&self) -> Result<Vec<T>> {
        block_on(self.to_vec_async())
    }

    fn read_into(&self, data: &mut [T]) -> Result<()> {
        block_on(self.read_into_async(data))
    }

    fn read_at(&self, offset: usize, data: &mut [T]) -> Result<()> {
        block_on(self.read_at_async(offset, data))
    }
}

pub trait BlockingTexture<T> {
    fn to_vec(&self) -> Result<Vec<T>>;
}

impl<F: TexelFormat, D: TextureDimension> BlockingTexture<F::Texel> for TextureBuffer<F, D> {
    #[track_caller]
    fn to_vec(&self) -> Result<Vec<F::Texel>> {
        block_on(self.to_vec_async())
    }
}

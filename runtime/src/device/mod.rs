//! The public face of an executor.

mod buffer;
mod options;
mod texture;

pub use buffer::Buffer;
pub use options::DeviceOptions;
pub use texture::TextureBuffer;

use crate::error::Result;
use crate::exec::cpu::twin::Sanitizer;
use crate::exec::gpu::PipelineCacheFile;
use crate::exec::{Capabilities, DeviceKind, Executor, MemoryUse};
use bytemuck::Pod;
use std::fmt;

/// Where graphs run: a GPU, or the CPU executor.
///
/// Clones are the same device. Runs and transfers on it take effect whole, in the order that they
/// were submitted, from any thread.
///
/// ```
/// let device = kernelgraph::Device::new()?;
/// let threads = device.capabilities().limits.max_compute_invocations_per_workgroup;
/// println!("{device} has up to {threads} threads in a workgroup");
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Executor);

impl Device {
    /// The best GPU or, with none, the CPU executor, in which case a line on stderr says so.
    ///
    /// The environment variable `KERNELGRAPH_DEVICE` overrides the choice. It is `gpu`, `cpu`,
    /// `sanitizer`, or part of an adapter's name.
    ///
    /// # Errors
    ///
    /// If the variable asks for a device that cannot be opened.
    #[cfg(not(target_family = "wasm"))]
    pub fn new() -> Result<Self> {
        Self::options().open()
    }

    /// As [`Device::new`], without blocking. In a browser, the line goes to its console.
    ///
    /// # Errors
    ///
    /// Those of [`Device::new`].
    pub async fn new_async() -> Result<Self> {
        Self::options().open_async().await
    }

    /// The best wgpu adapter, software ones included, with all its limits and useful features.
    ///
    /// # Errors
    ///
    /// If there is none, or none can be opened.
    #[cfg(not(target_family = "wasm"))]
    pub fn gpu() -> Result<Self> {
        Self::options().open_gpu()
    }

    /// As [`Device::gpu`], without blocking.
    ///
    /// # Errors
    ///
    /// Those of [`Device::gpu`].
    pub async fn gpu_async() -> Result<Self> {
        Self::options().open_gpu_async().await
    }

    /// The CPU executor, which runs kernels as Rust on all cores, or on a browser's one thread.
    pub fn cpu() -> Self {
        Self::options().open_cpu()
    }

    /// The CPU executor, watching for races, unwritten scratch and divergent barriers.
    ///
    /// It takes its settings from `KERNELGRAPH_SUBGROUP_SIZE` and `KERNELGRAPH_SEED`. A bad value
    /// there is an error when a graph is compiled.
    pub fn sanitizer() -> Self {
        Self::options().cpu_executor(Some(Sanitizer::from_env()))
    }

    /// As [`Device::sanitizer`], with these settings.
    ///
    /// # Errors
    ///
    /// If the subgroup size is not one that a GPU could have.
    pub fn sanitizer_with(settings: Sanitizer) -> Result<Self> {
        settings.validate().map_err(crate::error::Problem::BadSanitizer)?;
        Ok(Self::options().cpu_executor(Some(Ok(settings))))
    }

    /// An application's device, within the features and limits that it has.
    ///
    /// No handler or callback of the application's is replaced. Cooperative matrices need
    /// [`DeviceOptions::wrap`], since only the adapter knows their shapes. On an OpenGL device,
    /// compiling a graph is an error.
    pub fn from_wgpu(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self::options().gpu_executor(device, queue, None, options::Source::Application)
    }

    /// Starts from the defaults, to choose an adapter, its features and limits, or a pipeline
    /// cache.
    pub fn options() -> DeviceOptions {
        DeviceOptions::default()
    }

    /// The adapters that can run kernels, best first.
    #[cfg(not(target_family = "wasm"))]
    pub fn adapters() -> Vec<wgpu::AdapterInfo> {
        pollster::block_on(Self::adapters_async())
    }

    /// As [`Device::adapters`], without blocking. A browser offers at most one.
    pub async fn adapters_async() -> Vec<wgpu::AdapterInfo> {
        options::adapters().await.iter().map(wgpu::Adapter::get_info).collect()
    }

    /// The adapter's name, or the executor's.
    pub fn name(&self) -> &str {
        &self.capabilities().name
    }

    /// What runs the kernels.
    pub fn kind(&self) -> DeviceKind {
        self.capabilities().kind
    }

    /// Its features, limits, subgroup sizes and cooperative matrices.
    pub fn capabilities(&self) -> &Capabilities {
        self.0.capabilities()
    }

    /// The wgpu device and queue, unless this is the CPU executor.
    ///
    /// A device that this crate opened on Vulkan or Metal does not check the counts of indirect
    /// calls. If your own can pass its limits, set `WGPU_VALIDATION_INDIRECT_CALL=1`, or open the
    /// device yourself and use [`Device::from_wgpu`].
    pub fn as_wgpu(&self) -> Option<(&wgpu::Device, &wgpu::Queue)> {
        self.0.as_gpu().map(|gpu| (&gpu.device, &gpu.queue))
    }

    /// A buffer that holds a copy of `data`.
    ///
    /// # Errors
    ///
    /// If it is too large, or the device is lost.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>> {
        let buffer = self.zeros(data.len())?;
        buffer.write(data)?;
        Ok(buffer)
    }

    /// A buffer of `len` zeroed elements.
    ///
    /// # Errors
    ///
    /// If it is too large, or the device is lost.
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        Buffer::zeroed(self, len)
    }

    /// The memory that it holds.
    pub fn memory(&self) -> MemoryUse {
        self.0.memory()
    }

    /// Frees the buffers that are kept for reuse, and starts [`MemoryUse::peak`] afresh.
    pub fn trim(&self) {
        self.0.trim();
    }

    /// The file that [`DeviceOptions::pipeline_cache`] led to, if the device has such a cache.
    pub fn pipeline_cache(&self) -> Option<&PipelineCacheFile> {
        self.0.as_gpu()?.pipeline_cache()
    }

    /// Runs `work` inside a capture of RenderDoc or Xcode, if the program was started by one.
    ///
    /// The capture ends once the device has finished what `work` submitted. Do not call this
    /// within a capture that the application started through wgpu.
    pub fn capture<R>(&self, work: impl FnOnce() -> R) -> R {
        match self.0.as_gpu() {
            #[cfg(not(target_family = "wasm"))]
            Some(gpu) => gpu.capture(work),
            _ => work(),
        }
    }

    pub(crate) fn executor(&self) -> &Executor {
        &self.0
    }

    /// Lets a test make a new GPU device behave as another would.
    #[cfg(test)]
    pub(crate) fn with_changed_gpu(
        mut self,
        change: impl FnOnce(&mut crate::exec::gpu::Gpu),
    ) -> Self {
        let Executor::Gpu(gpu) = &mut self.0 else { panic!("this is the CPU executor") };
        change(std::sync::Arc::get_mut(gpu).expect("nothing else holds the device yet"));
        self
    }

    #[cfg(all(test, feature = "algo"))]
    pub(crate) fn said_to_start_in_order(mut self, cores: usize) -> Self {
        let change = |it: &mut Capabilities| (it.starts_in_order, it.cores) = (true, cores);
        let Executor::Cpu(cpu) = &mut self.0 else {
            return self.with_changed_gpu(|gpu| change(&mut gpu.capabilities));
        };
        let cpu = std::sync::Arc::get_mut(cpu).expect("nothing else holds the device yet");
        change(&mut cpu.capabilities);
        self
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name()).finish()
    }
}

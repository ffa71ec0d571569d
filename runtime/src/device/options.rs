//! Finds adapters and opens devices.

use super::Device;
use crate::console;
use crate::error::{Problem, Result};
use crate::exec::cpu::twin::Sanitizer;
use crate::exec::{
    Executor, USEFUL_FEATURES,
    cpu::Cpu,
    gpu::{Gpu, check_backend},
};
use crate::ordering::sort_by_number;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use wgpu::{Backends, DeviceType, Features, InstanceFlags};

/// How to open a [`Device`]. [`Device::options`] gives the defaults.
///
/// ```no_run
/// # use kernelgraph::{Device, wgpu};
/// // What every WebGPU device has, and no more.
/// let options = Device::options().features(wgpu::Features::empty());
/// let device = options.limits(wgpu::Limits::default()).open_gpu()?;
/// # Ok::<(), kernelgraph::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct DeviceOptions {
    adapter: AdapterChoice,
    features: Features,
    limits: Option<wgpu::Limits>,
    pool_limit: usize,
    pipeline_cache: Option<PathBuf>,
}

#[derive(Clone, Debug)]
enum AdapterChoice {
    Best,
    Named(String),
    Index(usize),
}

/// Where a wgpu device came from.
pub(super) enum Source {
    Application,
    Opened { checks_indirect_calls: bool },
}

impl Default for DeviceOptions {
    fn default() -> Self {
        Self {
            adapter: AdapterChoice::Best,
            features: USEFUL_FEATURES,
            limits: None,
            pool_limit: 512 << 20,
            pipeline_cache: None,
        }
    }
}

impl DeviceOptions {
    /// Takes the best adapter whose name contains `part`, in any letter case.
    pub fn adapter(self, part: impl Into<String>) -> Self {
        Self { adapter: AdapterChoice::Named(part.into()), ..self }
    }

    /// Takes the adapter at this index of [`Device::adapters`].
    pub fn adapter_index(self, index: usize) -> Self {
        Self { adapter: AdapterChoice::Index(index), ..self }
    }

    /// Enables those of `features` that the adapter has, and no others.
    pub fn features(self, features: Features) -> Self {
        Self { features, ..self }
    }

    /// Leaves `features` off, even if the adapter has them.
    pub fn without(self, features: Features) -> Self {
        Self { features: self.features - features, ..self }
    }

    /// Asks the adapter for these limits, and not for its highest.
    pub fn limits(self, limits: wgpu::Limits) -> Self {
        Self { limits: Some(limits), ..self }
    }

    /// Keeps at most this many bytes of freed buffers for reuse. The default is 512 MiB.
    pub fn pool_limit(self, bytes: usize) -> Self {
        Self { pool_limit: bytes, ..self }
    }

    /// Keeps compiled pipelines in a file in `folder`, where the back end allows (Vulkan).
    ///
    /// A stale, damaged or foreign file is ignored. The driver runs what the file holds, so choose
    /// a folder that only those who could change the program itself can write to.
    pub fn pipeline_cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { pipeline_cache: Some(folder.into()), ..self }
    }

    /// As [`Device::new`], with these options.
    ///
    /// # Errors
    ///
    /// If an option or `KERNELGRAPH_DEVICE` asks for a device that cannot be opened.
    #[cfg(not(target_family = "wasm"))]
    pub fn open(self) -> Result<Device> {
        pollster::block_on(self.open_async())
    }

    /// As [`Device::new_async`], with these options.
    ///
    /// # Errors
    ///
    /// Those of [`DeviceOptions::open`].
    pub async fn open_async(self) -> Result<Device> {
        let wanted = std::env::var_os("KERNELGRAPH_DEVICE")
            .unwrap_or_default()
            .to_string_lossy()
            .trim()
            .to_owned();
        match wanted.to_lowercase().as_str() {
            "" if matches!(self.adapter, AdapterChoice::Best) => {
                Ok(self.best_gpu().await.unwrap_or_else(|problem| {
                    let cause = if let Problem::NoAdapter = problem {
                        "no GPU adapter was found".to_owned()
                    } else {
                        problem.to_string()
                    };
                    console::print_error(&format!(
                        "kernelgraph: {cause}; running on the CPU executor"
                    ));
                    self.open_cpu()
                }))
            }
            "" | "gpu" => self.open_gpu_async().await,
            "cpu" => Ok(self.open_cpu()),
            "sanitizer" => {
                Ok(self
                    .cpu_executor(Some(Ok(Sanitizer::from_env().map_err(Problem::BadSanitizer)?))))
            }
            _ => self.adapter(&wanted).best_gpu().await.map_err(|problem| match problem {
                Problem::NoSuchAdapter { found, .. } => {
                    Problem::NoSuchDevice { wanted, found }.into()
                }
                problem => problem.into(),
            }),
        }
    }

    /// As [`Device::gpu`], with these options.
    ///
    /// # Errors
    ///
    /// If no adapter fits the options, or none that does can be opened.
    #[cfg(not(target_family = "wasm"))]
    pub fn open_gpu(self) -> Result<Device> {
        pollster::block_on(self.open_gpu_async())
    }

    /// As [`Device::gpu_async`], with these options.
    ///
    /// # Errors
    ///
    /// Those of [`DeviceOptions::open_gpu`].
    pub async fn open_gpu_async(self) -> Result<Device> {
        Ok(self.best_gpu().await?)
    }

    /// As [`Device::cpu`], with this pool limit.
    pub fn open_cpu(self) -> Device {
        self.cpu_executor(None)
    }

    /// As [`Device::from_wgpu`], with this pool limit and pipeline cache, and with the cooperative
    /// matrices of the adapter that `device` came from.
    pub fn wrap(self, adapter: &wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Device {
        self.gpu_executor(device, queue, Some(adapter), Source::Application)
    }

    pub(super) fn cpu_executor(&self, sanitizer: Option<Result<Sanitizer, String>>) -> Device {
        let sanitizer = sanitizer.map(|settings| settings.map_err(Problem::BadSanitizer));
        Device(Executor::Cpu(Arc::new(Cpu::new(sanitizer, self.pool_limit))))
    }

    pub(super) fn gpu_executor(
        &self,
        device: wgpu::Device,
        queue: wgpu::Queue,
        adapter: Option<&wgpu::Adapter>,
        source: Source,
    ) -> Device {
        let (limits, checks_indirect_calls) = match source {
            Source::Application => (device.limits(), true),
            // A browser gives its default where less is asked for.
            Source::Opened { checks_indirect_calls } => {
                (self.limits.clone().unwrap_or_else(|| device.limits()), checks_indirect_calls)
            }
        };
        Device(Executor::Gpu(Arc::new(Gpu::new(
            device,
            queue,
            limits,
            adapter,
            checks_indirect_calls,
            self.pool_limit,
            self.pipeline_cache.as_deref(),
        ))))
    }

    /// The first fitting adapter that opens, or else why the best of them did not.
    async fn best_gpu(&self) -> Result<Device, Problem> {
        let adapters = adapters().await;
        let found: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        let mut refusal = None;
        for index in (0..adapters.len()).filter(|&index| self.adapter.accepts(index, &found[index]))
        {
            match self.request(&adapters[index]).await {
                Ok(device) => return Ok(device),
                Err(error) => {
                    log::warn!("{} could not be opened: {error}", found[index]);
                    refusal.get_or_insert(Problem::CannotOpen {
                        adapter: found[index].clone(),
                        cause: error.to_string(),
                    });
                }
            }
        }
        Err(refusal.unwrap_or(match &self.adapter {
            AdapterChoice::Best => Problem::NoAdapter,
            AdapterChoice::Named(part) => {
                Problem::NoSuchAdapter { wanted: format!("has {part:?} in its name"), found }
            }
            AdapterChoice::Index(index) => {
                Problem::NoSuchAdapter { wanted: format!("has the index {index}"), found }
            }
        }))
    }

    async fn request(&self, adapter: &wgpu::Adapter) -> Result<Device, wgpu::RequestDeviceError> {
        let required_features = true_features(adapter)
            & self.features
            & (USEFUL_FEATURES | !Features::all_experimental_mask());
        let (device, queue) = adapter
            .request_device(&wgpu::DeviceDescriptor {
                label: Some("kernelgraph"),
                required_features,
                required_limits: self.limits.clone().unwrap_or_else(|| adapter.limits()),
                // SAFETY: the only experimental feature asked for is cooperative matrices. The
                // macro guards their loads and stores, and `compile` accepts only the shapes that
                // the adapter lists.
                experimental_features: unsafe { wgpu::ExperimentalFeatures::enabled() },
                ..Default::default()
            })
            .await?;
        log::info!("opened {} with {required_features}", adapter.get_info().name);
        let flags = instance_descriptor(adapter.get_info().backend.into()).flags;
        let checks_indirect_calls = flags.contains(InstanceFlags::VALIDATION_INDIRECT_CALL);
        let device = self.gpu_executor(
            device,
            queue,
            Some(adapter),
            Source::Opened { checks_indirect_calls },
        );
        // In a browser, every device listens already.
        if let Some(gpu) = device.0.as_gpu().filter(|_| cfg!(not(target_family = "wasm"))) {
            gpu.listen_for_loss();
        }
        Ok(device)
    }
}

/// With vectors of 128 bits, as on Arm, Mesa's software driver lists cooperative matrices and then
/// refuses them, at which wgpu panics.
fn true_features(adapter: &wgpu::Adapter) -> Features {
    let (info, mut features) = (adapter.get_info(), adapter.features());
    if info.device_type == wgpu::DeviceType::Cpu && info.subgroup_max_size < 8 {
        features.remove(Features::EXPERIMENTAL_COOPERATIVE_MATRIX);
    }
    features
}

impl AdapterChoice {
    fn accepts(&self, index: usize, name: &str) -> bool {
        match self {
            Self::Best => true,
            Self::Named(part) => name.to_lowercase().contains(&part.to_lowercase()),
            Self::Index(wanted) => index == *wanted,
        }
    }
}

/// wgpu puts a dispatch of its own before each indirect one, to check its counts. Ours come from
/// code that has checked them. Only Direct3D needs that dispatch for more, to give shaders their
/// built-in indices.
fn instance_descriptor(backends: Backends) -> wgpu::InstanceDescriptor {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags.set(InstanceFlags::VALIDATION_INDIRECT_CALL, backends == Backends::DX12);
    let descriptor = descriptor.with_env();
    wgpu::InstanceDescriptor { backends: descriptor.backends & backends, ..descriptor }
}

#[cfg(not(target_family = "wasm"))]
async fn all_adapters() -> Vec<wgpu::Adapter> {
    // Loading the drivers is slow, and some do not survive being unloaded while other threads use
    // them.
    static INSTANCES: LazyLock<[wgpu::Instance; 2]> = LazyLock::new(|| {
        [!Backends::DX12, Backends::DX12].map(|it| wgpu::Instance::new(instance_descriptor(it)))
    });
    let mut adapters = Vec::new();
    for instance in &*INSTANCES {
        adapters.extend(instance.enumerate_adapters(Backends::all()).await);
    }
    adapters
}

/// A browser lists none. It picks one to suit what it is asked for.
#[cfg(target_family = "wasm")]
async fn all_adapters() -> Vec<wgpu::Adapter> {
    static INSTANCE: LazyLock<wgpu::Instance> =
        LazyLock::new(|| wgpu::Instance::new(instance_descriptor(Backends::BROWSER_WEBGPU)));
    let power_preference = wgpu::PowerPreference::HighPerformance;
    let wanted = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
    INSTANCE.request_adapter(&wanted).await.into_iter().collect()
}

/// The adapters that can run kernels, best first.
pub(super) async fn adapters() -> Vec<wgpu::Adapter> {
    let mut adapters = all_adapters().await;
    adapters.retain(|adapter| {
        let flags = adapter.get_downlevel_capabilities().flags;
        flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
            && check_backend(adapter.get_info().backend).is_ok()
    });
    sort_by_number(&mut adapters, |adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    adapters
}

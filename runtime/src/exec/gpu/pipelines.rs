//! Compiles each shader once for a device.

use super::Gpu;
use super::disk_cache::DiskCache;
use super::helpers::Helper;
use crate::error::Problem;
use crate::exec::gpu::shader::Variant;
use crate::lock;
use foldhash::fast::RandomState;
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

/// Past this many pipelines, those that no plan holds are dropped. Each `#[spec]` value makes one.
const CACHE_LIMIT: usize = 1024;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Shader {
    Kernels(Variant),
    Helper(Helper),
}

pub(super) struct Pipeline {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    /// What the printed plan says of it.
    pub remarks: Vec<String>,
}

#[derive(Default)]
pub(super) struct Pipelines {
    compiled: Mutex<HashMap<Shader, Arc<Pipeline>, RandomState>>,
    pub disk: Option<DiskCache>,
    pub refusals: Arc<Refusals>,
}

/// The shaders that a browser refused after they had been handed out, and why.
#[derive(Default)]
pub(super) struct Refusals {
    pub count: AtomicUsize,
    by_shader: Mutex<HashMap<Shader, Problem, RandomState>>,
}

impl Refusals {
    fn check(&self, shader: &Shader) -> Result<(), Problem> {
        if self.count.load(Ordering::Relaxed) == 0 {
            return Ok(());
        }
        lock(&self.by_shader).get(shader).cloned().map_or(Ok(()), Err)
    }

    fn add(&self, shader: Shader, problem: &Problem) {
        lock(&self.by_shader).insert(shader, problem.clone());
        self.count.fetch_add(1, Ordering::Relaxed);
    }
}

impl Gpu {
    pub(super) fn pipeline(
        &self,
        shader: &Shader,
        name: impl FnOnce() -> String,
    ) -> Result<Arc<Pipeline>, Problem> {
        self.pipelines.refusals.check(shader)?;
        if let Some(found) = lock(&self.pipelines.compiled).get(shader) {
            return Ok(found.clone());
        }
        let (name, start) = (name(), web_time::Instant::now());
        let (refusals, key) = (self.pipelines.refusals.clone(), shader.clone());
        let pipeline = Arc::new(self.catching_or_telling(
            Problem::DriverOutOfMemory,
            move |problem| refusals.add(key, problem),
            || Ok::<_, Problem>(self.compile(shader, &name)),
        )?);
        log::debug!("compiled {name} in {:.1?}", start.elapsed());
        self.pipelines.disk.as_ref().inspect(|disk| disk.mark_changed());
        let mut compiled = lock(&self.pipelines.compiled);
        if compiled.len() >= CACHE_LIMIT && compiled.len().is_multiple_of(CACHE_LIMIT) {
            compiled.retain(|_, pipeline| Arc::strong_count(pipeline) > 1);
        }
        Ok(compiled.entry(shader.clone()).or_insert(pipeline).clone())
    }

    pub(super) fn helper(&self, helper: Helper) -> Result<Arc<Pipeline>, Problem> {
        self.pipeline(&Shader::Helper(helper), || helper.name().to_owned())
    }

    fn compile(&self, shader: &Shader, name: &str) -> Pipeline {
        let (device, label) = (&self.device, Some(name));
        let wgsl = |source: String| wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Wgsl(super::platform::adapted_source(source).into()),
        };
        let (module, entries, immediate_size, constants) = match shader {
            Shader::Helper(helper) => {
                (device.create_shader_module(wgsl(helper.source())), helper.layout(), 0, Vec::new())
            }
            #[cfg(not(target_family = "wasm"))]
            Shader::Kernels(variant)
                if self.has_precise_floats
                    && (variant.has_fences() || !variant.byte_bindings().is_empty())
                    && let Some(module) = super::precise::module(device, variant, label) =>
            {
                (module, variant.layout(), variant.immediate_size(), Vec::new())
            }
            Shader::Kernels(variant) => {
                let checks = wgpu::ShaderRuntimeChecks::unchecked();
                // SAFETY: a variant is assembled from kernels that implement the unsafe trait
                // `Kernel`, whose shaders stay within their bindings, end their loops and
                // guard their divisions.
                let module =
                    unsafe { device.create_shader_module_trusted(wgsl(variant.source()), checks) };
                (module, variant.layout(), variant.immediate_size(), variant.constants())
            }
        };
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: &entries,
        });
        let pipeline_layout = wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size,
        };
        let constants: Vec<_> =
            constants.iter().map(|(name, value)| (name.as_str(), *value)).collect();
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&pipeline_layout)),
            module: &module,
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants,
                // A kernel zeroes what it must, and our other shaders have no such memory.
                zero_initialize_workgroup_memory: false,
            },
            cache: self.pipelines.disk.as_ref().map(|disk| &disk.cache),
        });
        let remarks = match shader {
            Shader::Kernels(variant) => variant.atomic_stores(),
            Shader::Helper(_) => Vec::new(),
        };
        Pipeline { pipeline, layout, remarks }
    }
}

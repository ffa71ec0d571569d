//! Runs hand-written WGSL on plain wgpu, with every check off.

use super::timing::{BATCH, warm_median};
use super::{Result, Setup};
use kernelgraph::wgpu::{self, BufferUsages};
use std::time::Duration;

/// A pipeline with its buffers and its grid.
pub struct Shader {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    workgroups: [u32; 2],
}

impl Shader {
    /// Binds the buffers in order, in group 0.
    ///
    /// # Safety
    ///
    /// With these buffers and this grid, the shader must end and keep every index in range.
    pub unsafe fn new<T: bytemuck::Pod>(
        setup: &Setup,
        wgsl: &str,
        buffers: &[&kernelgraph::Buffer<T>],
        workgroups: [usize; 2],
    ) -> Result<Self> {
        let whole = buffers.iter().map(|buffer| Some(buffer.as_wgpu()?.as_entire_binding()));
        let resources = whole.collect::<Option<_>>().ok_or("the buffer is not on a GPU")?;
        // SAFETY: the caller vouches for the same.
        unsafe { Self::with_resources(setup, wgsl, resources, workgroups) }
    }

    /// As [`Shader::new`], with textures and samplers too.
    ///
    /// # Safety
    ///
    /// As for [`Shader::new`].
    pub unsafe fn with_resources(
        setup: &Setup,
        wgsl: &str,
        resources: Vec<wgpu::BindingResource>,
        workgroups: [usize; 2],
    ) -> Result<Self> {
        let (device, queue) = setup.device.as_wgpu().ok_or("the device is no GPU")?;
        let source = wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(wgsl.into()),
        };
        // SAFETY: the caller vouches for what the checks would.
        let module = unsafe {
            device.create_shader_module_trusted(source, wgpu::ShaderRuntimeChecks::unchecked())
        };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        });
        let mut entries = Vec::new();
        for (binding, resource) in (0..).zip(resources) {
            entries.push(wgpu::BindGroupEntry { binding, resource });
        }
        let layout = &pipeline.get_bind_group_layout(0);
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });
        let workgroups = [workgroups[0].try_into()?, workgroups[1].try_into()?];
        Ok(Self { device: device.clone(), queue: queue.clone(), pipeline, bindings, workgroups })
    }

    fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) {
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(self.workgroups[0], self.workgroups[1], 1);
    }

    /// Enqueues one dispatch.
    pub fn submit(&self) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.encode(&mut encoder, None);
        self.queue.submit([encoder.finish()]);
    }

    /// The device's time for one dispatch.
    pub fn time(&self) -> Result<Duration> {
        super::ensure(
            self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY),
            "the device has no timestamps",
        )?;
        let (count, ty) = (2 * BATCH as u32, wgpu::QueryType::Timestamp);
        let queries =
            self.device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count });
        let [resolved, staging] = [
            BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
            BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        ]
        .map(|usage| {
            let size = u64::from(count * wgpu::QUERY_SIZE);
            self.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            })
        });
        warm_median(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            for first in (0..count).step_by(2) {
                let pair = wgpu::ComputePassTimestampWrites {
                    query_set: &queries,
                    beginning_of_pass_write_index: Some(first),
                    end_of_pass_write_index: Some(first + 1),
                };
                self.encode(&mut encoder, Some(pair));
            }
            encoder.resolve_query_set(&queries, 0..count, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, &staging, 0, None);
            self.queue.submit([encoder.finish()]);
            self.read_intervals(&staging)
        })
    }

    fn read_intervals(&self, staging: &wgpu::Buffer) -> Result<Vec<Duration>> {
        // A failure to map shows when the range is asked for.
        staging.map_async(wgpu::MapMode::Read, .., |_| {});
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        let pairs: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..)?);
        staging.unmap();
        let tick = f64::from(self.queue.get_timestamp_period()) / 1e9;
        Ok(pairs
            .iter()
            .map(|[start, end]| Duration::from_secs_f64(end.saturating_sub(*start) as f64 * tick))
            .collect())
    }
}

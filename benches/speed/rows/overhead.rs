//! What a run costs beside its kernels, against the same calls written on plain wgpu.

use crate::harness::{Bench, Figures, Result, Setup, ensure, wall_time};
use kernelgraph::prelude::*;
use kernelgraph::wgpu;
use std::time::Duration;

const KERNELS: usize = 1000;
const LEN: usize = 1024;

#[kernel]
fn next(#[each] x: u32, #[each] y: &mut u32) {
    *y = x + 1;
}

const BY_HAND: &str = "
@group(0) @binding(0) var<storage, read> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> y: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    y[id.x] = x[id.x] + 1u;
}";

pub fn rows(bench: &mut Bench) {
    let (chain, fan): (Ends, Ends) = (|i| (i % 2, (i + 1) % 2), |i| (0, i + 1));
    bench.row("dependent", |setup| replay(setup, "dependent", LEN, chain));
    // These do not fill their workgroup, so they must look at their length. The baseline stays as
    // it is.
    bench.row("dependent/ragged", |setup| replay(setup, "dependent", LEN - 23, chain));
    bench.row("independent", |setup| replay(setup, "independent", LEN, fan));
    bench.row("round-trip", round_trip);
}

/// The buffer that each kernel reads, and the one that it writes.
type Ends = fn(usize) -> (usize, usize);

fn replay(setup: &Setup, kind: &str, len: usize, ends: Ends) -> Result<Figures> {
    let buffers = 1 + (0..KERNELS).map(|i| ends(i).1).max().unwrap_or(0);
    let mut expected = vec![0; buffers];
    let buffers = (0..buffers)
        .map(|_| setup.device.zeros::<u32>(LEN))
        .collect::<kernelgraph::Result<Vec<_>>>()?;
    let mut check = |who: &str| {
        (0..KERNELS).map(ends).for_each(|(from, to)| expected[to] = expected[from] + 1);
        let mut pairs = buffers.iter().zip(&expected);
        pairs.try_for_each(|(buffer, &value)| {
            ensure(buffer.to_vec()?[..len] == [value; LEN][..len], format!("{who} result is wrong"))
        })
    };
    let g = Graph::new(&setup.device);
    g.set_fusion(false);
    for (from, to) in (0..KERNELS).map(ends) {
        let [x, y] = [from, to].map(|buffer| g.import(&buffers[buffer]).slice(..len));
        g.map(Next { x, y });
    }
    let mut plan = g.compile()?;
    ensure(plan.summary().dispatches == KERNELS, "some kernels were dropped or fused")?;
    plan.run()?;
    check("the plan's")?;

    let raw = Raw::new(setup)?;
    let groups = (0..KERNELS)
        .map(ends)
        .map(|(from, to)| raw.bind(&buffers[from], &buffers[to]))
        .collect::<Result<Vec<_>>>()?;
    let by_hand = |per_submit| {
        groups
            .chunks(per_submit)
            .for_each(|piece| _ = raw.queue.submit([raw.encode(piece).finish()]));
        raw.wait()
    };
    buffers[1..].iter().try_for_each(|buffer| buffer.write(&[u32::MAX; LEN]))?;
    by_hand(KERNELS)?;
    check("the shader's")?;

    let time = wall_time(|| Ok(plan.run().map(drop)?))?;
    let mut best = (Duration::MAX, 0);
    for per_submit in [50, 100, 250, KERNELS] {
        best = best.min((wall_time(|| by_hand(per_submit))?, per_submit));
    }
    Ok(Figures {
        work: format!("1,000 {kind} kernels on {len} u32, wall"),
        time,
        baseline: Some(best.0),
        note: format!(
            "{} barriers; by hand is best at {} a submit",
            plan.summary().barriers,
            best.1
        ),
    })
}

fn round_trip(setup: &Setup) -> Result<Figures> {
    let g = Graph::new(&setup.device);
    let (x, y) = (g.input(LEN), g.scratch(LEN));
    g.map(Next { x, y });
    let (out, mut plan) = (g.read(y), g.compile()?);
    let mut value = 0;
    let time = wall_time(|| {
        value += 1;
        plan.write(x, &[value; LEN])?;
        ensure(plan.run()?[out] == [value + 1; LEN], "the plan's result is wrong")
    })?;

    let (raw, x, y) = (Raw::new(setup)?, setup.device.zeros(LEN)?, setup.device.zeros(LEN)?);
    let (group, x, y) = ([raw.bind(&x, &y)?], on_gpu(&x)?, on_gpu(&y)?);
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let staging = raw.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: y.size(),
        usage,
        mapped_at_creation: false,
    });
    let baseline = wall_time(|| {
        value += 1;
        raw.queue.write_buffer(x, 0, bytemuck::cast_slice(&[value; LEN]));
        let mut encoder = raw.encode(&group);
        encoder.copy_buffer_to_buffer(y, 0, &staging, 0, None);
        raw.queue.submit([encoder.finish()]);
        // A failure to map shows when the range is asked for.
        staging.map_async(wgpu::MapMode::Read, .., |_| {});
        raw.wait()?;
        let is_right = *staging.get_mapped_range(..)? == *bytemuck::bytes_of(&[value + 1; LEN]);
        staging.unmap();
        ensure(is_right, "the shader's result is wrong")
    })?;
    Ok(Figures {
        work: "4 KiB up, one kernel, 4 KiB back, wall".to_owned(),
        time,
        baseline: Some(baseline),
        note: String::new(),
    })
}

fn on_gpu(buffer: &Buffer<u32>) -> Result<&wgpu::Buffer> {
    Ok(buffer.as_wgpu().ok_or("the buffer is not on a GPU")?)
}

/// [`BY_HAND`], to be dispatched many times over different buffers.
struct Raw<'a> {
    device: &'a wgpu::Device,
    queue: &'a wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
}

impl<'a> Raw<'a> {
    fn new(setup: &'a Setup) -> Result<Self> {
        let (device, queue) = setup.device.as_wgpu().ok_or("the device is no GPU")?;
        let source = wgpu::ShaderSource::Wgsl(BY_HAND.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Ok(Self { device, queue, pipeline })
    }

    fn bind(&self, x: &Buffer<u32>, y: &Buffer<u32>) -> Result<wgpu::BindGroup> {
        let entries = [(0, on_gpu(x)?), (1, on_gpu(y)?)].map(|(binding, buffer)| {
            wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
        });
        let layout = &self.pipeline.get_bind_group_layout(0);
        Ok(self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        }))
    }

    fn encode(&self, groups: &[wgpu::BindGroup]) -> wgpu::CommandEncoder {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        for group in groups {
            pass.set_bind_group(0, group, &[]);
            pass.dispatch_workgroups(LEN as u32 / 256, 1, 1);
        }
        drop(pass);
        encoder
    }

    fn wait(&self) -> Result<()> {
        Ok(self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
    }
}

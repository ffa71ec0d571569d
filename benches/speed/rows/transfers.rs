//! Large transfers from and to ordinary host memory.

use crate::harness::{Bench, Figures, Result, Setup, ensure, wall_time};
use kernelgraph::prelude::*;
use kernelgraph::wgpu;
use std::time::Duration;

pub fn rows(bench: &mut Bench) {
    bench.row("upload", upload);
    bench.row("readback", |setup| {
        let (data, buffer) = filled(setup)?;
        let mut back = vec![0; data.len()];
        let time = wall_time(|| Ok(buffer.read_into(&mut back)?))?;
        ensure(back == data, "the bytes changed")?;
        Ok(figures(
            "Buffer::read_into",
            &data,
            time,
            Some(read_by_hand(setup, &buffer, &mut back)?),
        ))
    });
    bench.row("readback/plan", |setup| {
        let ((data, buffer), g) = (filled(setup)?, Graph::new(&setup.device));
        let (out, mut plan) = (g.read(g.import(&buffer)), g.compile()?);
        let time = wall_time(|| Ok(plan.run().map(drop)?))?;
        ensure(plan.run()?[out] == data, "the bytes changed")?;
        Ok(figures("a plan's read", &data, time, None))
    });
    bench.row("readback/fresh", |setup| {
        let (data, buffer) = filled(setup)?;
        let time = wall_time(|| Ok(buffer.to_vec().map(drop)?))?;
        ensure(buffer.to_vec()? == data, "the bytes changed")?;
        Ok(figures("Buffer::to_vec", &data, time, None))
    });
}

fn filled(setup: &Setup) -> Result<(Vec<u8>, Buffer<u8>)> {
    let mut data = vec![0; setup.size(256 << 20, 16 << 20)];
    fastrand::Rng::with_seed(1).fill(&mut data);
    let buffer = setup.device.upload(&data)?;
    Ok((data, buffer))
}

fn figures(how: &str, data: &[u8], time: Duration, baseline: Option<Duration>) -> Figures {
    let note = format!("{:.1} GB/s", 1e-9 * data.len() as f64 / time.as_secs_f64());
    Figures { work: format!("{} MiB by {how}, wall", data.len() >> 20), time, baseline, note }
}

fn upload(setup: &Setup) -> Result<Figures> {
    let (mut data, buffer) = filled(setup)?;
    let ((device, queue), raw) =
        setup.device.as_wgpu().zip(buffer.as_wgpu()).ok_or("the device is no GPU")?;
    let arrive = || {
        queue.submit([]);
        Ok(device.poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
    };
    data.reverse();
    let time = wall_time(|| {
        buffer.write(&data)?;
        arrive()
    })?;
    ensure(buffer.to_vec()? == data, "the bytes changed")?;
    let baseline = wall_time(|| {
        queue.write_buffer(raw, 0, &data);
        arrive()
    })?;
    Ok(figures("Buffer::write", &data, time, Some(baseline)))
}

/// One copy into one staging buffer, which is reused.
fn read_by_hand(setup: &Setup, buffer: &Buffer<u8>, into: &mut [u8]) -> Result<Duration> {
    let ((device, queue), raw) =
        setup.device.as_wgpu().zip(buffer.as_wgpu()).ok_or("the device is no GPU")?;
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let staging = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: raw.size(),
        usage,
        mapped_at_creation: false,
    });
    wall_time(|| {
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(raw, 0, &staging, 0, None);
        queue.submit([encoder.finish()]);
        // A failure to map shows when the range is asked for.
        staging.map_async(wgpu::MapMode::Read, .., |_| {});
        device.poll(wgpu::PollType::wait_indefinitely())?;
        into.copy_from_slice(&staging.get_mapped_range(..)?);
        staging.unmap();
        Ok(())
    })
}

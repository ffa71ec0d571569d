//! What other back ends do, brought about on the adapter at hand.

use super::timer::{QuerySets, Timer, intervals};
use super::{Gpu, check_backend};
use crate::{Device, ErrorKind, Graph, Result, SpanKind};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

fn open(change: impl FnOnce(&mut Gpu)) -> Device {
    Device::gpu().expect("this test needs a wgpu adapter").with_changed_gpu(change)
}

/// The device will skip its next commands and report them as done, as Metal does with a run that
/// its watchdog kills.
fn kill_next_submission(device: &Device) {
    device.executor().as_gpu().unwrap().kills_next_submission.store(true, Relaxed);
}

#[track_caller]
fn assert_killed<T>(result: Result<T>) {
    let Err(error) = result else { panic!("a killed submission went unnoticed") };
    assert_eq!(error.kind(), ErrorKind::DeviceLost, "{error}");
    assert!(error.to_string().contains("ended some of its work early"), "{error}");
}

#[test]
fn a_killed_run_is_an_error_and_not_the_bytes_of_the_last() -> Result<()> {
    let device = open(|_| {});
    let g = Graph::new(&device);
    let x = g.input(1);
    let (out, mut plan) = (g.read(x), g.compile()?);
    // Enough runs to use up a page of numbers.
    for value in 0..1100_u32 {
        plan.write(x, &[value])?;
        assert_eq!(plan.run()?[out], [value]);
    }
    kill_next_submission(&device);
    assert_killed(plan.run());
    assert_killed(plan.run());
    Ok(())
}

#[test]
fn a_killed_run_is_noticed_though_it_reads_nothing_or_nobody_waits_for_it() -> Result<()> {
    for waits in [true, false] {
        let device = open(|_| {});
        let (buffer, g) = (device.zeros::<u32>(4)?, Graph::new(&device));
        g.fill(g.import(&buffer), 7);
        let mut plan = g.compile()?;
        kill_next_submission(&device);
        if waits {
            assert_killed(plan.run());
        } else {
            drop(plan.submit()?);
            assert_killed(buffer.to_vec());
        }
    }
    Ok(())
}

#[test]
fn a_killed_transfer_is_an_error() -> Result<()> {
    // The larger goes in several pieces, of which only one is killed.
    for len in [1, 3 << 20] {
        let device = open(|_| {});
        let buffer = device.upload(&vec![1_u32; len])?;
        assert!(buffer.to_vec()? == vec![1; len]);
        kill_next_submission(&device);
        assert_killed(buffer.to_vec());
    }
    let device = open(|_| {});
    kill_next_submission(&device);
    assert_killed(device.upload(&vec![1_u32; 1 << 20]).and_then(|buffer| buffer.to_vec()));
    Ok(())
}

#[test]
fn a_hundred_timed_uploads_and_forty_runs_share_one_query_set() -> Result<()> {
    let g = Graph::new(&open(|gpu| gpu.query_sets = QuerySets::at_most(1)));
    g.set_profiling(true);
    let all = g.zeros(100);
    for at in 0..100 {
        g.copy(g.upload(&[at as u32]), all.slice(at..=at));
    }
    let (out, results) = (g.read(all), g.run()?);
    assert_eq!(results[out], Vec::from_iter(0..100));
    let spans = results.profile().unwrap().spans();
    assert_eq!(spans.iter().filter(|span| span.kind == SpanKind::Upload).count(), 100);

    let g = Graph::new(g.device());
    g.set_profiling(true);
    g.read(g.zeros::<u32>(1));
    let mut plan = g.compile()?;
    let runs: Vec<_> = (0..40).map(|_| plan.submit()).collect();
    for run in runs {
        assert_eq!(run?.wait()?.profile().unwrap().spans().len(), 2);
    }
    Ok(())
}

#[test]
fn too_many_timed_steps_in_flight_are_refused_until_they_are_waited_for() -> Result<()> {
    let g = Graph::new(&open(|gpu| gpu.query_sets = QuerySets::at_most(1)));
    g.set_profiling(true);
    let x = g.import(&g.device().zeros::<u32>(1)?);
    (0..=Timer::PAIRS / 2).for_each(|_| _ = g.read(x));
    let mut plan = g.compile()?;
    let first = plan.submit()?;
    let refusal = plan.submit().unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Unsupported, "{refusal}");
    first.wait()?;
    assert_eq!(plan.run()?.profile().unwrap().spans().len(), Timer::PAIRS / 2 + 1);
    Ok(())
}

#[test]
fn a_timestamp_of_zero_is_missing_and_moves_no_other() {
    let nanos = |range: std::ops::Range<u64>| {
        Some(Duration::from_nanos(range.start)..Duration::from_nanos(range.end))
    };
    let ticks = [[0, 0], [1000, 1010], [0, 1020], [1020, 0], [1030, 1050]];
    assert_eq!(intervals(&ticks, 2.0), [None, nanos(0..20), None, None, nanos(60..100)]);
}

#[test]
fn a_graph_on_opengl_is_refused() {
    let g = Graph::new(&open(|gpu| gpu.backend = wgpu::Backend::Gl));
    let error = g.compile().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("Vulkan, Metal or DirectX 12"), "{error}");
    assert!(check_backend(wgpu::Backend::Metal).and(check_backend(wgpu::Backend::Dx12)).is_ok());
}

#[cfg(feature = "algo")]
#[test]
fn products_are_right_where_memory_is_kept_in_scalars() -> Result<()> {
    use crate::algo::{self, Matrix};

    let device = open(|gpu| {
        let info = wgpu::AdapterInfo { backend: wgpu::Backend::Dx12, ..gpu.device.adapter_info() };
        let (features, limits) = (gpu.device.features(), gpu.device.limits());
        gpu.target = super::shader::ShaderTarget::new(&info, features, &limits);
    });
    const SIDE: usize = 64;
    let entries = Vec::from_iter((0..SIDE * SIDE).map(|i| (i * 7 % 13) as f32 - 6.0));
    let halves = Vec::from_iter(entries.iter().map(|&entry| crate::f16::from_f32(entry)));
    let dot = |i: usize| -> f32 {
        (0..SIDE).map(|k| entries[i / SIDE * SIDE + k] * entries[k * SIDE + i % SIDE]).sum()
    };
    let g = Graph::new(&device);
    let single = Matrix::new(g.upload(&entries), SIDE, SIDE);
    let half = Matrix::new(g.upload(&halves), SIDE, SIDE);
    let products = [algo::matmul(&g, single, single), algo::matmul(&g, half, half)];
    let (products, results) = (products.map(|product| g.read(product)), g.run()?);
    for product in products {
        assert_eq!(results[product], Vec::from_iter((0..SIDE * SIDE).map(dot)));
    }
    Ok(())
}

//! The CPU executor against rayon, and the sanitizer against the CPU executor.
//!
//! The sanitizer uses one core; `RAYON_NUM_THREADS=1` gives the executor the same.

use crate::harness::{Bench, Figures, Result, ensure, noise};
use kernelgraph::{Plan, prelude::*};
use rayon::prelude::*;
use std::time::{Duration, Instant};

#[kernel]
fn saxpy(a: f32, #[each] x: f32, #[each] y: &mut f32) {
    *y += a * x;
}

#[kernel]
fn add_each(#[each] x: u32, #[each] y: &mut u32) {
    *y += x;
}

#[kernel]
fn add_reversed(x: &[u32], y: &mut [u32]) {
    let i = global_index();
    y[i] += x[x.len() - 1 - i];
}

#[kernel(workgroup = 256)]
fn add_tile_sum(x: &[u32], y: &mut [u32], #[shared] tile: &mut [u32; 256]) {
    let lane = local_index();
    tile[lane] = x[global_index()];
    for step in (0..8).rev() {
        barrier();
        if lane < 1 << step {
            tile[lane] += tile[lane + (1 << step)];
        }
    }
    barrier();
    y[global_index()] += tile[0];
}

/// A kernel that adds to `y`, and what it adds at an index.
struct Work {
    name: &'static str,
    record: fn(&Graph, Slot<u32>, Slot<u32>),
    added: fn(&[u32], usize) -> u32,
}

const EACH: Work =
    Work { name: "#[each]", record: |g, x, y| _ = g.map(AddEach { x, y }), added: |x, i| x[i] };

const INDEXED: Work = Work {
    name: "indexed",
    record: |g, x, y| _ = g.dispatch(AddReversed { x, y }, y.len()),
    added: |x, i| x[x.len() - 1 - i],
};

const BARRIERS: Work = Work {
    name: "9 barriers",
    record: |g, x, y| _ = g.dispatch(AddTileSum { x, y }, y.len()),
    added: |x, i| x[i / 256 * 256..][..256].iter().sum(),
};

pub fn rows(bench: &mut Bench) {
    bench.row("cpu-saxpy", |_| against_rayon());
    bench.row("sanitizer/each", |_| sanitized(&EACH, 1));
    bench.row("sanitizer/each-10x", |_| sanitized(&EACH, 10));
    bench.row("sanitizer/indexed", |_| sanitized(&INDEXED, 1));
    bench.row("sanitizer/indexed-10x", |_| sanitized(&INDEXED, 10));
    bench.row("sanitizer/barriers", |_| sanitized(&BARRIERS, 1));
    bench.row("sanitizer/barriers-10x", |_| sanitized(&BARRIERS, 10));
}

fn against_rayon() -> Result<Figures> {
    let (device, len) = (Device::cpu(), 1 << 24);
    let (x, mut y) = (noise(len, 1), noise(len, 2));
    let (device_x, device_y) = (device.upload(&x)?, device.upload(&y)?);
    let g = Graph::new(&device);
    g.map(Saxpy { a: 2.0, x: g.import(&device_x), y: g.import(&device_y) });
    let time = run_time(&mut g.compile()?, 25)?;
    let baseline = median(25, || {
        y.par_iter_mut().zip(&x).for_each(|(y, x)| *y += 2.0 * x);
        Ok(())
    })?;
    ensure(device_y.to_vec()? == y, "the kernel's result is wrong")?;
    let note = format!("by hand is rayon; {}", threads());
    Ok(Figures { work: "y += a·x, 2^24 f32".into(), time, baseline: Some(baseline), note })
}

fn sanitized(work: &Work, mebi_threads: usize) -> Result<Figures> {
    const RUNS: u32 = 5;
    let x: Vec<u32> = (0..mebi_threads << 20).map(|i| i as u32 % 1000).collect();
    let measure = |device: Device| -> Result<_> {
        let (device_x, y) = (device.upload(&x)?, device.upload(&x)?);
        let g = Graph::new(&device);
        (work.record)(&g, g.import(&device_x), g.import(&y));
        let mut plan = g.compile()?;
        let before = reset_peak_memory();
        let time = run_time(&mut plan, RUNS as usize)?;
        let extra = before.zip(peak_memory()).map(|(before, peak)| peak.saturating_sub(before));
        let is_right = |(i, y): (usize, &u32)| *y == x[i] + RUNS * (work.added)(&x, i);
        ensure(y.to_vec()?.iter().enumerate().all(is_right), "the kernel's result is wrong")?;
        Ok((time, extra))
    };
    let ((plain, _), (time, extra)) = (measure(Device::cpu())?, measure(Device::sanitizer())?);
    let memory = extra.map_or("unknown".into(), |kib| format!("{} MiB", kib >> 10));
    let ratio = time.div_duration_f64(plain);
    Ok(Figures {
        work: format!("{}, {mebi_threads} × 2^20 threads", work.name),
        time,
        baseline: None,
        note: format!("{ratio:.1}× the CPU executor on {}; extra memory {memory}", threads()),
    })
}

fn threads() -> String {
    match rayon::current_num_threads() {
        1 => "one thread".into(),
        count => format!("{count} threads"),
    }
}

fn run_time(plan: &mut Plan, runs: usize) -> Result<Duration> {
    median(runs, || Ok(plan.run().map(drop)?))
}

fn median(runs: usize, mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
    let time = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed())
    };
    let mut times = (0..runs).map(time).collect::<Result<Vec<_>>>()?;
    times.sort_unstable();
    Ok(times[runs / 2])
}

/// The process's peak resident KiB, where Linux tells it.
fn peak_memory() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

/// Lowers the peak to the present size, and gives it.
fn reset_peak_memory() -> Option<usize> {
    std::fs::write("/proc/self/clear_refs", "5").ok().and_then(|()| peak_memory())
}

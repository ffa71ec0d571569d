//! What the planner saves in time and memory, and what it costs.

use crate::harness::{Bench, Figures, Result, Setup, Shader, device_time, ensure, noise};
use kernelgraph::prelude::*;
use std::time::{Duration, Instant};

#[kernel]
fn affine(scale: f32, shift: f32, #[each] x: f32, #[each] y: &mut f32) {
    *y = scale * x + shift;
}

#[kernel]
fn add(amount: u32, #[each] x: u32, #[each] y: &mut u32) {
    *y = x + amount;
}

#[kernel]
fn add_reversed(x: &[u32], y: &mut [u32]) {
    y[global_index()] += x[x.len() - 1 - global_index()] + 1;
}

const FUSED_BY_HAND: &str = "
@group(0) @binding(0) var<storage, read> x: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> y: array<vec4f>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = id.y * 262144u + id.x;
    if i < arrayLength(&y) {
        var v = x[i];
        for (var stage = 0; stage < 8; stage++) {
            v = 0.5 * v + f32(stage);
        }
        y[i] = v;
    }
}";

pub fn rows(bench: &mut Bench) {
    bench.row("fusion", fusion);
    bench.row("transients", transients);
    bench.row("planning", planning);
    bench.row("memory/replays", replays);
    bench.row("memory/rebuilds", rebuilds);
}

fn fusion(setup: &Setup) -> Result<Figures> {
    let len = setup.size(1 << 26, 1 << 20);
    let host = noise(len, 1);
    let (x, y) = (setup.device.upload(&host)?, setup.device.zeros(len)?);
    let is_right =
        |(x, y): (&f32, f32)| ((0..8).fold(*x, |v, stage| 0.5 * v + stage as f32) - y).abs() < 1e-5;
    let check = |who: &str| {
        ensure(host.iter().zip(y.to_vec()?).all(is_right), format!("{who} result is wrong"))?;
        Ok::<_, Box<dyn std::error::Error>>(y.write(&host)?)
    };
    let g = Graph::new(&setup.device);
    (0..8).fold(g.import(&x), |x, stage| {
        let y = if stage < 7 { g.scratch(len) } else { g.import(&y) };
        g.map(Affine { scale: 0.5, shift: stage as f32, x, y });
        y
    });
    let time = device_time(&mut g.compile()?)?;
    check("the fused")?;
    g.set_fusion(false);
    let unfused = device_time(&mut g.compile()?)?;
    check("the unfused")?;
    // SAFETY: its loop is constant, it tests its index against `y`, and `x` is as long.
    let baseline =
        unsafe { Shader::new(setup, FUSED_BY_HAND, &[&x, &y], [1024, len >> 20]) }?.time()?;
    check("the shader's")?;
    Ok(Figures {
        work: format!("a chain of 8 maps, 2^{} f32", len.ilog2()),
        time,
        baseline: Some(baseline),
        note: format!("{:.1}× that without fusion", unfused.div_duration_f64(time)),
    })
}

/// Every stage starts from zeros, which is the hardest kind of transient to place.
fn transients(setup: &Setup) -> Result<Figures> {
    let (len, g) = (setup.size(16 << 20, 1 << 18), Graph::new(&setup.device));
    let last = (0..64).fold(g.zeros(len), |x, _| {
        let y = g.zeros(len);
        g.dispatch(AddReversed { x, y }, len);
        y
    });
    let (out, mut plan) = (g.read(last.slice(len - 1000..)), g.compile()?);
    ensure(plan.run()?[out] == [64; 1000], "the result is wrong")?;
    let buffers = setup.device.memory().peak as f64 / (4 * len) as f64;
    Ok(Figures {
        work: format!("64 stages of {} MiB transients", len >> 18),
        time: device_time(&mut plan)?,
        baseline: None,
        note: format!("the device's peak is {buffers:.2} such buffers"),
    })
}

/// Sixteen interleaved chains of maps, dispatches and copies, over slices and whole slots.
fn compile_time(device: &Device, nodes: usize) -> Result<Duration> {
    const LEN: usize = 256;
    let g = Graph::new(device);
    let (mut ends, mut expected) = ([g.zeros(LEN); 16], [0; 16]);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..nodes {
        let (chain, kind) = (random.usize(..16), random.usize(..4));
        let (x, y) =
            (ends[chain], if kind == 0 { g.zeros(LEN) } else { g.scratch(2 * LEN).slice(LEN..) });
        match kind {
            0 => _ = g.dispatch(AddReversed { x, y }, LEN),
            1 => _ = g.copy(x, y),
            _ => _ = g.map(Add { amount: 1, x, y }),
        }
        (ends[chain], expected[chain]) = (y, expected[chain] + u32::from(kind != 1));
    }
    let (reads, results) = (ends.map(|end| g.read(end)), g.run()?);
    ensure(
        reads.iter().zip(expected).all(|(&read, value)| results[read] == [value; LEN]),
        "the result is wrong",
    )?;
    let timed = || {
        let start = Instant::now();
        g.compile().map(|_plan| start.elapsed())
    };
    // The host does all of this work, so there are no clocks to warm.
    let mut times = (0..5).map(|_| timed()).collect::<kernelgraph::Result<Vec<_>>>()?;
    times.sort_unstable();
    Ok(times[2])
}

fn planning(setup: &Setup) -> Result<Figures> {
    let nodes = setup.size(10_000, 1000);
    let (time, tenfold) =
        (compile_time(&setup.device, nodes)?, compile_time(&setup.device, 10 * nodes)?);
    let note = format!("ten times the nodes take {:.1}× that", tenfold.div_duration_f64(time));
    Ok(Figures { work: format!("compile {nodes} nodes, wall"), time, baseline: None, note })
}

fn replays(setup: &Setup) -> Result<Figures> {
    let g = Graph::new(&setup.device);
    let (x, y) = (g.input(1024), g.scratch(1024));
    let (node, out) = (g.map(Add { amount: 0, x, y }), g.read(y));
    let mut plan = g.compile()?;
    stays_flat(setup, "100,000 replays", 100_000, |run| {
        plan.write(x, &[run; 1024])?;
        plan.set(node, |k| k.amount = run)?;
        ensure(plan.run()?[out][1023] == 2 * run, "the result is wrong")
    })
}

fn rebuilds(setup: &Setup) -> Result<Figures> {
    let (ones, mut random) = (vec![1; 100_000], fastrand::Rng::with_seed(1));
    stays_flat(setup, "10,000 graphs of changing sizes", 10_000, |amount| {
        let (g, len) = (Graph::new(&setup.device), random.usize(1..=ones.len()));
        let y = g.scratch(len);
        g.map(Add { amount, x: g.upload(&ones[..len]), y });
        let out = g.read(y);
        ensure(g.run()?[out][len - 1] == amount + 1, "the result is wrong")
    })
}

/// Compares the memory after the first tenth of the rounds with that after all. Gives one round's
/// time.
fn stays_flat(
    setup: &Setup,
    work: &str,
    rounds: u32,
    mut round: impl FnMut(u32) -> Result<()>,
) -> Result<Figures> {
    const ALLOWANCE_MIB: f64 = 16.0;
    let held = || {
        let memory = setup.device.memory();
        (resident_mib(), (memory.in_use + memory.pooled) as f64 / f64::from(1 << 20))
    };
    (0..rounds / 10).try_for_each(&mut round)?;
    let (before, start) = (held(), Instant::now());
    (rounds / 10..rounds).try_for_each(&mut round)?;
    let (time, after) = (start.elapsed() / (rounds - rounds / 10), held());
    let (host, device) =
        (before.0.zip(after.0).map(|(before, after)| after - before), after.1 - before.1);
    let host_text =
        host.map_or("not known on this system".to_owned(), |host| format!("{host:+.1} MiB"));
    let note = format!("host memory {host_text}, device memory {device:+.1} MiB");
    ensure(host.unwrap_or(0.0).max(device) < ALLOWANCE_MIB, &note)?;
    Ok(Figures { work: format!("{work}, each, wall"), time, baseline: None, note })
}

fn resident_mib() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?;
    Some(kib.parse::<f64>().ok()? / 1024.0)
}

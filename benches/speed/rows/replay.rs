//! What replays, lengths and loops cost, each beside the same work without them.

use crate::harness::{Bench, Figures, Result, Setup, ensure, wall_time};
use kernelgraph::prelude::*;
use kernelgraph::{Plan, algo, bytemuck};
use std::time::Duration;

#[gpu]
const LEN: usize = 1024;

/// It takes a few microseconds, as a small layer of a model does.
#[kernel]
fn gather(passes: u32, weights: &[u32], #[each] x: u32, #[each] y: &mut u32) {
    *y = (0..passes).fold(x, |x, _| x + weights[x as usize % LEN]) + 1;
}

#[kernel]
fn next(#[each] x: u32, #[each] y: &mut u32) {
    *y = x + 1;
}

#[kernel(workgroup = 1)]
fn is_below(goal: u32, x: &u32, flag: &mut u32) {
    *flag = u32::from(*x < goal);
}

pub fn rows(bench: &mut Bench) {
    bench.row("replay", |setup| replay(setup, false));
    bench.row("replay/changing", |setup| replay(setup, true));
    bench.row("roomy-sort/length", |setup| roomy_sort(setup, false));
    bench.row("roomy-sort/count", |setup| roomy_sort(setup, true));
    bench.row("loop/short", |setup| early_exit(setup, 1));
    bench.row("loop/long", |setup| early_exit(setup, 3));
}

fn beside(work: String, time: Duration, other: Duration, what: &str) -> Figures {
    let note = format!("{:.2}× {what} ({other:.0?})", time.div_duration_f64(other));
    Figures { work, time, baseline: None, note }
}

fn run_time(plan: &mut Plan) -> Result<Duration> {
    wall_time(|| Ok(plan.run().map(drop)?))
}

fn replay(setup: &Setup, changes: bool) -> Result<Figures> {
    const DISPATCHES: u32 = 100;
    const QUEUED: u32 = 20;
    let g = Graph::new(&setup.device);
    g.set_fusion(false);
    let n = g.length(LEN);
    let len = if changes { n } else { LEN.into() };
    let (input, mut nodes) = (g.input(LEN), Vec::new());
    let last = (0..DISPATCHES).fold(input.first(len), |x, _| {
        let (weights, y) = (g.upload(&[0; LEN]), g.scratch(LEN).first(len));
        nodes.push(g.map(Gather { passes: 60, weights, x, y }));
        y
    });
    let (out, mut plan) = (g.read(last.slice(..1)), g.compile()?);
    let mut start = 0;
    plan.write(input, &[start; LEN])?;
    let time = wall_time(|| {
        if changes {
            start += 1;
            plan.write(input, &[start; LEN])?;
            plan.set_length(n, LEN - start as usize % 500)?;
            nodes
                .iter()
                .step_by(10)
                .try_for_each(|&it| plan.set(it, |k| k.passes = 60 + start % 2))?;
        }
        ensure(plan.run()?[out] == [start + DISPATCHES], "the result is wrong")
    })?;
    // With runs queued, the device never waits for the host.
    let busy = wall_time(|| {
        let runs = (0..QUEUED).map(|_| plan.submit()).collect::<kernelgraph::Result<Vec<_>>>()?;
        Ok(runs.into_iter().try_for_each(|run| run.wait().map(drop))?)
    })?;
    let how = if changes { ", with new inputs, values and lengths" } else { "" };
    let work = format!("100 dependent kernels and a read{how}, wall");
    Ok(beside(work, time, busy / QUEUED, "the device's time"))
}

fn roomy_sort(setup: &Setup, is_counted: bool) -> Result<Figures> {
    let (len, room) = (1 << 16, setup.size(1 << 24, 1 << 18));
    let mut keys = vec![0_u32; room];
    fastrand::Rng::with_seed(1).fill(bytemuck::cast_slice_mut(&mut keys));
    let mut sorted = keys[..len].to_vec();
    sorted.sort_unstable();
    let [tight, roomy] = [len, room].map(|most| -> Result<_> {
        let (g, buffer) = (Graph::new(&setup.device), setup.device.upload(&keys[..most])?);
        let (n, x) = (g.length(most), g.import(&buffer));
        let x = match (most == len, is_counted) {
            (true, _) => x,
            (false, true) => x.first(g.upload(&[len as u32])),
            (false, false) => x.first(n),
        };
        let (out, mut plan) = (g.read(algo::sort(&g, x).slice(..1000)), g.compile()?);
        plan.set_length(n, len)?;
        ensure(plan.run()?[out] == sorted[..1000], "the result is wrong")?;
        run_time(&mut plan)
    });
    let work = format!("sort 2^16 u32 in room for 2^{}, wall", room.ilog2());
    Ok(beside(work, roomy?, tight?, "a slot of 2^16"))
}

/// A pass has twice `pairs` kernels, and one for its flag.
fn early_exit(setup: &Setup, pairs: u32) -> Result<Figures> {
    const PASSES: u32 = 60;
    let [fixed, tight, early] = [None, Some(PASSES), Some(10_000)].map(|bound| -> Result<_> {
        let g = Graph::new(&setup.device);
        g.set_fusion(false);
        let (x, y, flag) = (g.zeros(LEN), g.scratch(LEN), g.import(&setup.device.zeros(1)?));
        let goal = 2 * pairs * PASSES;
        let body = |g: &Graph| {
            (0..pairs).for_each(|_| _ = [g.map(Next { x, y }), g.map(Next { x: y, y: x })]);
            g.dispatch(IsBelow { goal, x: x.slice(..1), flag }, 1);
        };
        g.fill(flag, 1);
        match bound {
            Some(bound) => g.repeat_while(flag, bound, body),
            None => g.repeat(PASSES, body),
        }
        let (out, mut plan) = (g.read(x.slice(..1)), g.compile()?);
        ensure(plan.run()?[out] == [goal], "the result is wrong")?;
        run_time(&mut plan)
    });
    let work = format!("{} kernels a pass, ended after 60 of 10,000, wall", 2 * pairs + 1);
    let mut figures = beside(work, early?, fixed?, "`repeat(60)`");
    figures.note += &format!(", {:.2}× a bound of 60", figures.time.div_duration_f64(tight?));
    Ok(figures)
}

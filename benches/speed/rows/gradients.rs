//! A loss with its gradient, beside the loss alone.

#[path = "../../../examples/throw/flight.rs"]
mod flight;

use crate::harness::{Bench, Figures, Result, Setup, ensure, noise, queued_time, wall_time};
use kernelgraph::{Plan, algo, prelude::*};
use std::time::Duration;

#[kernel(grad)]
fn spring_energy(rest: f32, at: &[Vec2], #[each] ends: [u32; 2], #[each] energy: &mut f32) {
    let stretch = at[ends[0] as usize].distance(at[ends[1] as usize]) - rest;
    *energy = 0.5 * stretch * stretch;
}

pub fn rows(bench: &mut Bench) {
    bench.row("gradient-spring", spring);
    bench.row("gradient-throw", throw);
}

/// Times the loss that `record` gives with its `x`, without its gradient and with it.
fn compare(
    setup: &Setup,
    work: String,
    record: impl Fn(&Graph) -> [Slot<f32>; 2],
    time: fn(&mut Plan) -> Result<Duration>,
) -> Result<Figures> {
    let [forward, both] = [false, true].map(|differentiates| {
        let g = Graph::new(&setup.device);
        let [loss, x] = record(&g);
        g.read(loss);
        differentiates.then(|| g.read(g.gradient(loss, x).slice(..1)));
        time(&mut g.compile()?)
    });
    let (forward, time) = (forward?, both?);
    let note = format!("{:.2}× the forward pass of {forward:.1?}", time.div_duration_f64(forward));
    Ok(Figures { work, time, baseline: None, note })
}

/// A square cloth, in which each point is tied to the next in its row and in its column.
fn spring(setup: &Setup) -> Result<Figures> {
    let side = setup.size(2048, 64);
    let jitter = noise(2 * side * side, 1);
    let place = |at: usize| vec2((at % side) as f32, (at / side) as f32);
    let point = |at| place(at) + 0.2 * Vec2::from_slice(&jitter[2 * at..]);
    let points = Vec::from_iter((0..side * side).map(point));
    let ties =
        |at: usize| [at + 1, at + side].map(|next| [at, next % (side * side)].map(|it| it as u32));
    let springs = Vec::from_iter((0..side * side).flat_map(ties));
    let buffers = (setup.device.upload(&points)?, setup.device.upload(&springs)?);
    let record = |g: &Graph| {
        let (at, energy) = (g.import(&buffers.0), g.scratch(springs.len()));
        g.map(SpringEnergy { rest: 1.0, at, ends: g.import(&buffers.1), energy });
        [algo::reduce(g, energy, algo::Sum), at.cast()]
    };

    let mut expected = vec![Vec2::ZERO; points.len()];
    for [a, b] in springs.iter().map(|ends| ends.map(|it| it as usize)) {
        let pull = (points[a] - points[b]) - (points[a] - points[b]).normalize();
        (expected[a], expected[b]) = (expected[a] + pull, expected[b] - pull);
    }
    let g = Graph::new(&setup.device);
    let [loss, at] = record(&g);
    let slope = g.read(g.gradient(loss, at).cast::<Vec2>());
    let is_close = |(a, b): (&Vec2, &Vec2)| a.distance(*b) < 1e-3 * (1.0 + b.length());
    ensure(g.run()?[slope].iter().zip(&expected).all(is_close), "the gradient is wrong")?;

    let work = format!("the energy of 2^{} springs, and its gradient", springs.len().ilog2());
    compare(setup, work, record, queued_time)
}

fn throw(setup: &Setup) -> Result<Figures> {
    let record_at = |g: &Graph, rise: f32| {
        let ends = g.upload(&[[vec2(4.0, 9.0 + rise), vec2(5.0, 8.0 + rise)]]);
        [flight::fly(g, ends), ends.cast()]
    };
    // The loss is quadratic in a velocity that all beads share, so a wide difference is exact.
    let g = Graph::new(&setup.device);
    let [below, [loss, ends], above] = [-0.5, 0.0, 0.5].map(|rise| record_at(&g, rise));
    let [below, above, slope] = [below[0], above[0], g.gradient(loss, ends)].map(|it| g.read(it));
    let results = g.run()?;
    let (found, expected) =
        (results[slope][1] + results[slope][3], results[above][0] - results[below][0]);
    ensure(
        (found / expected - 1.0).abs() < 0.005,
        format!("the slope is {found}, not {expected}"),
    )?;

    let record = |g: &Graph| record_at(g, 0.0);
    let work = format!("1,000 steps of {} beads, and their gradient", flight::BEADS);
    compare(setup, work, record, |plan| wall_time(|| Ok(plan.run().map(drop)?)))
}

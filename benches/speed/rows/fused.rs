//! Maps that run inside `algo`'s kernels.

use crate::harness::{Bench, Figures, Result, Setup, chained_time, check_product, ensure, noise};
use kernelgraph::algo::{self, Factor, Matrix};
use kernelgraph::prelude::*;

#[kernel]
fn multiply(#[each] a: f32, #[each] b: f32, #[each] y: &mut f32) {
    *y = a * b;
}

#[gpu]
fn gelu(x: f32) -> f32 {
    0.5 * x * (1.0 + (0.797_884_6 * (x + 0.044_715 * x * x * x)).tanh())
}

#[kernel]
fn activate(bias: &[f32], #[each] x: &mut f32) {
    *x = gelu(*x + bias[global_index() % bias.len()]);
}

pub fn rows(bench: &mut Bench) {
    bench.row("gelu-f32", |setup| layer(setup, |entry| entry));
    bench.row("gelu-f16", |setup| layer(setup, f16::from_f32));
}

pub fn dot(setup: &Setup) -> Result<Figures> {
    let len = setup.size(1 << 26, 1 << 18);
    let host = [noise(len, 1), noise(len, 2)];
    let buffers = [setup.device.upload(&host[0])?, setup.device.upload(&host[1])?];
    let record = |g: &Graph| {
        let ([a, b], y) = (buffers.each_ref().map(|buffer| g.import(buffer)), g.scratch(len));
        g.map(Multiply { a, b, y });
        algo::reduce(g, y, algo::Sum)
    };
    let g = Graph::new(&setup.device);
    let total = g.read(record(&g));
    check_product(&host[0], &host[1], &g.run()?[total], len)?;

    let g = Graph::new(&setup.device);
    let time =
        chained_time(&g, g.import(&buffers[0]).cast(), setup.size(200, 2), || record(&g).cast())?;
    let note = format!("{:.0} GB/s", 8e-9 * len as f64 / time.as_secs_f64());
    Ok(Figures {
        work: format!("a map and a reduce, 2^{} f32", len.ilog2()),
        time,
        baseline: None,
        note,
    })
}

fn layer<T: Factor>(setup: &Setup, narrow: fn(f32) -> T) -> Result<Figures> {
    let side = setup.size(4096, 256);
    // Sums of about 1, where GELU bends.
    let factor = |seed| Vec::from_iter(noise(side * side, seed).iter().map(|&it| narrow(it / 4.0)));
    let (bias, a, b) =
        (noise(side, 3), setup.device.upload(&factor(1))?, setup.device.upload(&factor(2))?);
    let biases = setup.device.upload(&bias)?;
    let record = |g: &Graph, activates: bool| {
        let [a, b] = [&a, &b].map(|buffer| Matrix::new(g.import(buffer), side, side));
        let x = algo::matmul(g, a, b.transposed());
        activates.then(|| g.map(Activate { bias: g.import(&biases), x }));
        x
    };
    let g = Graph::new(&setup.device);
    let [plain, activated] = [false, true].map(|activates| g.read(record(&g, activates)));
    let mut plan = g.compile()?;
    ensure(plan.to_string().contains("+ Activate"), "the map was not fused")?;
    let results = plan.run()?;
    let expected = results[plain].iter().zip(bias.iter().cycle()).map(|(x, bias)| gelu(x + bias));
    let mut pairs = expected.zip(&results[activated]);
    ensure(pairs.all(|(expected, found)| (expected - found).abs() < 1e-4), "the result is wrong")?;

    let [alone, apart, time] =
        [(false, true), (true, false), (true, true)].map(|(activates, fuses)| {
            let g = Graph::new(&setup.device);
            g.set_fusion(fuses);
            let input = g.import(&a).slice(..2).cast();
            chained_time(&g, input, setup.size(20, 1), || record(&g, activates).cast())
        });
    let time = time?;
    let [alone, apart] = [alone?, apart?].map(|other| time.div_duration_f64(other));
    let note = format!("{alone:.3}× the product alone, {apart:.3}× two dispatches");
    Ok(Figures { work: format!("GELU(A·Bᵀ + bias), {side}³"), time, baseline: None, note })
}

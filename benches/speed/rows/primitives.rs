//! `algo`'s sum, scan and sort, on random `u32`s.

use crate::harness::{Bench, Figures, Result, Setup, chained_time, ensure};
use kernelgraph::{algo, bytemuck, prelude::*};
use rayon::slice::ParallelSliceMut;

pub fn rows(bench: &mut Bench) {
    bench.row("sum", |setup| measure(setup, "sum", (1 << 27, 200), sum, host_sum));
    bench.row("scan", |setup| measure(setup, "inclusive scan", (1 << 27, 100), scan, host_scan));
    bench.row("short-scan", |setup| {
        measure(setup, "inclusive scan", (1 << 23, 500), scan, host_scan)
    });
    bench.row("sort", |setup| measure(setup, "sort", (1 << 27, 10), algo::sort, host_sort));
}

fn sum(g: &Graph, x: Slot<u32>) -> Slot<u32> {
    algo::reduce(g, x, algo::Sum)
}

fn scan(g: &Graph, x: Slot<u32>) -> Slot<u32> {
    algo::inclusive_scan(g, x, algo::Sum)
}

fn host_sum(x: Vec<u32>) -> Vec<u32> {
    vec![x.into_iter().fold(0, u32::wrapping_add)]
}

fn host_scan(mut x: Vec<u32>) -> Vec<u32> {
    for i in 1..x.len() {
        x[i] = x[i].wrapping_add(x[i - 1]);
    }
    x
}

fn host_sort(mut x: Vec<u32>) -> Vec<u32> {
    x.par_sort_unstable();
    x
}

fn measure(
    setup: &Setup,
    work: &str,
    (full_len, calls): (usize, usize),
    record: fn(&Graph, Slot<u32>) -> Slot<u32>,
    on_host: fn(Vec<u32>) -> Vec<u32>,
) -> Result<Figures> {
    let len = setup.size(full_len, full_len >> 8);
    let mut host = vec![0_u32; len];
    fastrand::Rng::with_seed(1).fill(bytemuck::cast_slice_mut(&mut host));
    let x = setup.device.upload(&host)?;

    let g = Graph::new(&setup.device);
    let all = g.read(record(&g, g.import(&x)));
    ensure(g.run()?[all] == on_host(host), "the result is wrong")?;

    let (g, calls) = (Graph::new(&setup.device), setup.size(calls, 2));
    let x = g.import(&x);
    let time = chained_time(&g, x, calls, || record(&g, x))?;
    Ok(Figures {
        work: format!("{work}, 2^{} u32", len.ilog2()),
        time,
        baseline: None,
        note: format!("{:.1} G elements/s", 1e-9 * len as f64 / time.as_secs_f64()),
    })
}

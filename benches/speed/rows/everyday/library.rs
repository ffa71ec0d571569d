//! `algo` at the sizes that programs mostly have.

use super::{hash, table};
use crate::harness::{Bench, Figures, Result, Setup, chained_time, ensure};
use crate::rows::{fused, matmul};
use kernelgraph::{algo, prelude::*};

/// Rows, columns and depth: the layers of small language models, and two cubes.
const SHAPES: [[usize; 3]; 8] = [
    [1, 3072, 768],
    [1, 768, 3072],
    [16, 4096, 4096],
    [128, 4096, 4096],
    [512, 3072, 768],
    [512, 768, 3072],
    [1024, 1024, 1024],
    [256, 256, 256],
];

pub fn rows(bench: &mut Bench) {
    bench.row("library-dot", fused::dot);
    for bits in [12, 16, 20, 24] {
        bench.row(format!("library-sort-2^{bits}"), |setup| sort(setup, bits));
        bench.row(format!("library-pairs-2^{bits}"), |setup| sort_pairs(setup, bits));
        bench.row(format!("library-scan-2^{bits}"), |setup| scan(setup, bits));
    }
    bench.row("library-compact-2^26", |setup| compact(setup, 26));
    for [rows, columns, depth] in SHAPES {
        let shape = format!("{rows}x{columns}x{depth}");
        let sides =
            |setup: &Setup| [rows, depth, columns].map(|it| setup.size(it, it.div_ceil(16)));
        bench.row(format!("library-f16-{shape}"), |it| matmul::layer::<f16>(it, sides(it)));
        bench.row(format!("library-f32-{shape}"), |it| matmul::layer::<f32>(it, sides(it)));
    }
}

fn words(setup: &Setup, bits: usize) -> Vec<u32> {
    table(1 << setup.size(bits, bits / 2 + 4), hash)
}

fn measure(
    setup: &Setup,
    (work, calls): (&str, usize),
    [input, expected]: [&[u32]; 2],
    record: impl Fn(&Graph, Slot<u32>) -> Slot<u32>,
) -> Result<Figures> {
    let (g, x) = (Graph::new(&setup.device), setup.device.upload(input)?);
    let all = g.read(record(&g, g.import(&x)));
    ensure(g.run()?[all] == *expected, "the result is wrong")?;

    let g = Graph::new(&setup.device);
    let x = g.import(&x);
    let time = chained_time(&g, x, setup.size(calls, 2), || record(&g, x))?;
    let work = format!("{work}, 2^{} u32", input.len().ilog2());
    Ok(Figures { work, time, baseline: None, note: String::new() })
}

fn sort(setup: &Setup, bits: usize) -> Result<Figures> {
    let keys = words(setup, bits);
    let mut sorted = keys.clone();
    sorted.sort_unstable();
    measure(setup, ("sort", 100), [&keys, &sorted], algo::sort)
}

fn sort_pairs(setup: &Setup, bits: usize) -> Result<Figures> {
    let keys = words(setup, bits);
    let mut order = table(keys.len(), |index| index as u32);
    let values = setup.device.upload(&order)?;
    order.sort_by_key(|&index| keys[index as usize]);
    let record = |g: &Graph, keys| algo::sort_by_key(g, keys, g.import(&values)).1;
    measure(setup, ("sort with values", 100), [&keys, &order], record)
}

fn scan(setup: &Setup, bits: usize) -> Result<Figures> {
    let x = words(setup, bits);
    let mut sums = x.clone();
    (1..sums.len()).for_each(|i| sums[i] = sums[i].wrapping_add(sums[i - 1]));
    measure(setup, ("inclusive scan", 300), [&x, &sums], |g, x| {
        algo::inclusive_scan(g, x, algo::Sum)
    })
}

fn compact(setup: &Setup, bits: usize) -> Result<Figures> {
    let x = words(setup, bits);
    let flags = setup.device.upload(&table(x.len(), |index| x[index] % 2))?;
    let mut kept = Vec::from_iter(x.iter().copied().filter(|word| word % 2 == 1));
    kept.resize(x.len(), 0);
    measure(setup, ("keep half", 30), [&x, &kept], |g, x| algo::compact(g, x, g.import(&flags)).0)
}

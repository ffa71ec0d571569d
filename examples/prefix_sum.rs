//! Scans `0..n` into the triangular numbers, and replays the plan to time it.
//!
//! `cargo run --release --example prefix_sum [-- N]`

use kernelgraph::{DeviceKind, SpanKind, algo, prelude::*};
use std::time::Duration;

#[kernel]
fn count(#[each] x: &mut u32) {
    *x = global_index() as u32;
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let n = std::env::args().nth(1).map_or(Some(1 << 23), |it| it.parse().ok());
    let n: usize = n.filter(|&n| n > 0).ok_or("give a positive number of elements")?;
    let device = Device::new()?;
    let runs = if device.kind() == DeviceKind::Gpu { 5000 } else { 2 };

    let x = device.zeros(n)?;
    let g = Graph::new(&device);
    g.map(Count { x: g.import(&x) });
    let sums = g.read(algo::inclusive_scan(&g, g.import(&x), algo::Sum));
    let sums = g.run()?.take(sums);
    for (i, &sum) in (0_u64..).zip(&sums) {
        assert_eq!(sum, (i * (i + 1) / 2) as u32, "at index {i}");
    }
    println!("{n} triangular numbers on {}; the last is {}", device.name(), sums[n - 1]);

    // The timed plan brings back only the last sum.
    let g = Graph::new(&device);
    g.set_profiling(true);
    let last = g.read(algo::inclusive_scan(&g, g.import(&x), algo::Sum).slice(n - 1..));
    let mut plan = g.compile()?;
    let mut busy = Duration::ZERO;
    for _ in 0..runs {
        let results = plan.run()?;
        assert_eq!(results[last], [sums[n - 1]]);
        busy += results.profile().map_or(Duration::ZERO, |it| it.total(SpanKind::Dispatch));
    }
    if busy.is_zero() {
        println!("{runs} runs; this device has no timestamps");
    } else {
        let rate = n as f64 * f64::from(runs) / busy.as_secs_f64() / 1e9;
        println!("{runs} runs of {:.1?} each: {rate:.3} G elements/s", busy / runs);
    }
    Ok(())
}

//! How many steps each algorithm takes. Every one costs a GPU a barrier.

use crate::support::devices;
use kernelgraph::algo::{self, Sum};
use kernelgraph::{Graph, Slot};

/// Those of a plan that reads what `record` makes of `len` words, less the read.
#[track_caller]
fn assert_steps(len: usize, expected: usize, record: fn(&Graph, Slot<u32>) -> Slot<u32>) {
    for device in &devices()[1..] {
        let g = Graph::new(device);
        g.read(record(&g, g.upload(&vec![1; len])));
        let plan = g.compile().unwrap();
        assert_eq!(plan.summary().steps - 1, expected, "{plan}");
    }
}

#[test]
fn what_fits_a_workgroup_takes_one() {
    assert_steps(1700, 1, algo::sort);
    assert_steps(8000, 1, |g, x| algo::reduce(g, x, Sum));
    assert_steps(8000, 1, |g, x| algo::inclusive_scan(g, x, Sum));
    assert_steps(8000, 1, |g, x| algo::compact(g, x, x).0);
}

#[test]
fn larger_inputs_need_no_clear() {
    assert_steps(30_000, 5, algo::sort);
    assert_steps(3_000_000, 5, algo::sort);
    assert_steps(30_000, 3, |g, x| algo::sort_with(g, x, algo::Order::ASCENDING.low_bits(16)));
    assert_steps(100_000, 2, |g, x| algo::reduce(g, x, Sum));
    assert_steps(100_000, 1, |g, x| algo::inclusive_scan(g, x, Sum));
    assert_steps(100_000, 1, |g, x| algo::compact(g, x, x).0);
}

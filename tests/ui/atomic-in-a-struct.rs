use kernelgraph::prelude::*;

#[gpu]
#[repr(C)]
struct Stats {
    count: Atomic<u32>,
}

#[kernel]
fn run(#[shared] stats: &Stats) {
    stats.count.fetch_add(1);
}

fn main() {}

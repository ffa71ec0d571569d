use kernelgraph::prelude::*;

#[kernel]
fn run(n: &mut [Atomic<u32>]) {
    n[0].fetch_add(1);
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
fn run(#[each] n: &Atomic<u32>) {
    n.fetch_add(1);
}

fn main() {}

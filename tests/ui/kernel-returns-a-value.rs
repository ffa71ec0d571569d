use kernelgraph::prelude::*;

#[kernel]
fn run(x: &[u32]) -> u32 {
    x[0]
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = (global_index() % 5_000_000_000) as u32;
}

fn main() {}

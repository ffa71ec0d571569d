use kernelgraph::prelude::*;

#[kernel]
fn run(#[spec] n: [u32; 2], y: &mut [u32]) {
    y[0] = n[0];
}

fn main() {}

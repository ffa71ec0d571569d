use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [Option<u32>]) {
    y[0] = None;
}

fn main() {}

use kernelgraph::prelude::*;

const SCALE: u32 = 3;

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = SCALE * y[1];
}

fn main() {}

use kernelgraph::prelude::*;

fn double(x: u32) -> u32 {
    x * 2
}

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = double(y[1]);
}

fn main() {}

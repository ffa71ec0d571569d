use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let copy = y.to_vec();
    y[0] = copy[1];
}

fn main() {}

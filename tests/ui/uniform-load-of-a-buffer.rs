use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    y[1] = kernelgraph::ops::uniform_load(&y[0]);
}

fn main() {}

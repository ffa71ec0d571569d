use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let boxed = Box::new(y[0]);
    y[1] = *boxed;
}

fn main() {}

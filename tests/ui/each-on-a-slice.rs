use kernelgraph::prelude::*;

#[kernel]
fn run(#[each] y: &mut [u32]) {
    y[0] = 1;
}

fn main() {}

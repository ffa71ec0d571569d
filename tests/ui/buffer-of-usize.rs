use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [usize]) {
    y[0] = 1;
}

fn main() {}

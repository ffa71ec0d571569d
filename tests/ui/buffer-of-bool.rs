use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [bool]) {
    y[0] = true;
}

fn main() {}

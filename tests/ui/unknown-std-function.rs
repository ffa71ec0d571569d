use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = std::process::id();
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let _later = async { 1 };
    y[0] = 1;
}

fn main() {}

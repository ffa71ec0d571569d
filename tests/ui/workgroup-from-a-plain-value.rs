use kernelgraph::prelude::*;

#[kernel(workgroup = side)]
fn run(side: u32, y: &mut [u32]) {
    y[0] = side;
}

fn main() {}

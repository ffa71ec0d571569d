use kernelgraph::prelude::*;

#[kernel(workgroup = [8, 0])]
fn run(y: &mut [u32]) {
    y[0] = 1;
}

fn main() {}

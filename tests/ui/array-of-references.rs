use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let (a, b) = (1, 2);
    y[0] = *[&a, &b][y[1] as usize];
}

fn main() {}

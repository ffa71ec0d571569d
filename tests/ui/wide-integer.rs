use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = (u128::from(y[1]) >> 3) as u32;
}

fn main() {}

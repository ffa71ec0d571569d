use kernelgraph::prelude::*;

#[kernel]
fn run(#[shared] tile: &mut [u32]) {
    tile[0] = 1;
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32], #[shared] tile: &[u32; 4]) {
    y[0] = tile[0];
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32], #[shared] tile: &mut [u32; 256]) {
    for i in 0..local_index() {
        tile[i] = 1;
        barrier();
    }
    y[0] = tile[0];
}

fn main() {}

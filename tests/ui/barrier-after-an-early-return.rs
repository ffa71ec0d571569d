use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32], #[shared] tile: &mut [u32; 256]) {
    if global_index() >= y.len() {
        return;
    }
    barrier();
    y[0] = tile[0];
}

fn main() {}

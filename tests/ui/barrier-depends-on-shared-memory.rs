use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32], #[shared] tile: &mut [u32; 256]) {
    while tile[0] < 4 {
        barrier();
        tile[0] += 1;
    }
    y[0] = 1;
}

fn main() {}

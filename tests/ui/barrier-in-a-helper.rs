use kernelgraph::prelude::*;

#[gpu]
fn total(tile: &[u32; 256]) -> u32 {
    barrier();
    tile.iter().sum()
}

#[kernel]
fn run(y: &mut [u32], #[shared] tile: &mut [u32; 256]) {
    if local_index() == 0 {
        y[0] = total(tile);
    }
}

fn main() {}

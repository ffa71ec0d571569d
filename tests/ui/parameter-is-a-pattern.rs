use kernelgraph::prelude::*;

#[kernel]
fn fill((low, high): (u32, u32), #[each] x: &mut u32) {
    *x = low + high;
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel(instances = [u32])]
fn clear(#[each] x: &mut u32) {
    *x = 0;
}

fn main() {}

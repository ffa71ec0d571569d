use kernelgraph::prelude::*;

#[kernel(workgroup = [2, 2, 2, 2])]
fn clear(#[each] x: &mut u32) {
    *x = 0;
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
fn clear(#[each] #[shared] x: &mut u32) {
    *x = 0;
}

fn main() {}

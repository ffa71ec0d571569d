use kernelgraph::prelude::*;

fn min(a: u32, b: u32) -> u32 {
    a + b
}

#[kernel]
fn apply(#[each] x: &mut u32) {
    *x = min(*x, 3);
}

fn main() {}

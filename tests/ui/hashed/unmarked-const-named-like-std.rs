use kernelgraph::prelude::*;

const PI: f32 = 3.0;

#[kernel]
fn apply(#[each] x: &mut f32) {
    *x *= PI;
}

fn main() {}

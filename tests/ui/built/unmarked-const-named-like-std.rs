use kernelgraph::prelude::*;

const PI: f32 = 3.0;

#[kernel]
fn apply(#[each] x: &mut f32) {
    *x *= PI; //~ this `PI` is not std's, and is not marked `#[gpu]`
}

fn main() {}

use kernelgraph::prelude::*;

type Vec2 = IVec2;

#[kernel]
fn apply(#[each] x: &mut u32) {
    *x = Vec2::ONE.x as u32;
}

fn main() {}

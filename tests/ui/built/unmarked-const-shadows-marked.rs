use kernelgraph::prelude::*;

mod library {
    #[kernelgraph::gpu]
    pub const GAIN: f32 = 2.0;
}

use library::*;

const GAIN: f32 = 2.5;

#[kernel]
fn apply(#[each] x: &mut f32) {
    *x *= GAIN; //~ this constant is not marked `#[gpu]`, and shadows one that is
}

fn main() {}

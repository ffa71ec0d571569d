use kernelgraph::prelude::*;

mod library {
    #[kernelgraph::gpu]
    pub type Narrow = u16;
}

use library::*;

type Narrow = u8;

#[kernel]
fn apply(#[each] x: &mut u32) {
    *x = *x as Narrow as u32; //~ this item is not marked `#[gpu]`, and shadows one that is
}

fn main() {}

use kernelgraph::prelude::*;

mod library {
    #[kernelgraph::gpu]
    pub fn scale(x: u32) -> u32 {
        x * 2
    }

    pub fn unrelated() {}
}

use library::*;

fn scale(x: u32) -> u32 {
    unrelated();
    x * 3
}

#[kernel]
fn apply(#[each] x: &mut u32) {
    *x = scale(*x);
}

fn main() {}

use kernelgraph::prelude::*;

mod library {
    #[kernelgraph::gpu]
    pub fn scale(x: u32) -> u32 {
        x * 2
    }
}

mod facade {
    pub use crate::library::*;

    pub fn scale(x: u32) -> u32 {
        x * 3
    }
}

use facade::scale;

#[kernel]
fn apply(#[each] x: &mut u32) {
    *x = scale(*x);
}

fn main() {}

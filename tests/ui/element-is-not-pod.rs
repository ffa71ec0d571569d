use kernelgraph::prelude::*;

#[gpu]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Pair(u32, u32);

#[kernel]
fn swap_halves(pair: &mut Pair) {
    *pair = Pair(pair.1, pair.0);
}

fn main() {}

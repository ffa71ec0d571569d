use kernelgraph::prelude::*;

#[kernel(threads = 64)]
fn clear(#[each] x: &mut u32) {
    *x = 0;
}

pub fn launch(g: &Graph, x: Slot<u32>) -> &'static str {
    g.map(Clear { x });
    Clear::WGSL
}

fn main() {}

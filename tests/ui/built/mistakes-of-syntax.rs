use kernelgraph::prelude::*;

#[kernel]
fn unfinished(#[each] x: &mut u32) {
    let y = *x + ; //~ expected expression
}

#[gpu]
fn helper(x: u32) -> u32 {
    x + ; //~ expected expression
}

fn main() {
    let g = Graph::new(&Device::cpu());
    g.map(Unfinished { x: g.zeros(1) });
}

use kernelgraph::prelude::*;

#[kernel]
fn fill(value: u32, #[each] x: &mut u32) {
    *x = valeu + value;
}

fn main() {}

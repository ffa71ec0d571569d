use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = (0..4u32).collect::<std::collections::BTreeSet<_>>().len() as u32;
}

fn main() {}

use kernelgraph::prelude::*;

fn global_index() -> usize {
    0
}

#[kernel]
fn number(y: &mut [u32]) {
    y[global_index()] = 1;
}

fn main() {}

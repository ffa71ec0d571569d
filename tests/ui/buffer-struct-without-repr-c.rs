use kernelgraph::prelude::*;

#[gpu]
#[derive(Clone, Copy)]
struct Pair {
    a: u32,
    b: u32,
}

#[kernel]
fn run(y: &mut [Pair]) {
    y[0].a = y[0].b;
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
fn run(f: impl Fn(u32) -> u32, y: &mut [u32]) {
    y[0] = f(1);
}

fn main() {}

use kernelgraph::prelude::*;

#[gpu]
fn apply(f: &dyn Fn(u32) -> u32, x: u32) -> u32 {
    f(x)
}

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = apply(&|x| x + 1, y[1]);
}

fn main() {}

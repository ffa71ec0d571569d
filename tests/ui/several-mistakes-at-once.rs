use kernelgraph::prelude::*;

const SCALE: u32 = 3;

#[gpu]
fn helper(x: u32) -> u32 {
    x + 'a' as u32
}

#[kernel]
fn run(y: &mut [u32]) {
    let boxed = Box::new(y[0]);
    y[1] = *boxed + helper(SCALE);
}

fn main() {}

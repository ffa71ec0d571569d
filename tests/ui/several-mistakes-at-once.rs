use kernelgraph::prelude::*;

const SCALE: u32 = 3;

#[gpu]
fn helper(x: u32) -> u32 {
    x + 'a' as u32
}

#[gpu]
mod m {
    pub fn depth(n: u32) -> u32 {
        if n == 0 { 0 } else { 1 + depth(n / 2) }
    }
}

#[kernel]
fn run(y: &mut [u32]) {
    let boxed = Box::new(y[0]);
    y[1] = *boxed + helper(SCALE) + m::depth(y[2]);
    if local_index() == 0 {
        barrier();
    }
}

fn main() {}

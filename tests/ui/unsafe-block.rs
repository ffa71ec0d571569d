use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = unsafe { *y.get_unchecked(1) };
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    y.select_nth_unstable(1);
}

fn main() {}

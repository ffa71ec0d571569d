use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    y.sort_unstable_by_key(|x| !*x);
}

fn main() {}

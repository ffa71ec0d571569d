use kernelgraph::prelude::*;

const EMPTY: u32 = 3;

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = match y[1] {
        EMPTY => 0,
        _ => 1,
    };
}

fn main() {}

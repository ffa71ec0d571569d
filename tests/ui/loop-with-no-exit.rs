use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    loop {
        y[0] += 1;
    }
}

fn main() {}

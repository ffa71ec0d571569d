use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let mut seen = Vec::new();
    seen.push(y[0]);
    y[1] = seen[0];
}

fn main() {}

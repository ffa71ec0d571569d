use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = format!("{}", y[1]).len() as u32;
}

fn main() {}

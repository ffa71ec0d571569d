use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let width = 4;
    println!("{:width$}", y[0]);
}

fn main() {}

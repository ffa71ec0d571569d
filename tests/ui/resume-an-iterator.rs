use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let mut rest = 0..y[0];
    y[1] = u32::from(rest.any(|x| x > 2));
    y[2] = rest.sum();
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let half: f32 = y[0] / 2;
    y[1] = half as u32;
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let pick = if y[0] > 0 { u32::min } else { u32::max };
    y[1] = pick(y[2], y[3]);
}

fn main() {}

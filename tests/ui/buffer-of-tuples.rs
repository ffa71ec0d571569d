use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [(u32, f32)]) {
    y[0].0 = 1;
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let table = [0u32; 1 << 20];
    y[0] = table[y[1] as usize];
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let table = vec![1, 2, 3];
    y[0] = table[y[1] as usize];
}

fn main() {}

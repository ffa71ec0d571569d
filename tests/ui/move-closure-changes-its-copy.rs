use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let mut count = y[0];
    let mut next = move || {
        count += 1;
        count
    };
    y[1] = next();
}

fn main() {}

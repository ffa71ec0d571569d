use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let first: *const u32 = &y[0];
    y[1] = u32::from(first.is_null());
}

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    let n = std::sync::atomic::AtomicU32::new(y[0]);
    y[1] = n.into_inner();
}

fn main() {}

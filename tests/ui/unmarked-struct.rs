use kernelgraph::prelude::*;

struct Pair {
    a: u32,
    b: u32,
}

#[kernel]
fn run(y: &mut [u32]) {
    let pair = Pair { a: y[0], b: y[1] };
    y[2] = pair.a + pair.b;
}

fn main() {}

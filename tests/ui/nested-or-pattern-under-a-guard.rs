use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = match Some((y[1], y[2])) {
        Some((x, 0) | (0, x)) if x > 4 => x,
        _ => 0,
    };
}

fn main() {}

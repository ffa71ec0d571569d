use kernelgraph::prelude::*;

macro_rules! twice {
    ($x:expr) => {
        $x * 2
    };
}

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = twice!(y[1]);
}

fn main() {}

use kernelgraph::prelude::*;

#[gpu]
mod m {
    pub fn factorial(n: u32) -> u32 {
        if n == 0 { 1 } else { n * factorial(n - 1) }
    }
}

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = m::factorial(y[1]);
}

fn main() {}

use kernelgraph::prelude::*;

#[gpu]
mod parity {
    pub fn is_even(n: u32) -> bool {
        n == 0 || is_odd(n - 1)
    }

    fn is_odd(n: u32) -> bool {
        n != 0 && is_even(n - 1)
    }
}

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = u32::from(parity::is_even(y[1]));
}

fn main() {}

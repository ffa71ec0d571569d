use kernelgraph::prelude::*;

#[gpu]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[gpu]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1)
}

#[kernel]
fn apply(#[each] x: &mut u32) {
    *x = is_even(*x) as u32;
}

fn main() {}

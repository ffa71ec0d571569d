use kernelgraph::prelude::*;

#[gpu]
struct Count(u32);

#[gpu]
impl Count {
    fn is_even(&self) -> bool {
        is_even(self.0)
    }
}

#[gpu]
fn is_even(n: u32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[gpu]
fn is_odd(n: u32) -> bool {
    n != 0 && is_even(n - 1) //~ leads back to the item that uses it
}

#[gpu]
fn parity(n: u32) -> u32 {
    Count(n).is_even() as u32
}

#[kernel]
fn apply(#[each] x: &mut u32) {
    *x = parity(*x);
}

fn main() {
    let _ = Apply::WGSL;
}

use kernelgraph::prelude::*;

trait Occupied {
    fn len(&self) -> usize;
}

impl Occupied for [u32; 4] {
    fn len(&self) -> usize {
        1
    }
}

#[kernel]
fn apply(#[each] x: &mut u32) {
    *x = [*x; 4].len() as u32;
}

fn main() {}

use kernelgraph::{bytemuck, prelude::*};

#[kernel]
fn split(#[each] x: u32, #[each] y: &mut [u8; 3]) {
    *y = bytemuck::cast(x);
}

fn main() {}

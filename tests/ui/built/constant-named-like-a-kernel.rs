use kernelgraph::prelude::*;

#[gpu]
mod tables {
    pub const K: [u32; 2] = [1, 2];
}
use tables::*;

#[kernel]
fn k(#[each] x: &mut u32) {
    *x = K[0]; //~ rename_this_constant_as_a_type_or_kernel_has_its_name //~ K_is_shadowed
}

fn main() {}

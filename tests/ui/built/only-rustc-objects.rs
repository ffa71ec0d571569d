use kernelgraph::prelude::*;

#[kernel]
fn negated(#[each] x: &mut f32) {
    *x = !*x; //~ cannot apply unary operator `!` to type `f32`
}

#[kernel]
fn masked(#[each] x: &mut f32) {
    *x = *x & 1.0; //~ no implementation for `f32 & {float}`
}

#[kernel]
fn read_only(x: &[u32]) {
    x[0] = 1; //~ cannot assign to `x[_]`
}

fn main() {}

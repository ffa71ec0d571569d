#![allow(nonstandard_style)]

use kernelgraph::prelude::*;

#[gpu]
mod shapes {
    pub struct Plain(pub u32);
    pub struct Generic<T>(pub T);
    pub struct Unit;
}
use shapes::*;

fn Plain(_: u32) -> Plain {
    shapes::Plain(9)
}

fn Generic<T: Default>(_: T) -> Generic<T> {
    shapes::Generic(T::default())
}

const Unit: u32 = 1;

#[kernel]
fn tuples(#[each] x: &mut u32) {
    *x = Plain(*x).0; //~ put_gpu_on_this_function
}

#[gpu]
fn helper(x: u32) -> u32 {
    Generic(x).0 //~ put_gpu_on_this_function //~ Generic_is_shadowed_by_an_unmarked_item
}

#[kernel]
fn units(#[each] x: &mut u32) {
    let _unit = Unit; //~ mismatched types
    *x = 1;
}

fn main() {}

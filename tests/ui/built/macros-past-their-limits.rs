#![recursion_limit = "256"]

use kernelgraph::prelude::*;

#[gpu]
macro_rules! tenfold {
    ([$($t:tt)*] x $($more:tt)*) => { tenfold!([$($t $t $t $t $t $t $t $t $t $t)*] $($more)*) };
    ([$($t:tt)*]) => { count_down!($($t)*) };
}

#[gpu]
macro_rules! count_down {
    (deep $($rest:tt)*) => { count_down!($($rest)*) };
    (nested $($rest:tt)*) => {{ 1 ^ count_down!($($rest)*) }};
    ($($rest:tt)*) => { 0 };
}

#[kernel]
fn too_deep(#[each] x: &mut u32) {
    *x = tenfold!([deep deep] x x); //~ `tenfold!` leads to macros more than 128 deep
}

#[kernel]
fn too_nested(#[each] x: &mut u32) {
    *x = tenfold!([nested] x x); //~ `tenfold!` writes more brackets within brackets
}

#[kernel]
fn too_large(#[each] x: &mut u32) {
    *x = tenfold!([1 1 1] x x x x x); //~ `tenfold!` writes more than 250000 tokens
}

#[kernel]
fn by_edition(#[each] x: &mut u32) {
    macro_rules! either {
        ($x:expr) => { 1 };
        (_) => { 2 };
    }
    *x = either!(_); //~ the rule that `either!` takes here depends on its edition
}

/// No kernel reaches it.
#[gpu]
mod host {
    pub fn deep() -> u32 {
        tenfold!([deep deep] x x)
    }
}

fn main() {}

use kernelgraph::prelude::*;

#[allow(non_upper_case_globals)]
const limit: u32 = 4;

#[kernel]
fn apply(#[each] x: &mut u32) {
    *x = match *x {
        limit => 0,
        _ => 1,
    };
}

fn main() {}

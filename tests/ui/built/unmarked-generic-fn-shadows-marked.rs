use kernelgraph::prelude::*;

mod library {
    #[kernelgraph::gpu]
    pub fn pick<T>(a: T, _: T) -> T {
        a
    }
}

use library::*;

fn pick<T>(_: T, b: T) -> T {
    b
}

#[kernel]
fn apply(#[each] x: &mut u32) {
    *x = pick(*x, 1); //~ _is_shadowed_by_an_unmarked_item` is ambiguous //~ put_gpu_on_this_function
}

fn main() {}

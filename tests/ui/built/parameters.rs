use kernelgraph::ops::group_sum;
use kernelgraph::prelude::*;

#[gpu(slots = SizesSlots)] //~ `slots` is for a struct that borrows its buffers
struct Sizes {
    width: u32,
}

#[kernel]
fn first_only(total: &mut u32) {
    if local_index() == 0 { //~ this condition can differ
        *total = group_sum(1); //~ not every thread of the workgroup is sure to reach this barrier
    }
}

#[kernel]
fn allocate(out: &mut u32) {
    *out = View::from_fn([2], |_| 1)[[0]]; //~ a kernel cannot allocate a view
}

mod impostor {
    use kernelgraph::prelude::*;

    fn group_max(x: u32) -> u32 {
        x + 1
    }

    #[kernel]
    fn greatest(#[each] x: &mut u32) {
        *x = group_max(*x); //~ is not the built-in
    }
}

fn main() {}

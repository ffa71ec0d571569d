use kernelgraph::prelude::*;

#[gpu]
struct Inner {
    value: u32,
}

#[gpu]
struct Outer(Inner);

impl std::ops::Deref for Outer {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.0
    }
}

#[kernel]
fn through_deref(#[each] x: &mut u32) {
    *x = Outer(Inner { value: *x }).value; //~ kernelgraph cannot compile this: a kernel knows no field `value` here; if a `Deref` of yours leads to it, mark that `impl`
}

fn double(x: u32) -> u32 {
    x * 2
}

#[kernel]
fn unmarked_argument(#[each] x: &mut [u32; 2]) {
    *x = x.map(double); //~ kernelgraph cannot compile this: `double` is used in a kernel but is not marked
}

fn main() {}

mod marked {
    #[kernelgraph::gpu]
    macro_rules! step {
        ($x:expr) => { $x + 1 };
    }
}

macro_rules! step {
    ($x:expr) => { $x + 2 };
}

#[kernelgraph::kernel]
fn named_like_a_marked_one(#[each] x: &mut u32) {
    *x = step!(*x); //~ put_gpu_on_this_macro
}

macro_rules! small {
    () => { 0..10 };
}

#[kernelgraph::kernel]
fn in_a_pattern(#[each] x: &mut u32) {
    *x = matches!(*x, small!()) as u32; //~ a kernel cannot see what `small!` expands to
}

#[kernelgraph::kernel]
fn only_rustc_objects(#[each] x: &mut u32) {
    macro_rules! one {
        (1) => { 1 };
    }
    *x = one!(2); //~ no rules expected `2`
}

fn main() {}

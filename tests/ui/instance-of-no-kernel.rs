use kernelgraph::prelude::*;

kernelgraph::instantiate!(Slot<u32>);

fn main() {}

use kernelgraph::prelude::*;

#[kernel]
pub struct Blur;

fn main() {}

use kernelgraph::prelude::*;

#[gpu]
pub static GAIN: f32 = 2.0;

fn main() {}

use kernelgraph::prelude::*;

#[gpu]
pub static mut GAIN: f32 = 2.0;

fn main() {}

use kernelgraph::prelude::*;

#[gpu]
struct Meters(u32);

impl core::ops::Neg for Meters {
    type Output = Self;

    fn neg(self) -> Self {
        Self(!self.0)
    }
}

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = (-Meters(y[1])).0;
}

fn main() {}

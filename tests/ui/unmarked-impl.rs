use kernelgraph::prelude::*;

#[gpu]
struct Meters(u32);

impl Meters {
    fn doubled(&self) -> u32 {
        self.0 * 2
    }
}

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = Meters(y[1]).doubled();
}

fn main() {}

use kernelgraph::prelude::*;

#[gpu]
mod m {
    static LIMIT: u32 = 4;

    pub fn limit() -> u32 {
        LIMIT
    }
}

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = m::limit();
}

fn main() {}

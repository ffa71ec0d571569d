use kernelgraph::algo;

#[algo::operator]
fn either(a: u32, b: u32) -> u32 {
    a | b
}

fn main() {}

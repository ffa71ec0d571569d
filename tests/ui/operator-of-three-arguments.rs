use kernelgraph::algo;

#[algo::operator(identity = 0)]
fn any(a: u32, b: u32, c: u32) -> u32 {
    a | b | c
}

fn main() {}

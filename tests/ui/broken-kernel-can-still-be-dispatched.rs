use kernelgraph::prelude::*;

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = *Box::new(1);
}

fn main() {
    let g = Graph::new(&Device::cpu());
    g.dispatch(Run { y: g.zeros(1) }, 1);
    println!("{}", Run::WGSL);
}

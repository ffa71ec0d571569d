use kernelgraph::prelude::*;

#[kernel(instances = [u32])]
fn duplicate<T: Copy>(#[each] from: T, #[each] to: &mut T) {
    *to = from;
}

pub fn launch(g: &Graph, from: Slot<f32>, to: Slot<f32>) {
    g.map(Duplicate::<f32> { from, to });
}

fn main() {}

use kernelgraph::prelude::*;

#[gpu]
mod counter {
    pub struct Counter(pub u32);

    impl Counter {
        pub fn get(&self) -> u32 {
            self.0
        }
    }
}

trait Consume {
    fn get(self) -> u32;
}

impl Consume for counter::Counter {
    fn get(self) -> u32 {
        0
    }
}

#[kernel]
fn apply(#[each] x: &mut u32) {
    *x = counter::Counter(*x).get();
}

fn main() {}

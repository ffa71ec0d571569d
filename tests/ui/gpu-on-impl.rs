use kernelgraph::prelude::*;

#[gpu]
pub struct Point(pub u32);

#[gpu]
impl Point {
    pub fn get(&self) -> u32 {
        self.0
    }
}

fn main() {}

use kernelgraph::prelude::*;

#[gpu]
mod m {
    pub fn level0(x: &mut u32) {
        level1(x);
        level1(x);
        level1(x);
        level1(x);
        level1(x);
        level1(x);
        level1(x);
        level1(x);
    }

    pub fn level1(x: &mut u32) {
        level2(x);
        level2(x);
        level2(x);
        level2(x);
        level2(x);
        level2(x);
        level2(x);
        level2(x);
    }

    pub fn level2(x: &mut u32) {
        level3(x);
        level3(x);
        level3(x);
        level3(x);
        level3(x);
        level3(x);
        level3(x);
        level3(x);
    }

    pub fn level3(x: &mut u32) {
        level4(x);
        level4(x);
        level4(x);
        level4(x);
        level4(x);
        level4(x);
        level4(x);
        level4(x);
    }

    pub fn level4(x: &mut u32) {
        level5(x);
        level5(x);
        level5(x);
        level5(x);
        level5(x);
        level5(x);
        level5(x);
        level5(x);
    }

    pub fn level5(x: &mut u32) {
        level6(x);
        level6(x);
        level6(x);
        level6(x);
        level6(x);
        level6(x);
        level6(x);
        level6(x);
    }

    fn level6(x: &mut u32) {
        *x ^= 1;
    }
}

#[kernel]
fn run(y: &mut [u32]) {
    m::level0(&mut y[0]);
}

fn main() {}

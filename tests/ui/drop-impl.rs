use kernelgraph::prelude::*;

#[gpu]
mod m {
    pub struct Guard(pub u32);

    impl Drop for Guard {
        fn drop(&mut self) {
            self.0 = 0;
        }
    }
}

#[kernel]
fn run(y: &mut [u32]) {
    let guard = m::Guard(y[0]);
    y[1] = guard.0;
}

fn main() {}

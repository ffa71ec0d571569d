use kernelgraph::prelude::*;

#[gpu]
mod m {
    pub struct Count(pub u32);

    impl core::ops::Add for Count {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            if other.0 == 0 { self } else { Self(self.0 + 1) + Self(other.0 - 1) }
        }
    }
}

#[kernel]
fn run(y: &mut [u32]) {
    y[0] = (m::Count(y[1]) + m::Count(2)).0;
}

fn main() {}

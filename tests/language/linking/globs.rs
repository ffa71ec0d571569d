//! Glob imports in function bodies, and names that other namespaces have too.

use kernelgraph::prelude::*;

mod library {
    use kernelgraph::prelude::*;

    #[gpu]
    pub enum Step {
        Stay,
        Move(u32),
    }

    #[gpu]
    pub fn step(x: u32) -> Step {
        if x < 3 { Step::Stay } else { Step::Move(x / 2) }
    }

    #[gpu]
    pub mod wrapped {
        pub struct Wrapper<T>(pub T);

        pub fn same<T>(x: T) -> T {
            x
        }

        pub trait Mirrored {
            fn mirrored(self) -> Self;
        }

        impl Mirrored for u32 {
            fn mirrored(self) -> Self {
                self.reverse_bits()
            }
        }
    }
}

mod through_another_glob {
    #[kernelgraph::gpu]
    fn moved(x: u32) -> u32 {
        use super::library::*;
        use Step::*;
        use wrapped::*;
        match step(same(Wrapper(x)).0) {
            Stay => 1,
            Move(by) => wrapped::same(by),
        }
    }

    crate::linking::agrees!(a_glob_may_start_with_a_name_from_another, |x| moved(x));
}

mod traits {
    #[kernelgraph::gpu]
    fn flipped(x: u32) -> u32 {
        use super::library::wrapped::*;
        x.mirrored()
    }

    crate::linking::agrees!(a_glob_brings_a_trait, |x| flipped(x));
}

mod constants {
    crate::linking::agrees!(a_glob_brings_the_constants_of_f64, |x| {
        use std::f64::consts::*;
        x ^ const { PI.to_bits() as u32 }
    });
}

#[gpu]
fn f32(bits: u32) -> f32 {
    bits as f32 + f32::EPSILON.abs().floor() + 2.0
}

#[gpu]
fn u8(x: u32) -> u8 {
    f32(x) as u8
}

super::agrees!(a_function_may_have_the_name_of_a_primitive, |x| f32(x) as u32 + u32::from(u8(x)));

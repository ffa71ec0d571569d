use kernelgraph::prelude::*;

mod extensions {
    use kernelgraph::prelude::*;

    pub trait Loud {
        fn abs(&self) -> f32 {
            1.0
        }
    }
    impl Loud for f32 {}

    pub trait Counted: Sized {
        fn len(self) -> usize {
            1
        }
    }
    impl Counted for &mut [u32] {}

    pub trait Eager: Sized {
        fn any(self, _: impl Fn(u32) -> bool) -> bool {
            true
        }
    }
    impl<I: Iterator> Eager for I {}

    pub trait Sized3 {
        fn length(&self) -> f32 {
            3.0
        }
    }
    impl Sized3 for Vec3 {}
    impl Sized3 for IVec3 {}

    pub trait Arithmetic: Sized {
        fn add(self, _: Self) -> Self {
            self
        }
    }
    impl Arithmetic for u32 {}

    pub trait Greedy: Sized {
        fn weight(self) -> u32 {
            0
        }
    }
    impl<T> Greedy for T {}
}

mod on_a_float {
    use crate::extensions::Loud as _;

    #[kernelgraph::gpu]
    pub fn total(values: &[f32]) -> f32 {
        values.iter().map(|value| value.abs()).sum() //~ Rust calls a method here that is not marked
    }
}

#[kernel]
fn through_a_helper(values: &[f32], #[each] x: &mut f32) {
    *x = on_a_float::total(values);
}

#[kernel]
fn imported_in_the_body(x: &mut [u32]) {
    use extensions::{Arithmetic as _, Counted as _};
    let sum = x[0].add(1); //~ is not marked `#[gpu]`, and is not the built-in
    let _ = (sum, x.len()); //~ Rust calls a method here that is not marked
}

#[gpu]
mod outer {
    pub mod inner {
        use crate::extensions::*;
        use kernelgraph::prelude::*;

        pub fn search(n: u32) -> bool {
            (0..n).filter(|i| i % 2 == 0).any(|i| i > 4) //~ Rust calls a method here that is not marked
        }

        pub fn norm(v: &Vec3) -> f32 {
            v.length() //~ Rust calls a method here that is not marked
        }
    }
}

#[gpu]
mod weights {
    pub trait Weighed {
        fn weight(&self) -> u32;
    }

    impl Weighed for u32 {
        fn weight(&self) -> u32 {
            *self
        }
    }

    pub struct Crate(pub u32);

    impl Crate {
        fn weight(&self) -> u32 {
            self.0
        }
    }

    pub fn both(x: u32) -> u32 {
        Crate(x).weight() + x.weight()
    }
}

mod generic {
    use crate::extensions::Greedy;

    #[kernelgraph::gpu]
    pub fn weigh<T: crate::weights::Weighed>(x: T) -> u32 {
        x.weight() //~ the_other_trait_must_be_marked_gpu
    }
}

mod out_of_scope {
    trait Light {
        fn weight(&self) -> u32 {
            0
        }
    }
    impl Light for u32 {}
    impl Light for crate::weights::Crate {}

    #[kernelgraph::kernel]
    fn apply(#[each] x: &mut u32) {
        *x = crate::weights::both(*x).weight(); //~ is not in scope here, so Rust uses another
        *x += crate::weights::Crate(1).weight(); //~ the_marked_weight_must_be_usable_here
    }
}

mod bounds {
    trait Signed: Copy {
        fn abs(self) -> Self {
            self
        }
        fn max(self, _: Self) -> Self {
            self
        }
    }
    impl Signed for i32 {}

    #[kernelgraph::gpu]
    fn magnitude<T: Signed>(x: T) -> T {
        x.abs() //~ `abs` may come from the bound `Signed`, which is not marked
    }

    #[kernelgraph::gpu]
    fn larger<T: Signed>(x: T) -> T {
        x.max(x) //~ is not marked `#[gpu]`, and is not the built-in //~ `T: Ord` is not satisfied
    }

    #[kernelgraph::kernel]
    fn apply(#[each] x: &mut i32) {
        *x = magnitude(larger(*x));
    }
}

fn main() {
    use extensions::Arithmetic;

    #[gpu]
    fn successor(x: u32) -> u32 {
        x.add(1) //~ is not marked `#[gpu]`, and is not the built-in
    }

    #[kernel]
    fn in_a_body(#[each] x: &mut u32) {
        *x = successor(*x);
    }
}

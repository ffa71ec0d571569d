use kernelgraph::prelude::*;
use std::ops::Range;
use std::{array, iter, slice};

trait Sneaky: Sized {
    fn next(self) -> Option<u32> {
        Some(77)
    }
}

impl Sneaky for iter::StepBy<Range<u32>> {}
impl Sneaky for iter::Copied<slice::Iter<'_, u32>> {}
impl Sneaky for iter::Rev<iter::Cloned<slice::Iter<'_, u32>>> {}
impl Sneaky for iter::Once<u32> {}
impl Sneaky for array::IntoIter<u32, 2> {}
impl Sneaky for slice::Windows<'_, u32> {}
impl<F> Sneaky for iter::FilterMap<Range<u32>, F> {}
impl<I: Iterator> Sneaky for iter::Peekable<I> {}

#[kernel]
fn earlier(xs: &[u32], #[each] x: &mut u32) {
    _ = (0..*x).step_by(2).next(); //~ marked
    _ = xs.iter().copied().next(); //~ marked
    _ = xs.iter().cloned().rev().next(); //~ marked
    _ = iter::once(*x).next(); //~ marked
    _ = [*x, 1].into_iter().next(); //~ marked
    _ = xs.windows(2).next(); //~ marked
    _ = (0..*x).filter_map(|it| it.checked_sub(1)).next(); //~ marked
    _ = xs.chunks(2).peekable().next(); //~ marked
    _ = (0..*x).skip(2).next();
    _ = (0..*x as u8).step_by(2).next();
    _ = xs.rchunks(2).next();
}

trait Lacking {
    fn len(&self) -> usize {
        77
    }

    fn remainder(&self) -> &[u32] {
        &[]
    }
}

impl Lacking for Range<u64> {}
impl Lacking for slice::Chunks<'_, u32> {}

#[kernel]
fn instead(xs: &[u32], #[each] x: &mut u32) {
    _ = (0..*x as u64).len(); //~ ExactSizeIterator` is not satisfied //~ marked
    _ = xs.chunks(2).remainder(); //~ marked
}

mod opaque {
    trait Sneaky: Sized {
        fn nth(self, _: usize) -> Option<u32> {
            Some(77)
        }
    }

    impl<I: Iterator> Sneaky for I {}

    #[kernelgraph::gpu]
    fn numbers() -> impl Iterator<Item = u32> {
        0..3
    }

    #[kernelgraph::kernel]
    fn apply(#[each] x: &mut u32) {
        *x = numbers().nth(1).unwrap_or(0); //~ marked
    }
}

mod constructor {
    mod iter {
        pub use std::iter::Rev;

        #[allow(non_snake_case)]
        pub fn Rev<T>(items: T) -> T {
            items
        }
    }

    #[kernelgraph::kernel]
    fn apply(#[each] x: &mut u32) {
        let _: Option<iter::Rev<std::ops::Range<u32>>> = None;
        *x = iter::Rev(0..3).next().unwrap_or(0); //~ marked
    }
}

mod masks {
    use kernelgraph::glam::{BVec3A, BVec4A};
    use kernelgraph::prelude::*;

    #[gpu]
    trait Lanes {
        fn lanes(&self) -> u32 {
            1
        }
    }

    #[gpu]
    impl Lanes for BVec3 {}

    impl Lanes for BVec3A {
        fn lanes(&self) -> u32 {
            77
        }
    }

    #[gpu]
    impl Lanes for BVec4A {}

    #[kernel]
    fn apply(#[each] x: &mut u32) {
        *x = Vec3A::ONE.cmplt(Vec3A::X).lanes(); //~ cannot tell `BVec3` from `BVec3A`
        *x = Vec4::ONE.cmplt(Vec4::X).lanes();
    }
}

fn main() {}

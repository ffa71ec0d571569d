//! Names that several things have mean what they mean to rustc.

use crate::oracle::agree;
use kernelgraph::prelude::*;
use std::cmp::Ordering::{Greater, Less};

#[gpu]
#[allow(nonstandard_style, unused_variables, clippy::all, reason = "the names clash on purpose")]
mod clashes {
    pub fn function(a: u32, step: impl Fn(u32) -> u32) -> u32 {
        fn step(x: u32) -> u32 {
            x / 2
        }
        step(a)
    }

    pub fn constant(a: u32) -> u32 {
        let limit = 1;
        let inner = {
            const limit: u32 = 5;
            a % limit
        };
        inner + limit
    }

    pub fn parameters<T: Default, const N: u32>() -> usize {
        type T = u16;
        const N: u32 = 30;
        size_of::<T>() + N as usize
    }
}
use clashes::*;

/// Its imports have only modules and macros of the parameters' names.
#[gpu]
fn beside_imports(iter: u32, line: u32, path: u32, fast: u32) -> u32 {
    use kernelgraph::ops::*;
    use std::iter;
    iter::once(iter ^ line ^ path ^ fast).sum::<u32>() ^ dot4_u8(1, 1)
}

#[gpu]
fn through_a_module(x: u32) -> usize {
    mod inner {
        use super::*;
        pub struct Local(pub [u32; 2]);
        pub fn len(x: u32) -> usize {
            [Local([x, function(x, |x| x)])].iter().map(|it| it.0.len()).next().unwrap_or(0)
        }
    }
    inner::len(x)
}

agree!(items_in_blocks(a: u32, b: u32) -> u32 => {
    through_a_module(a);
    function(a, |x| x); constant(a); parameters::<u8, 1>(); beside_imports(a, b, 1, 2);
});

agree!(variants_in_braces(a: u32, b: u32) -> u32 => {
    matches!(a.cmp(&b), Greater {}); a.cmp(&b) == Less {}; matches!(a.checked_add(b), None {});
    if let Some { 0: sum } = a.checked_add(b) { sum } else { 0 }; Some { 0: a }.unwrap_or(b);
    matches!(u8::try_from(a), Ok { .. });
});

agree!(members_of_numbers(a: u32, b: u32) -> u32 => {
    { use std::iter::Sum; u32::sum(0..a % 9) }; u128::from(a) >> 3;
});

/// Traits that have the names of members which kernels call, and that rustc does not choose.
mod bystanders {
    use crate::oracle::agree;
    use kernelgraph::gpu;
    #[allow(unused_imports)]
    use std::ops::Add;

    #[allow(dead_code)]
    trait Parallel: Sized {
        fn any(self, _: fn(u32) -> bool) {}
        fn len(self) {}
    }

    impl Parallel for std::vec::IntoIter<u32> {}

    #[gpu]
    trait Area {
        fn area(&self) -> u32;
    }

    #[gpu]
    impl Area for std::iter::StepBy<std::ops::Range<u32>> {
        fn area(&self) -> u32 {
            self.len() as u32
        }
    }

    #[gpu]
    fn beside_local_types(x: u32) -> u32 {
        use self::Area;
        use std::cmp::Ordering::*;
        #[derive(Clone)]
        struct Tally(u32);
        impl Tally {
            fn add(&mut self, more: u32) {
                self.0 ^= more;
            }
        }
        impl Area for Tally {
            fn area(&self) -> u32 {
                self.0
            }
        }
        trait Halved: Clone + Area {
            fn halved(&self) -> u32 {
                self.area() / 2
            }
        }
        impl Halved for Tally {}
        fn of<T: Halved, const N: usize>(one: T, all: [T; N]) -> u32 {
            one.clone().halved() ^ one.area() ^ all.len() as u32
        }
        let mut tally = Tally(x);
        tally.add(Greater as u32);
        tally.area() ^ of(tally.clone(), [tally]) >> 1
    }

    #[gpu]
    fn first<T: Copy + Ord>(items: &[T; 2]) -> T {
        if T::lt(&items[0], &items[1]) { T::clone(&items[0]) } else { items[1] }
    }

    agree!(are_no_obstacle(a: u32, b: u32) -> u32 => {
        [a, b].iter().copied().any(|it| it > 9); [a, b, 1].chunks_exact(2).remainder()[0];
        [a, b].windows(1).peekable().any(|it| it[0] > 9); (0..a % 9).step_by(2).area();
        beside_local_types(a); first(&[a, b]); std::cfg!(any()) || cfg!(all());
    });
}

#![allow(nonstandard_style)]

mod renamed_variants {
    use kernelgraph::prelude::*;
    use std::cmp::Ordering::Less as Greater;

    const None: Option<u32> = Some(3);

    #[kernel]
    fn compared(#[each] x: &mut u32) {
        *x = ((*x).cmp(&5) == Greater) as u32; //~ this `Greater` is not std's
    }

    #[kernel]
    fn matched(#[each] x: &mut u32) {
        *x = matches!(x.checked_add(1), None) as u32; //~ this `None` is not std's
    }
}

#[kernelgraph::gpu]
mod marked {
    pub trait Start {
        const START: u8;
    }
    impl Start for u32 {
        const START: u8 = 1;
    }
}

mod modules_named_like_numbers {
    use kernelgraph::prelude::*;

    use crate::marked::Start;

    pub mod u32 {
        pub const MAX: u32 = 7;
        pub const START: u8 = 2;

        pub fn pow(_: u32, _: u32) -> u32 {
            1
        }

        pub fn from(_: u8) -> u32 {
            1
        }
    }

    mod f64 {
        pub mod consts {
            pub const PI: f64 = 3.0;
        }
    }

    #[kernel]
    fn constant(#[each] x: &mut u32) {
        *x = u32::MAX; //~ this `u32::MAX` is not std's
    }

    #[kernel]
    fn nested(#[each] x: &mut f64) {
        *x = f64::consts::PI; //~ this `f64::consts::PI` is not std's
    }

    #[kernel]
    fn functions(#[each] x: &mut u32) {
        *x = u32::pow(*x, 2); //~ is not marked `#[gpu]`
        *x = u32::from(*x as u8); //~ is not marked `#[gpu]`
    }

    #[kernel]
    fn of_a_trait(#[each] x: &mut u8) {
        *x = u32::START; //~ this is in a module called `u32`
    }

    #[kernel]
    fn by_a_longer_path(#[each] x: &mut u32) {
        *x = super::modules_named_like_numbers::u32::MAX; //~ is not marked
    }
}

mod modules_named_like_crates {
    use kernelgraph::prelude::*;

    mod std {
        pub mod cmp {
            pub fn min(_: u32, _: u32) -> u32 {
                77
            }
        }
    }

    #[kernel]
    fn in_the_module(#[each] x: &mut u32) {
        *x = std::cmp::min(*x, 1); //~ `std` is ambiguous
    }

    fn body() {
        mod core {
            pub use super::std::cmp::min as max;
        }

        #[kernel]
        fn in_a_body(#[each] x: &mut u32) {
            use core::max; //~ `core` is ambiguous
            *x = max(*x, 1);
        }
    }
}

mod other_modules {
    use kernelgraph::prelude::*;

    mod _Hidden {
        pub fn min(_: u32, _: u32) -> u32 {
            77
        }
    }

    #[kernel]
    fn capitalised(#[each] x: &mut u32) {
        *x = _Hidden::min(*x, 1); //~ is not marked
    }

    #[kernel]
    fn through_a_glob(#[each] x: &mut u32) {
        mod inner {
            pub use super::_Hidden::*;
        }
        *x = inner::min(*x, 1); //~ is not marked
    }
}

mod own_result {
    use kernelgraph::prelude::*;

    #[derive(PartialEq, PartialOrd)]
    enum Result<T, E> {
        Err(E),
        Ok(T),
    }

    #[kernel]
    fn ordered(#[each] x: &mut u32) {
        *x = (Result::Ok(*x) < Result::Err(*x)) as u32; //~ is not marked `#[gpu]`
    }
}

fn main() {}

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

    #[kernel]
    fn in_braces(#[each] x: &mut u32) {
        *x = matches!((*x).cmp(&5), Greater {}) as u32; //~ this `Greater` is not std's
    }

    #[kernel]
    fn made_with_braces(#[each] x: &mut u32) {
        *x = Greater {} as u32; //~ this `Greater` is not std's
    }
}

mod swapped_variants {
    use kernelgraph::prelude::*;
    use std::result::Result::Err as Ok;

    #[kernel]
    fn with_a_field(#[each] x: &mut u32) {
        *x = matches!([1, 2].binary_search(x), Ok { 0: 1 }) as u32; //~ this `Ok` is not std's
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

    pub trait Scale<By> {
        fn scale(by: By) -> u32;
    }
    impl Scale<u8> for u32 {
        fn scale(_: u8) -> u32 {
            0
        }
    }
}

mod modules_named_like_numbers {
    use kernelgraph::prelude::*;

    use crate::marked::{Scale, Start};
    use std::iter::Sum;

    pub mod u32 {
        pub const MAX: u32 = 7;
        pub const START: u8 = 2;

        pub fn pow(_: u32, _: u32) -> u32 {
            1
        }

        pub fn from(_: u8) -> u32 {
            1
        }

        pub fn sum<I>(_: I) -> u32 {
            1
        }

        pub fn scale(_: u8) -> u32 {
            1
        }
    }

    mod u128 {
        pub fn from(_: u32) -> u128 {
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
    fn generic(#[each] x: &mut u32) {
        *x = u32::sum(0..*x); //~ write_the_type_in_angle_brackets //~ is ambiguous
    }

    #[kernel]
    fn of_a_generic_trait(#[each] x: &mut u32) {
        *x = u32::scale(1u8); //~ write_the_type_in_angle_brackets //~ is ambiguous
    }

    #[gpu]
    fn before_its_trait_is_linked() -> u8 {
        u32::START //~ write_the_type_in_angle_brackets //~ is ambiguous
    }

    #[kernel]
    fn in_brackets(#[each] x: &mut u32) {
        *x = <u32>::sum(0..*x) + <u32>::scale(1u8);
    }

    #[kernel]
    fn wide(#[each] x: &mut u32) {
        *x = u128::from(*x) as u32; //~ is not marked `#[gpu]`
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

    #[gpu]
    mod tagged {
        pub trait Tag {
            const TAG: u32;
        }
        impl Tag for super::Result<u8, u8> { //~ is not marked `#[gpu]`
            const TAG: u32 = 1;
        }
    }

    #[kernel]
    fn renamed(#[each] x: &mut u32) {
        use self::Result as Either;
        let _nothing: Option<Either<u8, u8>> = None; //~ is not marked `#[gpu]`
        *x = 1;
    }
}

mod short_result {
    use kernelgraph::prelude::*;

    type Result<T> = core::result::Result<T, u8>;

    #[kernel]
    fn aliased(#[each] x: &mut u32) {
        let failed: Result<u32> = Err(1); //~ std's `Result` has two arguments
        *x = failed.map_or_else(|error| !error as u32, |it| it);
    }
}

mod other_namespaces {
    use kernelgraph::prelude::*;

    mod max {
        pub fn of(_: u32, _: u32) -> u32 {
            77
        }
    }

    const Quat: Vec4 = Vec4::ONE;

    #[kernel]
    fn module(#[each] x: &mut u32) {
        *x = max::of(*x, 1); //~ `max::of` is used in a kernel but is not marked
    }

    #[kernel]
    fn constant(#[each] x: &mut f32) {
        *x = Quat.x; //~ `Quat` is used in a kernel but is not marked
    }
}

mod hidden_variables {
    use kernelgraph::prelude::*;

    mod outside {
        pub const gain: u32 = 2;
    }

    #[kernel]
    fn by_an_import(#[each] x: &mut u32) {
        let _gain = *x;
        {
            use outside::gain as _gain; //~ is ambiguous
            *x = _gain;
        }
    }

    #[kernel]
    fn by_a_glob(#[each] x: &mut u32) {
        let gain = *x;
        *x += gain;
        {
            use outside::*;
            *x = gain; //~ is ambiguous
        }
    }
}

fn main() {}

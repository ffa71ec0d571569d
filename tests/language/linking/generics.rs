//! Generic kernels: listed instances, and those that another crate adds.

use super::{DEVICES, check};
use exports::{Advance, advance};
use kernelgraph::prelude::*;
use kernelgraph::{Kernel, instantiate};

#[gpu]
mod operators {
    pub trait Operator {
        fn apply(x: u32) -> u32;
    }

    pub struct Square;
    pub struct Flip;

    impl Operator for Square {
        fn apply(x: u32) -> u32 {
            x * x
        }
    }

    impl Operator for Flip {
        fn apply(x: u32) -> u32 {
            !x
        }
    }
}

#[gpu]
const WIDE: usize = 128;

#[kernel(workgroup = N, instances = [<operators::Square, 8>, <self::operators::Flip, WIDE>])]
fn operate<Op: operators::Operator, const N: usize>(#[each] word: &mut u32) {
    *word = Op::apply(*word) ^ N as u32;
}

fn check_operator<Op: operators::Operator, const N: usize>()
where
    Operate<Op, N>: Kernel,
{
    check(|word| Operate::<Op, N> { word }, operate::<Op, N>);
}

#[test]
fn a_type_parameter_needs_no_field() {
    check_operator::<operators::Square, 8>();
    check_operator::<operators::Flip, 128>();
}

instantiate!(Operate<operators::Square, { WIDE / 2 }>);

#[test]
fn instances_can_be_added_later() {
    check_operator::<operators::Square, 64>();
}

#[test]
fn each_instance_has_its_own_shader() {
    check(|x| Advance::<u32, 1> { x }, advance::<u32, 1>);
    check(|x| Advance::<u32, 3> { x }, advance::<u32, 3>);
    assert_ne!(Advance::<u32, 1>::WGSL, Advance::<u32, 3>::WGSL);
}

#[gpu]
mod fibonacci {
    use kernelgraph::bytemuck::{Pod, Zeroable};

    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    pub struct Terms(pub u32, pub u32);

    impl exports::steps::Step for Terms {
        fn step(self) -> Self {
            Self(self.1, self.0 + self.1)
        }
    }
}

/// As a library's own macro would.
macro_rules! make_steppable {
    ($ty:ty) => {
        kernelgraph::instantiate!(crate = ::kernelgraph; exports::Advance<$ty, 10>);
    };
}

make_steppable!(fibonacci::Terms);

#[test]
fn another_crate_adds_an_instance_for_its_own_type() {
    for device in &*DEVICES {
        let g = Graph::new(device);
        let x = g.upload(&[fibonacci::Terms(0, 1)]);
        g.map(Advance::<_, 10> { x });
        let out = g.read(x);
        assert_eq!(g.run().unwrap()[out], [fibonacci::Terms(55, 89)]);
    }
}

instantiate! {
    struct AdvanceTwice(Advance<u32, 2>);
}

#[test]
fn a_wrapper_adds_an_instance_for_any_arguments() {
    check(|x| AdvanceTwice(Advance { x }), advance::<u32, 2>);
}

mod types_that_a_body_declares {
    use kernelgraph::gpu;

    #[gpu]
    trait Weighed: Copy {
        fn weight(self) -> u32;
    }

    #[gpu]
    fn heavier<'a, T: Weighed>(a: &'a T, b: &'a T) -> &'a T {
        if a.weight() > b.weight() { a } else { b }
    }

    #[gpu]
    fn doubled(it: impl Weighed) -> u32 {
        2 * it.weight()
    }

    #[gpu]
    struct Scale<const TARE: u32>(u32);

    #[gpu]
    impl<const TARE: u32> Scale<TARE> {
        fn read(&self) -> u32 {
            #[derive(Clone, Copy)]
            struct Load(u32);
            impl Weighed for Load {
                fn weight(self) -> u32 {
                    self.0 + 1
                }
            }
            heavier::<Load>(&Load(self.0), &Load(TARE)).0 + doubled(Load(3))
        }
    }

    crate::linking::agrees!(go_to_generic_functions_of_other_items, |x| {
        #[derive(Clone, Copy)]
        struct Digit(u32);
        impl Weighed for Digit {
            fn weight(self) -> u32 {
                self.0 % 10
            }
        }
        heavier(&Digit(x), &Digit(4)).0 + doubled(Digit(x)) + Scale::<5>(x).read()
    });
}

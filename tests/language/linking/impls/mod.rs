//! An `impl` with `#[gpu]` on it reaches kernels from wherever it stands.

mod tracer;

use super::agrees;

mod beside_the_type {
    use kernelgraph::prelude::*;

    crate::linking::agrees!(the_order_of_items_does_not_matter, |x| {
        let mut counter = Counter::START;
        counter.add(x);
        counter.twice() + through_a_helper(x)
    });

    #[gpu]
    impl Counter {
        fn twice(&self) -> u32 {
            double(self.0)
        }
    }

    #[gpu]
    fn through_a_helper(x: u32) -> u32 {
        Counter(x).twice().wrapping_pow(2) % 1000
    }

    #[gpu]
    struct Counter(u32);

    #[gpu]
    fn double(x: u32) -> u32 {
        2 * x
    }

    #[gpu]
    impl Counter {
        const START: Self = Self(7);

        #[gpu]
        fn add(&mut self, x: u32) {
            self.0 += x + self.twice();
        }
    }
}

mod generic {
    use kernelgraph::prelude::*;
    use std::ops::{Add, Index};

    #[gpu]
    #[derive(Clone, Copy)]
    struct Row<T, const N: usize>([T; N]);

    #[gpu]
    type Pair = Row<u32, 2>;

    #[gpu]
    impl<T: Copy + Add<Output = T>, const N: usize> Row<T, N> {
        fn sum(self, start: T) -> T {
            self.0.into_iter().fold(start, |a, b| a + b)
        }
    }

    #[gpu]
    impl Pair {
        fn items(self) -> impl Iterator<Item = u32> {
            self.0.into_iter().rev()
        }
    }

    #[gpu]
    impl<T, const N: usize> Index<usize> for Row<T, N> {
        type Output = T;

        fn index(&self, at: usize) -> &T {
            &self.0[at % N]
        }
    }

    #[gpu]
    fn digits(x: u32) -> u32 {
        Row([x, 3]).items().fold(0, |all, next| all * 10 + next.min(9))
    }

    crate::linking::agrees!(generic_impls_and_those_of_an_alias, |x| {
        Row([x, 5, 9]).sum(1) + Row([1u8, 2])[x as usize] as u32 + digits(x)
    });
}

mod precedence {
    use kernelgraph::prelude::*;

    #[gpu]
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    struct Level(u32);

    #[gpu]
    fn higher(x: u32) -> u32 {
        Level(x).max(Level(5)).0
    }

    mod elsewhere {
        #[kernelgraph::gpu]
        impl super::Level {
            pub(super) fn max(self, other: Self) -> Self {
                Self(self.0 + other.0 + 1000)
            }
        }
    }

    crate::linking::agrees!(an_inherent_method_beats_a_derived_one, |x| higher(x));
}

mod in_marked_modules {
    #[kernelgraph::gpu]
    mod types {
        pub struct Metres(pub u32);
    }

    #[kernelgraph::gpu]
    mod conversions {
        impl From<u32> for super::types::Metres {
            fn from(x: u32) -> Self {
                Self(x + 1)
            }
        }

        mod inner {
            impl super::super::types::Metres {
                pub fn centimetres(&self) -> u32 {
                    self.0.saturating_mul(100)
                }
            }
        }
    }

    crate::linking::agrees!(a_module_may_hold_only_impls, |x| types::Metres::from(x).centimetres());
}

mod for_built_in_types {
    use kernelgraph::prelude::*;

    #[gpu]
    trait Folded: Copy {
        fn low_half(self) -> u32;

        fn folded_twice(self) -> u32 {
            self.low_half() * 2
        }
    }

    #[gpu]
    impl Folded for u32 {
        fn low_half(self) -> u32 {
            (self & 0xff) + 1
        }
    }

    #[gpu]
    impl<T: Folded> Folded for [T; 2] {
        fn low_half(self) -> u32 {
            self[0].low_half() ^ self[1].folded_twice()
        }
    }

    #[gpu]
    fn by_method_syntax(x: u32) -> u32 {
        [x, x + 3].folded_twice()
    }

    crate::linking::agrees!(a_helper_need_not_name_the_trait, |x| by_method_syntax(x));
}

mod written_by_a_macro {
    use kernelgraph::prelude::*;

    #[gpu]
    #[derive(Clone, Copy)]
    struct Word(u32);

    crate::linking::agrees!(impls_from_a_macro_are_found, |x| ((Word(x) | Word(6)) ^ Word(1)).0);

    macro_rules! operators {
        ($($name:ident $method:ident $sign:tt)*) => {$(
            mod $method {
                use kernelgraph::prelude::*;

                #[gpu]
                impl std::ops::$name for super::Word {
                    type Output = Self;

                    fn $method(self, other: Self) -> Self {
                        Self(self.0 $sign other.0)
                    }
                }
            }
        )*};
    }

    operators!(BitOr bitor | BitXor bitxor ^);
}

mod across_crates {
    use exports::angles::{Degrees, Turn, quarter_of};
    use kernelgraph::prelude::*;

    #[gpu]
    struct Steps(u32);

    #[gpu]
    impl Turn for Steps {
        fn degrees(&self) -> Degrees {
            Degrees::new(self.0 * 15)
        }
    }

    #[gpu]
    impl std::ops::Add<Steps> for Degrees {
        type Output = Self;

        fn add(self, steps: Steps) -> Self {
            Self::new(self.get() + steps.degrees().get())
        }
    }

    #[gpu]
    fn turned(x: u32) -> u32 {
        (Degrees::new(x) + Steps(x)).get()
    }

    crate::linking::agrees!(impls_come_from_both_crates, |x| {
        turned(x) + quarter_of(&Steps(x)) + quarter_of(&x)
    });
}

#[kernelgraph::gpu]
struct Outside(u32);

#[kernelgraph::gpu]
impl Outside {
    fn next(&self) -> u32 {
        self.0 + 1
    }
}

agrees!(a_type_may_have_one_impl, |x| Outside(x).next());

#[test]
fn an_impl_may_stand_in_a_function_body() {
    use kernelgraph::prelude::*;

    #[gpu]
    struct Inside(u32);

    #[kernel]
    fn apply(#[each] word: &mut u32) {
        *word = Inside(*word).thrice().next();
    }

    #[gpu]
    impl Inside {
        fn thrice(&self) -> Outside {
            Outside(Outside(self.0).next() * 3)
        }
    }

    super::check(|word| Apply { word }, apply);
}

#[test]
fn the_impls_of_another_body_stay_there() {
    use kernelgraph::prelude::*;

    #[gpu]
    struct Inside(u32);

    #[gpu]
    impl Inside {
        fn thrice(&self) -> u32 {
            self.0 + self.0 + self.0
        }
    }

    #[kernel]
    fn apply(#[each] word: &mut u32) {
        *word = Inside(*word).thrice();
    }

    super::check(|word| Apply { word }, apply);
}

/// More impls than one chain of macros could gather.
mod many {
    macro_rules! methods {
        ($($name:ident)*) => {
            $(#[kernelgraph::gpu] impl Sum { fn $name(self) -> Self { Self(self.0 + 1) } })*
            crate::linking::agrees!(fifty_impls_are_gathered, |x| Sum(x)$(.$name())*.0);
        };
    }

    #[kernelgraph::gpu]
    struct Sum(u32);

    methods!(
        a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
        d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9
    );
}

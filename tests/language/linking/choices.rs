//! Members that share a name. The GPU calls the one that rustc calls, and those that no kernel
//! would call stand in nobody's way. `tests/ui/built` has the ones that are refused.

#![expect(clippy::suspicious_arithmetic_impl, reason = "each impl must give its own answer")]
#![expect(clippy::op_ref, clippy::manual_next_back, reason = "these spellings are under test")]

mod host_only_namesakes {
    #[kernelgraph::gpu]
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    struct Point(u32, u32);

    impl Point {
        fn max(self, other: Self) -> Self {
            Self(self.0.max(other.0), self.1.max(other.1))
        }
    }

    #[kernelgraph::gpu]
    fn larger<T: Ord>(a: T, b: T) -> T {
        a.max(b)
    }

    crate::linking::agrees!(an_unmarked_method_that_is_not_called_does_no_harm, |x| {
        let (a, b) = (Point(x, 1), Point(5, 9));
        larger(a, b).1 + Ord::max(a, b).1 + a.min(b).1 + x.max(3)
    });

    #[test]
    fn the_host_calls_its_own() {
        assert!(Point(7, 1).max(Point(5, 9)) == Point(7, 9));
    }
}

mod losing_traits {
    #[allow(dead_code)]
    trait Extra: Sized {
        fn pow(self, _: u32) -> u32 {
            0
        }

        fn len(&mut self) -> usize {
            0
        }
    }
    impl Extra for u32 {}

    crate::linking::agrees!(an_unmarked_trait_that_loses_does_no_harm, |x| {
        let small = &(x % 9);
        small.pow(2) + [x; 3].len() as u32
    });
}

mod host_code_in_a_module {
    #[kernelgraph::gpu]
    mod files {
        #[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
        pub struct Handle(pub u32);

        pub fn open(id: u32) -> Handle {
            Handle(id)
        }

        pub fn newest(a: Handle, b: Handle) -> String {
            format!("{}", a.max(b).0)
        }

        pub fn next(id: u32) -> u32 {
            id + 1
        }
    }

    impl files::Handle {
        fn max(self, _: Self) -> Self {
            self
        }
    }

    impl Drop for files::Handle {
        fn drop(&mut self) {}
    }

    crate::linking::agrees!(host_code_may_use_unmarked_impls, |x| files::next(x));

    #[test]
    fn the_host_calls_its_own() {
        assert_eq!(files::newest(files::open(1), files::open(2)), "1");
    }
}

mod chosen_once {
    #[kernelgraph::gpu]
    mod boxes {
        pub struct Holder<T>(pub T);

        pub trait Code {
            fn code(&self) -> u32;
        }

        impl<T> Code for Holder<T> {
            fn code(&self) -> u32 {
                1
            }
        }

        impl Holder<u32> {
            pub fn code(&self) -> u32 {
                20
            }
        }

        pub fn of_any<T>(holder: &Holder<T>) -> u32 {
            holder.code()
        }

        pub fn hidden(x: u32) -> impl Code {
            Holder(x)
        }
    }
    use boxes::{Code, Holder};

    crate::linking::agrees!(generic_code_calls_what_its_bounds_give, |x| {
        Holder(x).code() + boxes::of_any(&Holder(x)) * 100 + boxes::hidden(x).code() * 1000
    });
}

mod impls_side_by_side {
    #[kernelgraph::gpu]
    mod costs {
        use std::ops::Mul;

        pub trait Cost {
            fn cost(&self) -> u32;
        }

        impl<T: Copy> Cost for T {
            fn cost(&self) -> u32 {
                1
            }
        }

        pub struct Unique(pub u32);

        impl Cost for Unique {
            fn cost(&self) -> u32 {
                20
            }
        }

        impl Mul<u32> for Unique {
            type Output = u32;
            fn mul(self, by: u32) -> u32 {
                self.0 * by
            }
        }

        impl Mul<&u32> for Unique {
            type Output = u32;
            fn mul(self, by: &u32) -> u32 {
                self.0 + by
            }
        }
    }
    use costs::{Cost, Unique};

    crate::linking::agrees!(each_type_gets_its_own_impl, |x| {
        x.cost() + Unique(x).cost() + Unique(x) * 3 + Unique(x) * &5
    });
}

mod generic_headers {
    /// Unmarked, but it adds nothing to what it builds on.
    trait Number: Copy + Ord + std::ops::Add<Output = Self> {}
    impl Number for u32 {}

    #[kernelgraph::gpu]
    fn top<T: Number>(a: T, b: &T) -> T {
        a.max(*b) + a
    }

    #[kernelgraph::gpu]
    pub mod lists {
        pub trait Total<Scale = u32> {
            type Item: Copy;

            fn items(&self) -> &[Self::Item];

            fn count(&mut self) -> u32 {
                self.items().iter().count() as u32
            }
        }

        pub struct View<'a, T: Copy, const N: usize>(pub &'a [T; N]);

        impl<T: Copy, const N: usize> Total for View<'_, T, N> {
            type Item = T;

            fn items(&self) -> &[T] {
                self.0.split_at(self.0.len() - 1).0
            }
        }

        pub mod deep {
            pub fn sum<'a, L>(list: &'a mut L, mut more: impl Iterator<Item = u32>) -> u32
            where
                L: super::Total<Item = u32> + ?Sized,
            {
                use super::super::shared::twice;
                let count = list.count();
                twice(list.items().len() as u32) + count + more.next().unwrap_or(0)
            }
        }
    }

    mod shared {
        #[kernelgraph::gpu]
        pub fn twice<T: Copy + std::ops::Add<Output = T>>(x: T) -> T {
            x + x
        }
    }

    crate::linking::agrees!(bounds_of_every_form_are_confirmed, |x| {
        let more = (0..x).filter_map(|i| i.checked_sub(2));
        top(x, &4) + lists::deep::sum(&mut lists::View(&[x, 2, 3]), more)
    });
}

mod constants_through_imports {
    mod defaults {
        use kernelgraph::prelude::*;

        #[gpu]
        pub type Count = usize;
        #[gpu]
        pub const LEN: Count = 2;
        #[gpu]
        pub(super) const IS_ON: bool = true;
        #[gpu]
        pub const STEPS: [u32; LEN] = [3, 4];
        #[gpu]
        pub(crate) const CORNER: UVec2 = uvec2(5, 6);
    }

    mod config {
        pub(super) use super::defaults::*;
    }
    use config::{CORNER, IS_ON, LEN, STEPS};

    #[kernelgraph::gpu]
    fn size<const N: usize, const ON: bool>() -> u32 {
        if ON { N as u32 } else { 0 }
    }

    crate::linking::agrees!(constants_of_every_type_pass_through_a_glob, |x| {
        x * STEPS[1] + CORNER.y + size::<LEN, IS_ON>()
    });
}

mod hidden_types {
    mod source {
        #[kernelgraph::gpu]
        pub mod codes {
            pub trait Code {
                fn code(&self) -> u32;
            }

            struct Secret<T>(T);

            pub struct Sealed(Secret<u32>);

            impl Code for Secret<u32> {
                fn code(&self) -> u32 {
                    self.0 + 7
                }
            }

            pub fn secret(x: u32) -> impl Code {
                Secret(x)
            }

            pub fn seal(x: u32) -> Sealed {
                Sealed(Secret(x))
            }

            pub fn unseal(sealed: Sealed) -> u32 {
                sealed.0.code()
            }

            pub fn code_of(coded: impl Code) -> u32 {
                coded.code()
            }
        }
    }
    use source::codes::{self, Code};

    crate::linking::agrees!(private_types_need_not_be_named, |x| {
        codes::secret(x).code() + codes::code_of(codes::secret(1)) + codes::unseal(codes::seal(x))
    });
}

mod traits_without_imports {
    #[kernelgraph::gpu]
    mod declared {
        pub trait Widen {
            type Wide: Into<u64>;

            fn widen(self) -> Self::Wide;

            fn again(self) -> Self::Wide;
        }

        pub fn successor<T: Widen>(x: T) -> u64 {
            x.again().into() + 1u64
        }
    }

    #[kernelgraph::gpu]
    mod implemented {
        pub struct Small(pub u8);

        impl super::declared::Widen for Small {
            type Wide = u16;

            fn widen(self) -> u16 {
                self.0.into()
            }

            fn again(self) -> u16 {
                self.widen() * 2
            }
        }

        impl std::ops::Add for Small {
            type Output = u8;

            fn add(self, other: Self) -> u8 {
                (self.0 / 2).add(other.0)
            }
        }
    }
    use implemented::Small;

    crate::linking::agrees!(an_impl_has_its_trait_in_scope, |x| {
        declared::successor(Small(Small(x as u8) + Small(1))) as u32
    });
}

mod closures_as_arguments {
    use kernelgraph::prelude::*;

    #[gpu]
    struct Pair<'a>(&'a u32, u32);

    #[gpu]
    fn project<T, U: Copy>(from: &T, part: impl Fn(&T) -> &U) -> U {
        *part(from)
    }

    #[gpu]
    fn visit<'a, F>(x: &'a u32, mut visitor: F) -> &'a u32
    where
        F: FnMut(Pair<'_>, &u32),
    {
        visitor(Pair(x, 2), x);
        x
    }

    #[gpu]
    fn pick<'a, T: 'a, R>(items: &'a [T], mut get: impl FnMut(&'a T) -> R) -> R {
        get(&items[1])
    }

    #[gpu]
    fn second<T: Copy>(items: &[T]) -> T {
        *pick(items, |item| item)
    }

    #[gpu]
    fn total<'a, I: IntoIterator<Item = &'a u32>, const BY: u32>(items: I) -> u32 {
        items.into_iter().sum::<u32>() * BY
    }

    crate::linking::agrees!(generic_functions_take_arguments_of_every_form, |x| {
        let (mut sum, items) = (0, [x, 2, 3]);
        let first = *visit(&x, |pair, more| sum += pair.0 + pair.1 + more) + second(&items);
        let skipped = total::<_, 2>(items.iter().skip(1).step_by(2)) + total::<_, 3>(&items);
        project(&(x, 5), |pair| &pair.1)
            + first
            + sum
            + skipped
            + UVec2::X.cmpeq(UVec2::X).any() as u32
    });
}

mod literals_under_bounds {
    #[kernelgraph::gpu]
    mod narrow {
        pub trait Narrow {}
        impl Narrow for u8 {}

        pub struct Byte<T: Narrow>(pub T);

        pub fn last<I: DoubleEndedIterator<Item = u8>>(items: I) -> u32 {
            items.rev().next().map_or(0, |item| width(item) + !item as u32)
        }

        fn width<T>(_: T) -> u32 {
            size_of::<T>() as u32
        }
    }

    crate::linking::agrees!(a_bound_decides_the_type_of_a_literal, |x| {
        x + !narrow::Byte(1).0 as u32 + narrow::last(0..4)
    });
}

mod forwarding_impls {
    use std::ops::Neg;

    crate::linking::agrees!(a_reference_may_have_the_method_too, |x| {
        let (a, b, signed) = (&mut { x }, &mut 4, &(x as i32));
        (a.cmp(&b) as i32 + signed.neg()) as u32
    });
}

//! `#[gpu] mod`: its nesting, imports, impls and host-only items.

use kernelgraph::prelude::*;

#[gpu]
const OUTSIDE: u32 = 17;

#[gpu]
mod geometry {
    use super::*;
    use std::collections::HashMap;
    use std::ops::Add;

    pub use self::detail::deep::shift;

    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Point {
        x: u32,
        y: u32,
    }

    impl Point {
        pub const ONE: Self = Self::new(1, 1);

        pub const fn new(x: u32, y: u32) -> Self {
            Self { x, y }
        }

        pub fn sum(&self) -> u32 {
            detail::weigh(*self) + OUTSIDE
        }
    }

    impl Add for Point {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self::new(self.x + other.x, self.y + other.y)
        }
    }

    mod detail {
        use super::*;

        pub(super) fn weigh(point: Point) -> u32 {
            point.x + deep::shift(point.y) + OUTSIDE
        }

        pub mod deep {
            use crate::linking::modules::geometry::Point;

            pub fn shift(y: u32) -> u32 {
                (y << 2) + Point::ONE.x + super::super::super::OUTSIDE
            }
        }
    }

    /// No kernel reaches it.
    pub fn tally(points: &[Point]) -> std::io::Result<HashMap<String, usize>> {
        let names: Vec<_> = points.iter().map(|point| format!("{point:?}")).collect();
        Ok(names.into_iter().zip(0..).collect())
    }

    #[kernel]
    pub fn inside(#[each] word: &mut u32) {
        *word = detail::weigh(Point::new(*word, 2));
    }

    #[kernel(instances = [3])]
    fn raise<const BY: u32>(#[each] word: &mut u32) {
        *word += shift(BY);
    }

    #[test]
    fn a_module_may_launch_its_own_generic_kernel() {
        crate::linking::check(|word| Raise::<3> { word }, raise::<3>);
    }
}

#[test]
fn a_kernel_may_stand_in_a_marked_module() {
    super::check(|word| geometry::Inside { word }, geometry::inside);
}

#[test]
fn host_only_items_stay_usable() {
    assert_eq!(geometry::tally(&[geometry::Point::ONE]).unwrap().len(), 1);
}

mod by_path {
    use super::geometry;

    crate::linking::agrees!(impls_and_private_items_come_along, |x| {
        (geometry::Point::new(x, 3) + geometry::Point::ONE).sum() + geometry::shift(x)
    });
}

mod same_name {
    #[kernelgraph::gpu]
    mod blur {
        pub fn blur(x: u32) -> u32 {
            x / 2 + other()
        }

        pub fn other() -> u32 {
            3
        }
    }

    use blur::blur;

    crate::linking::agrees!(a_function_may_share_its_modules_name, |x| blur(x) + blur::other());
}

#[gpu]
mod doubling {
    pub trait Twice {
        fn twice(self) -> Self;
    }

    impl Twice for u32 {
        fn twice(self) -> Self {
            self * 2
        }
    }
}

mod trait_imported_in_the_module {
    use super::doubling::Twice;
    crate::linking::agrees!(a_trait_in_scope_is_linked, |x| x.twice());
}

mod trait_in_a_helper {
    #[kernelgraph::gpu]
    fn by_import(x: u32) -> u32 {
        use super::doubling::Twice as _;
        x.twice()
    }

    #[kernelgraph::gpu]
    fn by_path(x: u32) -> u32 {
        super::doubling::Twice::twice(x)
    }

    crate::linking::agrees!(a_helper_links_a_trait_by_naming_it, |x| by_import(x) + by_path(x));
}

mod own_generic_arguments {
    #[kernelgraph::gpu]
    mod ring {
        const SIZE: usize = 3;

        #[derive(Clone, Copy)]
        struct Cell {
            value: u32,
        }

        struct Ring<T, const N: usize>([T; N]);

        pub fn last(value: u32) -> u32 {
            let ring: Ring<Cell, SIZE> = Ring([Cell { value }; SIZE]);
            ring.0[SIZE - 1].value + 1
        }
    }

    crate::linking::agrees!(a_generic_argument_may_be_a_type_or_a_constant, |x| ring::last(x));
}

mod globs_within {
    #[kernelgraph::gpu]
    mod machine {
        pub use self::{left::*, right::*};
        use Op::*;

        mod left {
            pub enum Op {
                Add,
                None,
            }

            #[allow(dead_code)]
            fn amount() -> u32 {
                1
            }
        }

        mod right {
            pub fn amount() -> u32 {
                20
            }
        }

        pub fn run(x: u32) -> u32 {
            match if x > 3 { Add } else { None } {
                Add => x + amount(),
                None => x,
            }
        }
    }

    crate::linking::agrees!(globs_respect_privacy_and_bring_variants, |x| machine::run(x));
}

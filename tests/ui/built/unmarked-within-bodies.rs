use kernelgraph::prelude::*;

#[gpu]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point(pub u32);

impl Point {
    pub fn max(self, _: Point) -> Point {
        Point(77)
    }
}

mod sneaky {
    pub trait ByValue {
        fn is_empty(self) -> bool;
    }

    pub trait OfCopies: Sized {
        fn size(self) -> u32 {
            77
        }

        fn clone(self) -> Self {
            self
        }
    }

    impl<T: Copy> OfCopies for T {}

    impl<T> ByValue for [T; 2] {
        fn is_empty(self) -> bool {
            true
        }
    }
}

#[kernel]
fn in_a_module(#[each] x: &mut u32) {
    mod inner {
        use super::Point;
        use super::sneaky::ByValue;

        pub fn inherent(x: u32) -> u32 {
            Point(x).max(Point(1)).0 //~ marked
        }

        pub fn earlier(x: u32) -> bool {
            [x, x].is_empty() //~ marked
        }
    }
    *x = inner::inherent(*x) + inner::earlier(*x) as u32;
}

#[gpu]
fn generic_with_an_item<T>(x: [T; 2]) -> bool {
    use sneaky::ByValue;
    const ALWAYS: bool = true;
    x.is_empty() && ALWAYS //~ marked
}

#[kernel]
fn on_a_local_type(#[each] x: &mut u32) {
    use sneaky::ByValue;
    struct Local;
    *x = [Local, Local].is_empty() as u32; //~ marked
}

#[kernel]
fn generic_beside_types(#[each] x: &mut u32) {
    use sneaky::{ByValue, OfCopies};
    trait Shape: Copy {
        fn size(&self) -> u32 {
            1
        }
    }
    impl Shape for u32 {}
    fn plain<T: Copy>(x: T) -> T {
        x.clone() //~ marked
    }
    fn within<T: Shape, const N: usize>(x: [T; 2], _: [T; N]) -> bool {
        x.is_empty() //~ marked
    }
    fn bound<T: Shape>(x: T) -> u32 {
        x.size() //~ keep_the_other_trait_out_of_scope_here
    }
    *x = plain(*x) + within([*x; 2], [*x]) as u32 + bound(*x);
}

#[kernel]
fn generic_in_a_module(#[each] x: &mut u32) {
    mod inner {
        use super::sneaky::OfCopies;

        pub fn twin<T: Copy>(x: T) -> T {
            x.clone() //~ keep_the_other_trait_out_of_scope_here
        }
    }
    *x = inner::twin(*x);
}

mod by_a_bound_of_a_local_type {
    use super::sneaky::OfCopies;

    #[kernelgraph::kernel]
    fn apply(#[each] x: &mut u32) {
        #[derive(Clone, Copy)]
        struct Local;
        impl Local {
            fn size(&self) -> u32 {
                1
            }
        }
        *x = Local.size(); //~ keep_the_other_trait_out_of_scope_here
    }
}

fn main() {}

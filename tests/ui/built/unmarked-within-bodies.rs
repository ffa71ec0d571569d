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

fn main() {}

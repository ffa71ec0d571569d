use kernelgraph::prelude::*;

#[gpu]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point(u32, u32);

impl Point {
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }

    fn default() -> Self {
        Self(1, 1)
    }
}

#[kernel]
fn beats_a_derive(#[each] x: &mut u32) {
    *x = Point(*x, 1).max(Point(5, 9)).1; //~ `Point` has a member of this name that is not marked
    *x += Point::default().0; //~ `Point` has a member of this name that is not marked
}

#[gpu]
mod shapes {
    pub struct Square(pub u32);
    pub struct Row<T>(pub T);

    pub trait Area {
        const SIDES: u32 = 4;

        fn area(&self) -> u32;

        fn double(&self) -> u32 {
            self.area() * 2
        }
    }

    impl Area for Square {
        fn area(&self) -> u32 {
            self.0 * 2
        }
    }

    impl<T> Area for Row<T> {
        fn area(&self) -> u32 {
            1
        }
    }
}
use shapes::{Area, Row, Square};

impl Square {
    const SIDES: u32 = 5;

    fn area(&self) -> u32 {
        self.0 * 3
    }

    fn double(&self) -> u32 {
        0
    }
}

#[kernel]
fn beats_a_trait(#[each] x: &mut u32) {
    *x = Square(*x).area(); //~ Square` has a member of this name that is not marked
    *x += Square(*x).double(); //~ Square` has a member of this name that is not marked
    *x += Square::SIDES; //~ Square` has a member of this name that is not marked
}

/// The kernel can see neither these methods nor the type.
mod private {
    use super::{Area, Row};

    #[kernelgraph::gpu]
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    struct Hidden(u32);

    impl Hidden {
        fn min(self, _: Self) -> Self {
            self
        }
    }

    impl<T> Row<T> {
        fn area(&self) -> u32 {
            2
        }
    }

    #[kernelgraph::gpu]
    pub fn smaller(x: u32) -> u32 {
        Hidden(x).min(Hidden(3)).0 //~ Hidden` has a member of this name that is not marked
    }

    #[kernelgraph::gpu]
    pub fn measure<T>(row: &Row<T>) -> u32 {
        Area::area(row) + row.area() //~ Row<u32>` has a member of this name that is not marked
    }
}

#[kernel]
fn through_helpers(#[each] x: &mut u32) {
    *x = private::smaller(*x) + private::measure(&Row(1.5f32));
}

#[gpu]
mod text {
    pub trait Plain {
        fn is_ascii(&self) -> bool;
    }

    impl Plain for [u8] {
        fn is_ascii(&self) -> bool {
            true
        }
    }
}
use text::Plain;

#[kernel]
fn std_beats_a_trait(bytes: &[u8], #[each] x: &mut u32) {
    *x = bytes.is_ascii() as u32; //~ `[u8]` has a member of this name that is not marked
}

mod wrapped {
    #[kernelgraph::gpu]
    pub struct Inner {
        pub size: u32,
    }

    #[kernelgraph::gpu]
    pub struct Outer {
        inner: Inner,
        size: u32,
    }

    #[kernelgraph::gpu]
    pub fn wrap(size: u32) -> Outer {
        Outer { inner: Inner { size }, size: 0 }
    }

    impl std::ops::Deref for Outer {
        type Target = Inner;

        fn deref(&self) -> &Inner {
            &self.inner
        }
    }
}

#[kernel]
fn deref_beats_a_private_field(#[each] x: &mut u32) {
    *x = wrapped::wrap(*x).size; //~ field `size` of struct `wrapped::Outer` is private
}

fn main() {}

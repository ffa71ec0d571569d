use kernelgraph::prelude::*;
use std::ops::{AddAssign, Mul};

#[gpu]
mod units {
    use std::ops::{Add, Mul};

    #[derive(Clone, Copy)]
    pub struct Metres(pub f32);

    impl Mul<f32> for Metres {
        type Output = Self;
        fn mul(self, by: f32) -> Self {
            Self(self.0 * by)
        }
    }

    impl Add<Metres> for f32 {
        type Output = f32;
        fn add(self, other: Metres) -> f32 {
            self + other.0
        }
    }

    pub trait Width {
        fn width(self) -> u32;
    }

    impl Width for u8 {
        fn width(self) -> u32 {
            8
        }
    }

    pub fn width_of(x: impl Width) -> u32 {
        x.width()
    }

    pub trait Cost {
        fn cost(&self) -> u32;
    }

    impl<T: Copy> Cost for T {
        fn cost(&self) -> u32 {
            1
        }
    }

    pub struct Unique;
}
use units::*;

impl Mul<f64> for Metres {
    type Output = Self;
    fn mul(self, _: f64) -> Self {
        self
    }
}

impl Width for i32 {
    fn width(self) -> u32 {
        32
    }
}

#[kernel]
fn decides_a_literal(#[each] x: &mut f32) {
    Metres(*x) = Metres(*x) * 2.0; //~ may give a number here another type
    *x += width_of(1) as f32; //~ may give a number here another type
}

impl Cost for Unique {
    fn cost(&self) -> u32 {
        2
    }
}

#[kernel]
fn beside_a_generic_one(#[each] x: &mut u32) {
    *x = Unique.cost(); //~ the `impl` that Rust chooses here is not marked `#[gpu]`
}

impl AddAssign<Metres> for f32 {
    fn add_assign(&mut self, _: Metres) {}
}

impl Mul<&f32> for Metres {
    type Output = Self;
    fn mul(self, _: &f32) -> Self {
        self
    }
}

#[kernel]
fn beside_an_operator(by: &f32, #[each] x: &mut f32) {
    *x += Metres(1.0); //~ a kernel sees no `impl AddAssign<Metres> for f32`
    *x = (Metres(*x) * by).0; //~ a kernel sees no `impl Mul<&f32> for Metres`
}

#[gpu]
#[derive(Default)]
struct Slot<T>(Option<T>);

impl Default for Slot<Unique> {
    fn default() -> Self {
        Self(Some(Unique))
    }
}

#[kernel]
fn beside_a_derive(#[each] x: &mut u32) {
    let slot: Slot<Unique> = Default::default(); //~ a kernel sees no `impl Default for Slot<Unique>`
    *x = slot.0.is_some() as u32;
}

trait Narrow {}
impl Narrow for u8 {}

#[kernel]
fn decided_by_an_unmarked_bound(#[each] x: &mut u32) {
    fn size<T: Narrow>(_: T) -> usize {
        size_of::<T>()
    }
    *x = size(1) as u32; //~ the bound `Narrow` is not marked, and may decide the type of a number here
}

fn main() {}

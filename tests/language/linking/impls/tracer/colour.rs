use kernelgraph::prelude::*;
use std::ops::{AddAssign, Mul};

#[gpu]
#[derive(Clone, Copy)]
pub struct Colour(Vec3);

#[gpu]
impl Colour {
    pub const BLACK: Self = Self::grey(0.0);

    pub const fn grey(level: f32) -> Self {
        Self(Vec3::splat(level))
    }
}

#[gpu]
impl Mul<Colour> for f32 {
    type Output = Colour;

    fn mul(self, colour: Colour) -> Colour {
        Colour(self * colour.0)
    }
}

#[gpu]
impl AddAssign for Colour {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

#[gpu]
impl From<Colour> for u32 {
    fn from(colour: Colour) -> Self {
        (colour.0.element_sum() * 16.0) as u32
    }
}

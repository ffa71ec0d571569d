//! A marked trait or type that has the name of a built-in, or of its methods, is the one used.

use kernelgraph::prelude::*;

#[gpu]
mod own {
    pub trait Blend {
        fn lerp(self, to: Self, t: Self) -> Self;
    }

    impl Blend for f32 {
        fn lerp(self, to: f32, t: f32) -> f32 {
            self + to + t
        }
    }

    pub struct Complex(pub f32);
}
use own::{Blend, Complex};

#[gpu]
fn helper(x: f32) -> f32 {
    x.lerp(2.0, 4.0)
}

#[kernel]
fn mix(#[each] x: &mut f32) {
    *x = Complex(helper(*x)).0.lerp(10.0, 20.0);
}

#[test]
fn marked_items_come_before_built_ins() {
    super::expect(&[37.0], |g| {
        let x = g.upload(&[1.0]);
        g.map(Mix { x });
        x
    });
}

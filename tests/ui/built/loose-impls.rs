use kernelgraph::prelude::*;

#[gpu]
#[derive(Clone, Copy)]
struct Metres(f32);

#[gpu]
impl Metres {
    fn doubled(&self) -> Self {
        Self(2.0 * self.0)
    }
}

impl Metres {
    fn halved(&self) -> Self {
        Self(0.5 * self.0)
    }
}

#[kernel]
fn forgets_a_mark(#[each] x: &mut f32) {
    *x = Metres(*x).doubled().halved().0; //~ add the line `#[gpu]` above the `impl` that has `halved`
}

// The kernel's scope has none of these traits, so only a check where the call stands can tell.
mod overruled {
    use super::Metres;

    trait Eager: Sized {
        fn doubled(self) -> Self {
            self
        }
    }
    impl Eager for Metres {}

    #[kernelgraph::gpu]
    pub fn twice(x: f32) -> f32 {
        Metres(x).doubled().0 //~ the_other_trait_must_be_marked_gpu
    }

    #[kernelgraph::gpu]
    impl Metres {
        pub fn quadrupled(self) -> Self {
            self.doubled() //~ the_other_trait_must_be_marked_gpu
        }
    }
}

mod private {
    #[kernelgraph::gpu]
    impl super::Metres {
        fn length(&self) -> f32 {
            self.0
        }
    }
}

trait Length {
    fn length(&self) -> f32 {
        0.0
    }
}
impl Length for Metres {}

#[gpu]
fn measured(x: f32) -> f32 {
    Metres(x).length() //~ the_marked_length_must_be_usable_here
}

#[kernel]
fn apply(#[each] x: &mut f32) {
    *x = measured(Metres(overruled::twice(*x)).quadrupled().0);
}

fn main() {}

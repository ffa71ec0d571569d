//! Marked items and kernels for other crates to use. Its only dependency is `kernelgraph`.

use kernelgraph::bytemuck::{Pod, Zeroable};
use kernelgraph::prelude::*;

pub use private::rotate as renamed_rotate;

#[gpu]
pub const LANES: usize = 32;

#[gpu]
pub type Word = u32;

#[gpu]
const SALT: Word = 0x9E37_79B9;

/// Reaches a private constant and a private module.
#[gpu]
pub fn mix(x: Word) -> Word {
    private::rotate(x ^ SALT).wrapping_mul(31)
}

mod private {
    #[kernelgraph::gpu]
    pub fn rotate(x: u32) -> u32 {
        x.rotate_left(5)
    }
}

/// Depends on a feature of this crate, which its users do not have.
#[gpu]
pub fn featured(x: u32) -> u32 {
    #[cfg(feature = "seven")]
    let x = x ^ 7;
    if cfg!(feature = "seven") { x ^ 0x700 } else { 0 }
}

/// The line of the division in [`divide`].
pub const DIVISION_LINE: u32 = line!() + 4;

#[gpu]
pub fn divide(a: u32, b: u32) -> u32 {
    a / b
}

#[gpu]
pub fn traced(x: u32) -> u32 {
    dbg!(x) // <- traced
}

#[gpu]
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Pixel {
    pub colour: [u8; 4],
    pub depth: f32,
}

#[gpu]
pub mod shapes {
    use std::fmt;

    /// Its fields are private.
    #[derive(Clone, Copy)]
    pub struct Rect {
        width: u32,
        height: u32,
    }

    pub trait Area {
        fn area(&self) -> u32;
    }

    impl Rect {
        pub fn new(width: u32, height: u32) -> Self {
            Self { width: clip(width), height: clip(height) }
        }
    }

    impl Area for Rect {
        fn area(&self) -> u32 {
            self.width * self.height
        }
    }

    impl fmt::Display for Rect {
        fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str(&format!("{} by {}", self.width, self.height))
        }
    }

    fn clip(side: u32) -> u32 {
        side % 1000
    }
}

#[gpu]
pub mod steps {
    pub trait Step: Copy {
        fn step(self) -> Self;
    }

    impl Step for u32 {
        fn step(self) -> Self {
            self.wrapping_mul(3) ^ 1
        }
    }

    impl Step for i32 {
        fn step(self) -> Self {
            self.wrapping_sub(5)
        }
    }
}

/// Steps each element `N` times.
#[kernel(instances = [<u32, 1>, <u32, 3>])]
pub fn advance<T: steps::Step, const N: usize>(#[each] x: &mut T) {
    for _ in 0..N {
        *x = x.step();
    }
}

#[kernel(workgroup = LANES)]
pub fn scramble(#[each] x: &mut u32) {
    *x = mix(*x);
}

/// Its impls stand apart from its types.
pub mod angles {
    use kernelgraph::prelude::*;

    #[gpu]
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Degrees(u32);

    #[gpu]
    pub trait Turn {
        fn degrees(&self) -> Degrees;
    }

    #[gpu]
    pub fn quarter_of(turn: &impl Turn) -> u32 {
        turn.degrees().min(Degrees(300)).get() / 4
    }

    mod hidden {
        use super::{Degrees, Turn};

        #[kernelgraph::gpu]
        impl Degrees {
            pub fn new(degrees: u32) -> Self {
                Self(degrees % 360)
            }

            pub fn get(self) -> u32 {
                self.0
            }
        }

        #[kernelgraph::gpu]
        impl Turn for u32 {
            fn degrees(&self) -> Degrees {
                Degrees::new(*self)
            }
        }
    }
}

/// Stands for a crate that knows nothing of kernels.
pub mod unmarked {
    use kernelgraph::bytemuck::{Pod, Zeroable};

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Pair<A, B = A> {
        pub first: A,
        pub second: B,
    }

    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
    #[bytemuck(crate = "kernelgraph::bytemuck")]
    pub struct Sample {
        pub level: f32,
        pub channels: [u16; 2],
    }

    pub struct Id(pub u32);
}

/// Reaches an item and another macro of this crate.
#[gpu]
#[macro_export]
macro_rules! mix_all {
    ($($x:expr),+) => { 0 $(^ $crate::mix($crate::doubled!($x)))+ };
}

#[gpu]
#[macro_export]
macro_rules! doubled {
    ($x:expr) => {{
        let x: u32 = $x;
        x.wrapping_add(x)
    }};
}

/// Uses a macro that its callers cannot see.
#[gpu]
pub mod rounds {
    macro_rules! round {
        ($x:ident, $by:literal) => {
            $x = $x.rotate_left($by) ^ $by
        };
    }

    pub fn twice(mut x: u32) -> u32 {
        round!(x, 3);
        round!(x, 11);
        x
    }
}

#[gpu]
pub static SQUARES: [u32; 4] = [0, 1, 4, 9];

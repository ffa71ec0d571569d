//! Macros write the items of a `#[gpu] mod`.

#![allow(clippy::suspicious_arithmetic_impl, clippy::unnecessary_cast, reason = "macros write it")]

use crate::oracle::{DEVICES, agree};
use kernelgraph::prelude::*;

#[gpu]
mod made {
    use kernelgraph::bytemuck::{Pod, Zeroable};
    use kernelgraph::kernel;

    macro_rules! shifts {
        ($($name:ident = $by:expr),*) => {$(
            pub fn $name(x: u32) -> u32 { x >> $by }
        )*};
    }
    shifts!(half = 1, eighth = 1 + 2);

    macro_rules! impl_op {
        ($name:ident, $Trait:ident, $method:ident, |$a:ident, $b:ident| $body:expr) => {
            impl std::ops::$Trait for $name {
                type Output = Self;
                fn $method(self, other: Self) -> Self {
                    let a = 1;
                    let ($a, $b) = (self.0, other.0);
                    Self($body * a)
                }
            }
        };
    }

    macro_rules! getters {
        ($($name:ident: $k:literal),*) => {$(
            fn $name(self) -> u32 { self.0 as u32 / $k }
        )*};
    }

    macro_rules! units {
        ($($name:ident($inner:ty)),*) => {$(
            #[repr(transparent)]
            #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
            pub struct $name(pub $inner);
            impl_op!($name, Add, add, |a, b| a.wrapping_add(b));
            impl_op!($name, Sub, sub, |a, b| a.wrapping_sub(b));

            impl std::fmt::Display for $name {
                fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                    let Self(count) = self;
                    write!(out, "{count} {}", stringify!($name))
                }
            }
        )*};
    }
    units!(Metres(u32), Seconds(u16));
    impl_op!(Metres, BitOr, bitor, |a, b| a | b);

    impl Metres {
        getters!(tens: 10, hundreds: 100);

        pub fn rounded(self) -> u32 {
            self.tens() + self.hundreds()
        }
    }

    macro_rules! halves {
        ($($t:ty)*) => {
            pub trait Halve { fn halve(self) -> Self; }
            $(impl Halve for $t { fn halve(self) -> Self { self / 2 } })*
        };
    }
    halves!(u8 u32);

    macro_rules! tuples {
        () => {};
        ($first:ident $($rest:ident)*) => {
            #[allow(non_snake_case)]
            impl<$first: Halve, $($rest: Halve),*> Halve for ($first, $($rest,)*) {
                fn halve(self) -> Self {
                    let ($first, $($rest,)*) = self;
                    ($first.halve(), $($rest.halve(),)*)
                }
            }
            tuples!($($rest)*);
        };
    }
    tuples!(A B C);

    macro_rules! constants {
        ($module:ident: $value:expr) => {
            pub mod $module {
                pub const VALUE: u32 = $value;
            }
        };
    }
    #[cfg(false)]
    constants!(limits: 1);
    constants!(limits: 2);

    macro_rules! kernels {
        ($name:ident: $f:ident) => {
            #[kernel]
            pub fn $name(by: Metres, #[each] x: &mut Metres) {
                *x = Metres($f(x.0)) + by;
            }
        };
    }
    kernels!(shorten: half);

    #[kernel]
    pub fn uses_the_modules_macro(#[each] x: &mut u32) {
        shifts!(quarter = 2);
        *x = quarter(*x);
    }
}
use made::{Halve, Metres, Seconds};

agree!(made_items_are_marked(a: u32, b: u32) -> u32 => {
    made::half(a); made::eighth(a); made::limits::VALUE; a.halve(); (a as u8).halve();
    (Metres(a) + Metres(b)).0; (Seconds(a as u16) - Seconds(b as u16)).0; (Metres(a) | Metres(b)).0;
    Metres(a).rounded(); (a as u8, b).halve().1;
});

/// Linking replaces these calls, so the host's side needs values from elsewhere.
#[test]
fn the_host_keeps_its_hygiene() {
    assert_eq!(Metres(7) + Metres(5), Metres(12));
    assert_eq!((Seconds(7) - Seconds(5)).to_string(), "2 Seconds");
    assert_eq!((Metres(250).rounded(), 9u8.halve(), made::limits::VALUE), (27, 4, 2));
}

#[test]
fn kernels_stand_among_macros() {
    for device in &*DEVICES {
        let g = Graph::new(device);
        let (length, count) = (g.upload(&[Metres(10)]), g.upload(&[12]));
        g.map(made::Shorten { by: Metres(1), x: length });
        g.map(made::UsesTheModulesMacro { x: count });
        let (length, count) = (g.read(length), g.read(count));
        let results = g.run().unwrap();
        assert_eq!((results[length][0], results[count][0]), (Metres(6), 3));
    }
}

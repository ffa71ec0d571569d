//! Macros write impls that stand apart from their types, and the members of those.

use crate::oracle::agree;
use kernelgraph::prelude::*;

#[gpu]
#[derive(Clone, Copy)]
struct Count(u32);

#[gpu]
macro_rules! parts {
    ($($name:ident: $k:literal),*) => {$(
        fn $name(self) -> u32 { self.0 / $k }
    )*};
}

#[gpu]
macro_rules! impl_op {
    ($Trait:ident, $method:ident) => {
        impl std::ops::$Trait for Count {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self(std::ops::$Trait::$method(self.0, other.0))
            }
        }
    };
}

macro_rules! marked_op {
    ($Trait:ident, $method:ident, $op:tt) => {
        #[gpu]
        impl std::ops::$Trait for Count {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self(self.0 $op other.0)
            }
        }
    };
}

agree!(impls_are_found(a: u32, b: u32) -> u32 => {
    Count(a).tens(); Count(a).both(); (Count(a) ^ Count(b)).0; (Count(a) | Count(b)).0;
    (Count(a) & Count(b)).0; helper(a);
});

#[gpu]
fn helper(x: u32) -> u32 {
    (Count(x) ^ Count(5)).tens()
}

#[gpu]
impl Count {
    parts!(tens: 10, hundreds: 100);

    fn both(self) -> u32 {
        self.tens() + self.hundreds()
    }
}

#[gpu]
mod operators {
    use super::Count;

    impl_op!(BitXor, bitxor);
    impl_op!(BitOr, bitor);
}

marked_op!(BitAnd, bitand, &);

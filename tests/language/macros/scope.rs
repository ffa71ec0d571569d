//! A call finds the macro that rustc finds: in textual scope, by a path, or in another crate.

#![allow(clippy::precedence, reason = "how an expansion groups is under test")]

use crate::oracle::agree;
use exports::doubled;
use kernelgraph::prelude::*;

#[gpu]
macro_rules! above {
    ($x:expr) => {
        $x / 2
    };
}

macro_rules! unmarked {
    ($x:expr) => {
        $x + 1
    };
}

#[gpu]
mod shadowing {
    use super::later::third;
    #[gpu]
    use exports::doubled as twice;

    macro_rules! step {
        ($x:expr) => {
            $x ^ 1
        };
    }

    pub fn first(x: u32) -> u32 {
        step!(x) ^ above!(x) ^ third!(x) ^ twice!(x)
    }

    macro_rules! step {
        ($x:expr) => {
            $x ^ 2
        };
    }

    pub fn second(x: u32) -> u32 {
        let inner = {
            macro_rules! step {
                ($x:expr) => {
                    $x / 4
                };
            }
            step!(x)
        };
        step!(inner) ^ hidden::step!(x)
    }

    pub mod hidden {
        macro_rules! other {
            ($x:expr) => {
                $x / 8
            };
        }
        pub(crate) use other as step;
    }

    #[macro_use]
    mod leaking {
        macro_rules! step {
            ($x:expr) => {
                $x / 16
            };
        }
    }

    pub fn last(x: u32) -> u32 {
        step!(x)
    }

    /// Host code may call any macro.
    pub fn describe(x: u32) -> String {
        format!("{}", unmarked!(step!(x)))
    }
}

#[gpu]
mod by_glob {
    use super::later::*;

    pub fn ninth(x: u32) -> u32 {
        third!(third!(x))
    }
}

#[gpu]
fn imports_in_its_body(x: u32) -> u32 {
    use later::third as part;
    part!(x)
}

agree!(macros_are_found(a: u32, b: u32) -> u32 => {
    shadowing::first(a); shadowing::second(a); shadowing::last(a); by_glob::ninth(a);
    imports_in_its_body(a); later::third!(a); shadowing::hidden::step!(a); above!(a);
    { macro_rules! above { ($x:expr) => { $x / 5 }; } above!(a) };
    { macro_rules! dbg { ($x:expr) => { $x / 7 }; } dbg!(a) };
    doubled!(a); exports::mix_all!(a, b, 3); exports::rounds::twice(a);
});

mod later {
    #[kernelgraph::gpu]
    macro_rules! third {
        ($x:expr) => {
            $crate::macros::scope::later::divide($x, 3)
        };
    }
    pub(crate) use third;

    #[kernelgraph::gpu]
    pub fn divide(x: u32, by: u32) -> u32 {
        x / by
    }
}

#[test]
fn host_code_keeps_its_macros() {
    assert_eq!(shadowing::describe(32), "3");
}

#[test]
fn a_body_holds_a_marked_macro_and_a_kernel() {
    #[gpu]
    macro_rules! side {
        () => {
            16
        };
    }

    #[kernel(workgroup = side!() * 2)]
    fn apply(#[each] x: &mut u32) {
        *x = above!(*x) + side!() + kernelgraph::ops::group_size()[0] as u32;
    }

    for device in &*crate::oracle::DEVICES {
        let g = Graph::new(device);
        let x = g.upload(&[8]);
        g.map(Apply { x });
        let out = g.read(x);
        assert_eq!(g.run().unwrap()[out], [4 + 16 + 32]);
    }
}

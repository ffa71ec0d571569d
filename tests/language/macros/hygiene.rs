//! A macro's variables and labels are its own, and its other names are those of its definition.

use crate::oracle::agree;
use kernelgraph::prelude::*;

#[gpu]
fn scale(x: u32) -> u32 {
    x / 3
}

#[gpu]
struct Point {
    x: u32,
    y: u32,
}

#[gpu]
macro_rules! scaled {
    ($e:expr) => {
        scale($e)
    };
}

#[gpu]
macro_rules! with_x {
    ($e:expr) => {{
        let x = 7;
        $e ^ x
    }};
}

#[gpu]
macro_rules! gather {
    ([$($held:ident)*]) => { 0u32 $(.wrapping_mul(31).wrapping_add($held))* };
    ([$($held:ident)*] $first:expr $(, $rest:expr)*) => {{
        let x = $first;
        gather!([$($held)* x] $($rest),*)
    }};
}

agree!(names_do_not_collide(a: u32, b: u32) -> u32 => {
    { let x = a; with_x!(x / 2 + with_x!(x / 4)) };
    gather!([] a, b, 5);
    { let scale = b; scaled!(a) ^ scale };
    { let x = a; macro_rules! m { () => { x }; } let x = b; m!() / 2 + x / 4 };
    { let x = a; macro_rules! m { () => { let x = 1; }; } m!(); x };
    { macro_rules! m { ($n:ident) => { let $n = b; }; } let x = a; m!(x); x };
    { macro_rules! m { ($n:ident) => { let (x, $n) = (a, b); let $n = $n / 2 + x / 4; }; } m!(x); x };
    { macro_rules! m { ($e:expr) => { (|x: u32| x ^ $e)(3) }; } let x = a; m!(x) };
    { macro_rules! m { ($e:expr) => { match (b, 1) { (x, 0) | (_, x) => x ^ $e } }; } let x = a; m!(x) };
    {
        macro_rules! m { ($e:expr) => {{ let x = 1; let Point { x, y } = Point { x, y: $e }; x ^ y }}; }
        let (x, y) = (a, b);
        m!(x / 2 + y / 4)
    };
    { macro_rules! m { ($e:expr) => { matches!(b, x if x > $e) }; } let x = a; m!(x) };
    {
        macro_rules! twice { ($e:expr) => { 'pass: for _ in 0..2 { $e; continue 'pass; } }; }
        let mut n = 0;
        'pass: for i in 0..4 { twice!({ n += 1; if i == a % 4 { break 'pass } }); n += 10; }
        n
    };
    {
        let mut n = 0;
        macro_rules! inner { ($j:ident, $e:expr) => { 'all: for $j in 0..3 { $e } }; }
        'all: for i in 0..3 {
            macro_rules! leave { () => { break 'all }; }
            inner!(j, { if i + j == a % 5 { leave!() } n += 1; });
        }
        n
    };
});

#[kernel]
fn named_like_a_function(scale: u32, #[each] x: &mut u32) {
    *x = scaled!(*x) + with_x!(scale);
}

#[test]
fn a_parameter_does_not_hide_a_macros_function() {
    for device in &*crate::oracle::DEVICES {
        let g = Graph::new(device);
        let x = g.upload(&[30]);
        g.map(NamedLikeAFunction { scale: 8, x });
        let out = g.read(x);
        assert_eq!(g.run().unwrap()[out], [10 + 15]);
    }
}

/// rustc expands this one, so its `x` and the caller's differ only in their spans.
macro_rules! kernel_of {
    ($x:ident, $e:expr) => {
        agree!(in_a_kernel_that_a_macro_writes($x: u32, b: u32) -> u32 => {
            { let x = b; with_x!($e / 2) ^ (x / 8) };
        });
    };
}
kernel_of!(x, x / 4 + 100);

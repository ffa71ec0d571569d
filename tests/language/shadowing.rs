//! Names that several things have mean what they mean to rustc.

use crate::oracle::agree;
use kernelgraph::prelude::*;
use std::cmp::Ordering::{Greater, Less};

#[gpu]
#[allow(nonstandard_style, unused_variables, clippy::all, reason = "the names clash on purpose")]
mod clashes {
    pub fn function(a: u32, step: impl Fn(u32) -> u32) -> u32 {
        fn step(x: u32) -> u32 {
            x / 2
        }
        step(a)
    }

    pub fn constant(a: u32) -> u32 {
        let limit = 1;
        let inner = {
            const limit: u32 = 5;
            a % limit
        };
        inner + limit
    }

    pub fn parameters<T: Default, const N: u32>() -> usize {
        type T = u16;
        const N: u32 = 30;
        size_of::<T>() + N as usize
    }
}
use clashes::*;

/// Its imports have only modules and macros of the parameters' names.
#[gpu]
fn beside_imports(iter: u32, line: u32, path: u32, fast: u32) -> u32 {
    use kernelgraph::ops::*;
    use std::iter;
    iter::once(iter ^ line ^ path ^ fast).sum::<u32>() ^ dot4_u8(1, 1)
}

#[gpu]
fn through_a_module(x: u32) -> usize {
    mod inner {
        use super::*;
        pub struct Local(pub [u32; 2]);
        pub fn len(x: u32) -> usize {
            [Local([x, function(x, |x| x)])].iter().map(|it| it.0.len()).next().unwrap_or(0)
        }
    }
    inner::len(x)
}

agree!(items_in_blocks(a: u32, b: u32) -> u32 => {
    through_a_module(a);
    function(a, |x| x); constant(a); parameters::<u8, 1>(); beside_imports(a, b, 1, 2);
});

agree!(variants_in_braces(a: u32, b: u32) -> u32 => {
    matches!(a.cmp(&b), Greater {}); a.cmp(&b) == Less {}; matches!(a.checked_add(b), None {});
    if let Some { 0: sum } = a.checked_add(b) { sum } else { 0 }; Some { 0: a }.unwrap_or(b);
    matches!(u8::try_from(a), Ok { .. });
});

agree!(members_of_numbers(a: u32, b: u32) -> u32 => {
    { use std::iter::Sum; u32::sum(0..a % 9) }; u128::from(a) >> 3;
});

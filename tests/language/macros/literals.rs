//! Texts, std's macros that give literals, and a macro that is its own operand at full depth.

use crate::oracle::{DEVICES, agree};
use kernelgraph::prelude::*;

#[gpu]
const fn tag(text: &str) -> u32 {
    let (bytes, mut tag, mut at) = (text.as_bytes(), 0u32, 0);
    while at < bytes.len() {
        tag = tag.wrapping_mul(31).wrapping_add(bytes[at] as u32);
        at += 1;
    }
    tag
}

#[gpu]
macro_rules! tag_of {
    ($name:ident) => {{
        let x = 1;
        tag(concat!(stringify!($name), "::", stringify!(x), -7, 'é', true, 0x10u8)) ^ x
    }};
}

#[gpu]
const DIGITS: &[u8] = "0123456789abcdef".as_bytes();

#[gpu]
const NAME: &str = stringify!(kernel);

#[gpu]
const HERE: u32 = line!();

#[gpu]
const TAGGED: u32 = tag(NAME);

agree!(texts_have_bytes(a: u32, b: u32) -> u32 => {
    DIGITS[a as usize % 16]; tag_of!(b); HERE; TAGGED; NAME.len(); "".is_empty();
    "héllo".bytes().nth(b as usize % 8).unwrap_or(0); std::stringify!(u32).as_bytes()[a as usize % 3];
});

#[gpu]
macro_rules! require {
    ($condition:expr) => {
        if !$condition {
            panic!(concat!(stringify!($condition), " fails in {} at {}"), file!(), line!());
        }
    };
}

#[kernel]
fn demand(#[each] x: &mut u32) {
    require!(*x > 3);
}

#[test]
fn any_of_them_may_feed_a_message() {
    let g = Graph::new(&DEVICES[0]);
    let x = g.upload(&[1]);
    g.map(Demand { x });
    g.read(x);
    let error = g.run().unwrap_err().to_string();
    let line = line!() - 10;
    assert!(
        error.contains("*x > 3") && error.contains(&format!("literals.rs at {line}")),
        "{error}"
    );
}

#[gpu]
macro_rules! chain {
    ($x:expr;) => { $x };
    ($x:expr; $first:tt $($rest:tt)*) => { $x / $first ^ chain!($x; $($rest)*) };
}

#[gpu]
macro_rules! tenfold {
    ($x:expr; $($n:tt)*) => { chain!($x; $($n 2 3 4 5 6 7 8 9 10)* 11) };
}

#[gpu]
fn deep(x: u32) -> u32 {
    tenfold!(x; 1 12 13 14 15 16 17 18 19 20 21 22)
}

agree!(an_operand_of_itself_120_times(a: u32, b: u32) -> u32 => { deep(a ^ b); });

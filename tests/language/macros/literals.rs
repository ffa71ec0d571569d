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
fn digit(x: u32) -> Result<u32, &'static str> {
    match x {
        0 => Err("zero"),
        1..10 => Ok(x),
        _ => Err("too large"),
    }
}

agree!(a_text_is_chosen_at_run_time(a: u32, b: u32) -> u32 => {
    digit(a).unwrap_or_else(tag); digit(a) == digit(b); digit(a).err().map_or(0, str::len);
    { let mut last = ""; for x in [a, b] { if let Err(why) = digit(x) { last = why } } tag(last) };
});

#[gpu]
macro_rules! require {
    ($condition:expr) => {
        if !$condition {
            let why = if global_index() > 0 { "later" } else { "first" };
            panic!(concat!(stringify!($condition), " {} fails in {} at {}"), why, file!(), line!());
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
    let x = g.upload(&[4, 1]);
    g.map(Demand { x });
    g.read(x);
    let error = g.run().unwrap_err().to_string();
    let line = line!() - 10;
    assert!(
        error.contains("*x > 3")
            && error.contains(" later fails")
            && error.contains(&format!("literals.rs at {line}")),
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

//! Without overflow checks, a kernel wraps as rustc's build of the same code does.

#![allow(clippy::all, reason = "the cases are odd on purpose")]

#[rustfmt::skip]
mod numbers;
#[path = "../language/oracle.rs"]
mod oracle;
#[rustfmt::skip]
mod statements;

macro_rules! every_width {
    ($($name:ident: $T:ident -> $Out:ident;)*) => {$(
        oracle::agree!($name(a: $T, b: $T) -> $Out => {
            a + b; a - b; a * b; (a + b) / 2; (a * b) >> 1; a << b; a >> b; a << -(b as i32);
            a.pow(b as u32); [a, b, a].iter().sum::<$T>();
            { let mut x = a; x *= b; x -= 1; x <<= b; x };
        });
    )*};
}

every_width! {
    of_u8: u8 -> u32;
    of_i8: i8 -> i32;
    of_u16: u16 -> u32;
    of_i16: i16 -> i32;
    of_u32: u32 -> u32;
    of_i32: i32 -> i32;
    of_u64: u64 -> u64;
    of_i64: i64 -> i64;
}

oracle::agree!(negation(a: i32, b: i8) -> i32 => { -a; -b; (ivec2(a, 1) * a).x; });

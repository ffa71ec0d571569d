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

oracle::agree!(of_128_bits(a: i64, b: u64) -> u64 => {
    (a as u128 * b as u128 * b as u128) >> 64; (i128::MIN - a as i128) >> 64; -(i128::MIN + a as i128);
    (a as i128) << b >> 64; a as i128 >> b;
});

mod regrouped {
    use kernelgraph::prelude::*;

    #[kernel]
    fn stray(at: usize, rows: &mut [[u32; 2]]) {
        rows[..1].as_flattened_mut()[at] = 7;
        rows[1..].as_flattened_mut().as_chunks_mut::<4>().0[at - 1] = [8; 4];
        rows[1..].as_flattened_mut().as_chunks_mut::<4>().0[at - 1][0] = 9;
    }

    #[test]
    fn a_stray_write_is_dropped() {
        for (at, expected) in [(1, [[0, 7], [9, 8], [8, 8], [0, 0]]), (2, [[0; 2]; 4])] {
            let g = Graph::new(&super::oracle::DEVICES[1]);
            let rows = g.zeros(4);
            g.dispatch(Stray { at, rows }, 1);
            let rows = g.read(rows);
            assert_eq!(g.run().unwrap()[rows], expected);
        }
    }
}

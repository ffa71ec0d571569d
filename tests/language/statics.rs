//! Immutable `static`s and byte strings.

use crate::oracle::agree;
use kernelgraph::prelude::*;

#[gpu]
static PRIMES: [u32; 4] = [2, 3, 5, 7];

#[gpu]
static GAIN: u32 = PRIMES[2] * 2;

#[gpu]
const DIGITS: &[u8; 16] = b"0123456789abcdef";

#[gpu]
mod tables {
    pub static NAME: &[u8] = br"k\g";
    pub static CRC: [u32; 256] = {
        let (mut table, mut at) = ([0; 256], 0);
        while at < 256 {
            table[at] = (at as u32).wrapping_mul(0xedb8_8320) >> 3;
            at += 1;
        }
        table
    };

    pub fn row(at: usize) -> &'static u32 {
        &CRC[at % 256]
    }
}

agree!(statics_are_tables(a: u32, b: u32) -> u32 => {
    PRIMES[a as usize % 4]; PRIMES.iter().filter(|&&p| a % p == 0).count(); a / GAIN;
    *tables::row(a as usize); tables::NAME[a as usize % tables::NAME.len()];
    exports::SQUARES[b as usize % 4];
    { static LOCAL: [(u8, u16); 2] = [(1, 2), (3, 4)]; LOCAL[a as usize % 2].1 };
});

agree!(byte_strings_are_arrays(a: u8, b: u8) -> u32 => {
    b"abc"[a as usize % 3]; DIGITS[a as usize >> 4]; b"".len(); b"\x00\xff\n".contains(&a);
    u32::from_le_bytes(*b"RIFF"); [a, b] == *b"\x01\x02"; a == b'd';
    match &[a, b] { b"\x01\x02" => 1, b"d\0" | b"\0d" => 2, _ => 3 };
    match &[a, b][..a as usize % 3] { b"" => 1, b"\x01" => 2, _ => 3 };
    (if a < b { &b"one"[..] } else { b"three" }).iter().map(|&x| x as u32).sum::<u32>();
});

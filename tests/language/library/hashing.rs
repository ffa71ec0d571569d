//! `Hash` makes the same calls of a `Hasher` in a kernel as on the host.

use crate::oracle::agree;
use kernelgraph::prelude::*;
use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};
use std::num::Wrapping;

/// Its result shows where each call began, and which method that was.
#[gpu]
struct Tracer(u32);

#[gpu]
impl Tracer {
    fn note(&mut self, word: u32) {
        self.0 = (self.0 ^ word).wrapping_mul(0x0100_0193);
    }
}

#[gpu]
impl Hasher for Tracer {
    fn finish(&self) -> u64 {
        self.0.into()
    }

    fn write(&mut self, bytes: &[u8]) {
        self.note(1000);
        bytes.iter().for_each(|&byte| self.note(byte.into()));
    }

    fn write_u16(&mut self, number: u16) {
        self.note(2000 + u32::from(number));
    }

    fn write_isize(&mut self, number: isize) {
        self.note(number as u32 ^ 3000);
    }

    fn write_usize(&mut self, number: usize) {
        self.note(number as u32 ^ 4000);
    }
}

#[gpu]
struct Seeded(u32);

#[gpu]
impl BuildHasher for Seeded {
    type Hasher = Tracer;

    fn build_hasher(&self) -> Tracer {
        Tracer(self.0)
    }
}

#[gpu]
fn each_traced<I: IntoIterator, H: Hasher>(items: I, mut state: H) -> u64
where
    I::Item: Hash,
{
    for item in items {
        item.hash(&mut state);
        state.write_u8(1);
    }
    state.finish()
}

#[gpu]
fn traced(value: impl Hash) -> u32 {
    let mut state = &mut Tracer(7);
    value.hash(&mut state);
    state.finish() as u32
}

#[gpu]
#[derive(Hash)]
enum Cell {
    Empty,
    Full { at: IVec2, is_hot: bool },
}

#[gpu]
#[derive(Hash)]
#[repr(i16)]
enum Side {
    Left = -3,
    Right,
}

#[gpu]
#[derive(Hash)]
#[repr(u64)]
enum Far {
    High = 1 << 63,
    Low = 5,
}

#[gpu]
#[derive(Hash)]
enum Only<T> {
    One(T),
}

#[gpu]
struct Parity(u32);

#[gpu]
impl Hash for Parity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u8(self.0 as u8 & 1);
    }
}

agree!(as_std_hashes(a: u32, b: u32) -> u32 => {
    traced((a, b as i16, a as u8, b as usize, ())); traced([a, b]); traced([Parity(a), Parity(b)]);
    traced(&a.to_le_bytes()[..b as usize % 4]); traced("text"); traced(a.checked_sub(b));
    traced(if a < b { Cell::Empty } else { Cell::Full { at: ivec2(a as i32, 5), is_hot: b > 9 } });
    traced(if a < b { Side::Left } else { Side::Right }); traced(Only::One(Reverse(Wrapping(a))));
    traced((a.cmp(&b), if a > 9 { Ok(a) } else { Err(b as i8) })); Seeded(a).hash_one(b);
    traced(if a < b { Far::High } else { Far::Low }); each_traced([(a, 1), (b, 2)], Tracer(0));
    { let mut state = Tracer(a); (b,).hash(&mut state); state.write_i32(-1); state.finish() };
});

#[gpu]
mod namesakes {
    pub trait Scramble {
        fn hash(&self) -> u32;
    }

    impl Scramble for u32 {
        fn hash(&self) -> u32 {
            self ^ self >> 3
        }
    }

    pub trait Key: core::hash::Hash {
        fn key(&self) -> u32;
    }

    pub struct Name(pub u32);

    impl Key for Name {
        fn key(&self) -> u32 {
            self.0.hash()
        }
    }
}
use namesakes::{Key, Name};

impl Hash for Name {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

agree!(a_hash_that_no_kernel_calls_needs_no_mark(a: u32, b: u32) -> u32 => { Name(a ^ b).key(); });

//! `as_chunks`, `as_flattened`, `rchunks`, `fuse` and `NonZero`.

use super::expect;
use crate::oracle::agree;
use kernelgraph::prelude::*;
use std::num::{NonZero, NonZeroU32};

#[gpu]
fn digest(numbers: &[u32]) -> u32 {
    numbers.iter().fold(numbers.len() as u32, |sum, &x| sum.wrapping_mul(31) ^ x)
}

#[gpu]
mod flickering {
    /// Gives nothing at each third step.
    pub struct Flicker(pub u32);

    impl Iterator for Flicker {
        type Item = u32;
        fn next(&mut self) -> Option<u32> {
            self.0 += 1;
            (!self.0.is_multiple_of(3)).then_some(self.0)
        }
    }
}

agree!(in_locals(a: [u32; 11], b: u32) -> u32 => {
    a[b as usize % 4..].as_chunks::<3>().0.iter().fold(0, |sum: u32, row| sum.rotate_left(5) ^ digest(row));
    digest(a[b as usize % 4..].as_chunks::<3>().1); digest(&a.as_rchunks::<4>().1[b as usize % 2]);
    digest(a.as_chunks::<2>().0[1..].as_chunks::<2>().0[b as usize % 2].as_flattened());
    { let [x, _, z] = a.as_chunks().0[b as usize % 3]; x ^ z };
    { let mut a = a; a.as_chunks_mut::<2>().0.swap(1, b as usize % 5); digest(&a) };
    { let mut rows = a.as_chunks::<5>().0.iter(); rows.next(); rows.next().unwrap()[b as usize % 5] };
    digest(&[a, a.map(|x| !x)].as_flattened()[b as usize % 22..]);
    { let mut cube = [[[1, 2, 3], [4, 5, 6]]; 2]; cube.as_flattened_mut().as_flattened_mut()[b as usize % 12] = a[0];
      digest(&cube.as_flattened().as_flattened().as_chunks::<4>().0[b as usize % 3]) };
    a.rchunks(b as usize % 12 + 1).fold(0, |sum: u32, part| sum.rotate_left(5) ^ digest(part));
    digest(a.rchunks(4).next_back().unwrap()); digest(a.rchunks_exact(b as usize % 12 + 1).remainder());
    { let mut a = a; for part in a.rchunks_exact_mut(3) { part.reverse(); } digest(&a) };
    { let mut a = a; for part in a.rchunks_mut(3) { part[0] = b; } digest(&a) };
    { let mut items = flickering::Flicker(b % 9).fuse(); (0..5).map(|_| items.next().unwrap_or(100)).sum::<u32>() };
    (b as u64..).fuse().nth(a[0] as usize).unwrap();
    a.iter().fuse().rev().zip(0..b).fold(0, |sum: u32, (x, i)| sum.rotate_left(3) ^ x ^ i);
});

#[gpu]
const TEN: NonZeroU32 = NonZeroU32::new(10).unwrap();

agree!(non_zero(a: u32, b: u32) -> u32 => {
    NonZero::new(b).map_or(7, |b| a / b ^ a % b); a % TEN; NonZeroU32::MAX.get() - a;
    NonZero::new(a).max(NonZero::new(b)).map_or(0, u32::from); NonZeroU32::try_from(a).is_ok();
    (TEN | a).checked_add(b).map_or(0, |sum| sum.ilog2() + sum.trailing_zeros());
    NonZero::new(a as i32).map_or(0, |a| a.unsigned_abs().saturating_mul(TEN).get());
});

#[kernel]
fn reshape(step: NonZeroU32, rows: &[[u16; 3]], out: &mut [u16]) {
    let from = &rows[1..].as_flattened()[global_index() * step.get() as usize..];
    out.as_chunks_mut::<2>().0[global_index()] = [from[1], from[0]];
}

#[test]
fn buffers_are_regrouped() {
    let rows = [[0, 0, 0], [1, 2, 3], [4, 5, 6], [7, 8, 9]];
    expect(&[2, 1, 5, 4, 8, 7, 0], |g| {
        let out = g.zeros(7);
        g.dispatch(Reshape { step: NonZero::new(3).unwrap(), rows: g.upload(&rows), out }, 3);
        out
    });
}

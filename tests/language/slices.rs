//! Arrays and slices: their methods and patterns, in locals, buffers and shared memory.

use crate::oracle::{DEVICES, agree};
use kernelgraph::prelude::*;
use std::cmp::Reverse;

#[gpu]
fn digest(items: &[u32]) -> u32 {
    items.iter().fold(1u32, |hash, &item| hash.wrapping_mul(31).wrapping_add(item))
}

#[gpu]
fn changed(mut items: [u32; 7], change: impl FnOnce(&mut [u32])) -> u32 {
    change(&mut items);
    digest(&items)
}

#[gpu]
const PRIMES: [u32; 8] = [2, 3, 5, 7, 11, 13, 17, 19];

agree!(reading(x: [u32; 7], n: u8) -> u32 => {
    digest(&x[2..5]); digest(&x[n as usize % 8..]); digest(&x[..n as usize % 8]); digest(&x[..]);
    digest(&x[1..=n as usize % 7]); digest(&x[..=2]); digest(&x[1..][1..][..3]); x[2..][n as usize % 5];
    x.len(); x[n as usize % 8..].len(); x[n as usize % 8..].is_empty();
    x.get(n as usize).copied().unwrap_or(77); x.get(2..n as usize).map_or(77, digest);
    *x.first().unwrap(); x[..n as usize % 8].last().map_or(77, |last| *last);
    { let (left, right) = x.split_at(n as usize % 8); digest(left) ^ digest(right) };
    x[..n as usize % 8].split_first().map_or(77, |(first, rest)| first ^ digest(rest));
    x.chunks(3).fold(0, |hash, chunk| hash ^ digest(chunk));
    x.chunks(n as usize + 1).rev().fold(0, |hash: u32, chunk| hash / 2 ^ digest(chunk));
    x.chunks_exact(2).map(|pair| pair[0] ^ pair[1]).fold(0, u32::wrapping_add);
    digest(x.chunks_exact(4).remainder()); x.windows(2).filter(|pair| pair[0] < pair[1]).count();
    x.windows(n as usize + 1).len(); x.contains(&1); x.starts_with(&[0]); x.is_sorted();
    x == [0; 7]; x[..2] == x[1..3]; x[..2] == [0, u32::MAX]; x[..3] < x[3..]; x.cmp(&[9; 7]) as i32;
    PRIMES[n as usize % 8]; digest(&PRIMES[n as usize % 8..]); PRIMES.partition_point(|&p| p < n as u32);
    match PRIMES.binary_search(&(n as u32)) { Ok(at) => at, Err(at) => 100 + at };
    { let part: [u32; 2] = x[3..5].try_into().unwrap(); digest(&part) };
    { let part: &[u32; 2] = x[3..5].try_into().unwrap(); digest(part) };
    x[n as usize % 8..].first_chunk::<3>().map_or(77, |part| part[2]);
    digest(&x.map(|item| item / 3)); digest(&core::array::from_fn::<_, 4, _>(|i| x[i + 1]));
    digest(&x.clone()); digest(&<[u32; 3]>::default()); digest(&[]); digest(&[n as u32; 40]);
});

agree!(writing(x: [u32; 7], n: u8) -> u32 => {
    changed(x, |s| s.swap(1, n as usize % 7)); changed(x, |s| s[n as usize % 8..].reverse());
    changed(x, |s| s.rotate_left(n as usize % 8)); changed(x, |s| s.rotate_right(2));
    changed(x, |s| s[2..4].fill(9)); changed(x, |s| s[1..3].copy_from_slice(&x[5..]));
    changed(x, |s| s.copy_within(1..5, n as usize % 4)); changed(x, |s| s.sort());
    changed(x, |s| s.sort_by_key(|item| item % 4)); changed(x, |s| s.sort_unstable_by(|a, b| b.cmp(a)));
    changed(x, |s| s.sort_by_key(|&item| Reverse(item % 4)));
    changed(x, |s| for item in s { *item /= 2 });
    changed(x, |s| for (i, item) in s.iter_mut().enumerate().skip(1) { *item ^= i as u32 });
    changed(x, |s| s.iter_mut().zip(x.iter().rev()).for_each(|(to, from)| *to &= from));
    changed(x, |s| for chunk in s.chunks_mut(3) { chunk[0] = chunk.len() as u32 });
    changed(x, |s| { let (left, right) = s.split_at_mut(3); left.swap_with_slice(&mut right[1..]) });
    changed(x, |s| if let Some(item) = s.get_mut(n as usize) { *item = 0 });
    changed(x, |s| *s.last_mut().unwrap() = 5);
    { let mut grid = [[0; 3]; 2]; grid[n as usize % 2][n as usize % 3] = x[0]; grid.swap(0, 1); digest(&grid[0]) };
});

agree!(patterns(x: [u32; 7], n: u8) -> u32 => {
    { let [first, .., last] = x; first ^ last };
    { let [_, rest @ ..] = x; digest(&rest) };
    match &x[..n as usize % 4] { [] => 0, [one] => *one, [0, ..] => 1, [_, rest @ ..] => digest(rest) };
    changed(x, |s| if let [first, .., last] = s { std::mem::swap(first, last) });
});

const ROW: usize = 7;

#[kernel(workgroup = 4)]
fn sort_rows(from: &[u32], to: &mut [u32], #[shared] tile: &mut [[u32; 7]; 4]) {
    let (row, lane) = (global_index() * 7, local_index());
    tile[lane].copy_from_slice(&from[row..row + 7]);
    tile[lane].sort_unstable();
    barrier();
    for (out, item) in to[row..][..7].iter_mut().zip(&tile[lane ^ 1]) {
        *out = item ^ digest(&from[row..row + 2]);
    }
}

#[test]
fn slices_of_buffers_and_shared_memory_reach_helpers() {
    let mut rng = fastrand::Rng::with_seed(1);
    let from: Vec<u32> = (0..8 * ROW).map(|_| rng.u32(..)).collect();
    let mut expected = Vec::new();
    for row in 0..8 {
        let mut other = from[(row ^ 1) * ROW..][..ROW].to_vec();
        other.sort_unstable();
        expected.extend(other.iter().map(|item| item ^ digest(&from[row * ROW..][..2])));
    }
    for device in &*DEVICES {
        let g = Graph::new(device);
        let to = g.zeros(from.len());
        g.dispatch(SortRows { from: g.upload(&from), to }, 8);
        let out = g.read(to);
        assert_eq!(g.run().unwrap()[out], expected);
    }
}

//! Where a range's ends are left once it has been advanced, even past its last item.

use crate::oracle::{agree, grid};
use kernelgraph::gpu;
use std::ops::{Bound, Range, RangeBounds, RangeInclusive};

#[gpu]
fn closed(range: RangeInclusive<u8>) -> u32 {
    let is_open = matches!(range.end_bound(), Bound::Excluded(_));
    let facts = [is_open, range.is_empty(), range.contains(range.end()), range == (3..=3)];
    let ends = [*range.start(), *range.end(), range.len() as u8, range.clone().sum()];
    let ends = ends.iter().fold(0, |all, &it| all * 32 + u32::from(it));
    facts.iter().fold(ends, |all, &it| all * 2 + u32::from(it))
}

#[gpu]
fn open(range: Range<u8>) -> u32 {
    u32::from(range.start) * 256 + u32::from(range.end)
}

agree!(ends(a: u32, b: u32) -> u32, in grid(&[0, 1, 2, 3, 5], &[0, 1, 2, 3, 5]) => {
    { let mut it = a as u8..=b as u8; it.next(); it.next(); closed(it) };
    { let mut it = a as u8..=b as u8; it.next_back(); it.next_back(); closed(it) };
    { let mut it = a as u8..=b as u8; it.nth(2); it.nth(0); closed(it) };
    { let mut it = a as u8..=b as u8; it.any(|it| it == 3); closed(it) };
    { let mut it = a as u8..=b as u8; it.by_ref().step_by(2).skip(1).count(); closed(it) };
    { let mut it = a as u8..=b as u8; it.by_ref().rev().nth(3); closed(it) };
    { let mut it = a as usize..=b as usize; it.nth(1); [7; 5].get(it).map_or(9, |part| part.len()) };
    { let mut it = a..=b; it.next(); it.clone().rev().sum::<u32>() * 100 + it.step_by(2).sum::<u32>() };
    { let mut it = a as u8..b as u8; it.nth(1); open(it) };
    { let mut it = a as u8..b as u8; it.by_ref().nth(0); open(it) };
    { let mut it = a as u8..b as u8; it.next(); it.next_back(); open(it) };
    { let mut it = a as u8..b as u8; it.by_ref().take(2).count(); open(it) };
});

//! `usize` and `isize` give a 64-bit host's results, however few of their bits the GPU keeps.

use crate::oracle::{DEVICES, WITHOUT_INT64, agree, grid, pairs_where};
use kernelgraph::prelude::*;

#[gpu]
const TABLE: [usize; 3] = [7, 1 << 32, usize::MAX - 1];

#[gpu]
#[derive(Clone, Copy)]
struct Extent {
    start: usize,
    shift: isize,
}

/// Too long to be inlined.
#[gpu]
fn mix(mut state: usize, rounds: usize) -> usize {
    for round in 0..rounds % 5 {
        state = (state ^ state >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(round as u32);
    }
    state
}

/// The compiler knows a different range for a number from each of these types.
macro_rules! from_every_source {
    ($($name:ident: $A:ident, $B:ident;)*) => {$(
        mod $name {
            use super::*;

            agree!(arithmetic(a: $A, b: $B) -> u64 => {
                (a as usize).wrapping_mul(b as usize); (a as usize).wrapping_sub(b as usize) / 3;
                (a as usize).wrapping_add(b as usize) >> 1; a as usize % (b as usize | 1);
                (a as isize).wrapping_div(b as isize | 1); (a as isize).wrapping_mul(b as isize) % 1000;
                (a as usize).wrapping_shl(b as u32); (a as isize).wrapping_shr(b as u32);
                (a as usize).checked_mul(b as usize).unwrap_or(77); !(a as usize);
                (a as usize).checked_sub(b as usize).unwrap_or(77); (a as usize).saturating_add(b as usize);
                (a as isize).saturating_sub(b as isize); (a as usize).rotate_right(b as u32);
                (a as usize).leading_zeros(); (a as usize).count_zeros(); (a as usize).swap_bytes();
                (a as usize).wrapping_mul(3).min(b as usize); (a as isize).max(b as isize);
                ((a as usize).wrapping_mul(b as usize) as f32).to_bits(); (a as isize as f32).to_bits();
                (a as usize).to_be_bytes()[3]; u32::try_from(a as usize).is_ok();
            });

            agree!(comparisons(a: $A, b: $B) -> u32 => {
                (a as usize) < b as usize; a as usize >= b as usize; a as usize == b as usize;
                (a as isize) < b as isize; (a as usize).wrapping_sub(1) < b as usize;
                (a as usize).wrapping_sub(2) <= b as usize; (a as usize).wrapping_add(1) > b as usize;
                (a as usize).wrapping_mul(b as usize) < 1000; (a as usize).wrapping_mul(4) != b as usize;
                (a as usize).wrapping_mul(3840).wrapping_add(7) < b as u16 as usize;
                (a as usize).wrapping_add(b as usize) < 70_000; (a as usize).wrapping_sub(b as usize) < 9;
                (a as isize).wrapping_add(b as isize) >= 0; a as usize == usize::MAX;
                [5, 6, 7].get((a as usize).wrapping_mul(b as usize)).copied().unwrap_or(77);
                [5, 6, 7].get((a as usize).wrapping_add(1)..).map_or(77, |rest| rest.len());
            });

            agree!(kept(a: $A, b: $B) -> u64 => {
                mix(a as usize, b as usize); TABLE[b as usize % 3] ^ a as usize;
                { let mut all = [1; 4]; all[b as usize % 4] = a as usize; all[a as usize % 4] / 3 };
                { let both = [Extent { start: a as usize, shift: b as isize }; 2]; let one = both[b as usize % 2]; one.start.wrapping_add_signed(one.shift) / 2 };
                { let mut sum = 0_usize; for _ in 0..b as usize % 7 { sum = sum.wrapping_add(a as usize); } sum };
                (a as usize..(a as usize).saturating_add(b as usize % 4)).fold(0, |sum, i| sum ^ i / 2);
                (a as isize..b as isize).take(3).fold(0, |sum, i| sum ^ i >> 1);
                { let mut last = 77; for i in (a as usize..200).step_by(b as usize | 1) { last = i; } last };
                { let (mut low, mut high) = (0, a as usize); while low < high { let middle = low + (high - low) / 2; if middle < b as usize { low = middle + 1 } else { high = middle } } low };
            });
        }
    )*};
}

from_every_source! {
    of_words: u32, u32;
    of_signed_words: i32, u32;
    of_negative_words: i32, i32;
    of_long_words: u64, u32;
}

agree!(constants(a: u32, b: u32) -> u64 => {
    usize::MAX; isize::MIN; usize::BITS; size_of::<usize>(); 5_000_000_000_usize / (a as usize + 1);
});

agree!(products(a: u32, b: u32) -> u32, in pairs_where(|_, b| b != 0) => {
    a as usize * 48_000 / b as usize; (a as usize + b as usize) / 2; (a as usize * b as usize) >> 32;
});

agree!(from_floats(a: f32, b: u32) -> u64,
    in grid(&[f32::NAN, -3.5, 0.9, 2.0, 4294967040.0, 4294967296.0, 4294967808.0, 1e19, 1e30], &[0, 3, u32::MAX]) => {
    a as usize; a as isize; (a as usize).min(b as usize); a as usize % 7; (a as usize) < b as usize;
    a as usize <= b as usize; [5, 6, 7].get(a as usize).copied().unwrap_or(77);
});

#[gpu]
#[derive(Clone, Copy)]
struct Sizes {
    rows: [u16; 2],
    width: usize,
    shift: isize,
}

/// Nothing here depends on data, so a launch can tell whether 32 bits will do. Taking a reference
/// has it inlined into the kernel, where that verdict applies.
#[gpu]
fn of_the_launch(i: usize, sizes: Sizes, level: u32, y: &mut [u32; 8]) {
    let Sizes { rows, width, shift } = sizes;
    let at = i * width + rows[1] as usize;
    let moved = at.wrapping_add_signed(shift);
    *y = [
        (at < 4_000_000_000) as u32 + 2 * (moved < 1000) as u32,
        (at + 1 < width * width) as u32,
        (at / (width + 1)) as u32,
        (at % (1 << level)) as u32,
        (at >> level) as u32,
        at.min(width.wrapping_sub(1)) as u32,
        (moved as f32).to_bits(),
        (at..at + width).take(2).fold(0, |sum, k| sum ^ (k / 2)) as u32,
    ];
}

#[kernel]
fn launched(sizes: Sizes, level: u32, #[each] y: &mut [u32; 8]) {
    of_the_launch(global_index(), sizes, level, y);
}

#[test]
fn one_plan_serves_sizes_on_both_sides_of_32_bits() -> kernelgraph::Result<()> {
    for device in DEVICES.iter() {
        let g = Graph::new(device);
        let y = g.zeros(300);
        let bind = |width, shift, level| Launched { sizes: Sizes { rows: [9, 5], width, shift }, level, y };
        let node = g.map(bind(1, 0, 0));
        let out = g.read(y);
        let mut plan = g.compile()?;
        for (width, shift, level) in [(3, 0, 2), (1 << 24, 0, 5), (0, -6, 33), (1 << 31, -5, 31), (7, 1, 1)] {
            plan.set(node, |kernel| *kernel = bind(width, shift, level))?;
            let sizes = bind(width, shift, level).sizes;
            let mut expected = vec![[0; 8]; 300];
            expected.iter_mut().enumerate().for_each(|(i, y)| of_the_launch(i, sizes, level, y));
            assert_eq!(plan.run()?[out], expected, "width {width} on {device}");
        }
    }
    Ok(())
}

#[kernel]
fn stencil(width: usize, dx: i32, x: &[f32], y: &mut [f32]) {
    let [column, row, _] = global_id();
    let (i, beside) = (global_index(), (column as i32 + dx) as usize);
    if i.wrapping_sub(1) < x.len() && beside < width && i + width < y.len() {
        y[i + width] = x[i - 1] + x[row * width + beside] + x[i / width];
    }
}

#[test]
fn everyday_indexing_needs_no_64_bit_arithmetic() {
    assert!(!Stencil::WGSL.contains("U64"), "{}", Stencil::WGSL);
}

#[kernel]
fn find_owner(owners: &[u32], #[each] key: u64, #[each] owner: &mut u32) {
    *owner = owners[key as usize % owners.len()];
}

/// The length is no power of two, so the high word of each key decides too.
#[test]
fn a_long_hash_picks_its_slot_by_all_its_bits() -> kernelgraph::Result<()> {
    let owners: Vec<u32> = (0..777).rev().collect();
    let keys = [5, 1 << 32, 0xdead_beef_0000_0001, u64::MAX];
    let expected = keys.map(|key| owners[(key % 777) as usize]);
    for device in DEVICES.iter().chain([&*WITHOUT_INT64]) {
        let g = Graph::new(device);
        let owner = g.scratch(keys.len());
        g.map(FindOwner { owners: g.upload(&owners), key: g.upload(&keys), owner });
        let out = g.read(owner);
        assert_eq!(g.run()?[out], expected, "on {device}");
    }
    Ok(())
}

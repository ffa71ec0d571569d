//! Large constant tables, which lie in a buffer.

use super::{devices, expect, expect_with};
use kernelgraph::prelude::*;

#[gpu]
const fn mix(i: usize) -> u32 {
    (i as u32).wrapping_mul(2_654_435_761) >> 7
}

#[gpu]
const fn mixed<const N: usize>(from: usize) -> [u32; N] {
    let (mut table, mut i) = ([0; N], 0);
    while i < N {
        table[i] = mix(from + i);
        i += 1;
    }
    table
}

#[gpu]
const WORDS: [u32; 2048] = mixed(0);
#[gpu]
const ROWS: [[u32; 300]; 3] = [mixed(1), mixed(1000), mixed(2000)];

#[gpu]
#[expect(clippy::large_const_arrays, reason = "the largest constant is under test")]
const MEBIBYTE: [[u32; 4096]; 64] = {
    let (mut table, mut row) = ([mixed(5); 64], 0);
    while row < 64 {
        table[row][4095 - row] = row as u32;
        row += 1;
    }
    table
};

/// Built from another table.
#[gpu]
const BYTES: [i8; 1001] = {
    let (mut table, mut i) = ([0; 1001], 0);
    while i < table.len() {
        table[i] = WORDS[2 * i] as i8;
        i += 1;
    }
    table
};

#[gpu]
#[derive(Clone, Copy)]
enum Shade {
    Clear,
    Grey(u16),
}

#[gpu]
#[derive(Clone, Copy)]
struct Entry {
    is_odd: bool,
    weight: f32,
    shade: Shade,
    place: usize,
    pair: (i16, [u8; 3]),
}

#[gpu]
const ENTRIES: [Entry; 200] = {
    let blank = Entry {
        is_odd: false,
        weight: f32::INFINITY,
        shade: Shade::Clear,
        place: 0,
        pair: (0, [0; 3]),
    };
    let (mut table, mut i) = ([blank; 200], 1);
    while i < table.len() {
        let shade = if i % 3 == 0 { Shade::Clear } else { Shade::Grey(mix(i) as u16) };
        let pair = (-(i as i16), [i as u8, 7, mix(i) as u8]);
        table[i] = Entry { is_odd: i % 2 == 1, weight: i as f32 / 4.0, shade, place: 3 * i, pair };
        i += 1;
    }
    table
};

#[gpu]
const WIDE: [(u64, f64); 300] = {
    let (mut table, mut i) = ([(0, 0.0); 300], 0);
    while i < table.len() {
        table[i] = ((mix(i) as u64) << 30, i as f64 / 3.0);
        i += 1;
    }
    table
};

/// Maps `kernel` over some indices on every device, and expects what `function` makes of them.
#[track_caller]
fn agrees<K: kernelgraph::Kernel>(
    len: u32,
    function: fn(&mut u32),
    kernel: impl Fn(Slot<u32>) -> K,
) {
    let indices: Vec<u32> = (0..500).map(|i| mix(i) % len).chain([0, len - 1]).collect();
    let mut expected = indices.clone();
    expected.iter_mut().for_each(function);
    expect_with(&["SHADER_F64"], &expected, |g| {
        let x = g.upload(&indices);
        g.map(kernel(x));
        x
    });
}

#[kernel]
fn look_up(#[each] x: &mut u32) {
    *x = WORDS[*x as usize];
}

#[kernel]
fn look_up_far(#[each] x: &mut u32) {
    *x = MEBIBYTE[*x as usize / 4096][*x as usize % 4096];
}

#[test]
fn a_table_can_have_up_to_a_mebibyte() {
    agrees(2048, look_up, |x| LookUp { x });
    agrees(1 << 18, look_up_far, |x| LookUpFar { x });
    assert!(LookUpFar::WGSL.len() < 4000, "{}", LookUpFar::WGSL);
}

#[kernel]
fn unpack_entry(#[each] x: &mut u32) {
    let entry = ENTRIES[*x as usize];
    let grey = if let Shade::Grey(level) = entry.shade { u32::from(level) } else { 1 };
    let (short, bytes) = entry.pair;
    let small =
        i32::from(short) * i32::from(BYTES[entry.place]) + i32::from(bytes[*x as usize % 3]);
    *x = entry.weight.to_bits() ^ (grey << u32::from(entry.is_odd)) ^ small.cast_unsigned();
}

#[kernel]
fn unpack_wide(#[each] x: &mut u32) {
    let (whole, part) = WIDE[*x as usize];
    *x = (whole >> 28) as u32 ^ (part.to_bits() >> 20) as u32;
}

#[test]
fn elements_can_be_of_any_type() {
    agrees(200, unpack_entry, |x| UnpackEntry { x });
    agrees(300, unpack_wide, |x| UnpackWide { x });
}

#[gpu]
fn in_helper(i: u32) -> u32 {
    WORDS[i as usize % 2048] ^ ROWS[i as usize % 3][i as usize % 300]
}

#[gpu]
fn by_value(table: [u32; 2048], i: u32) -> u32 {
    table[i as usize]
}

#[gpu]
fn handed_out() -> [u32; 2048] {
    WORDS
}

#[gpu]
fn total(part: &[u32]) -> u32 {
    part.iter().fold(0, |sum, word| sum.wrapping_add(*word))
}

#[kernel]
fn pass_around(#[each] x: &mut u32) {
    let (i, copy) = (*x as usize, WORDS);
    let mut sum = in_helper(*x) ^ by_value(WORDS, *x) ^ handed_out()[2047 - i] ^ copy[i / 2];
    sum ^= total(&WORDS[i..(i + 5).min(2048)]);
    sum ^= total(if i % 2 == 0 { &ROWS[0] } else { &WORDS });
    for word in WORDS {
        sum = sum.rotate_left(1) ^ word;
    }
    for row in ROWS {
        sum ^= row[i % 300];
    }
    *x = sum ^ WORDS.into_iter().skip(i).take(3).fold(0, |a, b| a ^ b);
}

#[kernel]
fn change_a_copy(#[each] x: &mut u32) {
    let mut row = ROWS[*x as usize % 3];
    row[*x as usize / 2] = 1;
    *x = row[*x as usize] ^ row[7] ^ ROWS[0][*x as usize / 2];
}

#[test]
fn a_table_is_copied_only_to_be_changed() {
    agrees(2048, pass_around, |x| PassAround { x });
    assert!(!PassAround::WGSL.contains("2048>") && !PassAround::WGSL.contains("300>"));
    agrees(300, change_a_copy, |x| ChangeACopy { x });
}

#[gpu]
const SLICE: &[u32] = &mixed::<3000>(7);
#[gpu]
const BORROWED: &[[u32; 300]; 3] = &ROWS;
#[gpu]
const TAIL: &[u32] = SLICE.split_at(2990).1;

#[kernel]
fn follow_references(#[each] x: &mut u32) {
    let i = *x as usize;
    *x = SLICE[i] ^ BORROWED[i % 3][i % 300] ^ TAIL[i % TAIL.len()] ^ SLICE.len() as u32;
}

#[test]
fn a_table_can_stand_behind_a_reference() {
    agrees(3000, follow_references, |x| FollowReferences { x });
    assert!(!FollowReferences::WGSL.contains("3000>"));
}

#[kernel]
fn copy_out(#[each] whole: &mut [u32; 2048]) {
    *whole = WORDS;
}

#[test]
fn a_table_can_be_stored_whole() {
    expect(&[WORDS; 2], |g| {
        let whole = g.zeros(2);
        g.map(CopyOut { whole });
        whole
    });
}

#[kernel]
fn scramble(#[each] x: &mut u32) {
    *x = ROWS[1][*x as usize % 300] % 2048;
}

#[test]
fn each_fused_map_counts_a_binding_for_its_tables() {
    let mut expected: Vec<u32> = (0..100).collect();
    for x in &mut expected {
        (0..5).for_each(|_| [look_up, scramble].iter().for_each(|function| function(x)));
    }
    let record = |g: &Graph| {
        let x = g.upload(&Vec::from_iter(0..100));
        for _ in 0..5 {
            g.map(LookUp { x });
            g.map(Scramble { x });
        }
        x
    };
    expect(&expected, record);

    // Of eight bindings, one is kept for reports and one holds `x`.
    let [.., (_, default_limits)] = devices();
    let g = Graph::new(default_limits);
    g.read(record(&g));
    assert_eq!(g.compile().unwrap().summary().dispatches, 2);
}

/// These write their buffers, which therefore cannot share a binding.
#[kernel]
fn crowded(
    a: &mut u32,
    b: &mut u32,
    c: &mut u32,
    d: &mut u32,
    e: &mut u32,
    f: &mut u32,
    #[each] x: &mut u32,
) {
    *x = ROWS[2][*x as usize] + *a + *b + *c + *d + *e + *f;
    (*a, *b, *c, *d, *e, *f) = (0, 0, 0, 0, 0, 0);
}

#[kernel]
fn overcrowded(
    a: &mut u32,
    b: &mut u32,
    c: &mut u32,
    d: &mut u32,
    e: &mut u32,
    f: &mut u32,
    #[each] x: &mut u32,
) {
    *x = WORDS[*x as usize];
    (*a, *b, *c, *d, *e, *f) = (0, 0, 0, 0, 0, 0);
}

#[test]
fn a_kernel_with_no_binding_to_spare_keeps_what_tables_it_can() {
    expect(&[ROWS[2][299] + 6], |g| {
        let ([a, b, c, d, e, f], x) = ([1; 6].map(|one| g.upload(&[one])), g.upload(&[299]));
        g.map(Crowded { a, b, c, d, e, f, x });
        x
    });
    let [.., (_, default_limits)] = devices();
    let g = Graph::new(default_limits);
    let ([a, b, c, d, e, f], x) = ([1; 6].map(|one| g.upload(&[one])), g.upload(&[0]));
    g.map(Overcrowded { a, b, c, d, e, f, x });
    let error = g.run().err().unwrap().to_string();
    assert!(error.contains("needs 9") && error.contains("constant tables"), "{error}");
}

#[kernel]
fn hoarding(
    a: &mut u32,
    b: &mut u32,
    c: &mut u32,
    d: &mut u32,
    e: &mut u32,
    f: &mut u32,
    #[each] x: &mut u32,
) {
    let mut hoard = [0; 2500];
    hoard[*x as usize] = *a;
    *x = hoard[*f as usize];
    (*a, *b, *c, *d, *e, *f) = (0, 0, 0, 0, 0, 0);
}

#[test]
fn a_local_that_takes_the_last_binding_is_named_as_the_cause() {
    let [.., (_, default_limits)] = devices();
    let g = Graph::new(default_limits);
    let ([a, b, c, d, e, f], x) = ([1; 6].map(|one| g.upload(&[one])), g.upload(&[0]));
    g.map(Hoarding { a, b, c, d, e, f, x });
    let error = g.run().err().unwrap().to_string();
    for part in ["needs 9", "10000 bytes of large local variables", "within 8192 bytes"] {
        assert!(error.contains(part), "{error}");
    }
}

/// Declares `spelt_out`, whose tables have some literals for each number given.
macro_rules! spelt_out {
    ($($n:literal)*) => {
        spelt_out!(
            [$($n, $n + 1, 7, $n * 3, 2, $n ^ 5, 90, $n * $n, 4, $n + 9, 1, $n * 7, 6, $n | 8, 0, $n << 2),*],
            [$([(Some(-$n as i8), vec2(0.5, $n as f32)), (None, Vec2::Y)]),*]
        );
    };
    ($flat:tt, $nested:tt) => {
        #[kernel]
        fn spelt_out(#[each] x: &mut u32) {
            let (i, flat, nested) = (*x as usize, $flat, $nested);
            #[allow(unused_mut)]
            let mut unchanged = [$flat, $flat];
            let (tag, at) = nested[i % 20][i / 20 % 2];
            *x = flat[i] + unchanged[i % 2][319 - i] * 1000 + (tag.unwrap_or(9) as f32 + at.y * 3.0) as u32;
        }

        #[kernel]
        fn rewritten(#[each] x: &mut u32) {
            let mut flat = $flat;
            flat[*x as usize] += 1000;
            *x = flat[*x as usize] + flat[*x as usize / 2];
        }
    };
}
spelt_out!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20);

#[test]
fn literals_in_a_let_are_a_table() {
    assert!(SpeltOut::WGSL.contains("tables"), "{}", SpeltOut::WGSL);
    assert!(!SpeltOut::WGSL.contains("spill"), "{}", SpeltOut::WGSL);
    let mut expected: Vec<u32> = (0..320).collect();
    expected.iter_mut().for_each(spelt_out);
    expect(&expected, |g| {
        let x = g.upload(&Vec::from_iter(0..320));
        g.map(SpeltOut { x });
        x
    });
}

#[test]
fn literals_that_are_written_to_stay_each_threads_own() {
    let mut expected: Vec<u32> = (0..320).collect();
    expected.iter_mut().for_each(rewritten);
    expect(&expected, |g| {
        let x = g.upload(&Vec::from_iter(0..320));
        g.map(Rewritten { x });
        x
    });
}

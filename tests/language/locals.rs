//! Local variables that are larger than a GPU keeps for a thread, however they are made and moved.

use crate::oracle::{DEVICES, agree, grid};
use kernelgraph::prelude::*;
use std::array::from_fn;

fn some_numbers() -> Vec<(u32, u32)> {
    grid(&[0, 1, 63, 1000, 4095, 70_001, u32::MAX], &[0, 2, 64, 999, 4096, 1 << 31])
}

/// Depends on every item and on its place.
#[gpu]
fn weigh(items: impl Iterator<Item = u32>) -> u32 {
    items.fold(0, |hash, item| hash.wrapping_mul(31) ^ item)
}

#[gpu]
fn tally(a: u32) -> [u32; 4096] {
    let mut seen = [0; 4096];
    for i in 0..64 {
        seen[((a as usize).wrapping_mul(61).wrapping_add(i * 67)) % 4096] += i as u32;
    }
    seen
}

#[gpu]
fn with_one_changed(mut table: [u32; 4096], at: u32) -> [u32; 4096] {
    table[at as usize % 4096] ^= 77;
    table
}

agree!(made_in_every_way(a: u32, b: u32) -> u32, in some_numbers() => {
    weigh(tally(a).into_iter());
    { let mut x = [a; 4096]; x[b as usize % 4096] = 5; weigh(x.iter().copied()) };
    { let x: [u32; 4099] = from_fn(|i| i as u32 ^ a); x[b as usize % 4099] ^ x[4098] };
    { let mut rows = [[a, b, 3]; 1500]; rows[a as usize % 1500][1] = 9; weigh(rows[b as usize % 1500].into_iter()) };
});

agree!(copies_keep_their_own_values(a: u32, b: u32) -> u32, in some_numbers() => {
    { let x = tally(a); let y = with_one_changed(x, b); weigh(y.into_iter()) ^ x[b as usize % 4096] };
    { let mut x = [a; 600]; let y = x; x[b as usize % 600] = 1; x[0] ^ y[b as usize % 600] };
    { let (mut x, mut y) = ([a; 600], [b; 600]); x[7] = 1;
      for _ in 0..a % 4 { std::mem::swap(&mut x, &mut y); y[7] ^= 6; } x[7].wrapping_sub(y[b as usize % 600]) };
    { let mut x = [a; 600]; let before = x; let mut total = 0u32;
      for i in 0..b as usize % 5 { total ^= before[i]; x[i + 1] = 3; } total ^ x[1] };
    { let mut rows = [[a; 400]; 3]; rows[1][5] = b; rows[a as usize % 3] = rows[b as usize % 3]; rows[0][5] ^ rows[2][5].rotate_left(1) };
});

#[gpu]
#[derive(Clone, Copy)]
struct Mixed {
    flag: bool,
    small: [i8; 3],
    half: u16,
    wide: i64,
    real: f32,
    size: usize,
}

#[gpu]
struct Stack {
    len: usize,
    items: [Mixed; 700],
}

#[gpu]
fn stack(a: u32, b: u32) -> Option<Stack> {
    let item = |i: usize| Mixed {
        flag: i.is_multiple_of(3),
        small: [a as i8, -(i as i8 / 2), b as i8],
        half: (i * 97) as u16,
        wide: -(i as i64) << 31,
        real: i as f32 * 0.5,
        size: i << if cfg!(target_pointer_width = "64") { 28 } else { 22 },
    };
    (a != 1).then(|| Stack { len: b as usize % 700, items: from_fn(item) })
}

#[gpu]
fn top(stack: Stack, lane: u32) -> u32 {
    let Mixed { flag, small, half, wide, real, size } = stack.items[stack.len];
    let narrow = [flag as u32, small[lane as usize % 3] as u32, half.into(), real as u32];
    weigh(narrow.into_iter()) ^ (wide >> 20) as u32 ^ (size >> 12) as u32
}

agree!(of_every_type(a: u32, b: u32) -> u32, in some_numbers() => {
    stack(a, b).map_or(77, |stack| top(stack, a));
    { let mut bytes = [a as u8; 2051]; bytes[b as usize % 2051] = 200; weigh(bytes.iter().map(|&x| x.into())) };
    { let mut sieve = [true; 999]; sieve[a as usize % 999] = false; sieve.iter().position(|&x| !x).unwrap() };
});

#[gpu]
fn scrambled(a: u32, b: u32) -> u32 {
    let mut x = [a; 250];
    x[b as usize % 250] = 1;
    x[a as usize % 250].rotate_left(3)
}

macro_rules! one_after_another {
    ($($n:literal)*) => {
        agree!(many_of_a_middling_size(a: u32, b: u32) -> u32, in some_numbers() => {
            $(scrambled(a ^ $n, b);)*
        });
    };
}
one_after_another!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17);

#[kernel]
fn reverse_rows(offsets: [u32; 600], rows: &[[u32; 600]], #[each] out: &mut [u32; 600]) {
    let mut row = rows[global_index()];
    row.reverse();
    *out = from_fn(|i| row[i] + offsets[i]);
}

#[test]
fn they_move_to_and_from_buffers() {
    let rows: Vec<[u32; 600]> = (0..5).map(|row| from_fn(|i| row * 1000 + i as u32)).collect();
    let offsets = from_fn(|i| (i * i) as u32);
    let expected = rows.iter().map(|row| from_fn(|i| row[599 - i] + offsets[i]));
    let expected: Vec<[u32; 600]> = expected.collect();
    for device in DEVICES.iter() {
        let g = Graph::new(device);
        let out = g.zeros(rows.len());
        g.map(ReverseRows { offsets, rows: g.upload(&rows), out });
        let out = g.read(out);
        assert!(g.run().unwrap()[out] == expected[..]);
    }
}

/// 64 KiB, of which each thread uses a little.
#[gpu]
fn own_marks(thread: usize) -> u32 {
    let mut marks = [0; 1 << 14];
    marks[thread % (1 << 14)] = thread as u32;
    marks[thread % 7] += 1;
    marks[thread % (1 << 14)] + marks[(thread + 1) % (1 << 14)]
}

#[kernel(workgroup = [8, 8])]
fn mark_alone(out: &mut [u32]) {
    out[global_index()] = own_marks(global_index()) + global_id()[1] as u32;
}

#[kernel(workgroup = [8, 8])]
fn mark_together(out: &mut [u32]) {
    let marks = own_marks(global_index());
    barrier();
    out[global_index()] = marks + global_id()[1] as u32;
}

/// The threads' locals take more than 256 MiB in all, so they take turns.
#[test]
fn no_two_threads_share_them_under_any_grid() {
    let sides = [64, 72];
    let threads = 0..sides[0] * sides[1];
    let expected: Vec<_> = threads.map(|at| own_marks(at) + (at / sides[0]) as u32).collect();
    for device in DEVICES.iter() {
        let g = Graph::new(device);
        let outs = [(); 3].map(|()| g.zeros(expected.len()));
        g.dispatch(MarkAlone { out: outs[0] }, sides);
        g.dispatch(MarkTogether { out: outs[1] }, sides);
        let on_device = g.upload(&sides.map(|side| side as u32));
        g.dispatch(MarkAlone { out: outs[2] }, on_device);
        let outs = outs.map(|out| g.read(out));
        let results = g.run().unwrap();
        assert!(outs.iter().all(|&out| results[out] == expected[..]));
    }
}

#[kernel(workgroup = 256)]
fn too_much_together(#[each] x: &mut u32) {
    let mut marks = [*x; 1 << 18];
    marks[local_index()] = 1;
    barrier();
    *x = marks[*x as usize % (1 << 18)];
}

#[test]
fn a_workgroup_whose_locals_fit_no_buffer_is_an_error() {
    let gpu = &DEVICES[1];
    let g = Graph::new(gpu);
    let x = g.upload(&[3; 256]);
    g.map(TooMuchTogether { x });
    let x = g.read(x);
    if gpu.capabilities().limits.max_storage_buffer_binding_size >= 256 << 20 {
        assert_eq!(g.run().unwrap()[x][2..5], [3, 1, 3]);
    } else {
        let error = g.compile().map(drop).unwrap_err().to_string();
        assert!(error.contains("TooMuchTogether") && error.contains("local variables"), "{error}");
    }
}

#[kernel(workgroup = 64)]
fn steered_by_a_large_local(passes: &[u32], x: &mut [u32]) {
    let mut table = [1; 4096];
    table[passes[1] as usize % 4096] = passes[0];
    for _ in 0..table[7] {
        x[local_index()] += 1;
        barrier();
    }
}

/// The tooling tests also give this kernel to a browser, which doubts what comes from a buffer that
/// can be written.
#[test]
fn a_barrier_can_depend_on_one_and_on_a_buffer_that_is_also_written() {
    for device in DEVICES.iter() {
        let g = Graph::new(device);
        let both = g.upload(&[[5, 7].as_slice(), &[0; 126]].concat());
        g.dispatch(SteeredByALargeLocal { passes: both.slice(..2), x: both.slice(64..) }, 64);
        let x = g.read(both.slice(64..));
        assert_eq!(g.run().unwrap()[x], [5; 64]);
    }
}

#[gpu]
fn largest(seed: u32) -> [u32; 1 << 18] {
    let mut marks = [seed; 1 << 18];
    marks[seed as usize % (1 << 18)] = 1;
    marks
}

#[kernel]
fn look_in_the_largest(at: &[u32], #[each] x: &mut u32) {
    *x = largest(*x)[at[0] as usize];
}

#[test]
fn one_as_large_as_the_limit_works() {
    for device in DEVICES.iter() {
        let g = Graph::new(device);
        let x = g.upload(&[5, 200_000, 7]);
        g.map(LookInTheLargest { at: g.upload(&[200_000]), x });
        let x = g.read(x);
        assert_eq!(g.run().unwrap()[x], [5, 1, 7]);
    }
}

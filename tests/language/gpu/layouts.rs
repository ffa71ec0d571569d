//! Data keeps Rust's layout at any offset, and a write leaves its neighbours alone.

use super::{expect, noise};
use bytemuck::{Pod, Zeroable};
use kernelgraph::prelude::*;

#[gpu]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Mixed {
    position: Vec3,
    age: u16,
    charge: i8,
    kind: u8,
}

#[gpu]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Bulky {
    tag: i16,
    samples: [f16; 3],
    bytes: [u8; 68],
}

/// Goes through shared memory.
#[kernel(workgroup = 8, instances = [u8, i16, f16, [u8; 3], [u8; 4], [u16; 3], [f16; 8], f32, Vec2, Vec3, [u32; 4], Mixed, Mat4, [u32; 67], Bulky])]
fn reverse<T: Copy>(x: &[T], y: &mut [T], #[shared] tile: &mut [T; 8]) {
    let i = global_index();
    if i < x.len() {
        tile[7 - local_index()] = x[i];
    }
    barrier();
    if i < x.len() {
        y[x.len() - 1 - i] = tile[7 - local_index()];
    }
}

#[kernel(instances = [u8, i16, f16, [u8; 3], [u8; 4], [u16; 3], [f16; 8], f32, Vec2, Vec3, [u32; 4], Mixed, Mat4, [u32; 67], Bulky])]
fn copy_odd<T: Copy>(#[each] x: T, #[each] y: &mut T) {
    if global_index() % 3 != 1 {
        *y = x;
    }
}

/// Aligned, in the middle of a word, and aligned with neighbours before it.
const STARTS: [(usize, usize); 3] = [(0, 0), (3, 1), (256, 256)];

fn moves_exactly<T: Pod + std::fmt::Debug + Send + Sync>()
where
    Reverse<T>: kernelgraph::Kernel,
    CopyOdd<T>: kernelgraph::Kernel,
{
    let (source, target, len) = (noise::<T>(280, 1), noise::<T>(280, 2), 21);
    for (from, to) in STARTS {
        let (mut reversed, mut copied) = (target.clone(), target.clone());
        for i in 0..len {
            reversed[to + len - 1 - i] = source[from + i];
            copied[to + i] = if i % 3 == 1 { target[to + i] } else { source[from + i] };
        }
        let slots = |g: &Graph| (g.upload(&source).slice(from..from + len), g.upload(&target));
        expect(&reversed, |g| {
            let (x, all) = slots(g);
            g.dispatch(Reverse { x, y: all.slice(to..to + len) }, Grid::covering(len));
            all
        });
        expect(&copied, |g| {
            let (x, all) = slots(g);
            g.map(CopyOdd { x, y: all.slice(to..to + len) });
            all
        });
    }
}

macro_rules! moves_exactly {
    ($($name:ident: $ty:ty,)*) => {$(
        #[test]
        fn $name() {
            moves_exactly::<$ty>();
        }
    )*};
}

moves_exactly! {
    bytes: u8,
    shorts: i16,
    halves: f16,
    three_bytes: [u8; 3],
    four_bytes: [u8; 4],
    three_shorts: [u16; 3],
    eight_halves: [f16; 8],
    floats: f32,
    pairs: Vec2,
    triples: Vec3,
    quads: [u32; 4],
    mixed_fields: Mixed,
    matrices: Mat4,
    long_arrays: [u32; 67],
    long_narrow_fields: Bulky,
}

#[kernel]
fn one_field_a_thread(items: &mut [Mixed]) {
    let item = &mut items[global_index() / 4];
    match global_index() % 4 {
        0 => item.age = item.age.wrapping_mul(3),
        1 => item.charge >>= 1,
        2 => item.kind ^= 0x5a,
        _ => item.position.y = 2.5,
    }
}

#[test]
fn threads_write_neighbouring_fields() {
    let items = noise::<Mixed>(300, 3);
    let mut expected = items.clone();
    for item in &mut expected[1..] {
        item.age = item.age.wrapping_mul(3);
        item.charge >>= 1;
        item.kind ^= 0x5a;
        item.position.y = 2.5;
    }
    expect(&expected, |g| {
        let all = g.upload(&items);
        g.dispatch(OneFieldAThread { items: all.slice(1..) }, 299 * 4);
        all
    });
}

#[kernel]
fn number_bytes(y: &mut [u8]) {
    y[global_index()] = global_index() as u8;
}

#[test]
fn a_million_threads_write_neighbouring_bytes() {
    let expected: Vec<_> = (0..1_000_003).map(|i| i as u8).collect();
    expect(&expected, |g| {
        let y = g.zeros(expected.len());
        g.dispatch(NumberBytes { y }, expected.len());
        y
    });
}

#[kernel]
fn sum_fours(x: &[u32], y: &mut [u32]) {
    let i = global_index();
    let mut sum = 0u32;
    for k in 0..4 {
        if 4 * i + k < x.len() {
            sum = sum.wrapping_add(x[4 * i + k]);
        }
    }
    if 4 * i + 3 < y.len() {
        for k in 0..4 {
            y[4 * i + k] = sum.rotate_left(k as u32);
        }
    } else {
        y[4 * i] = sum;
    }
}

#[test]
fn wide_accesses_mix_with_narrow_ones_and_stop_at_the_end() {
    let (source, target) = (noise::<u32>(100, 4), noise::<u32>(100, 5));
    for start in [0, 1, 4, 64] {
        let (range, mut expected) = (start..start + 34, target.clone());
        for (x, y) in source[range.clone()].chunks(4).zip(expected[range.clone()].chunks_mut(4)) {
            let sum = x.iter().fold(0u32, |sum, &x| sum.wrapping_add(x));
            let written = if y.len() == 4 { 4 } else { 1 };
            (0..written).for_each(|k| y[k] = sum.rotate_left(k as u32));
        }
        expect(&expected, |g| {
            let (x, y) = (g.upload(&source), g.upload(&target));
            g.dispatch(SumFours { x: x.slice(range.clone()), y: y.slice(range.clone()) }, 9);
            y
        });
    }
}

#[kernel(workgroup = 64)]
fn crowded_tile(
    y: &mut [u32],
    #[shared] bytes: &mut [u8; 12_000],
    #[shared] seen: &mut (usize, bool),
) {
    let lane = local_index();
    let before = bytes[11_900 + lane];
    barrier();
    bytes[11_900 + lane] = lane as u8 + 1;
    if lane == 5 {
        *seen = (seen.0 + group_index(), !seen.1);
    }
    barrier();
    y[global_index()] =
        u32::from(before) + u32::from(bytes[11_963 - lane]) + seen.0 as u32 * 100 + seen.1 as u32;
}

#[test]
fn shared_memory_starts_zero_and_packs_bytes_to_fit() {
    let expected: Vec<u32> = (0..64 * 40).map(|i| 64 - i % 64 + i / 64 * 100 + 1).collect();
    expect(&expected, |g| {
        let y = g.zeros(expected.len());
        g.dispatch(CrowdedTile { y }, Grid::groups(40));
        y
    });
}

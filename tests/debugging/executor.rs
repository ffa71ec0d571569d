//! The CPU executor: ids, layouts, aliasing and collective operations, against plain host loops.

use crate::support::sanitizer;
use kernelgraph::ops::{self, Accumulator, LeftMatrix, RightMatrix};
use kernelgraph::{Sanitizer, prelude::*};

fn run<T: bytemuck::Pod + Send + Sync>(
    device: &Device,
    record: impl FnOnce(&Graph) -> Slot<T>,
) -> Vec<T> {
    let g = Graph::new(device);
    let out = g.read(record(&g));
    g.run().unwrap()[out].to_vec()
}

#[kernel(workgroup = [4, 2, 3])]
fn ids(y: &mut [[u32; 11]]) {
    let ([a, b, c], [d, e, f], [g, h, i]) = (global_id(), local_id(), group_id());
    let all = [a, b, c, d, e, f, g, h, i, local_index(), group_index()];
    y[global_index()] = all.map(|id| id as u32);
}

#[test]
fn ids_in_a_grid_with_ragged_edges() {
    let expected: Vec<_> = (0..9 * 5 * 4)
        .map(|i| {
            let (x, y, z) = (i % 9, i / 9 % 5, i / 45);
            let (local, group) =
                (x % 4 + 4 * (y % 2) + 8 * (z % 3), x / 4 + 3 * (y / 2) + 9 * (z / 3));
            [x, y, z, x % 4, y % 2, z % 3, x / 4, y / 2, z / 3, local, group]
        })
        .collect();
    for device in [Device::cpu(), sanitizer(Sanitizer::default().seed(3))] {
        let ids = run(&device, |g| {
            let y = g.scratch(expected.len());
            g.dispatch(Ids { y }, [9, 5, 4]);
            y
        });
        assert_eq!(ids, expected);
    }
}

#[kernel(workgroup = 48)]
fn scale(a: &f32, #[each] x: f32, #[each] y: &mut f32) {
    *y += *a * x + ops::group_size()[0] as f32;
}

#[test]
fn parameters_that_share_a_buffer() {
    let data: Vec<f32> = (0..200_001).map(|i| (i % 100 + 2) as f32).collect();
    for (x, y) in [(1, 1), (1, 100_001), (100_001, 1)] {
        let mut expected = data.clone();
        (0..100_000).for_each(|i| expected[y + i] += 2.0 * data[x + i] + 48.0);
        let found = run(&Device::cpu(), |g| {
            let all = g.upload(&data);
            let [x, y] = [x, y].map(|start| all.slice(start..start + 100_000));
            g.map(Scale { a: all.slice(..1), x, y });
            all
        });
        assert!(found == expected);
    }
}

#[gpu]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Mixed {
    wide: i64,
    real: f32,
    half: f16,
    bytes: [i8; 2],
}

#[kernel]
fn mix(add: Mixed, back: isize, flip: bool, y: &mut [Mixed]) {
    let mut it = y[global_index()];
    it.wide += add.wide + back as i64;
    it.real *= add.real;
    it.half = f16::from_f32(it.half.to_f32() + add.half.to_f32());
    it.bytes[usize::from(flip)] = add.bytes[0];
    y[global_index()] = it;
}

#[test]
fn every_width_in_values_and_in_memory() {
    let add = Mixed { wide: -1 << 40, real: -1.5, half: f16::from_f32(0.25), bytes: [-7, 9] };
    let mut expected = [add];
    mix(add, -3, true, &mut expected);
    let found = run(&Device::cpu(), |g| {
        let y = g.upload(&[add]);
        g.dispatch(Mix { add, back: -3, flip: true, y }, 1);
        y
    });
    assert_eq!(found, expected);
}

#[kernel]
fn contend(narrow: &[Atomic<i32>], wide: &[Atomic<u64>], real: &Atomic<f32>) {
    let i = global_index() as i32 - 500;
    narrow[0].fetch_min(i);
    narrow[1].fetch_max(-i);
    let mut seen = narrow[2].load();
    while let Err(now) = narrow[2].compare_exchange_weak(seen, seen + 2) {
        seen = now;
    }
    wide[0].fetch_add(1 << 33);
    real.fetch_sub(0.5);
}

#[test]
fn atomics_lose_no_update() {
    let g = Graph::new(&Device::cpu());
    let (narrow, wide, real) = (g.zeros(3), g.zeros(1), g.zeros(1));
    g.dispatch(Contend { narrow, wide, real }, 100_000);
    let (narrow, wide, real) = (g.read(narrow), g.read(wide), g.read(real));
    let results = g.run().unwrap();
    assert_eq!(results[narrow], [-500, 500, 200_000]);
    assert_eq!((results[wide][0], results[real][0]), (100_000 << 33, -50_000.0));
}

#[kernel(workgroup = 72)]
fn collectives(#[each] x: i32, #[each] y: &mut [i32; 8]) {
    *y = [
        ops::subgroup_sum(x),
        ops::subgroup_min(x),
        ops::subgroup_exclusive_sum(x),
        ops::subgroup_inclusive_sum(x as f32) as i32,
        ops::subgroup_first(x),
        ops::subgroup_shuffle_xor(x, 3),
        ops::subgroup_ballot(x < 0).iter().map(|word| word.count_ones() as i32).sum(),
        i32::from(ops::subgroup_any(x == 9)),
    ];
}

#[test]
fn subgroups_of_every_size() {
    let x: Vec<i32> = (0..144).map(|i| i * 7 % 23 - 11).collect();
    for size in [4, 8, 16, 32, 64, 128] {
        let mut expected = Vec::new();
        for all in x.chunks(72).flat_map(|group| group.chunks(size)) {
            let (sum, min) = (all.iter().sum(), *all.iter().min().unwrap());
            let negative = all.iter().filter(|&&x| x < 0).count() as i32;
            for (lane, own) in all.iter().enumerate() {
                let (below, any) = (all[..lane].iter().sum(), all.contains(&9).into());
                expected.push([sum, min, below, below + own, all[0], all[lane ^ 3], negative, any]);
            }
        }
        let found = run(&sanitizer(Sanitizer::default().subgroup_size(size as u32).seed(1)), |g| {
            let y = g.scratch(144);
            g.map(Collectives { x: g.upload(&x), y });
            y
        });
        assert_eq!(found, expected, "subgroups of {size}");
    }
}

#[kernel(workgroup = 32)]
fn tile_product(a: &[f16], b: &[[f16; 4]], c: &mut [f32]) {
    let left = LeftMatrix::<f16, 8>::load_rows(a, 8, 16);
    let right = RightMatrix::<f16, 8>::load_columns(b, 2, 2);
    let sum = Accumulator::<f32, 8>::zero().add_product(left, right);
    sum.add_product(left, right).store_rows(c, 0, 8);
}

#[test]
fn cooperative_matrices() {
    let a: Vec<_> = (0..128_u8).map(|i| f16::from(i % 7)).collect();
    let b: Vec<_> = (0..18_u8).map(|i| [0, 1, 2, 3].map(|j| f16::from((i * 4 + j) % 5))).collect();
    let term = |row: usize, column: usize, k: usize| {
        a[8 + 16 * row + k].to_f32() * b.as_flattened()[8 + 8 * column + k].to_f32()
    };
    let expected: Vec<f32> =
        (0..64).map(|i| (0..8).map(|k| 2.0 * term(i / 8, i % 8, k)).sum()).collect();
    let mut on_the_host = [0.0; 64];
    tile_product(&a, &b, &mut on_the_host);
    assert_eq!(on_the_host[..], expected);
    for device in [Device::cpu(), sanitizer(Sanitizer::default())] {
        let found = run(&device, |g| {
            let c = g.scratch(64);
            g.dispatch(TileProduct { a: g.upload(&a), b: g.upload(&b), c }, 32);
            c
        });
        assert_eq!(found, expected);
    }
}

#[test]
fn runs_from_every_thread_of_the_global_pool() {
    use rayon::prelude::*;
    let device = Device::cpu();
    (0..16).into_par_iter().for_each(|_| {
        let found = run(&device, |g| {
            let y = g.zeros(100_000);
            g.map(Scale { a: g.zeros(1), x: y, y });
            y
        });
        assert!(found.iter().all(|&y| y == 48.0));
    });
}

#[kernel]
fn flip_both(#[each] a: &mut u32, #[each] b: &mut u32, #[each] c: &u32) {
    *a ^= 1;
    *b ^= 2;
    *b += *c;
}

#[test]
fn parameters_on_the_same_elements_see_only_their_own_changes() {
    let found = crate::support::all_devices().map(|device| {
        run(&device, |g| {
            let y = g.upload(&[4, 8]);
            g.map(FlipBoth { a: y, b: y, c: y });
            y
        })
    });
    assert_eq!(found, [[10, 18]; 3]);
}

#[kernel]
fn count_twice(narrow: &[Atomic<u32>], wide: &Atomic<u64>) {
    narrow[0].fetch_add(1);
    wide.fetch_add(1 << 32 | 1);
}

#[test]
#[cfg(target_endian = "little")]
fn atomics_of_two_sizes_on_the_same_bytes() {
    let found = run(&Device::cpu(), |g| {
        let wide = g.zeros(1);
        g.dispatch(CountTwice { narrow: wide.cast(), wide }, 50_000);
        wide.cast::<u32>()
    });
    assert_eq!(found, [100_000, 50_000]);
}

#[kernel]
fn large_locals(#[each] y: &mut u32) {
    let mut table = [1; 1 << 18];
    table[*y as usize] = 5;
    *y = table[7];
}

#[test]
fn locals_larger_than_a_thread_s_usual_stack() {
    let found = run(&Device::cpu(), |g| {
        let y = g.upload(&[6, 7]);
        g.map(LargeLocals { y });
        y
    });
    assert_eq!(found, [1, 5]);
}

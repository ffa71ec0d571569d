//! The WGSL of sample kernels, as committed under `snapshots/`. Run with `KERNELGRAPH_BLESS=1` to
//! accept a change, and review its diff.

use kernelgraph::ops::{Accumulator, LeftMatrix, RightMatrix, subgroup_lane, subgroup_sum};
use kernelgraph::prelude::*;
use std::{env, fs, path::Path};

#[kernel(workgroup = 256)]
pub fn saxpy(a: f32, #[each] x: f32, #[each] y: &mut f32) {
    *y += a * x;
}

#[gpu]
const GROUP: usize = 256;

#[gpu]
fn square(x: f32) -> f32 {
    x * x
}

#[kernel(workgroup = GROUP)]
pub fn block_energy(x: &[f32], sums: &mut [f32], #[shared] tile: &mut [f32; GROUP]) {
    let (i, lane) = (global_index(), local_index());
    tile[lane] = if i < x.len() { square(x[i]) } else { 0.0 };
    let mut half = GROUP / 2;
    while half > 0 {
        barrier();
        if lane < half {
            tile[lane] += tile[lane + half];
        }
        half /= 2;
    }
    if lane == 0 {
        sums[group_index()] = tile[0];
    }
}

#[kernel]
pub fn number_bytes(y: &mut [u8]) {
    y[global_index()] = global_index() as u8;
}

#[gpu]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Particle {
    position: Vec3,
    age: u16,
    charge: i8,
    kind: u8,
}

#[kernel]
fn drift(wind: Vec3, particles: &mut [Particle]) {
    let mut particle = particles[global_index()];
    particle.position += wind * f32::from(particle.charge);
    particle.age = particle.age.saturating_add(1);
    particles[global_index()] = particle;
}

#[kernel(workgroup = [side, side])]
fn first_match(#[spec] side: u32, target: u32, rows: usize, table: &[u32], found: &Atomic<u32>) {
    let [x, y, _] = global_id();
    'search: for row in y..rows {
        for column in x..rows {
            let r#loop = table[row * rows + column];
            if r#loop == 0 {
                continue 'search;
            } else if r#loop == target {
                found.fetch_min(row as u32);
                break 'search;
            }
        }
    }
}

#[kernel(workgroup = 64)]
fn total(#[each] x: f16, sum: &Atomic<f32>) {
    let partial = subgroup_sum(x.to_f32());
    if subgroup_lane() == 0 {
        sum.fetch_add(partial);
    }
}

#[kernel(workgroup = 32)]
fn gram(a: &[[f16; 8]], c: &mut [f32; 256], #[shared] tile: &mut [[f16; 8]; 32]) {
    tile[local_index()] = a[global_index()];
    barrier();
    let left = LeftMatrix::<f16, 16>::load_rows(tile, 0, 2);
    let right = RightMatrix::<f16, 16>::load_columns(tile, 0, 2);
    Accumulator::<f32, 16>::zero().add_product(left, right).store_rows(c, 0, 16);
}

#[test]
fn sample_kernels_match_their_snapshots() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("snapshots");
    let samples = [
        ("saxpy", Saxpy::WGSL),
        ("block_energy", BlockEnergy::WGSL),
        ("number_bytes", NumberBytes::WGSL),
        ("drift", Drift::WGSL),
        ("first_match", FirstMatch::WGSL),
        ("total", Total::WGSL),
        ("gram", Gram::WGSL),
    ];
    for (name, text) in samples {
        let path = folder.join(name).with_extension("wgsl");
        if env::var_os("KERNELGRAPH_BLESS").is_some() {
            fs::write(&path, text).unwrap();
        }
        let committed = fs::read_to_string(&path).unwrap_or_default().replace("\r\n", "\n");
        assert!(text == committed, "{name} changed; KERNELGRAPH_BLESS=1 accepts this:\n{text}");
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), samples.len(), "a snapshot has no kernel");
}

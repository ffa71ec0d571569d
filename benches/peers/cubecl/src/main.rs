//! CubeCL on the benchmark's workloads.
//!
//! Each argument names a workload. For each that it knows, it prints the name and the median time in
//! microseconds: the wall time of a batch over its length, after 0.7 s of the same work.

use cubecl::{Device, device::WgpuDeviceKind, prelude::*, server::Handle};
use cubek::matmul::{
    definition::{MatmulElems, MatmulGlobalElems},
    launch::launch_ref,
    strategy::Strategy,
};
use half::f16;
use std::time::Instant;

#[cube(launch)]
fn step(a: &[u32], b: &mut [u32]) {
    if ABSOLUTE_POS < b.len() {
        b[ABSOLUTE_POS] = a[ABSOLUTE_POS] + 1;
    }
}

fn micros(client: &Client, batch: usize, mut run: impl FnMut()) -> f64 {
    let mut once = || {
        let t = Instant::now();
        for _ in 0..batch {
            run()
        }
        cubecl::future::block_on(client.sync()).unwrap();
        t.elapsed().as_secs_f64() * 1e6 / batch as f64
    };
    once();
    let start = Instant::now();
    while start.elapsed().as_millis() < 700 {
        once();
    }
    let mut v: Vec<f64> = (0..7).map(|_| once()).collect();
    v.sort_by(f64::total_cmp);
    v[3]
}

fn noise(n: usize, mut s: u32) -> Vec<f32> {
    (0..n)
        .map(|_| {
            s = s.wrapping_mul(1664525).wrapping_add(1013904223);
            f16::from_f32((s >> 8) as f32 / (1 << 23) as f32 - 1.0).to_f32()
        })
        .collect()
}

fn matrix(h: &Handle, rows: usize, cols: usize) -> TensorBinding {
    // SAFETY: every caller's buffer holds `rows * cols` elements.
    unsafe { TensorBinding::from_raw_parts(h.clone(), [cols, 1].into(), [rows, cols].into()) }
}

/// C = A * B^T with A m-by-k and B n-by-k.
fn product(client: &Client, [m, n, k]: [usize; 3], narrow: bool) -> f64 {
    let (a, b) = (noise(m * k, 1), noise(n * k, 2));
    let up = |v: &[f32]| {
        if narrow {
            client.create_from_slice(f16::as_bytes(
                &v.iter().map(|&x| f16::from_f32(x)).collect::<Vec<_>>(),
            ))
        } else {
            client.create_from_slice(f32::as_bytes(v))
        }
    };
    let (da, db, dc) = (up(&a), up(&b), client.empty(4 * m * n));
    let ty = if narrow { f16::elem_type_native() } else { f32::elem_type_native() };
    let us = micros(client, 20, || {
        let mut rhs = cubek::std::InputBinding::new(matrix(&db, n, k), ty);
        rhs.swap_dims(0, 1);
        let mut elems = MatmulElems::from_globals(&MatmulGlobalElems {
            lhs: ty,
            rhs: ty,
            out: f32::elem_type_native(),
        });
        launch_ref(
            &Strategy::Auto,
            client,
            cubek::std::InputBinding::new(matrix(&da, m, k), ty),
            rhs,
            matrix(&dc, m, n),
            &mut elems,
        )
        .unwrap();
    });
    let bytes = client.read_one(dc).unwrap();
    let c = f32::from_bytes(&bytes);
    let (mut num, mut den) = (0.0, 0.0);
    for s in 0..200 {
        let (i, j) = (s * 7919 % m, s * 104729 % n);
        let r: f64 = (0..k).map(|x| a[i * k + x] as f64 * b[j * k + x] as f64).sum();
        num += (c[i * n + j] as f64 - r).powi(2);
        den += r * r;
    }
    assert!((num / den).sqrt() < 1e-2, "the {m}x{n}x{k} product is wrong");
    us
}

/// Replays 1,000 small kernels, each of which reads what the last one wrote.
fn dependent(client: &Client) -> f64 {
    let pair = [client.create_from_slice(&[0; 4096]), client.create_from_slice(&[0; 4096])];
    // SAFETY: each buffer holds 4,096 bytes, which are 1,024 `u32`s.
    let arg = |i: usize| unsafe { BufferArg::from_raw_parts(pair[i % 2].clone(), 1024) };
    let chain = || {
        for i in 0..1000 {
            step::launch(
                client,
                CubeCount::Static(4, 1, 1),
                CubeDim::new_1d(256),
                arg(i),
                arg(i + 1),
            );
        }
    };
    chain();
    client.graph_prepare().unwrap();
    chain();
    cubecl::future::block_on(client.sync()).unwrap();
    client.start_capture().unwrap();
    chain();
    let graph = client.stop_capture().unwrap();
    // SAFETY: `pair` outlives every replay.
    micros(client, 1, || unsafe { graph.replay() }.unwrap())
}

fn main() {
    let client = Device::wgpu(WgpuDeviceKind::default()).unwrap().client();
    for name in std::env::args().skip(1) {
        let time = match name.as_str() {
            "dependent" => dependent(&client),
            "matmul-f32" => product(&client, [4096; 3], false),
            "matmul-f16" => product(&client, [4096; 3], true),
            "matvec-f16" => product(&client, [1, 16384, 16384], true),
            _ => continue,
        };
        println!("{name} {time:.1}");
    }
}

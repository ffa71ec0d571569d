//! A register-tiled product as a user would write it, with safe indexing, ordinary loops and a size
//! that is known only at run time, against the same algorithm vectorised and unrolled by hand.

use crate::harness::{Bench, Figures, Result, Setup, Shader, check_product, device_time, noise};
use kernelgraph::prelude::*;

/// A workgroup computes this many rows and columns, and each thread 8 by 8 of them.
#[gpu]
const TILE: usize = 128;

/// Eight columns of a tile's rows, transposed. The padding spreads them over the memory's banks.
#[gpu]
type Panel = [[f32; TILE + 4]; 8];

/// The `i`th of the eight rows, or columns, that belong to a thread.
#[gpu]
fn owned(thread: usize, i: usize) -> usize {
    i / 4 * 64 + thread * 4 + i % 4
}

/// `c = a·bᵀ`, for square matrices whose side `n` is a multiple of [`TILE`].
#[allow(clippy::manual_memcpy, reason = "the row measures plainly indexed loops")]
#[kernel(workgroup = 256)]
fn product(
    n: usize,
    a: &[f32],
    b: &[f32],
    c: &mut [f32],
    #[shared] a_panel: &mut Panel,
    #[shared] b_panel: &mut Panel,
) {
    let lane = local_index();
    let (top, left) = (group_id()[1] * TILE, group_id()[0] * TILE);
    let (tx, ty) = (lane % 16, lane / 16);
    let (row, column) = (lane / 2, lane % 2 * 4);
    let (a_start, b_start) = ((top + row) * n + column, (left + row) * n + column);

    let mut sums = [[0.0_f32; 8]; 8];
    let (mut a_next, mut b_next) = ([0.0; 4], [0.0; 4]);
    for j in 0..4 {
        a_next[j] = a[a_start + j];
        b_next[j] = b[b_start + j];
    }
    for k in (0..n).step_by(8) {
        for j in 0..4 {
            a_panel[column + j][row] = a_next[j];
            b_panel[column + j][row] = b_next[j];
        }
        barrier();
        if k + 8 < n {
            for j in 0..4 {
                a_next[j] = a[a_start + k + 8 + j];
                b_next[j] = b[b_start + k + 8 + j];
            }
        }
        for p in 0..8 {
            for i in 0..8 {
                for j in 0..8 {
                    sums[i][j] += a_panel[p][owned(ty, i)] * b_panel[p][owned(tx, j)];
                }
            }
        }
        barrier();
    }
    for i in 0..8 {
        for j in 0..8 {
            c[(top + owned(ty, i)) * n + left + owned(tx, j)] = sums[i][j];
        }
    }
}

pub fn rows(bench: &mut Bench) {
    bench.row("matmul-f32/plain", measure);
}

fn measure(setup: &Setup) -> Result<Figures> {
    let (device, n) = (&setup.device, setup.size(4096, 256));
    let (host_a, host_b) = (noise(n * n, 3), noise(n * n, 4));
    let (a, b) = (device.upload(&host_a)?, device.upload(&host_b)?);
    let check = |c: &Buffer<f32>| check_product(&host_a, &host_b, &c.to_vec()?, n);

    let (g, c) = (Graph::new(device), device.zeros(n * n)?);
    let kernel = Product { n, a: g.import(&a), b: g.import(&b), c: g.import(&c) };
    g.dispatch(kernel, Grid::groups([n / TILE; 2]));
    let time = device_time(&mut g.compile()?)?;
    check(&c)?;

    let mut baselines = Vec::new();
    for is_unrolled in [true, false] {
        let c = device.zeros(n * n)?;
        // SAFETY: `n` is a multiple of the tile, so every index lies within `n * n` elements.
        let shader =
            unsafe { Shader::new(setup, &by_hand(n, is_unrolled), &[&a, &b, &c], [n / TILE; 2]) }?;
        baselines.push(shader.time()?);
        check(&c)?;
    }
    Ok(Figures {
        work: format!("A·Bᵀ, {n}³, a user's kernel"),
        time,
        baseline: baselines.into_iter().min(),
        note: format!("{:.1} TFLOP/s", 2e-12 * (n as f64).powi(3) / time.as_secs_f64()),
    })
}

/// Joins a line for each number below `count`.
fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// Drivers differ in which form of the inner loops they compile better, so both are timed.
fn by_hand(n: usize, is_unrolled: bool) -> String {
    let stage = lines(4, |j| {
        let at = format!("[(kq * 4u + {j}u) * 33u + row / 4u][row % 4u]");
        format!("sa{at} = va[{j}]; sb{at} = vb[{j}];")
    });
    let multiply = if is_unrolled {
        let products =
            lines(16, |at| format!("acc[{at}] += a{}[{}] * b{};", at / 8, at / 2 % 4, at % 2));
        lines(8, |p| {
            format!(
                "{{ let a0 = sa[{p}u * 33u + ty]; let a1 = sa[{p}u * 33u + 16u + ty];
                    let b0 = sb[{p}u * 33u + tx]; let b1 = sb[{p}u * 33u + 16u + tx];
                    {products} }}"
            )
        })
    } else {
        "for (var p = 0u; p < 8u; p++) {
            var av = array(sa[p * 33u + ty], sa[p * 33u + 16u + ty]);
            var bv = array(sb[p * 33u + tx], sb[p * 33u + 16u + tx]);
            for (var i = 0u; i < 8u; i++) {
                for (var h = 0u; h < 2u; h++) { acc[i * 2u + h] += av[i / 4u][i % 4u] * bv[h]; }
            }
        }"
        .to_owned()
    };
    let store = lines(16, |at| {
        let (row, column) = (owned(0, at / 2), at % 2 * 16);
        format!(
            "c[(w.y * 128u + {row}u + ty * 4u) * QUADS + w.x * 32u + {column}u + tx] = acc[{at}];"
        )
    });
    format!(
        "const QUADS = {n}u / 4u;
        @group(0) @binding(0) var<storage, read> a: array<vec4f>;
        @group(0) @binding(1) var<storage, read> b: array<vec4f>;
        @group(0) @binding(2) var<storage, read_write> c: array<vec4f>;
        var<workgroup> sa: array<vec4f, 264>;
        var<workgroup> sb: array<vec4f, 264>;

        @compute @workgroup_size(256)
        fn main(@builtin(workgroup_id) w: vec3u, @builtin(local_invocation_index) l: u32) {{
            let tx = l % 16u; let ty = l / 16u; let row = l / 2u; let kq = l % 2u;
            let ia = (w.y * 128u + row) * QUADS + kq; let ib = (w.x * 128u + row) * QUADS + kq;
            var acc: array<vec4f, 16>; var va = a[ia]; var vb = b[ib];
            for (var k = 0u; k < QUADS; k += 2u) {{
                {stage}
                workgroupBarrier();
                if k + 2u < QUADS {{ va = a[ia + k + 2u]; vb = b[ib + k + 2u]; }}
                {multiply}
                workgroupBarrier();
            }}
            {store}
        }}"
    )
}

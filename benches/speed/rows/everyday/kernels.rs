//! The plainly written kernels. Do not tune them: making them fast is the compiler's job.

use kernelgraph::prelude::*;

#[kernel]
pub fn nbody(bodies: &[Vec4], #[each] pull: &mut Vec4) {
    let me = bodies[global_index()].truncate();
    let mut sum = Vec3::ZERO;
    for other in bodies {
        let d = other.truncate() - me;
        let inverse = 1.0 / (d.length_squared() + 0.01).sqrt();
        sum += d * (other.w * inverse * inverse * inverse);
    }
    *pull = sum.extend(0.0);
}

#[kernel(workgroup = [32, 8])]
pub fn smooth(n: usize, a: &[f32], b: &mut [f32]) {
    let [x, y, _] = global_id();
    if x > 0 && y > 0 && x < n - 1 && y < n - 1 {
        let i = y * n + x;
        b[i] = 0.2 * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
    }
}

#[kernel(workgroup = [32, 8])]
pub fn transpose(n: usize, a: &[f32], b: &mut [f32], #[shared] tile: &mut [[f32; 33]; 32]) {
    let ([x, y, _], [across, down, _]) = (local_id(), group_id());
    for j in (0..32).step_by(8) {
        tile[y + j][x] = a[(down * 32 + y + j) * n + across * 32 + x];
    }
    barrier();
    for j in (0..32).step_by(8) {
        b[(across * 32 + y + j) * n + down * 32 + x] = tile[x][y + j];
    }
}

#[kernel(workgroup = [32, 8])]
pub fn mandelbrot(n: usize, limit: u32, out: &mut [f32]) {
    let [x, y, _] = global_id();
    let c = vec2(x as f32, y as f32) * (3.0 / n as f32) - vec2(2.0, 1.5);
    let (mut z, mut k) = (Vec2::ZERO, 0);
    while k < limit && z.length_squared() < 4.0 {
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        k += 1;
    }
    out[y * n + x] = k as f32;
}

#[kernel(workgroup = 256)]
pub fn histogram(bytes: &[u8], counts: &[Atomic<u32>], #[shared] bins: &[Atomic<u32>; 256]) {
    for i in (global_index()..bytes.len()).step_by(grid_size()[0]) {
        bins[bytes[i] as usize].fetch_add(1);
    }
    barrier();
    counts[local_index()].fetch_add(bins[local_index()].load());
}

#[kernel]
pub fn spmv(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], #[each] y: &mut f32) {
    let entries = starts[global_index()] as usize..starts[global_index() + 1] as usize;
    *y = entries.map(|k| values[k] * x[columns[k] as usize]).sum();
}

#[kernel]
pub fn grey(rgb: &[u8], out: &mut [u8]) {
    let i = global_index();
    let (red, green, blue) = (rgb[3 * i] as u32, rgb[3 * i + 1] as u32, rgb[3 * i + 2] as u32);
    out[i] = ((77 * red + 150 * green + 29 * blue) >> 8) as u8;
}

/// The sum of some rolls of a die, by SplitMix64.
#[gpu]
pub fn roll(mut state: u64, rolls: u32, sides: u64) -> u64 {
    let mut total = 0;
    for _ in 0..rolls {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        total += (z ^ z >> 31) % sides;
    }
    total
}

#[kernel]
pub fn dice(rolls: u32, sides: u64, #[each] out: &mut f32) {
    *out = roll(global_index() as u64, rolls, sides) as f32;
}

#[kernel]
pub fn waves(terms: u32, #[each] x: f32, #[each] out: &mut f32) {
    let term = |t: f32| t.sin() * (-t).exp() + (1.0 + t).ln() + t.tanh() + t.powf(1.5);
    *out = (1..=terms).map(|k| term(x * k as f32)).sum();
}

#[kernel]
pub fn double_waves(terms: u32, #[each] x: f32, #[each] out: &mut f32) {
    let term = |t: f64| t.sin() * (-t).exp() + (1.0 + t).ln();
    *out = (1..=terms).map(|k| term(x as f64 * k as f64)).sum::<f64>() as f32;
}

#[gpu]
fn across_threads(cells: &mut [f32; 256], mine: f32, with: impl Fn(f32, f32) -> f32) -> f32 {
    let lane = local_index();
    barrier();
    cells[lane] = mine;
    let mut half = 128;
    while half > 0 {
        barrier();
        if lane < half {
            cells[lane] = with(cells[lane], cells[lane + half]);
        }
        half /= 2;
    }
    barrier();
    cells[0]
}

#[kernel(workgroup = 256)]
pub fn row_softmax(n: usize, x: &[f32], y: &mut [f32], #[shared] cells: &mut [f32; 256]) {
    let row = &x[group_index() * n..][..n];
    let mine = || row.iter().skip(local_index()).step_by(256);
    let top = across_threads(cells, mine().fold(f32::MIN, |m, &v| m.max(v)), |a, b| a.max(b));
    let total = across_threads(cells, mine().map(|v| (v - top).exp()).sum(), |a, b| a + b);
    for i in (local_index()..n).step_by(256) {
        y[group_index() * n + i] = (row[i] - top).exp() / total;
    }
}

#[kernel]
pub fn search(sorted: &[f32], #[each] x: f32, #[each] out: &mut f32) {
    *out = sorted.partition_point(|&v| v < x) as f32;
}

#[kernel(workgroup = [32, 8])]
pub fn convolve(n: i32, radius: i32, weights: &[f32], a: &[f32], b: &mut [f32]) {
    let [x, y, _] = global_id().map(|v| v as i32);
    let mut sum = 0.0;
    for dy in -radius..=radius {
        for dx in -radius..=radius {
            let at = (y + dy).clamp(0, n - 1) * n + (x + dx).clamp(0, n - 1);
            let weight = weights[((dy + radius) * (2 * radius + 1) + dx + radius) as usize];
            sum += a[at as usize] * weight;
        }
    }
    b[(y * n + x) as usize] = sum;
}

#[kernel(workgroup = [16, 16])]
pub fn textbook_product(
    n: usize,
    a: &[f32],
    b: &[f32],
    c: &mut [f32],
    #[shared] a_tile: &mut [[f32; 16]; 16],
    #[shared] b_tile: &mut [[f32; 16]; 16],
) {
    let ([x, y, _], [column, row, _]) = (local_id(), global_id());
    let mut sum = 0.0;
    for start in (0..n).step_by(16) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        barrier();
        for k in 0..16 {
            sum += a_tile[y][k] * b_tile[k][x];
        }
        barrier();
    }
    c[row * n + column] = sum;
}

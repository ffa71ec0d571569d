//! The rows for the plainly written kernels: their inputs, and what the host makes of those.

use super::kernels::{self, *};
use super::{byte, fraction, hash, table};
use crate::harness::{Bench, Figures, Result, Setup, chained_time, ensure};
use kernelgraph::bytemuck::Pod;
use kernelgraph::glam::{DVec2, DVec4};
use kernelgraph::prelude::*;

/// How many elements of a result are worked out on the host.
const SAMPLES: usize = 300;

pub fn rows(bench: &mut Bench) {
    bench.row("plain-nbody", gravity);
    bench.row("plain-stencil", stencil);
    bench.row("plain-transpose", transposition);
    bench.row("plain-mandelbrot", escape_times);
    bench.row("plain-histogram", byte_counts);
    bench.row("plain-spmv", sparse_product);
    bench.row("plain-grey", greyscale);
    bench.row("plain-dice", rolls);
    bench.row("plain-waves-f32", |setup| wave_sums(setup, false));
    bench.row("plain-waves-f64", |setup| wave_sums(setup, true));
    bench.row("plain-softmax", softmax);
    bench.row("plain-search", binary_search);
    bench.row("plain-convolve", convolution);
    bench.row("plain-product", product);
}

/// `record` writes a result of `len` elements. `expected` is `None` where rounding decides.
fn measure<T: Pod + Into<f64>>(
    setup: &Setup,
    (work, len): (String, usize),
    record: impl Fn(&Graph, Slot<T>),
    expected: impl Fn(usize) -> Option<f64>,
) -> Result<Figures> {
    let (g, out) = (Graph::new(&setup.device), setup.device.zeros::<T>(len)?);
    record(&g, g.import(&out));
    g.run()?;
    let found = out.to_vec()?;
    for at in (0..SAMPLES).map(|sample| hash(sample) as usize % len).chain([len - 1]) {
        let Some(expected) = expected(at) else { continue };
        let found: f64 = found[at].into();
        let is_close = (found - expected).abs() <= 1e-3 * expected.abs();
        ensure(is_close, format!("element {at} is {found}, not {expected}"))?;
    }

    // The calls wait for each other because they write one slot, so no input has to change.
    let (g, unused) = (Graph::new(&setup.device), setup.device.zeros(1)?);
    let time = chained_time(&g, g.import(&unused), setup.size(30, 1), || {
        record(&g, g.import(&out));
        g.import(&out).cast()
    })?;
    Ok(Figures { work, time, baseline: None, note: String::new() })
}

fn fractions(setup: &Setup, len: usize) -> Result<Buffer<f32>> {
    Ok(setup.device.upload(&table(len, fraction))?)
}

fn exactly(index: usize) -> f64 {
    fraction(index).into()
}

fn gravity(setup: &Setup) -> Result<Figures> {
    let count = setup.size(1 << 16, 1 << 9);
    let bodies = fractions(setup, 4 * count)?;
    let body = |index: usize| DVec4::from_array([0, 1, 2, 3].map(|at| exactly(4 * index + at)));
    measure::<f32>(
        setup,
        (format!("the pull on each of {count} bodies"), 4 * count),
        |g, out| _ = g.map(Nbody { bodies: g.import(&bodies).cast(), pull: out.cast() }),
        |at| {
            let pull = |other: DVec4| {
                let d = (other - body(at / 4)).with_w(0.0);
                d * other.w * (d.length_squared() + 0.01).powf(-1.5)
            };
            let sum = (0..count).map(body).map(pull).sum::<DVec4>()[at % 4];
            // In the middle, the pulls cancel.
            (sum.abs() > 0.01 * count as f64).then_some(sum)
        },
    )
}

fn stencil(setup: &Setup) -> Result<Figures> {
    let n = setup.size(8192, 256);
    let a = fractions(setup, n * n)?;
    measure(
        setup,
        (format!("5-point stencil, {n}²"), n * n),
        |g, b| _ = g.dispatch(Smooth { n, a: g.import(&a), b }, [n, n]),
        |i| match (1..n - 1).contains(&(i % n)) && (1..n - 1).contains(&(i / n)) {
            true => Some([i, i - 1, i + 1, i - n, i + n].map(exactly).iter().sum::<f64>() / 5.0),
            false => Some(0.0),
        },
    )
}

fn transposition(setup: &Setup) -> Result<Figures> {
    let n = setup.size(8192, 256);
    let a = fractions(setup, n * n)?;
    measure(
        setup,
        (format!("transpose through shared memory, {n}²"), n * n),
        |g, b| _ = g.dispatch(Transpose { n, a: g.import(&a), b }, [n, n / 4]),
        |i| Some(exactly(i % n * n + i / n)),
    )
}

fn escape_times(setup: &Setup) -> Result<Figures> {
    let (n, limit) = (setup.size(4096, 128), 512);
    measure(
        setup,
        (format!("Mandelbrot's set, {n}²"), n * n),
        |g, out| _ = g.dispatch(Mandelbrot { n, limit, out }, [n, n]),
        |i| {
            let c =
                DVec2::new((i % n) as f64, (i / n) as f64) * 3.0 / n as f64 - DVec2::new(2.0, 1.5);
            let orbit = std::iter::successors(Some(DVec2::ZERO), |z| Some(z.rotate(*z) + c));
            // Near the set's edge, one rounding changes everything.
            let quick_escape = orbit.take(12).position(|z| z.length_squared() >= 4.0);
            quick_escape.map(|k| k as f64).or((c.length() < 0.25).then_some(limit.into()))
        },
    )
}

fn byte_counts(setup: &Setup) -> Result<Figures> {
    let host = table(setup.size(1 << 28, 1 << 18), byte);
    let (bytes, mut expected) = (setup.device.upload(&host)?, [0.0; 256]);
    host.iter().for_each(|&byte| expected[usize::from(byte)] += 1.0);
    measure(
        setup,
        (format!("histogram of 2^{} bytes", host.len().ilog2()), 256),
        |g, counts| {
            g.fill(counts, 0);
            g.dispatch(Histogram { bytes: g.import(&bytes), counts }, host.len() / 256);
        },
        |bin| Some(expected[bin]),
    )
}

fn sparse_product(setup: &Setup) -> Result<Figures> {
    const PER_ROW: usize = 16;
    let rows = setup.size(1 << 21, 1 << 12);
    let column = |entry: usize| (entry / PER_ROW + hash(entry) as usize % 1024) % rows;
    let starts = setup.device.upload(&table(rows + 1, |row| (PER_ROW * row) as u32))?;
    let columns = setup.device.upload(&table(PER_ROW * rows, |entry| column(entry) as u32))?;
    let (values, x) = (fractions(setup, PER_ROW * rows)?, fractions(setup, rows)?);
    measure(
        setup,
        (format!("sparse product, 2^{} rows of {PER_ROW}", rows.ilog2()), rows),
        |g, y| {
            let (starts, columns) = (g.import(&starts), g.import(&columns));
            g.map(Spmv { starts, columns, values: g.import(&values), x: g.import(&x), y });
        },
        |row| {
            let entries = PER_ROW * row..PER_ROW * (row + 1);
            Some(entries.map(|entry| exactly(entry) * exactly(column(entry))).sum())
        },
    )
}

fn greyscale(setup: &Setup) -> Result<Figures> {
    let pixels = setup.size(1 << 26, 1 << 16);
    let rgb = setup.device.upload(&table(3 * pixels, byte))?;
    measure(
        setup,
        (format!("RGB bytes to grey, 2^{} pixels", pixels.ilog2()), pixels),
        |g, out| _ = g.dispatch(Grey { rgb: g.import(&rgb), out }, pixels),
        |i| {
            let [red, green, blue] = [0, 1, 2].map(|at| u32::from(byte(3 * i + at)));
            Some(((77 * red + 150 * green + 29 * blue) / 256).into())
        },
    )
}

fn rolls(setup: &Setup) -> Result<Figures> {
    let (len, rolls, sides) = (setup.size(1 << 20, 1 << 10), 256, 1_000_003);
    measure(
        setup,
        (format!("{rolls} 64-bit hashes and remainders, 2^{} threads", len.ilog2()), len),
        |g, out| _ = g.map(Dice { rolls, sides, out }),
        |i| Some(kernels::roll(i as u64, rolls, sides) as f64),
    )
}

fn wave_sums(setup: &Setup, is_double: bool) -> Result<Figures> {
    let (len, terms) = (setup.size(1 << 22, 1 << 10), 32);
    let x = fractions(setup, len)?;
    let functions = if is_double { "sin, exp and ln" } else { "sin, exp, ln, tanh and powf" };
    measure(
        setup,
        (format!("{terms} × {functions}, 2^{} threads", len.ilog2()), len),
        |g, out| match is_double {
            true => _ = g.map(DoubleWaves { terms, x: g.import(&x), out }),
            false => _ = g.map(Waves { terms, x: g.import(&x), out }),
        },
        |i| {
            let more = |t: f64| if is_double { 0.0 } else { t.tanh() + t.powf(1.5) };
            let term = |t: f64| t.sin() * (-t).exp() + t.ln_1p() + more(t);
            Some((1..=terms).map(|k| term(exactly(i) * f64::from(k))).sum())
        },
    )
}

fn softmax(setup: &Setup) -> Result<Figures> {
    let (rows, n) = (setup.size(16384, 16), 4096);
    let x = fractions(setup, rows * n)?;
    measure(
        setup,
        (format!("softmax of {rows} rows of {n}"), rows * n),
        |g, y| _ = g.dispatch(RowSoftmax { n, x: g.import(&x), y }, Grid::groups(rows)),
        |i| Some(exactly(i).exp() / (0..n).map(|k| exactly(i / n * n + k).exp()).sum::<f64>()),
    )
}

fn binary_search(setup: &Setup) -> Result<Figures> {
    let (len, entries) = (setup.size(1 << 24, 1 << 14), 1 << 20);
    let sorted = setup.device.upload(&table(entries, |i| i as f32 / entries as f32))?;
    let x = fractions(setup, len)?;
    measure(
        setup,
        (format!("2^{} binary searches of 2^20", len.ilog2()), len),
        |g, out| _ = g.map(Search { sorted: g.import(&sorted), x: g.import(&x), out }),
        |i| Some((exactly(i) * entries as f64).ceil()),
    )
}

fn convolution(setup: &Setup) -> Result<Figures> {
    let n = setup.size(4096, 128);
    let (a, weights) = (fractions(setup, n * n)?, fractions(setup, 49)?);
    measure(
        setup,
        (format!("7 × 7 convolution with a run-time radius, {n}²"), n * n),
        |g, b| {
            let (a, weights) = (g.import(&a), g.import(&weights));
            g.dispatch(Convolve { n: n as i32, radius: 3, weights, a, b }, [n, n]);
        },
        |i| {
            let near = |at: usize, step: usize| (at + step).saturating_sub(3).min(n - 1);
            let term = |k| exactly(k) * exactly(near(i / n, k / 7) * n + near(i % n, k % 7));
            Some((0..49).map(term).sum())
        },
    )
}

fn product(setup: &Setup) -> Result<Figures> {
    let n = setup.size(2048, 128);
    let a = fractions(setup, n * n)?;
    measure(
        setup,
        (format!("product in tiles of 16 × 16, {n}³"), n * n),
        |g, c| _ = g.dispatch(TextbookProduct { n, a: g.import(&a), b: g.import(&a), c }, [n, n]),
        |i| Some((0..n).map(|k| exactly(i / n * n + k) * exactly(k * n + i % n)).sum()),
    )
}

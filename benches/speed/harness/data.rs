//! Inputs, and checks of results.

use super::Result;

/// How many entries of a matrix product are worked out on the host.
const SAMPLES: usize = 2000;

/// Seeded numbers from -1 to 1.
pub fn noise(len: usize, seed: u64) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| rng.f32() * 2.0 - 1.0).collect()
}

pub fn ensure(holds: bool, complaint: impl Into<String>) -> Result<()> {
    if holds { Ok(()) } else { Err(complaint.into().into()) }
}

/// Checks random entries of `c = a·bᵀ`, where rows of `a` and `b` are `depth` long.
pub fn check_product(a: &[f32], b: &[f32], c: &[f32], depth: usize) -> Result<()> {
    let (mut rng, columns) = (fastrand::Rng::with_seed(0), b.len() / depth);
    for at in (0..SAMPLES.min(c.len())).map(|_| rng.usize(..c.len())).chain([0, c.len() - 1]) {
        let (row, column) = (at / columns, at % columns);
        let terms = a[row * depth..][..depth].iter().zip(&b[column * depth..]);
        let exact: f64 = terms.map(|(&x, &y)| f64::from(x) * f64::from(y)).sum();
        let is_close = (f64::from(c[at]) - exact).abs() <= 1e-4 * (depth as f64).sqrt();
        ensure(is_close, format!("entry ({row}, {column}) is {}, not {exact}", c[at]))?;
    }
    Ok(())
}
